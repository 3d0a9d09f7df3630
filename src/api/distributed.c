/* The engine's side of libyoke_mpi: its communicators, and the wraps of a rank's share. */
#include "distributed.h"

#include "distributed/collective.h"
#include "matrices.h"
#include "runtime/base/fork.h"
#include "runtime/base/memory_in_use.h"
#include "runtime/engine/engine.h"
#include "runtime/engine/planner.h"
#include "runtime/engine/settings.h"
#include "runtime/machine/device_pointer.h"
#include "runtime/machine/resources.h"
#include "runtime/matrix/cyclic_tiles.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/trace/fxt_trace.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char *yoke_private_start_for_ranks(const char *(*start_transport)(void))
{
    const char *why_not = engine_start();
    why_not = why_not || !process_is_forked() ? why_not : "this process was forked";
    if (why_not || !start_transport)
        return why_not;
    if (resources.joined)
        return "the program started StarPU itself";
    why_not = start_transport();
    fxt_trace_begin(); /* StarPU-MPI has renamed the file */
    return why_not;
}

int64_t yoke_private_memory_left(void)
{
    return memory_allowed(cgroup_membership, cgroup_mount) / resources.topology.ranks.count -
           memory_in_use(MEMORY_RESIDENT);
}

bool yoke_private_open_communicator(struct communicator *communicator)
{
    struct storage *order_token = communicator->order_token = storage_of_zeros(YOKE_I32, 1, 1, 1);
    communicator->tags = calloc(communicator->size, sizeof *communicator->tags);
    return communicator->tags && order_token &&
           (order_token->grid = grid_new(order_token, (struct shape){1, 1}));
}

/* Submits every close before it waits for any, since ranks list them in different orders. */
bool yoke_private_close_communicators(struct communicator *first)
{
    for (struct communicator *each = first; each; each = each->next) {
        yoke_release(planner_submit(&(struct request){
            .function = "yoke_mpi_leave",
            .algorithm = take_leave,
            .communicator = each,
            .waits = true,
            .closes = true,
            .refusal = failure_new(YOKE_CANCELLED, 0, __func__, "there is nothing to plan")}));
    }
    for (struct communicator *each = first; each; each = each->next) {
        struct failure *error = NULL;
        storage_wait(each->order_token, false, &error);
        failure_unref(error);
    }
    return fxt_trace_is_on();
}

yoke_status yoke_private_report(yoke_status status, const char *function, const char *reason)
{
    return report(status, "%s: %s", function, reason);
}

/* A block larger than the matrix is cut to the matrix's size, which gives the same distribution. */
static void check_axis(struct request *call, struct axis *axis, const char *length,
                       const char *block, const char *first)
{
    call_require(call, axis->length >= 0 && axis->length <= INT_MAX, 0,
                 "%s is %" PRId64 ", but must be from 0 to %d", length, axis->length, INT_MAX);
    call_require(call, axis->block > 0, 0, "%s is %" PRId64 ", but must be positive", block,
                 axis->block);
    call_require(call, axis->first >= 0 && axis->first < axis->lines, 0,
                 "%s is %d, but must be from 0 to %d", first, axis->first, axis->lines - 1);
    axis->block = smaller(axis->block, larger(1, axis->length));
}

/* StarPU-MPI counts bytes in 32 bits. LU gathers a column of tiles. */
static void check_limits(struct request *call, const struct storage *share)
{
    const struct distribution *layout = &share->distribution;
    const struct shape block = {layout->rows.tile, layout->cols.tile};
    const int64_t most = INT_MAX / element_bytes(share->type);
    call_require(call,
                 larger(block.rows * block.cols, larger(share->ld, layout->rows.length)) <= most, 0,
                 "a tile of " SIZE ", lld of %" PRId64 " and a column of %" PRId64
                 " must each be under 2 GiB",
                 block.rows, block.cols, share->ld, layout->rows.length);
    call_require(call, grid_tile_count(share, block) <= MAX_TILES, 0,
                 "this rank has %" PRId64 " tiles of " SIZE ", but the limit is %d",
                 grid_tile_count(share, block), block.rows, block.cols, MAX_TILES);
    call_require(call, storage_extent(share) == 0 || device_holding(share->data) == ON_HOST, 0,
                 "data is in device memory, but a distributed matrix must be in host memory");
}

static struct storage describe_share(struct request *call, yoke_type type,
                                     const struct distribution *layout, void *data, int64_t lld)
{
    struct view mine =
        share_of(layout, (struct view){.rows = layout->rows.length, .cols = layout->cols.length});
    call_require(call, lld >= mine.rows, 0,
                 "lld is %" PRId64 ", but this rank holds %" PRId64 " rows", lld, mine.rows);
    struct storage share = matrix_described(call, type, mine.rows, mine.cols, data, lld);
    share.distribution = *layout;
    if (!call->refusal)
        check_limits(call, &share);
    return share;
}

static yoke_matrix *wrap(struct request *call, yoke_type type, struct distribution layout,
                         void *data, int64_t lld)
{
    struct storage share = {0};
    layout.wrap = layout.communicator ? ++layout.communicator->wraps : 0;
    if (layout.communicator && !call->refusal)
        share = describe_share(call, type, &layout, data, lld);
    yoke_matrix *matrix = matrix_on_ranks(matrix_wrapped(call, &share, false), layout.communicator);
    if (!matrix->defect) {
        matrix->view.rows = layout.rows.length;
        matrix->view.cols = layout.cols.length;
    }
    return matrix;
}

yoke_matrix *yoke_private_wrap_share(const char *function, yoke_status status,
                                     const char *complaint, yoke_type type,
                                     struct distribution layout, void *data, int64_t lld)
{
    struct request call = {.function = function};
    call.refusal = complaint ? failure_new(status, 0, function, "%s", complaint)
                             : settings_take(&call.settings, function);
    check_axis(&call, &layout.rows, "m", "mb", "rsrc");
    check_axis(&call, &layout.cols, "n", "nb", "csrc");
    call_require(&call, !is_integer(type), 0,
                 "type must be YOKE_F32, YOKE_F64, YOKE_CF32 or YOKE_CF64; pivots have "
                 "yoke_mpi_wrap_pivots");
    if (!call.refusal)
        choose_tiles(&layout, call.settings.tile);
    return wrap(&call, type, layout, data, lld);
}

yoke_matrix *yoke_private_wrap_pivots(const yoke_matrix *A, yoke_type type, void *data,
                                      int64_t length, const char *complaint)
{
    struct request call = {.function = "yoke_mpi_wrap_pivots",
                           .refusal = A ? failure_ref(A->defect) : NULL};
    struct distribution layout = {.communicator = A ? A->communicator : NULL};
    call_require(&call, layout.communicator, 0, "A must be a distributed matrix");
    call_require(&call, is_integer(type), 0, "type is %d, but must be YOKE_I32 or YOKE_I64",
                 (int)type);
    if (!A || !A->communicator || call.refusal)
        return wrap(&call, type, layout, data, 0);
    layout = A->view.storage->distribution;
    layout.rows.length = A->view.stored_row + shorter_side(A->view);
    layout.top = A->view.stored_row;
    layout.cols.length = layout.cols.block = layout.cols.tile = 1;
    layout.cols.everywhere = true;
    int64_t needed = held_before(&layout.rows, A->communicator->rank, layout.rows.length);
    call_require(&call, !*complaint || needed == 0, 0, "%s", complaint);
    call_require(&call, length >= needed, 0,
                 "ipiv has %" PRId64 " entries, but this rank holds %" PRId64, length, needed);
    yoke_matrix *pivots = wrap(&call, type, layout, data, needed);
    if (!pivots->defect)
        pivots->view = rows_from(pivots->view, A->view.stored_row);
    return pivots;
}

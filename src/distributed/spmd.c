/* The algorithm stops only when all ranks agree to. A rank that fails alone drops its tasks, but
 * keeps sending and receiving, so that the others do not hang. */
#include "spmd.h"

#include "codelets/tile/tile_blas.h"
#include "collective.h"
#include "runtime/task/messages.h"
#include "runtime/task/tiling.h"
#include "swaps.h"

static void move_piece(struct run *run, struct view piece, int rank, struct view local, bool back)
{
    const int owner = proxy_owner(piece, rank);
    const struct view from = back ? local : proxy_local(piece),
                      to = back ? proxy_local(piece) : local;
    if (owner != rank)
        message_pass(run->local, back ? rank : owner, from, back ? owner : rank, to);
    else if (is_me(run->local, rank))
        submit_add(run->local, (struct parameters){.alpha = 1, .part = YOKE_ALL}, from, to);
    if (back)
        proxy_note_write(piece);
}

void spmd_gather(struct run *run, struct view view, int rank, struct view local, bool back)
{
    FOR_EACH_SPAN (cols, &run->global, transpose(view), transpose(local))
        FOR_EACH_SPAN (rows, &run->global, view, local)
            move_piece(run, rows_in(cols_in(view, cols), rows), rank,
                       rows_in(cols_in(local, cols), rows), back);
}

static bool spans_ranks(struct view c)
{
    return is_shared_out(c) && grid_rows_to_edge(c, 0) < c.rows && axis_of_rows(c)->lines > 1;
}

/* As high in the buffer as it can be with its tiles' edges, so that little of that is touched. */
static struct view room_for_panel(const struct run *run, struct view c)
{
    return subview(run->panel, grid_tile_seen(c).rows - grid_rows_to_edge(c, 0), 0, c.rows, c.cols);
}

void spmd_submit_on(struct run *run, int rank, const struct task_spec *spec)
{
    const struct arguments *args = spec->arguments;
    const struct view c = args->c;
    const bool gathers = spans_ranks(c);
    struct arguments local = {.c = gathers ? room_for_panel(run, c) : proxy_local(c),
                              .d = proxy_local(args->d),
                              .with = args->with};
    proxy_migrate(run->local, c, rank, spec->replaces); /* in this order on every rank */
    proxy_migrate(run->local, args->d, rank, true);
    local.a = proxy_fetch(run->local, args->a, rank);
    local.b = proxy_fetch(run->local, args->b, rank);
    if (gathers)
        spmd_gather(run, c, rank, local.c, false);
    if (is_me(run->local, rank))
        task_submit(run->local, spec->codelet, &local, spec->flops, spec->replaces);
    if (gathers)
        spmd_gather(run, c, rank, local.c, true);
    proxy_note_write(c);
    proxy_note_write(args->d);
}

/* Scratch goes to the tile that it sums up or is a copy of. Otherwise it stays where it is. */
static struct view anchor_for_scratch(const struct task_spec *spec)
{
    const struct arguments *args = spec->arguments;
    const bool follows_a = spec->replaces || spec->codelet->triangular ||
                           element_count(args->c) < element_count(args->a);
    return is_shared_out(args->b)                ? args->b
           : is_shared_out(args->a) && follows_a ? args->a
                                                 : args->c;
}

static void wait_for_all(struct dag *global)
{
    global->is_halted = global->is_halted || !agree_so_far(global->op, run_of(global)->has_begun);
}

static void submit(struct dag *global, const struct task_spec *spec)
{
    struct run *run = run_of(global);
    const struct arguments *args = spec->arguments;
    const struct view c = args->c;
    const int ranks = global->request->communicator->size;
    if (global->gate.storage) /* no rank may begin if one has a numerical error */
        wait_for_all(global);
    global->gate = (struct view){0};
    if (global->is_halted)
        return;
    run->has_begun = true;
    set_priority(run->local, global->priority);
    if (spec->codelet->swaps) {
        swaps_make(run->local, args);
    } else if (spec->codelet->finds_pivots && tournament_factor(run, args)) {
        return;
    } else if (!proxy_of(c) || (!is_shared_out(c) && spec->codelet->kind == ON_CORES)) {
        struct arguments on_each = *args; /* it is replicated, or every rank's host reads it */
        on_each.c = proxy_local(c);
        for (int rank = 0; rank < ranks; rank++)
            spmd_submit_on(run, rank,
                           &(struct task_spec){spec->codelet, &on_each, spec->flops,
                                               .replaces = spec->replaces});
    } else if (!is_shared_out(c)) {
        spmd_submit_on(run, proxy_owner(anchor_for_scratch(spec), 0), spec);
    } else if (spans_ranks(c) && global->plan->leaves > 1) {
        spmd_submit_on(run, (int)(run->leaves++ % ranks), spec);
    } else {
        const struct axis *cols = &distribution_of(c)->cols; /* pivots are on every grid column */
        for (int line = 0; line < (cols->everywhere ? cols->lines : 1); line++)
            spmd_submit_on(run, proxy_owner(c, line * cols->rank_step), spec);
    }
}

static struct axis axis_in_tiles(struct axis lines, int64_t length, int64_t tile)
{
    tile = larger(1, tile);
    return (struct axis){length, tile, lines.lines, lines.rank_step, lines.first, .tile = tile};
}

static struct view new_scratch(struct dag *global, yoke_type type, struct shape size,
                               struct shape tile, struct view like)
{
    const struct axis one_line = {.lines = 1, .rank_step = 1};
    struct dag *local = run_of(global)->local;
    struct proxy *proxy =
        proxy_new_migrating(local, type, axis_in_tiles(one_line, size.rows, tile.rows),
                            like.storage ? *axis_of_rows(transpose(like))
                                         : axis_in_tiles(one_line, size.cols, tile.cols));
    if (!proxy)
        messages_give_up(local->op);
    const int64_t end = (like.transposed ? like.stored_row : like.stored_col) + like.cols;
    return subview(whole(&proxy->whole), 0, like.storage ? end - size.cols : 0, size.rows,
                   size.cols);
}

const struct executor spmd_executor = {submit, new_scratch, wait_for_all, .outlasts_failure = true};

struct view spmd_scratch(struct run *run, struct view like, struct shape size, int64_t side)
{
    const struct distribution *other = distribution_of(like),
                              layout = {other->communicator,
                                        .rows = axis_in_tiles(other->rows, size.rows, side),
                                        .cols = axis_in_tiles(other->cols, size.cols, side)};
    const struct view share =
        share_of(&layout, (struct view){.rows = size.rows, .cols = size.cols});
    struct storage *local =
        scratch_matrix(run->local, type_of(like), (struct shape){share.rows, share.cols},
                       (struct shape){side, side})
            .storage;
    struct proxy *proxy = local ? proxy_new(run->local, local, &layout) : NULL;
    return proxy ? whole(&proxy->whole) : (struct view){.rows = size.rows, .cols = size.cols};
}

int64_t spmd_side_for(struct view like)
{
    enum { SMALL_BLOCK = 64 };
    struct distribution layout = {distribution_of(like)->communicator,
                                  .rows = {like.rows, SMALL_BLOCK},
                                  .cols = {like.cols, SMALL_BLOCK}};
    choose_tiles(&layout, 0);
    return smaller(layout.rows.tile, widest_panel(like));
}

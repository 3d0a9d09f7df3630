/* The common refinement of several matrices' tiles. */
#include "tiling.h"

#include "eviction.h"
#include "runtime/base/types.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/plan.h"
#include "submit.h"

#include <limits.h>

static int64_t next_cut(const struct view *views, int count, int64_t row)
{
    int64_t length = views[0].rows - row;
    for (int i = 0; i < count; i++)
        if (views[i].storage)
            length = smaller(length, grid_rows_to_edge(views[i], row));
    return row + length;
}

bool next_span(struct dag *dag, struct span *span, const struct view *views, int count)
{
    if (span->end == views[0].rows || dag_stopped(dag))
        return false;
    *span = (struct span){span->end, next_cut(views, count, span->end)};
    return true;
}

struct cuts cut_rows(struct dag *dag, const struct view *views, int count)
{
    struct cuts cuts = {0};
    for (int64_t row = 0; row < views[0].rows; row = next_cut(views, count, row))
        cuts.count++;
    cuts.at = scratch_memory(dag, (cuts.count + 1) * sizeof *cuts.at);
    if (!cuts.at)
        return (struct cuts){0};
    for (int64_t i = 0; i < cuts.count; i++)
        cuts.at[i + 1] = next_cut(views, count, cuts.at[i]);
    return cuts;
}

yoke_type type_of(struct view view)
{
    return view.storage ? view.storage->type : YOKE_F64;
}

int64_t widest_panel(struct view view)
{
    if (!view.storage)
        return 1;
    struct shape tile = grid_tile_seen(view);
    return smaller(smaller(tile.rows, tile.cols), shorter_side(view));
}

int64_t tiles_at_once(const struct dag *dag, struct view view)
{
    enum { MOST = 8 };
    struct shape tile = view.storage->grid->tile;
    /* The cores' kernels take sizes and leading dimensions in 32 bits. */
    if (larger(tile.rows, tile.cols) > INT_MAX / MOST || view.storage->ld > INT_MAX)
        return 1;
    int64_t side = MOST, bytes = tile.rows * tile.cols * element_bytes(view.storage->type);
    while (side > 1 && dag->plan->route != ON_CPU &&
           bytes > dag->plan->spare_bytes / (2 * side * side))
        side--;
    return side;
}

int64_t tiles_that_fit(const struct dag *dag, const struct view *views, int count)
{
    const int64_t plenty = INT64_C(1) << 48;
    if (is_distributed(dag))
        return 0;
    int64_t largest = 1;
    for (int i = 0; dag->plan->capacity && i < count; i++) {
        if (!views[i].storage)
            continue;
        struct shape tile = views[i].storage->grid->tile;
        largest = larger(largest, gpu_leading_dimension(tile.rows) * tile.cols *
                                      element_bytes(views[i].storage->type));
    }
    return dag->plan->capacity ? dag->plan->capacity / largest : plenty;
}

void pin_both_on_gpu(struct dag *dag, struct view one, struct view other)
{
    if (!dag->eviction)
        return;
    dag->has_pinned = one.storage;
    submit_lock();
    eviction_pin(dag, one, other);
    submit_unlock();
}

void discard_scratch(struct dag *dag, struct view tile)
{
    if (!dag->eviction || !tile.storage)
        return;
    submit_lock();
    /* Scratch that has no writes is copied neither up nor down. */
    grid_place(tile, 0, 0).tile->writes = 0;
    submit_unlock();
}

/* Out of core: a slab of columns stays on the GPU while the rest of the matrix streams through, so
 * that each upload is reused many times. */
#include "parts.h"
#include "runtime/operation/plan.h"

/* Three rows of tiles are in flight: one uploading, one in use and one downloading. */
static bool triangle_fits(int64_t width, int64_t fit)
{
    return width * (width + 1) / 2 + 3 * width <= fit;
}

struct span triangle_slab(const struct dag *dag, struct view a, struct view c, int64_t first,
                          int64_t count)
{
    const int64_t fit = TILES_THAT_FIT(dag, a, c);
    const int64_t order = a.storage ? smaller(a.rows, (count - first) * grid_tile_seen(a).cols) : 0;
    count = smaller(count, first + residue_slab(dag, a, order, c.cols));
    if (triangle_fits(count - first, fit))
        return (struct span){first, count};
    int64_t width = 1;
    while (triangle_fits(width + 1, fit))
        width++;
    return (struct span){first, first + width};
}

bool fits_on_gpu(const struct dag *dag, struct view a)
{
    return !dag->plan->capacity || is_empty(a) || grid_tiles_under(a) <= TILES_THAT_FIT(dag, a);
}

struct span column_slab(const struct dag *dag, struct view a, int64_t first)
{
    enum { PASSING = 2 }; /* a panel, and the next */
    if (fits_on_gpu(dag, a))
        return (struct span){first, a.cols};
    int64_t columns = TILES_THAT_FIT(dag, a) / grid_tiles_under(left_cols(a, 1)) - PASSING;
    int64_t width =
        grid_rows_to_edge(transpose(a), first) + larger(0, columns - 1) * grid_tile_seen(a).cols;
    return (struct span){first, smaller(a.cols, first + width)};
}

/* Left-looking: each slab is updated by the earlier panels, then factored. Those panels are only
 * read, so this downloads less than right-looking would. */
void factor_in_slabs(const struct panels *p)
{
    struct dag *dag = p->dag;
    for (struct span slab = {0}; slab.end < p->a.cols && !dag_stopped(dag);) {
        slab = column_slab(dag, p->a, slab.end);
        pin_on_gpu(dag, cols_in(p->a, slab));
        for (int64_t k = 0; k < p->steps.count && p->steps.at[k] < slab.end; k++) {
            if (p->steps.at[k] >= slab.first)
                p->factor(p, k);
            p->update(p, k, (struct span){larger(slab.first, p->steps.at[k + 1]), slab.end});
        }
    }
    pin_nothing(dag);
}

/* The common refinement of several matrices' tiles. */
#include "tiling.h"

#include "grid.h"

static int64_t next_cut(const struct view *views, int count, int64_t row)
{
    int64_t length = views[0].rows - row;
    for (int i = 0; i < count; i++)
        if (views[i].storage)
            length = smaller(length, grid_rows_to_edge(views[i], row));
    return row + length;
}

struct cuts cut_rows(struct operation *op, const struct view *views, int count)
{
    struct cuts cuts = {0};
    for (int64_t row = 0; row < views[0].rows; row = next_cut(views, count, row))
        cuts.count++;
    cuts.at = plan_allocate(op, (cuts.count + 1) * sizeof *cuts.at);
    if (!cuts.at)
        return (struct cuts){0};
    for (int64_t i = 0; i < cuts.count; i++)
        cuts.at[i + 1] = next_cut(views, count, cuts.at[i]);
    return cuts;
}

/* What a tile algorithm needs from the runtime. */
#ifndef YOKE_TILING_H
#define YOKE_TILING_H

#include "base.h"
#include "operation.h"

/* Piece i of a dimension runs from at[i] to at[i + 1]. */
struct cuts {
    int64_t count;
    int64_t *at;
};

/* Cuts the rows of views that have as many, wherever any of them crosses the edge of a tile. For
 * columns, pass the transpose. Views without storage are passed over, but the first must have one.
 * Without memory there are no pieces. */
#define CUT_ROWS(op, ...)                                                                          \
    cut_rows(op, (struct view[]){__VA_ARGS__}, COUNT_OF(((struct view[]){__VA_ARGS__})))
struct cuts cut_rows(struct operation *op, const struct view *views, int count);

struct tiled {
    struct view view;
    struct cuts rows, cols;
};

static inline struct view tile(struct tiled matrix, int64_t i, int64_t j)
{
    const int64_t *rows = matrix.rows.at, *cols = matrix.cols.at;
    return subview(matrix.view, rows[i], cols[j], rows[i + 1] - rows[i], cols[j + 1] - cols[j]);
}

/* Ranks the tasks that follow. Tasks of equal rank go in the order submitted, as uploads do. */
static inline void rank_tasks(struct operation *op, struct rank rank)
{
    op->plan.rank = rank;
}

/* The tasks that follow begin only after those so far that write this tile. */
static inline void gate_tasks(struct operation *op, struct view tile)
{
    op->plan.gate = tile;
}

#endif

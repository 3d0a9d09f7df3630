/* The 2-D block-cyclic layout: which rank has each block of a matrix, and where. */
#pragma once

#include "communicator.h"
#include "runtime/base/base.h"
#include "view.h"

/* The block-cyclic distribution of a matrix's rows over the grid's rows, or of its columns over the
 * grid's columns. A `line` is such a grid row or column, and its `turn` is its place in the
 * cycle. */
struct axis {
    int64_t length, block;
    int lines, rank_step; /* from a rank to its neighbour in the next line */
    int first;            /* the line whose turn is 0 */
    bool everywhere;      /* it is replicated on every line instead */
    int64_t tile;         /* a multiple of the block: see cyclic_tiles.h */
};

struct distribution {
    struct communicator *communicator; /* NULL for a matrix that is not distributed */
    struct axis rows, cols;
    int64_t top;  /* of pivots for a view: the rows above are not theirs */
    int64_t wrap; /* its number among the communicator's */
};

static inline int line_of_rank(const struct axis *axis, int rank)
{
    return rank / axis->rank_step % axis->lines;
}

static inline int turn_of_rank(const struct axis *axis, int rank)
{
    return (line_of_rank(axis, rank) - axis->first + axis->lines) % axis->lines;
}

/* A rank is the sum of this for its row and for its column. Turns wrap around. */
static inline int rank_part(const struct axis *axis, int64_t turn)
{
    return (int)((axis->first + turn) % axis->lines) * axis->rank_step;
}

/* How many of the first `count` indices go to the turns before this one. */
static inline int64_t cyclic_count_before(const struct axis *axis, int64_t turn, int64_t count)
{
    int64_t blocks = count / axis->block, odd = blocks % axis->lines;
    return (blocks / axis->lines * turn + smaller(turn, odd)) * axis->block +
           (turn > odd ? count % axis->block : 0);
}

/* How many of the indices below that one the rank holds, which is also its next local index. */
static inline int64_t held_before(const struct axis *axis, int rank, int64_t index)
{
    int turn = turn_of_rank(axis, rank);
    return axis->everywhere ? index
                            : cyclic_count_before(axis, turn + 1, index) -
                                  cyclic_count_before(axis, turn, index);
}

typedef int64_t counter_of_indices(const struct axis *axis, int rank, int64_t index);

/* A rank's elements of a view, which are a rectangle of its own array. */
static inline struct view share_by(counter_of_indices *before, const struct distribution *layout,
                                   int rank, struct view view)
{
    struct view all = as_stored(view), its = all;
    its.stored_row = before(&layout->rows, rank, all.stored_row);
    its.stored_col = before(&layout->cols, rank, all.stored_col);
    its.rows = before(&layout->rows, rank, all.stored_row + all.rows) - its.stored_row;
    its.cols = before(&layout->cols, rank, all.stored_col + all.cols) - its.stored_col;
    return view.transposed ? transpose(its) : its;
}

static inline struct view share_of(const struct distribution *layout, struct view view)
{
    return share_by(held_before, layout, layout->communicator->rank, view);
}

/* The 2-D block-cyclic layout: which rank has each block of a matrix, and where. */
#ifndef YOKE_DISTRIBUTION_H
#define YOKE_DISTRIBUTION_H

#include "base.h"
#include "communicator.h"
#include "view.h"

/* How a matrix's rows are dealt to the grid's rows, or its columns to the grid's columns. Either of
 * those is a line. */
struct axis {
    int64_t length, block;
    int lines, rank_step; /* from a rank to its neighbour in the next line */
    int first;            /* the line with the first block */
    bool everywhere;      /* each line has all of it instead */
};

struct distribution {
    struct communicator *communicator; /* NULL for a matrix that is not distributed */
    struct axis rows, cols;
    int64_t wrap; /* its number among the communicator's */
};

static inline int line_of_rank(const struct axis *axis, int rank)
{
    return rank / axis->rank_step % axis->lines;
}

static inline int line_holding(const struct axis *axis, int64_t index)
{
    return (int)((axis->first + index / axis->block) % axis->lines);
}

/* How many of the indices below that one the rank holds; and so, where it has the next. */
static inline int64_t held_before(const struct axis *axis, int rank, int64_t index)
{
    if (axis->everywhere)
        return index;
    int64_t blocks = index / axis->block, odd = blocks % axis->lines;
    int64_t turn = (line_of_rank(axis, rank) - axis->first + axis->lines) % axis->lines;
    return (blocks / axis->lines + (turn < odd)) * axis->block +
           (turn == odd ? index % axis->block : 0);
}

/* This rank's elements of a view, which are a rectangle of its own array. */
static inline struct view share_of(const struct distribution *distribution, struct view view)
{
    const struct axis *rows = &distribution->rows, *cols = &distribution->cols;
    int rank = distribution->communicator->rank;
    struct view all = as_stored(view), mine = all;
    mine.stored_row = held_before(rows, rank, all.stored_row);
    mine.stored_col = held_before(cols, rank, all.stored_col);
    mine.rows = held_before(rows, rank, all.stored_row + all.rows) - mine.stored_row;
    mine.cols = held_before(cols, rank, all.stored_col + all.cols) - mine.stored_col;
    return view.transposed ? transpose(mine) : mine;
}

#endif

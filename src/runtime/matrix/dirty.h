/* The part of a tile that tasks have written away from its home. Only that part is copied home,
 * since the rest, such as the other triangle, may belong to another thread. */
#pragma once

#include "parameters.h"

/* The elements (i, j) with i in `rows`, j in `cols` and i - j in `diagonals`, as stored. In a
 * batch's chunk it holds for each item. Zeros mean none. */
struct dirty {
    struct span rows, cols, diagonals;
};

static inline bool is_clean(const struct dirty *dirty)
{
    return length_of(dirty->rows) <= 0;
}

/* That part of a view or block. Of `with`, only the part and the place count. */
struct dirty dirty_part(struct view view, struct parameters with);

/* What lies in the tile of that size whose first element is (row, col), counted from there. */
struct dirty dirty_in_tile(struct dirty dirty, int64_t row, int64_t col, int64_t rows,
                           int64_t cols);

/* Grows it to hold both. Parts of one rectangle or triangle never grow past that. */
void dirty_add(struct dirty *dirty, struct dirty more);

struct span dirty_rows_in(const struct dirty *dirty, int64_t col);
bool dirty_is_rectangle(const struct dirty *dirty);
bool dirty_covers(const struct dirty *dirty, int64_t rows, int64_t cols);

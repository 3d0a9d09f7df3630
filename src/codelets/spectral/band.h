/* A band matrix, which bulge chasing reduces to two or three diagonals. */
#pragma once

#include "codelets/common/band_matrix.h"
#include "runtime/task/dag.h"

struct band {
    yoke_type type;
    int64_t order, width;
    bool is_hermitian;   /* or else it is lower triangular */
    struct view entries; /* one tile, which also orders the tasks that follow the chase */
};

/* It lasts as long as the graph. `width` is rounded up. NULL without memory. */
struct band *band_new(struct dag *dag, yoke_type type, int64_t order, int64_t width,
                      bool is_hermitian);

static inline int64_t real_rows_in(yoke_type type, int64_t rows)
{
    return is_complex(type) ? 2 * rows : rows;
}

/* Where a task has it. */
struct band_matrix band_in(const struct band *band, struct block entries);

/* `blocks` has 2 b rows, for a band of b. Each b of its columns have the matrix's diagonal block,
 * and the block below that. */
void submit_load_band(struct dag *dag, struct band *band, struct view blocks);

/* Sweep s clears column s below its subdiagonal. Its step t reflects `width` rows from
 * s + 1 + t width on, and the same columns. */
static inline int64_t steps_in_sweep(const struct band *band, int64_t sweep)
{
    return larger(0, divide_up(band->order - 1 - sweep, band->width));
}

/* Runs those sweeps, which are a multiple of the band's width and may go past the last. `left` and
 * `right` get their reflectors, unless they have no storage: a column for each, step by step, with
 * tau in place of the leading 1. The right ones are conjugated, and a Hermitian band has none.
 * Both are new scratch, and have zeros for the steps past the end. */
void submit_chase(struct dag *dag, struct band *band, struct span sweeps, struct view left,
                  struct view right);

/* x = Q x, for those reflectors. x starts at the first row that they reach, and is one tile wide.
 * `vectors` counts the columns of all such tasks. */
void submit_sweeps(struct dag *dag, struct view reflectors, int64_t vectors, struct view x);

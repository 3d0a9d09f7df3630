/* A band matrix in host memory, which bulge chasing reduces to two or three diagonals. */
#pragma once

#include "runtime/task/dag.h"

struct band {
    yoke_type type;
    int64_t order;
    int64_t width;     /* the diagonals below the main one, and the length of each reflector */
    bool is_hermitian; /* or else it is lower triangular */
    struct view token; /* which orders its tasks */

    /* In FP64, with room for the bulges, and zeros past the end. */
    double *entries;
    int64_t ld, to_im;
};

/* It lasts as long as the graph. `width` is rounded up. NULL without memory. */
struct band *band_new(struct dag *dag, yoke_type type, int64_t order, int64_t width,
                      bool is_hermitian);

static inline double *band_entry(const struct band *band, int64_t i, int64_t j)
{
    return band->entries + i + j * band->ld;
}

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
 * tau in place of the leading 1. The right ones are conjugated, and a Hermitian band has none. Both
 * are new scratch, whose zeros stand for the steps past the end. */
void submit_chase(struct dag *dag, struct band *band, struct span sweeps, struct view left,
                  struct view right);

/* x = Q x, for those reflectors. x starts at the first row that they reach, and is one tile wide.
 * `vectors` counts the columns of all such tasks. */
void submit_sweeps(struct dag *dag, struct view reflectors, int64_t vectors, struct view x);

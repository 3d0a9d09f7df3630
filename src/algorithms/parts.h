/* What the algorithms use of each other. */
#ifndef YOKE_ALGORITHM_PARTS_H
#define YOKE_ALGORITHM_PARTS_H

#include "runtime/operation/request.h"
#include "runtime/task/tiling.h"

/* Ranks the work of the panel at one column on the block at another. The next panels outrank the
 * rest of a step: that is the look-ahead. */
static inline void rank_update_of(struct dag *dag, struct span panel, int64_t block)
{
    int64_t rank = panel.first + block;
    set_priority(dag,
                 (struct priority){rank, rank,
                                   .critical = block == panel.end && dag->request->critical_path});
}

/* ---- slabs.c: for matrices that outgrow the GPU. One that fits is a single slab. ---- */

/* The columns of a triangle, from `first` on, whose own triangle can stay on the GPU while rows of
 * tiles pass. They are counted in tiles, of which that many fit. */
struct span triangle_slab(int64_t first, int64_t count, int64_t fit);

bool fits_on_gpu(const struct dag *dag, struct view a);

/* The columns of a, from `first` on, that can stay while panels as tall pass. */
struct span column_slab(const struct dag *dag, struct view a, int64_t first);

/* A factorization that goes a panel at a time along a's diagonal. */
struct panels {
    struct dag *dag;
    struct view a;
    struct cuts steps;
    void (*factor)(const struct panels *panels, int64_t step);
    void (*update)(const struct panels *panels, int64_t step, struct span cols); /* right of it */
    const void *context;
};
void factor_in_slabs(const struct panels *panels);

/* ---- products.c ---- */

/* With nothing to add to that part of c, this scales it and gives true. The inputs are then not
 * read, and may hold anything. */
bool only_scaled(struct dag *dag, const struct arguments *args, yoke_uplo part);

/* ---- elementwise.c. The types may differ. ---- */

void copy_part(struct dag *dag, yoke_uplo part, struct view from, struct view to);
void copy_with_zeros(struct dag *dag, yoke_uplo part, struct view from, struct view to);
void add_multiple(struct dag *dag, double factor, struct view from, struct view to);
void set_to_identity_times(struct dag *dag, double diagonal, struct view c);

/* ---- triangular.c ---- */

/* c = inverse(a) c */
void divide_by(struct dag *dag, yoke_uplo part, bool unit, struct view a, struct view c);

/* ---- norm.c ---- */

/* A column in FP64: the magnitudes in each row of that part of a, folded. A triangle is that of a
 * Hermitian matrix. */
struct view fold_rows(struct dag *dag, enum fold fold, yoke_uplo part, struct view a);

/* 1 x 1: the largest of those. */
struct view largest_fold(struct dag *dag, enum fold fold, yoke_uplo part, struct view a);

/* A column's entries, which can be read after dag_wait unless the operation is
 * stopped by then. */
const double *bring_to_host(struct dag *dag, struct view column);

/* ---- scaling.c ---- */

/* Multiplies that part of a by 2^exponent. */
void scale(struct dag *dag, int exponent, yoke_uplo part, struct view a);

/* Waits for the largest magnitude in that part of a. It is 0 if the operation is stopped. */
double wait_for_largest(struct dag *dag, yoke_uplo part, struct view a);

/* What brings that magnitude near 1; or 0 if it is within 2^slack of 1, or is 0 or not finite. */
int exponent_for(double largest, int slack);

/* ---- checks.c. The tasks that follow are dropped unless the check passes. ---- */

void require_nonzero_diagonal(struct dag *dag, struct view square);
void require_valid_pivots(struct dag *dag, struct view pivots);

/* ---- lu.c ---- */

/* Makes the swaps in the rows of c, or undoes them. */
void swap_rows(struct dag *dag, struct view pivots, bool backward, struct view c);

/* c = inverse(A) c, with no check of the pivots. */
void solve_with_lu(struct dag *dag, struct view factors, struct view pivots, struct view c);

#endif

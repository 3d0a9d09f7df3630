/* What the algorithms use of each other. */
#pragma once

#include "runtime/operation/request.h"
#include "runtime/task/tiling.h"

/* For the tasks that apply `panel` to the block at that column. Look-ahead: the next panels precede
 * the rest of the update. */
static inline void set_panel_priority(struct dag *dag, struct span panel, int64_t block)
{
    int64_t order = panel.first + block;
    set_priority(dag,
                 (struct priority){order, order,
                                   .critical = block == panel.end && dag->request->critical_path});
}

/* Scratch for a copy of each diagonal block. */
static inline struct view scratch_for_diagonal(struct dag *dag, struct view square)
{
    return scratch_beside(dag, type_of(square), square, widest_panel(square), 1);
}

/* Scratch by columns, whose rows are cut like those of `like`. */
static inline struct view scratch_columns(struct dag *dag, yoke_type type, struct view like,
                                          int64_t cols)
{
    return scratch_with_rows(dag, type, like, (struct shape){like.rows, cols}, widest_panel(like));
}

static inline struct view slot_for(struct view scratch, struct span span)
{
    return top_rows(cols_in(scratch, span), length_of(span));
}

/* ---- residue_product.c: the INT8 units ---- */

/* Whether a product with that result takes them. */
bool takes_residues(const struct dag *dag, struct view c, int64_t terms);

/* Whether it pays for the two products that apply `width` reflectors to c. */
bool reflects_with_residues(const struct dag *dag, struct view c, int64_t width);

/* As general_product. */
void residue_product(struct dag *dag, const struct arguments *args);

/* As rank_update, for a c that is larger than a block. */
void residue_rank_update(struct dag *dag, const struct arguments *args);

/* They need long products. So an algorithm on a's diagonal goes in slabs of up to so many tiles,
 * and applies each to the rest at once: to `cols` columns, with `order` of the diagonal left.
 * Without them there is no limit. */
int64_t residue_slab(const struct dag *dag, struct view a, int64_t order, int64_t cols);

/* ---- slabs.c: out of core. A matrix that fits on the GPU is a single slab. ---- */

/* The most tile columns from `first` on whose diagonal triangle of a can stay on the GPU while rows
 * of tiles of c stream through, within residue_slab. */
struct span triangle_slab(const struct dag *dag, struct view a, struct view c, int64_t first,
                          int64_t count);

bool fits_on_gpu(const struct dag *dag, struct view a);

/* The most columns of a, from `first` on, that can stay on the GPU while panels stream through. */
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

/* If alpha or the inner dimension is 0, scales that part of c by beta and returns true. The inputs
 * are then not read. */
bool only_scaled(struct dag *dag, const struct arguments *args, yoke_uplo part);

/* ---- elementwise.c. The types may differ. ---- */

void copy_part(struct dag *dag, yoke_uplo part, struct view from, struct view to);
void copy_with_zeros(struct dag *dag, yoke_uplo part, struct view from, struct view to);
void add_multiple(struct dag *dag, double factor, struct view from, struct view to);
void set_to_identity_times(struct dag *dag, double diagonal, struct view c);

/* Into a 1 x 1 of indices, if that has storage. */
void store_integer(struct dag *dag, int64_t value, struct view to);

/* ---- triangular.c ---- */

/* c = a c, and c = inverse(a) c */
void multiply_by(struct dag *dag, yoke_uplo part, struct view a, struct view c);
void divide_by(struct dag *dag, yoke_uplo part, bool unit, struct view a, struct view c);

/* ---- norm.c ---- */

/* Reduces the magnitudes in each row of that part of a, into an FP64 column. A triangle is taken as
 * Hermitian. */
struct view fold_rows(struct dag *dag, enum fold fold, yoke_uplo part, struct view a);

/* 1 x 1: the largest of those. */
struct view largest_fold(struct dag *dag, enum fold fold, yoke_uplo part, struct view a);

/* 1 x 1, in FP64. a is not empty, and counts as zero outside the part. */
struct view norm_of_part(struct dag *dag, yoke_norm norm, yoke_uplo part, bool unit, struct view a);

/* A host copy of the column. It is valid after dag_wait, unless the graph has stopped. */
const double *bring_to_host(struct dag *dag, struct view column);

/* ---- scaling.c ---- */

/* Multiplies that part of a by 2^exponent. */
void scale(struct dag *dag, int exponent, yoke_uplo part, struct view a);

/* Waits for the largest magnitude in that part of a. It is 0 if the operation is stopped. */
double wait_for_largest(struct dag *dag, yoke_uplo part, struct view a);

/* Likewise for all of a, and the operation fails unless it is finite. */
double wait_for_finite_largest(struct dag *dag, struct view a);

/* The power of two that scales `largest` to near 1. It is 0 if `largest` is within 2^slack of 1,
 * zero or not finite. */
int exponent_for(double largest, int slack);

/* ---- checks.c. The tasks that follow are dropped unless the check passes. ---- */

void require_nonzero_diagonal(struct dag *dag, struct view square);
void require_valid_indices(struct dag *dag, struct view indices, int64_t most);

/* ---- lu.c ---- */

/* Makes the swaps in the rows of c, or undoes them. */
void swap_rows(struct dag *dag, struct view pivots, bool backward, struct view c);

/* c = inverse(A) c, with no check of the pivots. */
void solve_with_lu(struct dag *dag, struct view factors, struct view pivots, struct view c);

/* A merge of divide and conquer, as the kernels see it: see spectral/tridiagonal.h. */
#pragma once

#include "elements.h"

/* A plane rotation that deflation made, between two places. */
struct rotation {
    int one, other;
    double cosine, sine;
};

/* The eigenproblem of diag(poles) + rho z z^T, where rho is positive and no z is zero. A root is
 * origin + offset, where the origin is the nearest pole. So its distance from any pole can be
 * computed to full relative accuracy. */
struct merge {
    int first;                /* the place of its first row */
    int kept, rotation_count; /* the others were deflated, and keep their vectors */
    double rho, unit;         /* rho and the arrays are in multiples of the unit */
    struct rotation *rotations;

    /* For those kept, by ascending pole. Root j takes the place of pole j. */
    int *places;
    double *poles, *given_z, *z; /* the second z is that for which the roots are exact */
    double *origins, *offsets, *factors;
    double *given_ends[2], *ends[2]; /* the first and last rows of the vectors, before and after */

    /* For each of its rows. */
    int *root_at;  /* or -1 */
    int *by_value; /* the places in the result's order; only at the root of the tree */
};

enum { MERGE_REALS_A_ROW = 15 };

/* The merges of a level share one column of reals, which holds each array for all `order` rows. */
static inline struct merge merge_in_column(struct merge m, void *column, int64_t order)
{
    double **const reals[] = {&m.poles,   &m.given_z,      &m.z,       &m.origins,
                              &m.offsets, &m.factors,      &m.ends[0], &m.given_ends[0],
                              &m.ends[1], &m.given_ends[1]};
    m.rotations = (struct rotation *)column + m.first;
    double *next = (double *)((struct rotation *)column + order);
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++, next += order)
        *reals[i] = next + m.first;
    m.places = (int *)next + m.first;
    m.root_at = m.places + order;
    m.by_value = m.root_at + order;
    return m;
}

/* The vectors often decay, and subnormal numbers would slow the products down. */
ELEMENT_FUNCTION struct number flushed(yoke_type type, double x)
{
    return number_of(fabs(x) < (is_single(type) ? 1e-18 : 1e-150) ? 0 : x, 0);
}

/* Between two entries of a vector, which is real whatever its type. */
ELEMENT_FUNCTION void undo_rotation(yoke_type type, void *x, int64_t at_one, int64_t at_other,
                                    struct rotation r)
{
    const double one = load(type, x, at_one).re, other = load(type, x, at_other).re;
    store(type, x, at_one, flushed(type, r.cosine * one - r.sine * other));
    store(type, x, at_other, flushed(type, r.sine * one + r.cosine * other));
}

/* Columns of a merge's matrix, from `first` on. */
struct merge_columns {
    struct merge merge;
    bool by_value;
    yoke_type type;
    int first, rows, cols;
    void *x;
    int64_t ld;
};

/* Sets an entry as it is before the rotations are undone. */
ELEMENT_FUNCTION void form_merge_entry(const struct merge_columns *all, int i, int j)
{
    const struct merge *m = &all->merge;
    const int col = all->by_value ? m->by_value[all->first + j] : all->first + j;
    const int root = m->root_at[col], pole = m->root_at[i];
    const double entry = root < 0 || pole < 0
                             ? i == col
                             : m->factors[root] * m->z[pole] /
                                   ((m->poles[pole] - m->origins[root]) - m->offsets[root]);
    store(all->type, all->x, i + j * all->ld, flushed(all->type, entry));
}

ELEMENT_FUNCTION void undo_merge_rotations(const struct merge_columns *all, int j)
{
    const int64_t top = j * all->ld - all->merge.first;
    for (int i = all->merge.rotation_count - 1; i >= 0; i--) {
        const struct rotation r = all->merge.rotations[i];
        undo_rotation(all->type, all->x, top + r.one, top + r.other, r);
    }
}

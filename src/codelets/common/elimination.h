/* Symmetric elimination with pivoting, A = L D L^T, as the kernels see it. A pivot may come from
 * anywhere, so the columns that a step looks at are brought up to date one by one, from the panel
 * of L and W = L D so far. The rest of the matrix is updated after each panel. */
#pragma once

#include "elements.h"

/* A wider panel makes the update faster, and each step slower. A pair of pivots can exceed it. */
enum { ELIMINATION_PANEL = 64 };

struct elimination_progress {
    int first, end; /* the indices that are left */
    int width;      /* of the panel */
    int first_zero; /* the place of the first zero pivot, counted from 1; or 0 */
    bool has_flaw;  /* A is not finite, and nothing has been done */
    bool has_ended; /* no step is left */
};

/* A column's squared norm, now and when the Gram matrix was formed. */
struct square_norm {
    double now, at_first;
};

/* For a GPU: what each block has found in a search, and what the host reads after a panel. */
enum { MOST_ELIMINATING_BLOCKS = 128 };

struct finding {
    double size, reference;
    int row;
};

struct elimination_board {
    struct finding findings[3][MOST_ELIMINATING_BLOCKS];
    struct elimination_progress progress;
};

struct elimination {
    yoke_type type;
    void *a; /* not yet updated by the panel */
    int64_t lda;
    int order, steps;
    bool is_lower, hermitian;
    bool backward; /* it goes from the last column to the first */

    /* Columns of a's height: the panel's, and two for those that a step looks at. */
    void *l, *w, *fetched;
    int64_t ld;

    /* NULL for Bunch and Kaufman's pivots. Otherwise a is a Gram matrix, and each pivot is the
     * largest on its diagonal. */
    struct square_norm *squares;
    double *pivots; /* as LAPACK counts them */
    struct elimination_board *board;
    struct elimination_progress progress; /* its width is 0 only before the first panel */
};

ELEMENT_FUNCTION struct number mirror_of(const struct elimination *e, struct number x)
{
    return number_of(x.re, e->hermitian ? -x.im : x.im);
}

/* Entry (i, j) is stored in one triangle only. The types are separate arguments so that callers can
 * pass constants. */
ELEMENT_FUNCTION struct number symmetric_entry(yoke_type type, const struct elimination *e, int i,
                                               int j)
{
    if (i != j && (i > j) != e->is_lower)
        return mirror_of(e, load(type, e->a, j + i * e->lda));
    const struct number x = load(type, e->a, i + j * e->lda);
    return number_of(x.re, i == j && e->hermitian ? 0 : x.im); /* that may hold anything */
}

ELEMENT_FUNCTION void set_symmetric_entry(yoke_type type, const struct elimination *e, int i, int j,
                                          struct number x)
{
    if (i != j && (i > j) != e->is_lower)
        store(type, e->a, j + i * e->lda, mirror_of(e, x));
    else
        store(type, e->a, i + j * e->lda, x);
}

/* Of every step-th stored entry of column j, from the skipped-th on. */
ELEMENT_FUNCTION bool is_finite_column(yoke_type type, const struct elimination *e, int j,
                                       int skipped, int step)
{
    bool is_finite = true;
    for (int i = (e->is_lower ? j : 0) + skipped; i < (e->is_lower ? e->order : j + 1); i += step) {
        const struct number x = symmetric_entry(type, e, i, j);
        is_finite &= isfinite(x.re) && isfinite(x.im);
    }
    return is_finite;
}

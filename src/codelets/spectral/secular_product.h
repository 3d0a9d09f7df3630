/* Products with a merge's matrix, whose entry (i, j) is z_i factor_j / (pole_i - root_j). It is
 * formed a block at a time, and never stored. */
#pragma once

#include "codelets/common/sequence.h"
#include "tridiagonal.h"

/* The most rows of the matrix that are formed at once. */
enum { SECULAR_ROWS = 128, MOST_POINTS = 24 };

/* Column j of `to` gets the vector of that root, from its entry `first` on. */
void form_secular_vector(const struct merge *m, int64_t root, int64_t first, struct block to,
                         int64_t j);

struct secular_workspace {
    struct block factor, moments;
    double points[MOST_POINTS], weights[MOST_POINTS]; /* Chebyshev's, and their barycentric ones */
};

/* For products with any x up to that size. */
struct secular_workspace secular_workspace_for(struct sequence *s, struct block x);

struct secular_product {
    struct sequence *steps;
    const struct merge *m;
    struct block x; /* real, with a row for each root */
    struct secular_workspace workspace;
    int64_t clusters; /* of roots that have their moments */
};

struct secular_product secular_product_begin(struct sequence *s, const struct merge *m,
                                             struct block x, struct secular_workspace workspace);

/* `rows` gets those of the product from `first` on. */
void secular_product_rows(const struct secular_product *p, int64_t first, struct block rows);

/* The tasks of the first stage, from dense to band. Each has many small steps, which would take a
 * GPU less time than a task's hand-over. Their operands may span tiles. */
#pragma once

#include "runtime/task/dag.h"

/* The panels that have not been applied yet stand for a -= V W^H + W V^H. They are the first
 * `count` columns of each half of `pairs`, which is [V W]. */
struct pending {
    struct view pairs;
    int64_t count;
};

struct band_panel {
    struct view columns; /* of the matrix */
    struct pending pending;
    bool has_diagonal; /* the columns start with a Hermitian block, which is not factored */
    bool conjugates;   /* what goes to `blocks` */

    /* For the rest of the columns, H R with H = I - V T V^H = I - U V^H. v has its ones and zeros,
     * and tau in one more row. Neither has storage if there is no rest. */
    struct view v, u;
    struct view blocks; /* the diagonal block's lower triangle, and then R */
};

/* Brings the panel up to date, and factors it. With too few rows it is padded with zeros. */
void submit_band_panel(struct dag *dag, const struct band_panel *panel);

/* x = a u, for some rows of a Hermitian matrix, before their diagonal block or from it on. For the
 * second, `a` is their mirror image: a column of blocks in the lower triangle. */
void submit_product_before_diagonal(struct dag *dag, struct view a, struct view u, struct view x);
void submit_product_from_diagonal(struct dag *dag, struct view a, struct view u, struct view x);

/* Adds the panel's W to the pending ones; its V is there already. x has the products from the
 * diagonal on, and beside them those before it, which the first `top` rows lack. */
void submit_finish_w(struct dag *dag, struct pending pending, struct view u, struct view x,
                     int64_t top);

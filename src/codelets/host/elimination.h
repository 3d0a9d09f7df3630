/* Symmetric elimination with pivoting, A = L D L^T, on the cores. A pivot may come from anywhere,
 * so the columns that a step looks at are brought up to date one by one, from the panel of L and W
 * = L D so far. After each panel the cores share the update of what is left. */
#pragma once

#include "codelets/common/sequence.h"

#include <complex.h>

struct elimination {
    const struct kernel_call *call;
    struct block a; /* plain, and not yet updated by the panel */
    yoke_uplo part;
    bool hermitian, backward; /* the second if it goes from the last column to the first */
    struct span rest;         /* the indices that are left */
    struct block l, w;        /* with a's rows */
    int64_t width;            /* of the panel so far */
};

/* Its workspace is the sequence's. */
struct elimination elimination_begin(struct sequence *s, struct block a, yoke_uplo part,
                                     bool hermitian, bool backward);

/* The index that is so many steps ahead. */
static inline int64_t index_ahead(const struct elimination *e, int64_t steps)
{
    return e->backward ? e->rest.end - 1 - steps : e->rest.first + steps;
}

/* The indices from that one on. */
static inline struct span indices_from(const struct elimination *e, int64_t steps)
{
    return e->backward ? (struct span){e->rest.first, e->rest.end - steps}
                       : (struct span){e->rest.first + steps, e->rest.end};
}

/* A step has two slots: the next two columns of w, or of l. */
static inline struct block slot_of(const struct elimination *e, struct block panel, int slot)
{
    return block_part(panel, 0, e->width + slot, panel.rows, 1);
}

/* Fills that slot of w with a column of the updated matrix, and returns it. */
struct block elimination_fetch(const struct elimination *e, int64_t index, int slot);

/* Swaps two indices, of which the first is about to be eliminated. */
void elimination_swap(const struct elimination *e, int64_t leaving, int64_t other);

/* Writes those rows of the column to a's column `index`. */
void elimination_store(const struct elimination *e, struct block column, struct span rows,
                       int64_t index);

/* Once that many slots of both l and w are final. */
void elimination_advance(struct elimination *e, int slots);

/* Between steps: a long task should end soon after a cancel. */
static inline bool elimination_is_stopped(const struct elimination *e)
{
    return e->width == 0 && e->call->op && operation_stopped(e->call->op);
}

/* These work on some rows of plain columns. */
void copy_rows(struct block from, struct block to, struct span rows);
void divide_rows_by(struct block column, struct span rows, double complex divisor);

/* The row with the largest sum of its parts' magnitudes; -1 if there is none. */
int64_t largest_row(struct block column, struct span rows);

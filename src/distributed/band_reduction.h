/* The eigensolver's first stage, from dense to band, on a distributed matrix. */
#pragma once

#include "spmd.h"

/* Columns beside the matrix, with their rows dealt to the lines of one of its axes. Each line has
 * one tile, so that it gets one message. */
struct dealt {
    const struct axis *axis, *other;
    int64_t height;          /* of those tiles */
    struct view u, pairs, x; /* pairs is [V W] for the grid's rows, and [W V] for its columns */
    struct view products;    /* this rank's, in the matrix's tiles, so that they go side by side */
};

struct band_reduction {
    struct run *run;
    int64_t width;

    /* Distributed. Its lower triangle is the matrix. That is replaced by Q's reflectors, as LAPACK
     * keeps them, in the square from (width, width) on. */
    struct view a;
    struct view tau;    /* on every rank; no storage unless Q is wanted */
    struct view blocks; /* the band on rank 0, for submit_load_band */

    struct dealt to_rows, to_cols;
    struct view panel, u, pairs, x; /* on the rank that factors a panel */
    struct view spare;
};

/* Allocates it all, as spmd_scratch does. The tiles' side is a multiple of the width. */
struct band_reduction band_reduction_for(struct run *run, struct view like, int64_t side,
                                         int64_t width, bool keeps_q);

void band_reduction_run(const struct band_reduction *r);

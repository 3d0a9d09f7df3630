/* Eigenvalues and singular values in two stages: dense to band with matrix products, and band to
 * two or three diagonals by bulge chasing. docs/eigensolver.md has the method. */
#pragma once

#include "algorithms/reflectors.h"
#include "codelets/spectral/tridiagonal.h"

/* What the reduction has applied to the matrix from one side, Q1 Q2, if vectors are wanted. */
struct transform {
    int64_t first_row;  /* that Q1 reaches */
    struct view v, tau; /* Q1, as LAPACK keeps it */
    struct reflectors q1;
    struct view *sweeps; /* Q2: the reflectors of each of the chase's tasks */
};

/* Unless the plan has room for a copy of a in one tile, no scratch tile is larger than a's. So a
 * GPU that holds enough of those holds these too. */
struct two_stage {
    struct dag *dag;
    struct view a; /* square, and overwritten */

    int64_t side;       /* of a square that fits in a tile */
    int64_t panel;      /* its columns, which are the band's width */
    int64_t update;     /* panels are gathered to this many columns, and applied together */
    int64_t reflectors; /* in a block, when they are applied to vectors */
    int64_t sweeps_in_task;
    int64_t leaf; /* rows: merges up to this size stay on the cores */

    struct transform left, right; /* a Hermitian matrix has only the first */
    struct view blocks;           /* the band, for submit_load_band */
    struct tridiagonal *tree;     /* NULL if the graph has stopped */
};

/* ---- drivers.c: the algorithm `eigenvalues`. Returns the columns of e that it fills. */

struct view find_eigenpairs(struct dag *dag, const struct arguments *args);

/* ---- two_stage.c. Both go as far as the values. */

/* Only that part of a is used. */
struct two_stage reduce_hermitian(struct dag *dag, yoke_uplo part, struct view a,
                                  struct view values, bool vectors);

/* a = left bidiagonal right^T */
struct two_stage reduce_general(struct dag *dag, struct view a, struct view values, bool left,
                                bool right);

/* ---- band_reduction.c */

void reduce_to_hermitian_band(const struct two_stage *s, yoke_uplo part);
void reduce_to_lower_band(const struct two_stage *s);

/* ---- back_transformation.c */

/* z gets the eigenvectors from `first` on. */
void form_eigenvectors(struct two_stage *s, int64_t first, struct view z);

/* a = u diag(values) v^T. Either may have no storage. */
void form_singular_vectors(struct two_stage *s, struct view u, struct view v);

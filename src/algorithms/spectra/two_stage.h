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

/* ---- drivers.c */

/* Does what the algorithm `eigenvalues` does, and returns the columns of e that it fills. */
typedef struct view eigensolver(struct dag *dag, const struct arguments *args);
eigensolver find_eigenpairs;

/* Around an eigensolver's reduction, which fills `values`. The first checks and scales the matrix,
 * which is not empty. The second stores the wanted values, and returns their numbers. */
struct spectrum {
    struct view largest, values;
};
struct spectrum begin_spectrum(struct dag *dag, const struct arguments *args);
struct span end_spectrum(struct dag *dag, const struct arguments *args, struct spectrum spectrum);

/* ---- generalized.c: the algorithm `generalized_eigenvalues`. */

void solve_pencil(struct dag *dag, const struct arguments *args, eigensolver *solve);

/* ---- two_stage.c */

/* Only the sizes, for tiles of that side. */
struct two_stage two_stage_sizes(struct dag *dag, yoke_type type, int64_t side, bool for_gpu);

/* Scratch for the reflectors of the chase's task that begins with that sweep. */
struct view scratch_for_sweeps(const struct two_stage *s, const struct band *band, int64_t first);

/* These two go as far as the values. Only that part of a is used. */
struct two_stage reduce_hermitian(struct dag *dag, yoke_uplo part, struct view a,
                                  struct view values, bool vectors);

/* a = left bidiagonal right^T */
struct two_stage reduce_general(struct dag *dag, struct view a, struct view values, bool left,
                                bool right);

/* ---- band_reduction.c */

void reduce_to_hermitian_band(const struct two_stage *s, yoke_uplo part);
void reduce_to_lower_band(const struct two_stage *s);

/* ---- back_transformation.c */

/* x = Q x, for the reflectors of one of the chase's tasks. The last task goes first. */
void apply_sweeps(const struct two_stage *s, int64_t task, struct view reflectors, struct view x);

/* z gets the eigenvectors from `first` on. With no transform, they are the tridiagonal matrix's. */
void form_eigenvectors(struct two_stage *s, int64_t first, struct view z);

/* a = u diag(values) v^T. Either may have no storage. */
void form_singular_vectors(struct two_stage *s, struct view u, struct view v);

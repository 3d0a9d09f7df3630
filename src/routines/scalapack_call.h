/* A call of ScaLAPACK's, as libyoke_scalapack passes it to libyoke_mpi. The two are built together.
 */
#pragma once

#include "table.h"

/* The entries of a descriptor. */
enum { KIND, CONTEXT, M, N, MB, NB, RSRC, CSRC, LLD };

/* The part of a block-cyclic matrix that the call uses. All counts are from 0. */
struct submatrix {
    void *data;
    const int *descriptor; /* NULL for a matrix that the call does not use */
    int mb, nb, rsrc, csrc, lld;
    int64_t top, left, rows, cols;
    int first_alike; /* the first of the call's matrices with the same array and layout */
};

/* The third is PBLAS's C, or an eigensolver's Z. */
enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRICES };

struct scalapack_call {
    enum routine_id routine; /* the Hermitian one, for an eigenproblem */
    yoke_type type;
    struct routine_options with;
    int communicator; /* Fortran's handle; its ranks go along the grid's rows */
    int grid_rows, grid_cols, my_row, my_col;
    bool needs_gpu; /* on some rank, or else it is refused */

    struct submatrix matrices[MATRICES];
    int *pivots; /* from this rank's first row of the whole A on; they count from the part's */
    void *values;
    int64_t value_count; /* the most that may be wanted */

    /* The outcome. All but the message is the same on every rank. */
    yoke_status status;
    int64_t info, found;
    char message[400];
};

static inline bool is_eigenproblem(enum routine_id routine)
{
    return routine == HEEVX || routine == HEGVX;
}

/* About what the engine takes on a rank, beside the operands: see docs/clusters.md. */
static inline int64_t extra_elements_of(const struct scalapack_call *call)
{
    double elements = 0, side = 0;
    for (const struct submatrix *m = call->matrices; m < call->matrices + MATRICES; m++) {
        elements += m->descriptor ? (double)m->rows * (double)m->cols : 0;
        side = m->descriptor ? fmax(side, (double)m->rows) : side;
    }
    const double share = elements / call->grid_rows / call->grid_cols;
    return (int64_t)(is_eigenproblem(call->routine) ? 1.5 * share + 5000 * side
                                                    : 0.5 * share + 500 * side);
}

/* Collective, on the thread that the program calls MPI from. */
__attribute__((visibility("default"))) void yoke_private_run_scalapack(struct scalapack_call *call);

/* LAPACK's routines for square systems and inverses, by Cholesky, by LU and of triangles. */
#include "dropin/routines.h"

static void read_triangle_in_place(struct call *call)
{
    call->options.uplo = read_uplo(call);
    if (call->symbol->routine->id == TRTRI)
        call->options.diag = read_diag(call);
    int64_t n = read_size(call);
    set_sizes(call, n, n, n, (struct sizes){.n = n});
    read_matrix(call, n, n, UPDATES | TRIANGLE);
    read_info(call);
}

/* If A is factored too, the minimums see A's sizes and not B's. */
static void read_system(struct call *call)
{
    enum routine_id id = call->symbol->routine->id;
    bool factors = id == POSV || id == GESV, definite = id == POSV || id == POTRS;
    if (definite)
        call->options.uplo = read_uplo(call);
    if (id == GETRS)
        call->options.trans = read_trans(call, "NTC");
    int64_t n = read_size(call), nrhs = read_size(call);
    set_sizes(call, n, factors ? n : nrhs, n, (struct sizes){.n = n, .nrhs = nrhs});
    read_matrix(call, n, n, (factors ? UPDATES : READS) | (definite ? TRIANGLE : 0));
    if (!definite)
        read_column(call, index_type(call), n, factors ? WRITES : READS);
    read_matrix(call, n, nrhs, UPDATES);
    read_info(call);
}

/* With no right-hand side, LAPACK still looks for a zero. */
static void read_trtrs(struct call *call)
{
    call->options.uplo = read_uplo(call);
    call->options.trans = read_trans(call, "NTC");
    call->options.diag = read_diag(call);
    int64_t n = read_size(call), nrhs = read_size(call);
    set_sizes(call, n, nrhs, n, (struct sizes){.n = n, .nrhs = nrhs});
    call->is_left_out = nrhs == 0;
    read_matrix(call, n, n, READS | TRIANGLE);
    read_matrix(call, n, nrhs, UPDATES);
    read_info(call);
}

static void read_getrf(struct call *call)
{
    int64_t m = read_size(call), n = read_size(call);
    set_sizes(call, m, n, smaller(m, n), (struct sizes){.m = m, .n = n});
    read_matrix(call, m, n, UPDATES);
    read_column(call, index_type(call), call->k, WRITES);
    read_info(call);
}

static void read_getri(struct call *call)
{
    int64_t n = read_size(call);
    set_sizes(call, n, n, n, (struct sizes){.n = n});
    read_matrix(call, n, n, UPDATES);
    read_column(call, index_type(call), n, READS);
    read_workspace(call, call->type, n);
    read_info(call);
}

const struct routine potrf_routine = {read_triangle_in_place, POTRF, .pace = {0.6, 0.7, 2e-6}},
                     potrs_routine = {read_system, POTRS, .pace = {0.9, 0.7, 2e-6}},
                     posv_routine = {read_system, POSV, .pace = {0.6, 0.7, 4e-6}},
                     potri_routine = {read_triangle_in_place, POTRI, .pace = {0.5, 0.5, 4e-6}},
                     trtri_routine = {read_triangle_in_place, TRTRI, .pace = {0.5, 0.5, 2e-6}},
                     lauum_routine = {read_triangle_in_place, LAUUM, .pace = {0.6, 0.5, 2e-6}},
                     trtrs_routine = {read_trtrs, TRTRS, .pace = {0.9, 0.7, 2e-6}},
                     getrf_routine = {read_getrf, GETRF, .pace = {0.6, 0.7, 8e-6}},
                     getrs_routine = {read_system, GETRS, .pace = {0.9, 0.7, 2e-6}},
                     gesv_routine = {read_system, GESV, .pace = {0.6, 0.7, 10e-6}},
                     getri_routine = {read_getri, GETRI, .pace = {0.5, 0.5, 4e-6}};

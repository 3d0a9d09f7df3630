/* LAPACK's routines for square systems and inverses, by Cholesky and by LU. */
#include "dropin/routines.h"

static void read_triangle_in_place(struct call *call)
{
    call->uplo = read_uplo(call);
    if (call->symbol->routine->id == TRTRI)
        call->diag = read_diag(call);
    int64_t n = read_size(call);
    set_sizes(call, n, n, n, (struct sizes){.n = n});
    read_matrix(call, n, n, UPDATES | TRIANGLE);
    read_info(call);
}

/* The arguments from n on. If A is factored too, the minimums see A's sizes and not B's. */
static void read_system(struct call *call, int use_of_a)
{
    bool factors = use_of_a & WRITES, definite = use_of_a & TRIANGLE;
    int64_t n = read_size(call), nrhs = read_size(call);
    set_sizes(call, n, factors ? n : nrhs, n, (struct sizes){.n = n, .nrhs = nrhs});
    read_matrix(call, n, n, use_of_a);
    if (!definite)
        read_column(call, index_type(call), n, factors ? WRITES : READS);
    read_matrix(call, n, nrhs, UPDATES);
    read_info(call);
}

static void read_potrs(struct call *call)
{
    call->uplo = read_uplo(call);
    read_system(call, READS | TRIANGLE);
}

static void read_posv(struct call *call)
{
    call->uplo = read_uplo(call);
    read_system(call, UPDATES | TRIANGLE);
}

static void read_getrf(struct call *call)
{
    int64_t m = read_size(call), n = read_size(call);
    set_sizes(call, m, n, smaller(m, n), (struct sizes){.m = m, .n = n});
    read_matrix(call, m, n, UPDATES);
    read_column(call, index_type(call), call->k, WRITES);
    read_info(call);
}

static void read_getrs(struct call *call)
{
    call->trans = read_trans(call, "NTC");
    read_system(call, READS);
}

static void read_gesv(struct call *call)
{
    read_system(call, UPDATES);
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
                     potrs_routine = {read_potrs, POTRS, .pace = {0.9, 0.7, 2e-6}},
                     posv_routine = {read_posv, POSV, .pace = {0.6, 0.7, 4e-6}},
                     potri_routine = {read_triangle_in_place, POTRI, .pace = {0.5, 0.5, 4e-6}},
                     trtri_routine = {read_triangle_in_place, TRTRI, .pace = {0.5, 0.5, 2e-6}},
                     getrf_routine = {read_getrf, GETRF, .pace = {0.6, 0.7, 8e-6}},
                     getrs_routine = {read_getrs, GETRS, .pace = {0.9, 0.7, 2e-6}},
                     gesv_routine = {read_gesv, GESV, .pace = {0.6, 0.7, 10e-6}},
                     getri_routine = {read_getri, GETRI, .pace = {0.5, 0.5, 4e-6}};

/* LAPACK's routines for square systems, by Cholesky and by LU. */
#include "dropin/routines.h"

static void read_potrf(struct call *call)
{
    call->uplo = read_uplo(call);
    int64_t n = read_size(call);
    set_sizes(call, n, n, n, volume(n, n, n) / 6);
    read_matrix(call, n, n, UPDATES | TRIANGLE);
    read_info(call);
}

/* From the sizes on. With UPDATES, A is factored too, and that decides whether it is worth it. */
static void read_system(struct call *call, int use_of_a)
{
    bool factors = use_of_a & WRITES, definite = use_of_a & TRIANGLE;
    int64_t n = read_size(call), sides = read_size(call);
    double factoring = factors ? volume(n, n, n) / (definite ? 6 : 3) : 0;
    set_sizes(call, n, factors ? n : sides, n, factoring + volume(n, sides, n));
    read_matrix(call, n, n, use_of_a);
    if (!definite)
        read_column(call, index_type(call), n, factors ? WRITES : READS);
    read_matrix(call, n, sides, UPDATES);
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
    set_sizes(call, m, n, smaller(m, n), factoring_work(m, n) / 2);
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
    set_sizes(call, n, n, n, factoring_work(n, n));
    read_matrix(call, n, n, UPDATES);
    read_column(call, index_type(call), n, READS);
    read_workspace(call, call->type, n);
    read_info(call);
}

SUBMIT(potrf, call->uplo, x[0])
SUBMIT(potrs, call->uplo, x[0], x[1])
SUBMIT(posv, call->uplo, x[0], x[1])
SUBMIT(getrf, x[0], x[1])
SUBMIT(getrs, call->trans, x[0], x[1], x[2])
SUBMIT(gesv, x[0], x[1], x[2])
SUBMIT(getri, x[0], x[1])

const struct routine potrf_routine = {read_potrf, submit_potrf, .pace = {0.6, 0.7, 2e-6}},
                     potrs_routine = {read_potrs, submit_potrs, .pace = {0.9, 0.7, 2e-6}},
                     posv_routine = {read_posv, submit_posv, .pace = {0.6, 0.7, 4e-6}},
                     getrf_routine = {read_getrf, submit_getrf, .pace = {0.6, 0.7, 8e-6}},
                     getrs_routine = {read_getrs, submit_getrs, .pace = {0.9, 0.7, 2e-6}},
                     gesv_routine = {read_gesv, submit_gesv, .pace = {0.6, 0.7, 10e-6}},
                     getri_routine = {read_getri, submit_getri, .pace = {0.5, 0.5, 4e-6}};

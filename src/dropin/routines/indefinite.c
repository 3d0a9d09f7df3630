/* LAPACK's routines for symmetric and Hermitian indefinite systems. */
#include "dropin/routines.h"

static void read_factors(struct call *call, int64_t n, int use, int use_of_pivots)
{
    read_matrix(call, n, n, use | TRIANGLE);
    read_column(call, index_type(call), n, use_of_pivots);
}

/* The cores unpack L, and go three times through the solution. Each entry costs as much as many
 * multiply-adds. */
static void note_solve(struct call *call, int64_t n, int64_t nrhs)
{
    call->multiply_adds_on_cores += volume(n, n, 50) + volume(n, nrhs, 200);
}

static int64_t read_square(struct call *call)
{
    call->options.uplo = read_uplo(call);
    int64_t n = read_size(call);
    set_sizes(call, n, n, n, (struct sizes){.n = n});
    return n;
}

static void read_sytrf(struct call *call)
{
    read_factors(call, read_square(call), UPDATES, WRITES);
    read_workspace(call, call->type, 1);
    read_info(call);
}

static void read_sytri(struct call *call)
{
    read_factors(call, read_square(call), UPDATES, READS);
    note_solve(call, call->n, call->n / 2);
    call->gains_on_cores = true;
    skip_argument(call);
    read_info(call);
}

static void read_sytrs(struct call *call)
{
    int64_t n = read_square(call), nrhs = read_size(call);
    set_sizes(call, n, nrhs, n, (struct sizes){.n = n, .nrhs = nrhs});
    call->gains_on_cores = n >= 1024 && nrhs >= 256;
    read_factors(call, n, READS, READS);
    note_solve(call, n, nrhs);
    read_matrix(call, n, nrhs, UPDATES);
    read_info(call);
}

static void read_sysv(struct call *call)
{
    int64_t n = read_square(call), nrhs = read_size(call);
    set_sizes(call, n, n, n, (struct sizes){.n = n, .nrhs = nrhs});
    read_factors(call, n, UPDATES, WRITES);
    note_solve(call, n, nrhs);
    read_matrix(call, n, nrhs, UPDATES);
    read_workspace(call, call->type, 1);
    read_info(call);
}

/* LAPACK's sytrs and sytri are Level 2. Its sysv solves by Level 3. */
#define FACTOR .pace = {0.2, 0.2, 15e-6}, .info_if_not_finite = 1
#define FACTOR_AND_SOLVE .pace = {0.3, 0.2, 35e-6}, .info_if_not_finite = 1
#define LEVEL_2 .pace = {0.45, 0.2, 20e-6}, .own_threads_of_use = 4
const struct routine sytrf_routine = {read_sytrf, SYTRF, FACTOR},
                     hetrf_routine = {read_sytrf, HETRF, FACTOR},
                     sytrs_routine = {read_sytrs, SYTRS, LEVEL_2},
                     hetrs_routine = {read_sytrs, HETRS, LEVEL_2},
                     sysv_routine = {read_sysv, SYSV, FACTOR_AND_SOLVE},
                     hesv_routine = {read_sysv, HESV, FACTOR_AND_SOLVE},
                     sytri_routine = {read_sytri, SYTRI, LEVEL_2},
                     hetri_routine = {read_sytri, HETRI, LEVEL_2};

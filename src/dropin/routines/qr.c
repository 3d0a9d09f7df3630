/* LAPACK's QR factorization, its Q, and least squares. */
#include "dropin/routines.h"

static yoke_trans read_plain_or_adjoint(struct call *call)
{
    return read_trans(call, is_complex(call->type) ? "N-C" : "NT-");
}

static void read_geqrf(struct call *call)
{
    int64_t m = read_size(call), n = read_size(call);
    set_sizes(call, m, n, smaller(m, n), (struct sizes){.m = m, .n = n});
    read_matrix(call, m, n, UPDATES);
    read_column(call, call->type, call->k, WRITES);
    read_workspace(call, call->type, m > 0 ? n : 1);
    read_info(call);
}

static int64_t read_size_up_to(struct call *call, int64_t most)
{
    int64_t size = read_size(call);
    require(call, size <= most);
    return size;
}

static void read_orgqr(struct call *call)
{
    int64_t m = read_size(call), n = read_size_up_to(call, m), k = read_size_up_to(call, n);
    set_sizes(call, m, n, k, (struct sizes){.m = m, .n = n, .k = k});
    read_matrix(call, m, n, UPDATES);
    read_column(call, call->type, k, READS);
    read_workspace(call, call->type, n);
    read_info(call);
}

static int64_t read_block_size(struct call *call, int64_t reflectors)
{
    int64_t size = read_size(call);
    require(call, size >= 1 && (size <= reflectors || reflectors == 0));
    return size;
}

static void read_ormqr(struct call *call)
{
    call->options.side = read_side(call);
    call->options.trans = read_plain_or_adjoint(call);
    int64_t m = read_size(call), n = read_size(call);
    int64_t order = call->options.side == YOKE_LEFT ? m : n,
            other = call->options.side == YOKE_LEFT ? n : m;
    int64_t k = read_size_up_to(call, order);
    set_sizes(call, m, n, k, (struct sizes){.m = order, .n = other, .k = k});
    const int64_t block = call->symbol->routine->id == GEMQRT ? read_block_size(call, k) : 0;
    read_matrix(call, order, k, READS);
    if (call->symbol->routine->id == GEMQRT) {
        read_matrix(call, block, k, READS);
        read_matrix(call, m, n, UPDATES);
        skip_argument(call);
    } else {
        read_column(call, call->type, k, READS);
        read_matrix(call, m, n, UPDATES);
        read_workspace(call, call->type, other);
    }
    read_info(call);
}

static void read_geqrt(struct call *call)
{
    int64_t m = read_size(call), n = read_size(call), k = smaller(m, n);
    int64_t block = read_block_size(call, k);
    set_sizes(call, m, n, k, (struct sizes){.m = m, .n = n});
    /* Each block's T is one core's work, so fewer than 8 leave some idle. */
    call->multiply_adds_on_cores = volume(m, larger(k, 8 * smaller(block, k)), smaller(block, k));
    read_matrix(call, m, n, UPDATES);
    read_matrix(call, block, k, WRITES);
    skip_argument(call);
    read_info(call);
}

static void read_gels(struct call *call)
{
    call->options.trans = read_plain_or_adjoint(call);
    int64_t m = read_size(call), n = read_size(call), nrhs = read_size(call), k = smaller(m, n);
    set_sizes(call, m, n, k, (struct sizes){.m = m, .n = n, .nrhs = nrhs});
    call->changes_nothing = nrhs == 0;
    call->gains_on_cores = is_very_tall(m, n);
    read_matrix(call, m, n, UPDATES);
    read_matrix(call, larger(m, n), nrhs, UPDATES);
    read_workspace(call, call->type, k + larger(k, nrhs));
    read_info(call);
}

const struct routine geqrf_routine = {read_geqrf, GEQRF, .pace = {0.3, 0.8, 12e-6}},
                     orgqr_routine = {read_orgqr, ORGQR, .pace = {0.4, 0.7, 4e-6}},
                     ormqr_routine = {read_ormqr, ORMQR, .pace = {0.5, 0.7, 4e-6}},
                     geqrt_routine = {read_geqrt, GEQRT, .pace = {0.7, 0.5, 20e-6},
                                      .own_threads_of_use = 8},
                     gemqrt_routine = {read_ormqr, GEMQRT, .pace = {0.8, 0.7, 6e-6},
                                       .own_threads_of_use = 8},
                     gels_routine = {read_gels, GELS, .pace = {0.3, 0.7, 16e-6}};

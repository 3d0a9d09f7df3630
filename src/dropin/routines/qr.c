/* LAPACK's QR factorization, its Q, and least squares. */
#include "dropin/routines.h"

static yoke_trans read_plain_or_adjoint(struct call *call)
{
    return read_trans(call, is_complex(call->type) ? "N-C" : "NT-");
}

static void read_geqrf(struct call *call)
{
    int64_t m = read_size(call), n = read_size(call);
    set_sizes(call, m, n, smaller(m, n), factoring_work(m, n));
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
    set_sizes(call, m, n, k, factoring_work(m, k) + reflection_work(m, n - k, k));
    read_matrix(call, m, n, UPDATES);
    read_column(call, call->type, k, READS);
    read_workspace(call, call->type, n);
    read_info(call);
}

static void read_ormqr(struct call *call)
{
    call->side = read_side(call);
    call->trans = read_plain_or_adjoint(call);
    int64_t m = read_size(call), n = read_size(call);
    int64_t order = call->side == YOKE_LEFT ? m : n, other = call->side == YOKE_LEFT ? n : m;
    int64_t k = read_size_up_to(call, order);
    set_sizes(call, m, n, k, reflection_work(order, other, k));
    read_matrix(call, order, k, READS);
    read_column(call, call->type, k, READS);
    read_matrix(call, m, n, UPDATES);
    read_workspace(call, call->type, other);
    read_info(call);
}

static void read_gels(struct call *call)
{
    call->trans = read_plain_or_adjoint(call);
    int64_t m = read_size(call), n = read_size(call), sides = read_size(call), k = smaller(m, n);
    set_sizes(call, m, n, k, factoring_work(m, n) + reflection_work(larger(m, n), sides, k));
    call->changes_nothing = sides == 0;
    read_matrix(call, m, n, UPDATES);
    read_matrix(call, larger(m, n), sides, UPDATES);
    read_workspace(call, call->type, k + larger(k, sides));
    read_info(call);
}

SUBMIT(geqrf, x[0], x[1])
SUBMIT(orgqr, x[0], x[1])
SUBMIT(ormqr, call->side, call->trans, x[0], x[1], x[2])
SUBMIT(gels, call->trans, x[0], x[1])

const struct routine geqrf_routine = {read_geqrf, submit_geqrf, .pace = {0.3, 0.8, 12e-6}},
                     orgqr_routine = {read_orgqr, submit_orgqr, .pace = {0.4, 0.7, 4e-6}},
                     ormqr_routine = {read_ormqr, submit_ormqr, .pace = {0.5, 0.7, 4e-6}},
                     gels_routine = {read_gels, submit_gels, .pace = {0.3, 0.7, 16e-6}};

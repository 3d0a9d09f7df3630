/* LAPACK's pivoted QR, and least squares for a matrix of any rank. */
#include "dropin/routines.h"

static void skip_real_workspace(struct call *call)
{
    if (is_complex(call->type))
        skip_argument(call);
}

static void read_geqp3(struct call *call)
{
    int64_t m = read_size(call), n = read_size(call), k = smaller(m, n);
    set_sizes(call, m, n, k, (struct sizes){.m = m, .n = n});
    call->is_left_out = k == 0 || is_too_wide_for_gram(m, n);
    read_matrix(call, m, n, UPDATES);
    read_column(call, index_type(call), n, UPDATES);
    read_column(call, call->type, k, WRITES);
    read_workspace(call, call->type, k > 0 ? (is_complex(call->type) ? 1 : 3) * n + 1 : 1);
    skip_real_workspace(call);
    read_info(call);
}

/* LAPACK's versions differ in what they write for an empty system. */
static void read_system(struct call *call)
{
    const bool pivots = call->symbol->routine->id == GELSY;
    int64_t m = read_size(call), n = read_size(call), nrhs = read_size(call), k = smaller(m, n);
    set_sizes(call, m, n, k, (struct sizes){.m = m, .n = n, .nrhs = nrhs});
    call->is_left_out = k == 0 || nrhs == 0 || (pivots && is_too_wide_for_gram(m, n));
    call->gains_on_cores = !pivots && is_very_tall(m, n);
    read_matrix(call, m, n, UPDATES);
    read_matrix(call, larger(m, n), nrhs, UPDATES);
    if (pivots)
        read_column(call, index_type(call), n, UPDATES);
    else
        read_column(call, real_type(call->type), k, WRITES);
    call->options.rcond = read_scalar(call, real_type(call->type));
    read_column(call, index_type(call), 1, WRITES);
    /* The reference's least depends on its path, and is more. The engine uses none. */
    read_workspace(call, call->type, 2 * k + larger(k, nrhs));
}

static void read_gelss(struct call *call)
{
    read_system(call);
    skip_real_workspace(call);
    read_info(call);
}

/* A query is also told the lengths of the workspaces that come without one. */
static void read_unsized_workspace(struct call *call, yoke_type type)
{
    void *data = skip_argument(call);
    if (call->is_query)
        call->workspaces[call->workspace_count++] = (struct workspace){type, data, 1};
}

static void read_gelsd(struct call *call)
{
    read_system(call);
    if (is_complex(call->type))
        read_unsized_workspace(call, real_type(call->type));
    read_unsized_workspace(call, index_type(call));
    read_info(call);
}

/* Half of LAPACK's pivoted QR, or of its reduction for the SVD, is Level 2 and soon bound by
 * memory. */
#define PARTLY_LEVEL_2(threads) .info_if_not_finite = 1, .own_threads_of_use = (threads)
const struct routine geqp3_routine = {read_geqp3, GEQP3, {0.25, 0.2, 50e-6}, PARTLY_LEVEL_2(6)},
                     gelsy_routine = {read_gelss, GELSY, {0.25, 0.1, 70e-6}, PARTLY_LEVEL_2(6)},
                     gelsd_routine = {read_gelsd, GELSD, {0.4, 0.04, 70e-6}, PARTLY_LEVEL_2(8)},
                     gelss_routine = {read_gelss, GELSS, {0.4, 0.08, 70e-6}, PARTLY_LEVEL_2(8)};

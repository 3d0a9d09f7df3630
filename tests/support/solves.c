/* A is symmetric and definite, and x is all ones. */
#include "solves.h"

#include <math.h>
#include <stdlib.h>

static double entry(int64_t n, int64_t i, int64_t j)
{
    return i == j ? (double)(2 * n + i) : cos((double)(i * j + i + j));
}

struct solve solve_new(enum solver solver, int64_t order)
{
    const int64_t n = order, count = solver == BY_BATCH_POSV ? 5 : 1, all = count * n * (n + 1);
    struct solve s = {solver,
                      n,
                      count,
                      lasting(all * sizeof(double)),
                      .original = lasting(all * sizeof(double)),
                      .pivots = lasting(n * sizeof(int32_t))};
    s.b = s.a + count * n * n;
    for (int64_t item = 0; item < count; item++)
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++)
                s.b[item * n + i] += s.a[(item * n + j) * n + i] = entry(n, i, j);
    for (int64_t i = 0; i < n; i++)
        s.pivots[i] = (int32_t)i + 1;
    memcpy(s.original, s.a, all * sizeof(double));
    s.A = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, n, n, s.a, n, n * n, count);
    s.B = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, n, 1, s.b, n, n, count);
    s.P = yoke_wrap(YOKE_I32, YOKE_COL_MAJOR, n, 1, s.pivots, n);
    return s;
}

yoke_future *solve_submit(const struct solve *s)
{
    switch (s->solver) {
    case BY_GESV:
        return yoke_gesv(s->A, s->P, s->B);
    case BY_GELS:
        return yoke_gels(YOKE_NO_TRANS, s->A, s->B);
    case BY_GETRI:
        return yoke_getri(s->A, s->P);
    case BY_SYEV:
        return yoke_syev(YOKE_VECTORS, YOKE_LOWER, s->A, s->B);
    default:
        return yoke_posv(YOKE_UPPER, s->A, s->B);
    }
}

/* The last column of the result, or of the eigenvectors, times A; or for getri, times L U. */
static double worst_residual(const struct solve *s)
{
    const int64_t n = s->order;
    const double *last = s->a + (n - 1) * n;
    double *u_last = s->b, worst = 0;
    for (int64_t i = 0; s->solver == BY_GETRI && i < n; i++) {
        u_last[i] = 0;
        for (int64_t j = i; j < n; j++)
            u_last[i] += entry(n, i, j) * last[j];
    }
    for (int64_t i = 0; i < n; i++) {
        double sum = s->solver == BY_GETRI ? u_last[i] - (i == n - 1) : -s->b[n - 1] * last[i];
        for (int64_t j = 0; j < (s->solver == BY_GETRI ? i : n); j++)
            sum += entry(n, i, j) * (s->solver == BY_GETRI ? u_last[j] : last[j]);
        worst = fabs(sum) <= worst ? worst : fabs(sum);
    }
    return worst;
}

bool solve_is_right(const struct solve *s)
{
    const double tolerance = 1e-9;
    if (s->solver == BY_GETRI || s->solver == BY_SYEV)
        return worst_residual(s) < tolerance &&
               (s->solver == BY_GETRI || s->b[s->order - 1] > (double)s->order);
    for (int64_t i = 0; i < s->count * s->order; i++)
        if (!(fabs(s->b[i] - 1) < tolerance))
            return false;
    return true;
}

bool solve_is_untouched(const struct solve *s)
{
    return memcmp(s->a, s->original, s->count * s->order * (s->order + 1) * sizeof(double)) == 0;
}

bool solves_rightly(enum solver solver, int64_t order)
{
    struct solve solve = solve_new(solver, order);
    bool has_succeeded = ends_as(solve_submit(&solve), YOKE_OK, "");
    yoke_unwrap(solve.A), yoke_unwrap(solve.B), yoke_unwrap(solve.P);
    return has_succeeded && solve_is_right(&solve);
}

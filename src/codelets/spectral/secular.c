/* Solves f(x) = 1 / rho + sum of z^2 / (pole - x) = 0. Each step replaces the sums on either side
 * of the root by one pole each, with the same value and slope, as in Li's "middle way" (LAPACK
 * Working Note 89). LAPACK's laed4 does not use vectors, and takes several times as long. */
#include "secular.h"

#include "codelets/spectral/simd/simd.h"

#include <float.h>
#include <math.h>

/* constant + left_weight / (left - x) + right_weight / (right - x), where either pole is 0. */
struct model {
    double constant, left_weight, right_weight, left, right;
};

/* Between the poles, or else above both. No term of the discriminant cancels. */
static double root_of(struct model f, bool is_above)
{
    const double c = f.constant, spread = c * (f.right - f.left) - f.left_weight + f.right_weight;
    const double a = c * (f.left + f.right) + f.left_weight + f.right_weight;
    const double b = f.left_weight * f.right + f.right_weight * f.left;
    const double root = sqrt(spread * spread + 4 * f.left_weight * f.right_weight);
    if (is_above)
        return c <= 0 ? INFINITY : a >= 0 ? (a + root) / (2 * c) : 2 * b / (a - root);
    return a <= 0 ? (a - root) / (2 * c) : 2 * b / (a + root);
}

/* Over the poles before `split`, and over the others. */
struct sums {
    struct secular_sum left, right;
    double f;
};

static struct sums sums_at(const struct merge *m, int split, double origin, double offset)
{
    struct sums s = {
        simd->secular_sum(split, m->poles, m->z, origin, offset),
        simd->secular_sum(m->kept - split, m->poles + split, m->z + split, origin, offset), 0};
    s.f = 1 / m->rho + s.left.value + s.right.value;
    return s;
}

/* Its constant makes it equal f at x. */
static struct model fitted(struct model model, double x, double f)
{
    model.constant =
        f - model.left_weight / (model.left - x) - model.right_weight / (model.right - x);
    return model;
}

static bool is_within_rounding(const struct merge *m, struct sums s, double x)
{
    return fabs(s.f) <= DBL_EPSILON * (2 * (1 / m->rho + fabs(s.left.value) + fabs(s.right.value)) +
                                       fabs(x) * (s.left.slope + s.right.slope));
}

bool find_secular_root(const struct merge *m, int j)
{
    enum { MOST_STEPS = 400 }; /* bisection alone would need fewer than half as many */
    const bool is_last = j == m->kept - 1;
    const int split = is_last ? j : j + 1;
    double origin = m->origins[j] = m->poles[j];
    if (m->kept == 1) {
        m->offsets[j] = m->rho * m->z[0] * m->z[0];
        return true;
    }
    /* z has at most unit length, so the last root is within rho of its pole. */
    const double reach = is_last ? 2 * m->rho : m->poles[j + 1] - origin;
    double x = reach / 2, low = 0, high = reach;
    struct sums s = sums_at(m, split, origin, x);
    if (!is_last && s.f < 0) {
        origin = m->origins[j] = m->poles[j + 1];
        x -= reach, low -= reach, high = 0;
    }
    /* The first guess has the two poles as they are. */
    struct model model = {0, m->z[split - 1] * m->z[split - 1], m->z[split] * m->z[split],
                          m->poles[split - 1] - origin, m->poles[split] - origin};
    int steps = 0;
    for (; steps < MOST_STEPS && !is_within_rounding(m, s, x); steps++) {
        *(s.f < 0 ? &low : &high) = x;
        double next = root_of(fitted(model, x, s.f), is_last);
        if (s.f < 0 ? next <= x : next >= x) /* the model rises, so this is rounding */
            break;
        next = next > low && next < high ? next : (low + high) / 2;
        if (next == low || next == high)
            break;
        x = next;
        s = sums_at(m, split, origin, x);
        model.left_weight = s.left.slope * (model.left - x) * (model.left - x);
        model.right_weight = s.right.slope * (model.right - x) * (model.right - x);
    }
    m->offsets[j] = x;
    return steps < MOST_STEPS && isfinite(s.f);
}

double z_for_roots(const struct merge *m, int i)
{
    const double pole = m->poles[i], own = (m->origins[i] - pole) + m->offsets[i];
    const double below = simd->ratio_product(i, m->poles, m->origins, m->offsets, pole);
    const double above = simd->ratio_product(m->kept - i - 1, m->poles + i + 1, m->origins + i + 1,
                                             m->offsets + i + 1, pole);
    return copysign(sqrt(own * below * above / m->rho), m->z[i]);
}

/* Solves f(x) = 1 / rho + sum of z^2 / (pole - x) = 0. Each step replaces the sums on either side
 * of the root by one pole each, with the same value and slope, as in Li's "middle way" (LAPACK
 * Working Note 89). LAPACK's laed4 does not use vectors, and takes several times as long. */
#pragma once

#include "merge.h"

#include <float.h>

/* ---- The loops over all poles. The file that includes this defines them, for its processor. */

/* The sum of given_z^2 / (pole - x), and its derivative, at x = origin + offset. */
struct pole_sum {
    double value, slope;
};
ELEMENT_FUNCTION struct pole_sum sum_over_poles(const struct merge *m, int first, int end,
                                                double origin, double offset);

/* The product of (root - pole) / (the root's own pole - pole). */
ELEMENT_FUNCTION double product_over_roots(const struct merge *m, int first, int end, double pole);

/* For the vector z / (pole - root), adds its dot products with itself and with both given_ends. */
ELEMENT_FUNCTION void dots_with_vector(const struct merge *m, int root, double sums[3]);

/* ---- What is done for each root */

/* constant + left_weight / (left - x) + right_weight / (right - x), where either pole is 0. */
struct model {
    double constant, left_weight, right_weight, left, right;
};

/* Between the poles, or else above both. No term of the discriminant cancels. */
ELEMENT_FUNCTION double root_of(struct model f, bool is_above)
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
    struct pole_sum left, right;
    double f;
};

ELEMENT_FUNCTION struct sums sums_at(const struct merge *m, int split, double origin, double offset)
{
    struct sums s = {sum_over_poles(m, 0, split, origin, offset),
                     sum_over_poles(m, split, m->kept, origin, offset), 0};
    s.f = 1 / m->rho + s.left.value + s.right.value;
    return s;
}

/* Its constant makes it equal f at x. */
ELEMENT_FUNCTION struct model fitted(struct model model, double x, double f)
{
    model.constant =
        f - model.left_weight / (model.left - x) - model.right_weight / (model.right - x);
    return model;
}

ELEMENT_FUNCTION bool is_within_rounding(const struct merge *m, struct sums s, double x)
{
    return fabs(s.f) <= DBL_EPSILON * (2 * (1 / m->rho + fabs(s.left.value) + fabs(s.right.value)) +
                                       fabs(x) * (s.left.slope + s.right.slope));
}

/* Sets the origin and the offset of the root above that pole. False if it did not converge. */
ELEMENT_FUNCTION bool find_secular_root(const struct merge *m, int j)
{
    enum { MOST_STEPS = 400 }; /* bisection alone would need fewer than half as many */
    const bool is_last = j == m->kept - 1;
    const int split = is_last ? j : j + 1;
    double origin = m->poles[j];
    if (m->kept == 1) {
        m->origins[j] = origin;
        m->offsets[j] = m->rho * m->given_z[0] * m->given_z[0];
        return true;
    }
    /* z has at most unit length, so the last root is within rho of its pole. */
    const double reach = is_last ? 2 * m->rho : m->poles[j + 1] - origin;
    double x = reach / 2, low = 0, high = reach;
    struct sums s = sums_at(m, split, origin, x);
    if (!is_last && s.f < 0) {
        origin = m->poles[j + 1];
        x -= reach, low -= reach, high = 0;
    }
    /* The first guess has the two poles as they are. */
    struct model model = {0, m->given_z[split - 1] * m->given_z[split - 1],
                          m->given_z[split] * m->given_z[split], m->poles[split - 1] - origin,
                          m->poles[split] - origin};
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
    m->origins[j] = origin;
    m->offsets[j] = x;
    return steps < MOST_STEPS && isfinite(s.f);
}

/* The z for which the roots that were found are exact. Vectors made with it are orthogonal, however
 * close the roots are (Gu and Eisenstat, SIMAX 16, 1995). */
ELEMENT_FUNCTION void correct_z(const struct merge *m, int i)
{
    const double pole = m->poles[i], own = (m->origins[i] - pole) + m->offsets[i];
    const double below = product_over_roots(m, 0, i, pole);
    const double above = product_over_roots(m, i + 1, m->kept, pole);
    m->z[i] = copysign(sqrt(own * below * above / m->rho), m->given_z[i]);
}

ELEMENT_FUNCTION void find_ends(const struct merge *m, int j)
{
    double sums[3] = {0, 0, 0};
    dots_with_vector(m, j, sums);
    const double factor = 1 / sqrt(sums[0]);
    m->factors[j] = factor;
    m->ends[0][j] = factor * sums[1];
    m->ends[1][j] = factor * sums[2];
}

enum { SECULAR_PHASES = 3 };

/* Each phase needs all of the one before. None changes what is given, so they can be repeated. */
ELEMENT_FUNCTION bool take_secular_phase(const struct merge *m, int phase, int j)
{
    if (phase == 0)
        return find_secular_root(m, j);
    if (phase == 1)
        correct_z(m, j);
    else
        find_ends(m, j);
    return true;
}

/* chase.cu, merges.cu and sweeps.cu on the host. */
#include "kernels.h"

#include "codelets/common/secular.h"

/* ---- The chase, one sweep after another */

static double complex in_band(const struct band_matrix *band, int64_t i, int64_t j)
{
    const bool mirrors = band->is_hermitian && i < j;
    const double *at = mirrors ? band_entry(band, j, i) : band_entry(band, i, j);
    const double im = is_complex(band->type) ? at[band->to_im] : 0;
    return __builtin_complex(*at, mirrors ? -im : im);
}

static void add_to_band(const struct band_matrix *band, int64_t i, int64_t j, double complex x)
{
    *band_entry(band, i, j) += creal(x);
    if (is_complex(band->type) && (i != j || !band->is_hermitian))
        band_entry(band, i, j)[band->to_im] += cimag(x);
}

struct reflector {
    double complex v[REAL_ROWS_IN_BAND], tau;
};

/* Clears the entries below that one, or else those right of it. */
static struct reflector clear(const struct band_matrix *band, int64_t row, int64_t col,
                              bool downward)
{
    struct reflector h = {.v = {1}};
    double complex x[REAL_ROWS_IN_BAND] = {0};
    double rest = 0;
    for (int i = 0; i < band->width; i++) {
        const int64_t at_row = downward ? row + i : row, at_col = downward ? col : col + i;
        x[i] = in_band(band, at_row, at_col);
        add_to_band(band, at_row, at_col, -x[i]);
        x[i] = downward ? x[i] : conj(x[i]);
        rest += cimag(x[i]) * cimag(x[i]) + (i > 0 ? creal(x[i]) * creal(x[i]) : 0);
    }
    const double square = creal(x[0]) * creal(x[0]) + rest;
    const bool reflects = rest > 0 && square > 1e-290;
    const double beta = reflects ? -copysign(sqrt(square), creal(x[0])) : creal(x[0]);
    h.tau = reflects ? (beta - x[0]) / beta : 0;
    for (int i = 1; reflects && i < band->width; i++)
        h.v[i] = quotient(x[i], x[0] - beta);
    add_to_band(band, row, col, beta);
    return h;
}

/* A triangular band takes h from the left, and the reflector that this returns from the right. */
static struct reflector reflect_in_turn(const struct band_matrix *band, int64_t row, int64_t first,
                                        const struct reflector *h)
{
    const int64_t width = band->width;
    for (int64_t j = first; j < row + width; j++) {
        double complex sum = 0;
        for (int64_t k = 0; k < width; k++)
            sum += conj(h->tau * h->v[k]) * in_band(band, row + k, j);
        for (int64_t k = 0; k < width; k++)
            add_to_band(band, row + k, j, -h->v[k] * sum);
    }
    const struct reflector right = clear(band, row, row, false);
    for (int64_t i = row + 1; i < smaller(row + 2 * width, band->order); i++) {
        double complex sum = 0;
        for (int64_t k = 0; k < width; k++)
            sum += right.tau * in_band(band, i, row + k) * right.v[k];
        for (int64_t k = 0; k < width; k++)
            add_to_band(band, i, row + k, -sum * conj(right.v[k]));
    }
    return right;
}

static void keep(const struct band_matrix *band, struct kept_reflectors all, int64_t column,
                 struct reflector h, bool conjugates)
{
    if (!all.data)
        return;
    const struct matrix kept = reached(band->type, all.data, band->width, column + 1, 1, all.ld);
    h.v[0] = h.tau;
    for (int64_t i = 0; i < band->width; i++)
        put(kept, i, column, conjugates ? conj(h.v[i]) : h.v[i]);
}

/* H^H a H, for the rows and columns from `row` on, less the columns before `first`. */
static void reflect(const struct band_matrix *band, int64_t row, int64_t first,
                    const struct reflector *h)
{
    const int64_t width = band->width, end = smaller(row + 2 * width, band->order);
    double complex w[3 * REAL_ROWS_IN_BAND] = {0}, half = 0;
    for (int64_t i = first; i < larger(end, row + width); i++)
        for (int64_t k = 0; k < width; k++)
            w[i - first] -= h->tau * in_band(band, i, row + k) * h->v[k];
    for (int64_t k = 0; k < width; k++)
        half -= conj(h->tau * h->v[k]) * w[row + k - first] / 2;
    for (int64_t k = 0; k < width; k++)
        w[row + k - first] += half * h->v[k];
    for (int64_t k = 0; k < width; k++) {
        for (int64_t i = row + k; i < end; i++)
            add_to_band(band, i, row + k, w[i - first] * conj(h->v[k]));
        for (int64_t j = first; j <= row + k; j++)
            add_to_band(band, row + k, j, h->v[k] * conj(w[j - first]));
    }
}

static void chase_bulges(void *const *arguments)
{
    const struct chase *all = arguments[0];
    const struct band_matrix *band = &all->band;
    const int64_t width = band->width, counters = (all->count + 1L) * COUNTERS_APART;
    reach(band->entries, ((band->order + width - 1) * (band->ld + 1) +
                          (is_complex(band->type) ? band->to_im : 0)) *
                             sizeof(double));
    reach(all->counters, counters * sizeof *all->counters);
    for (int64_t i = 0; i < counters; i++)
        if (all->counters[i] != 0)
            die("the chase's counters are not zero");
    if (width * (is_complex(band->type) ? 2 : 1) > REAL_ROWS_IN_BAND)
        die("the band is too wide for the chase");
    for (int64_t index = 0; index < all->count; index++)
        for (int64_t t = 0, row = all->first + index + 1; row < band->order; t++, row += width) {
            const int64_t col = row - (t > 0 ? width : 1);
            const struct reflector h = clear(band, row, col, true);
            keep(band, all->left, t * all->count + index, h, false);
            if (band->is_hermitian)
                reflect(band, row, col + 1, &h);
            else
                keep(band, all->right, t * all->count + index,
                     reflect_in_turn(band, row, col + 1, &h), true);
        }
}

/* ---- The merges, root by root */

ELEMENT_FUNCTION struct pole_sum sum_over_poles(const struct merge *m, int first, int end,
                                                double origin, double offset)
{
    struct pole_sum sum = {0};
    for (int i = first; i < end; i++) {
        const double term = m->given_z[i] / ((m->poles[i] - origin) - offset);
        sum.value += term * m->given_z[i];
        sum.slope += term * term;
    }
    return sum;
}

ELEMENT_FUNCTION double product_over_roots(const struct merge *m, int first, int end, double pole)
{
    double product = 1;
    for (int i = first; i < end; i++)
        product *= ((m->origins[i] - pole) + m->offsets[i]) / (m->poles[i] - pole);
    return product;
}

ELEMENT_FUNCTION void dots_with_vector(const struct merge *m, int root, double sums[3])
{
    for (int i = 0; i < m->kept; i++) {
        const double entry = m->z[i] / ((m->poles[i] - m->origins[root]) - m->offsets[root]);
        for (int k = 0; k < 3; k++)
            sums[k] += entry * (k == 0 ? entry : m->given_ends[k - 1][i]);
    }
}

static void reach_merge(const struct merge *m)
{
    reach(m->rotations, (char *)(m->by_value + m->kept) - (char *)m->rotations);
}

static void solve_merge(void *const *arguments)
{
    const struct merge *m = arguments[0];
    reach_merge(m);
    for (int j = 0; j < m->kept; j++)
        if (!take_secular_phase(m, ARGUMENT(1, int), j))
            ARGUMENT(2, struct kernel_info *)->code = 1;
}

static void form_merge(void *const *arguments)
{
    const struct merge_columns *all = arguments[0];
    reach_merge(&all->merge);
    reached(all->type, all->x, all->rows, all->cols, 1, all->ld);
    for (int j = 0; j < all->cols; j++)
        for (int i = 0; i < all->rows; i++)
            form_merge_entry(all, i, j);
}

static void rotate_merge(void *const *arguments)
{
    const struct merge_columns *all = arguments[0];
    for (int j = 0; j < all->cols; j++)
        undo_merge_rotations(all, j);
}

/* ---- The sweeps, reflector by reflector. The bundles hold a copy of those. */

static void form_bundles(void *const *arguments)
{
    const struct sweeps *all = arguments[0];
    const int64_t width = REAL_ROWS_IN_BAND / (is_complex(all->type) ? 2 : 1);
    const int64_t count = (int64_t)all->steps * all->groups;
    reach(all->bundles, count * (REAL_ROWS_IN_BAND / BUNDLE_SIDE) * BUNDLE_SIZE * sizeof(double));
    copy_matrix(reached(all->type, all->reflectors, width, count * width, 1, width),
                reached(all->type, all->bundles, width, count * width, 1, width));
}

static void apply_one(struct matrix h, struct matrix x)
{
    for (int64_t j = 0; j < x.cols; j++) {
        double complex sum = get(x, 0, j);
        for (int64_t i = 1; i < x.rows; i++)
            sum += conj(get(h, i, 0)) * get(x, i, j);
        sum *= get(h, 0, 0);
        for (int64_t i = 0; i < x.rows; i++)
            put(x, i, j, get(x, i, j) - (i > 0 ? get(h, i, 0) : 1) * sum);
    }
}

/* The groups go in the order that would be wrong if they overlapped. */
static void apply_bundles(void *const *arguments)
{
    const struct sweeps *all = arguments[0];
    const struct wave *wave = arguments[1];
    const int64_t parts = is_complex(all->type) ? 2 : 1, width = REAL_ROWS_IN_BAND / parts;
    const struct matrix reflectors =
        reached(all->type, all->bundles, width, width * all->steps * all->groups, 1, width);
    const struct matrix x =
        reached(all->type, all->x, (all->steps + 1) * width, all->vectors, 1, all->ld / parts);
    if (all->vectors % VECTORS_IN_BLOCK || all->ld % 2 || (uintptr_t)all->x % 16)
        die("the vectors are not in whole, aligned blocks");
    for (int64_t i = 0; i < wave->groups; i++) {
        const int64_t group = wave->first_group + i, first = (wave->first_run + i) * STEPS_IN_RUN;
        if (group >= all->groups || group + first >= all->steps)
            die("a wave has a group with no step");
        for (int64_t t = first; t < smaller(first + STEPS_IN_RUN, all->steps - group); t++)
            for (int64_t sweep = width - 1; sweep >= 0; sweep--)
                apply_one(
                    part_of(reflectors, 0, (t * all->groups + group) * width + sweep, width, 1),
                    part_of(x, (group + t) * width + sweep, 0, width, x.cols));
    }
}

const struct host_kernel band_kernels[] = {
    {"chase_bulges", chase_bulges, {sizeof(struct chase)}},
    {"solve_merge", solve_merge, {sizeof(struct merge), sizeof(int), sizeof(void *)}},
    {"form_merge", form_merge, {sizeof(struct merge_columns)}},
    {"rotate_merge", rotate_merge, {sizeof(struct merge_columns)}},
    {"form_bundles", form_bundles, {sizeof(struct sweeps)}},
    {"apply_bundles", apply_bundles, {sizeof(struct sweeps), sizeof(struct wave)}},
    {0}};

/* chase.cu, bisection.cu and sweeps.cu on the host. */
#include "kernels.h"

/* ---- The chase, one sweep after another */

/* Either triangle. */
static double complex in_band(const struct band_matrix *band, int64_t i, int64_t j)
{
    const double *at = band_entry(band, larger(i, j), smaller(i, j));
    const double im = is_complex(band->type) ? at[band->to_im] : 0;
    return __builtin_complex(*at, i < j ? -im : im);
}

static void add_to_band(const struct band_matrix *band, int64_t i, int64_t j, double complex x)
{
    *band_entry(band, i, j) += creal(x);
    if (is_complex(band->type) && i != j)
        band_entry(band, i, j)[band->to_im] += cimag(x);
}

struct reflector {
    double complex v[REAL_ROWS_IN_BAND], tau;
};

/* Clears that column below that row. */
static struct reflector clear_column(const struct band_matrix *band, int64_t row, int64_t col)
{
    struct reflector h = {.v = {1}};
    const double complex first = in_band(band, row, col);
    double rest = cimag(first) * cimag(first);
    for (int i = 1; i < band->width; i++)
        rest += creal(in_band(band, row + i, col) * in_band(band, col, row + i));
    const double square = creal(first) * creal(first) + rest;
    const bool reflects = rest > 0 && square > 1e-290;
    const double beta = reflects ? -copysign(sqrt(square), creal(first)) : creal(first);
    h.tau = reflects ? (beta - first) / beta : 0;
    for (int i = 0; i < band->width; i++) {
        const double complex x = in_band(band, row + i, col);
        if (i > 0 && reflects)
            h.v[i] = quotient(x, first - beta);
        add_to_band(band, row + i, col, -x);
    }
    add_to_band(band, row, col, beta);
    return h;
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
            const struct reflector h = clear_column(band, row, col);
            reflect(band, row, col + 1, &h);
            if (!all->reflectors)
                continue;
            const int64_t column = t * all->count + index;
            const struct matrix kept =
                reached(band->type, all->reflectors, width, column + 1, 1, all->ld);
            for (int64_t i = 0; i < width; i++)
                put(kept, i, column, i > 0 ? h.v[i] : h.tau);
        }
}

/* ---- Bisection, by LAPACK's QR iteration */

void dsterf_(const int *n, double *d, double *e, int *info);

static void bisect(void *const *arguments)
{
    const struct bisection *all = arguments[0];
    const int n = all->order;
    const struct matrix diagonals = reached(YOKE_F64, all->diagonals, 2, n, 1, 2);
    const struct matrix values = reached(all->type, all->values, n, 1, 1, n);
    double *d = calloc((unsigned)n, 2 * sizeof *d);
    for (int i = 0; i < 2 * n; i++)
        d[i] = creal(get(diagonals, i / n, i % n));
    int info = 0;
    dsterf_(&n, d, d + n, &info);
    for (int i = 0; i < n; i++)
        put(values, i, 0, d[i]);
    free(d);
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
    {"bisect", bisect, {sizeof(struct bisection)}},
    {"form_bundles", form_bundles, {sizeof(struct sweeps)}},
    {"apply_bundles", apply_bundles, {sizeof(struct sweeps), sizeof(struct wave)}},
    {0}};

/* The LU and QR kernels on the host, for strips and for small panels. */
#include "kernels.h"

static double pivot_size(double complex x)
{
    double size = fabs(creal(x)) + fabs(cimag(x));
    return isnan(size) ? INFINITY : size;
}

static int best_row(struct matrix a, int j)
{
    int best = j;
    for (int i = j + 1; i < a.rows; i++)
        best = pivot_size(get(a, i, j)) > pivot_size(get(a, best, j)) ? i : best;
    return best;
}

/* Takes multiples of row j of `rest` from the rows below it. */
static void eliminate(struct matrix lower, int j, struct matrix rest)
{
    for (int k = 0; k < rest.cols; k++) {
        const double complex above = get(rest, j, k);
        for (int i = j + 1; i < rest.rows; i++)
            put(rest, i, k, get(rest, i, k) - get(lower, i, j) * above);
    }
}

/* Without pivots it is signed_lu. */
static void lu(struct matrix a, int *pivots, int rows_above)
{
    reach(pivots, pivots ? a.cols * sizeof *pivots : 0);
    for (int j = 0; j < a.cols; j++) {
        if (pivots) {
            int partner = best_row(a, j);
            pivots[j] = rows_above + partner + 1;
            swap_rows(a, j, partner);
        } else {
            put(a, j, j, get(a, j, j) + copysign(1, creal(get(a, j, j))));
        }
        const double complex pivot = get(a, j, j);
        for (int i = j + 1; i < a.rows && pivot != 0; i++)
            put(a, i, j, quotient(get(a, i, j), pivot));
        eliminate(a, j, part_of(a, 0, j + 1, a.rows, a.cols - j - 1));
    }
}

/* LAPACK's larfg on column j. Returns tau. */
static double complex make_reflector(struct matrix a, int j)
{
    const long double complex alpha = get(a, j, j);
    long double squares = 0;
    for (int i = j + 1; i < a.rows; i++) {
        long double complex x = get(a, i, j);
        squares += creall(x * conjl(x));
    }
    if (squares == 0 && cimagl(alpha) == 0)
        return 0;
    long double beta = -copysignl(sqrtl(creall(alpha * conjl(alpha)) + squares), creall(alpha));
    for (int i = j + 1; i < a.rows; i++)
        put(a, i, j, quotient(get(a, i, j), alpha - beta));
    put(a, j, j, (double)beta);
    return quotient(beta - alpha, beta);
}

/* Column j's reflector, conjugated, times column k. */
static double complex product_with(struct matrix a, int j, int k)
{
    double complex sum = get(a, j, k);
    for (int i = j + 1; i < a.rows; i++)
        sum += conj(get(a, i, j)) * get(a, i, k);
    return sum;
}

static void qr(struct matrix a, struct matrix t)
{
    for (int j = 0; j < a.cols; j++) {
        const double complex tau = make_reflector(a, j);
        for (int k = j + 1; k < a.cols && tau != 0; k++) {
            const double complex multiple = conj(tau) * product_with(a, j, k);
            for (int i = j; i < a.rows; i++)
                put(a, i, k, get(a, i, k) - (i == j ? multiple : get(a, i, j) * multiple));
        }
        for (int i = 0; i < a.cols; i++)
            put(t, i, j, i == j ? tau : 0);
        for (int k = 0; k < j; k++) {
            const double complex product = tau * conj(product_with(a, j, k));
            for (int i = 0; i <= k; i++)
                put(t, i, j, get(t, i, j) - get(t, i, k) * product);
        }
    }
}

/* Those columns of the panel, from the strip's first row down. */
static struct matrix columns_of(const struct strip *s, int first, int count)
{
    return part_of(reached(s->type, s->panel, s->rows, s->cols, 1, s->ld), s->first, first,
                   s->rows - s->first, count);
}

static void qr_strip(const struct strip *s)
{
    const struct matrix a = reached(s->type, s->panel, s->rows, s->cols, 1, s->ld);
    const struct matrix r = reached(s->type, s->r, s->cols, s->cols, 1, s->ldr);
    const struct matrix t = reached(s->type, s->t, s->cols, s->cols, 1, s->ldt);
    qr(columns_of(s, s->first, s->width), part_of(t, s->first, s->first, s->width, s->width));
    for (int j = s->first; j < s->first + s->width; j++)
        for (int i = 0; i <= j; i++) {
            put(r, i, j, get(a, i, j));
            put(a, i, j, i == j);
        }
}

/* Both strips' kernels have this name. */
static void factor(void *const *arguments)
{
    const struct strip *s = arguments[0];
    reach(s->board, STRIP_BOARD_BYTES);
    if (s->t)
        qr_strip(s);
    else
        lu(columns_of(s, s->first, s->width), s->pivots ? s->pivots + s->first : NULL, s->first);
}

static void follow(void *const *arguments)
{
    const struct strip *s = arguments[0];
    const int end = s->first + s->width;
    const struct matrix strip = columns_of(s, s->first, s->width);
    const struct matrix left = columns_of(s, 0, s->first),
                        right = columns_of(s, end, s->cols - end);
    for (int j = 0; s->pivots && j < s->width; j++) {
        swap_rows(left, j, s->pivots[s->first + j] - s->first - 1);
        swap_rows(right, j, s->pivots[s->first + j] - s->first - 1);
    }
    for (int j = 0; j < s->width; j++)
        eliminate(strip, j, part_of(right, 0, 0, s->width, s->solved_end - end));
}

static struct matrix item_of(const struct small_panels *p, struct strided all, int item, int rows)
{
    return reached(p->type, (char *)all.data + item * all.stride * element_bytes(p->type), rows,
                   p->cols, 1, all.ld);
}

/* It factors every item again, where the GPU's does only those with extreme pivots. */
static void small_lu(void *const *arguments)
{
    const struct small_panels *p = arguments[0];
    for (int item = 0; item < p->count; item++) {
        const struct matrix a = item_of(p, p->panel, item, p->rows);
        if (p->original.data)
            copy_matrix(item_of(p, p->original, item, p->rows), a);
        lu(a, (int *)p->result.data + item * p->result.stride, 0);
    }
}

static void small_qr(void *const *arguments)
{
    const struct small_panels *p = arguments[0];
    for (int item = 0; item < p->count; item++)
        qr(item_of(p, p->panel, item, p->rows), item_of(p, p->result, item, p->cols));
}

const struct host_kernel factor_kernels[] = {{"factor", factor, {sizeof(struct strip)}},
                                             {"follow", follow, {sizeof(struct strip)}},
                                             {"lu", small_lu, {sizeof(struct small_panels)}},
                                             {"qr", small_qr, {sizeof(struct small_panels)}},
                                             {0}};

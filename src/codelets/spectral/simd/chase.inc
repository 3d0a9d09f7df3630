/* One step of a bulge chase. Each block gets its reflectors from both sides in three passes: two
 * products with a vector, and an update of rank two. */

enum { LANES = VECTOR_BYTES / sizeof(double), COLUMNS_AT_ONCE = 4 };
typedef double doubles __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(double))));

struct scalar {
    double re, im;
};

struct lanes {
    doubles re, im;
};

/* With is_lower, a pass skips the vectors above the diagonal. What it still meets there is zero. */
struct form {
    bool is_complex, is_lower;
};

INLINE struct scalar scalar_at(bool is_complex, const double *re, int64_t to_im)
{
    return (struct scalar){*re, is_complex ? re[to_im] : 0};
}

INLINE void set_scalar(bool is_complex, double *re, int64_t to_im, struct scalar x)
{
    *re = x.re;
    if (is_complex)
        re[to_im] = x.im;
}

INLINE struct lanes lanes_at(bool is_complex, const double *re, int64_t to_im)
{
    return (struct lanes){*(const doubles *)re,
                          is_complex ? *(const doubles *)(re + to_im) : (doubles){0}};
}

INLINE void set_lanes(bool is_complex, double *re, int64_t to_im, struct lanes x)
{
    *(doubles *)re = x.re;
    if (is_complex)
        *(doubles *)(re + to_im) = x.im;
}

/* As a place for the four above. */
#define IN_COLUMN(column, i) is_complex, (column)->re + (i), WIDEST_BAND
#define IN_SQUARE(a, i, j) is_complex, (a).re + (i) + (j) * (a).ld, (a).to_im

INLINE double total_of(doubles x)
{
    UNROLLED for (int half = LANES / 2; half > 0; half /= 2)
        UNROLLED for (int i = 0; i < half; i++)
            x[i] += x[i + half];
    return x[0];
}

INLINE int first_vector(struct form form, int j)
{
    return form.is_lower ? j / LANES * LANES : 0;
}

/* y = a x */
INLINE void multiply(struct form form, struct square a, const struct column *x, struct column *y)
{
    const bool is_complex = form.is_complex;
    for (int i = 0; i < a.order; i += LANES)
        set_lanes(IN_COLUMN(y, i), (struct lanes){0});
    for (int j = 0; j < a.order; j += COLUMNS_AT_ONCE) {
        struct scalar factors[COLUMNS_AT_ONCE];
        UNROLLED for (int k = 0; k < COLUMNS_AT_ONCE; k++)
            factors[k] = scalar_at(IN_COLUMN(x, j + k));
        for (int i = first_vector(form, j); i < a.order; i += LANES) {
            struct lanes sum = lanes_at(IN_COLUMN(y, i));
            UNROLLED for (int k = 0; k < COLUMNS_AT_ONCE; k++) {
                struct lanes entries = lanes_at(IN_SQUARE(a, i, j + k));
                ADD_PRODUCT(sum, entries, factors[k]);
            }
            set_lanes(IN_COLUMN(y, i), sum);
        }
    }
}

/* y = a^H x */
INLINE void multiply_adjoint(struct form form, struct square a, const struct column *x,
                             struct column *y)
{
    const bool is_complex = form.is_complex;
    for (int j = 0; j < a.order; j += COLUMNS_AT_ONCE) {
        struct lanes sums[COLUMNS_AT_ONCE] = {0};
        for (int i = first_vector(form, j); i < a.order; i += LANES) {
            struct lanes factors = lanes_at(IN_COLUMN(x, i));
            UNROLLED for (int k = 0; k < COLUMNS_AT_ONCE; k++) {
                struct lanes entries = lanes_at(IN_SQUARE(a, i, j + k));
                ADD_CONJUGATE_PRODUCT(sums[k], entries, factors);
            }
        }
        UNROLLED for (int k = 0; k < COLUMNS_AT_ONCE; k++)
            set_scalar(IN_COLUMN(y, j + k),
                       (struct scalar){total_of(sums[k].re), total_of(sums[k].im)});
    }
}

/* a += x p^H + y q^H. With is_lower, what it adds above the diagonal is then cleared. */
INLINE void update(struct form form, struct square a, const struct column *x,
                   const struct column *p, const struct column *y, const struct column *q)
{
    static const double steps[2 * BAND_UNIT] = {[BAND_UNIT... 2 * BAND_UNIT - 1] = 1};
    const bool is_complex = form.is_complex;
    for (int j = 0; j < a.order; j += COLUMNS_AT_ONCE) {
        struct scalar of_x[COLUMNS_AT_ONCE], of_y[COLUMNS_AT_ONCE];
        UNROLLED for (int k = 0; k < COLUMNS_AT_ONCE; k++) {
            of_x[k] = scalar_at(IN_COLUMN(p, j + k));
            of_y[k] = scalar_at(IN_COLUMN(q, j + k));
        }
        for (int i = first_vector(form, j); i < a.order; i += LANES) {
            struct lanes xs = lanes_at(IN_COLUMN(x, i)), ys = lanes_at(IN_COLUMN(y, i));
            UNROLLED for (int k = 0; k < COLUMNS_AT_ONCE; k++) {
                struct lanes entries = lanes_at(IN_SQUARE(a, i, j + k));
                ADD_CONJUGATE_PRODUCT(entries, of_x[k], xs);
                ADD_CONJUGATE_PRODUCT(entries, of_y[k], ys);
                if (form.is_lower && i < j + COLUMNS_AT_ONCE) {
                    doubles kept = *(const doubles *)(steps + BAND_UNIT + i - j - k);
                    entries = (struct lanes){entries.re * kept, entries.im * kept};
                }
                set_lanes(IN_SQUARE(a, i, j + k), entries);
            }
        }
    }
}

/* x^H y */
INLINE struct scalar dot(bool is_complex, int order, const struct column *x, const struct column *y)
{
    struct lanes sum = {0};
    for (int i = 0; i < order; i += LANES) {
        struct lanes xs = lanes_at(IN_COLUMN(x, i)), ys = lanes_at(IN_COLUMN(y, i));
        ADD_CONJUGATE_PRODUCT(sum, xs, ys);
    }
    return (struct scalar){total_of(sum.re), total_of(sum.im)};
}

/* x = outer (x + inner y) */
INLINE void combine(bool is_complex, int order, struct scalar outer, struct column *x,
                    struct scalar inner, const struct column *y)
{
    for (int i = 0; i < order; i += LANES) {
        struct lanes sum = lanes_at(IN_COLUMN(x, i)), ys = lanes_at(IN_COLUMN(y, i)), result = {0};
        ADD_PRODUCT(sum, inner, ys);
        ADD_PRODUCT(result, outer, sum);
        set_lanes(IN_COLUMN(x, i), result);
    }
}

INLINE struct scalar minus_tau(const struct reflector *h)
{
    return (struct scalar){-h->tau_re, -h->tau_im};
}

/* Turns the vector x in h->v into the reflector with H^H x = (beta, 0, ...), and returns the real
 * beta. The matrix has been scaled to near 1, so an x whose square would underflow is negligible.
 */
INLINE double make_reflector(bool is_complex, int order, struct reflector *h)
{
    const double negligible = 1e-290;
    struct scalar first = scalar_at(IN_COLUMN(&h->v, 0)), factor = {0};
    h->v.re[0] = h->tau_re = h->tau_im = 0;
    double beta = first.re, rest = dot(is_complex, order, &h->v, &h->v).re;
    double square = first.re * first.re + rest;
    if (rest > 0 && square > negligible) {
        beta = -copysign(sqrt(square), first.re);
        double pivot = first.re - beta, size = pivot * pivot + first.im * first.im;
        h->tau_re = -pivot / beta;
        h->tau_im = -first.im / beta;
        factor = is_complex ? (struct scalar){pivot / size, -first.im / size}
                            : (struct scalar){1 / pivot, 0};
    }
    combine(is_complex, order, factor, &h->v, (struct scalar){0}, &h->v);
    set_scalar(IN_COLUMN(&h->v, 0), (struct scalar){1, 0});
    return beta;
}

INLINE void get_column(bool is_complex, struct square a, struct column *x)
{
    for (int i = 0; i < a.order; i += LANES)
        set_lanes(IN_COLUMN(x, i), lanes_at(IN_SQUARE(a, i, 0)));
}

INLINE void clear_column(bool is_complex, struct square a, double first)
{
    for (int i = 0; i < a.order; i += LANES)
        set_lanes(IN_SQUARE(a, i, 0), (struct lanes){0});
    *a.re = first;
}

/* The block left of the diagonal one takes `right`, which makes the bulge. Then it takes a new
 * `left` that clears its first column. In a sweep's first step it is only one column. */
INLINE void clear_bulge(bool is_complex, struct square block, bool is_first, struct reflector *left,
                        const struct reflector *right)
{
    const struct form full = {is_complex, false};
    const struct scalar zero = {0}, one = {1, 0};
    struct square a = block;
    a.re -= (is_first ? 1 : a.order) * a.ld;
    get_column(is_complex, a, &left->v);
    struct column y, q;
    if (!is_first) {
        multiply(full, a, &right->v, &y);
        combine(is_complex, a.order, minus_tau(right), &y, zero, &y);
        combine(is_complex, a.order, one, &left->v, one, &y);
    }
    double beta = make_reflector(is_complex, a.order, left);
    if (!is_first) {
        multiply_adjoint(full, a, &left->v, &q);
        combine(is_complex, a.order, minus_tau(left), &q, dot(is_complex, a.order, &y, &left->v),
                &right->v);
        update(full, a, &y, &right->v, &left->v, &q);
    }
    clear_column(is_complex, a, beta);
}

/* H^H a H = a + w v^H + v w^H, where w = -tau a v + (|tau|^2 v^H a v / 2) v. */
INLINE void hermitian_step(bool is_complex, struct square a, bool is_first, struct reflector *h)
{
    const struct form lower = {is_complex, true};
    const struct scalar one = {1, 0};
    struct reflector before;
    for (int i = 0; i < a.order && !is_first; i += LANES)
        set_lanes(IN_COLUMN(&before.v, i), lanes_at(IN_COLUMN(&h->v, i)));
    before.tau_re = h->tau_re, before.tau_im = h->tau_im;
    clear_bulge(is_complex, a, is_first, h, &before);

    struct column w, mirrored;
    multiply(lower, a, &h->v, &w);
    multiply_adjoint(lower, a, &h->v, &mirrored);
    for (int i = 0; i < a.order; i++) { /* both products have counted the diagonal */
        mirrored.re[i] -= a.re[i * (a.ld + 1)] * h->v.re[i];
        if (is_complex)
            mirrored.im[i] -= a.re[i * (a.ld + 1)] * h->v.im[i];
    }
    combine(is_complex, a.order, one, &w, one, &mirrored);
    double half = dot(is_complex, a.order, &h->v, &w).re / 2;
    combine(is_complex, a.order, minus_tau(h), &w,
            (struct scalar){-half * h->tau_re, half * h->tau_im}, &h->v);
    update(lower, a, &w, &h->v, &h->v, &w);
}

/* The diagonal block takes `left`, and then a new `right` that clears its first row. */
INLINE void general_step(bool is_complex, struct square a, bool is_first, struct reflector *left,
                         struct reflector *right)
{
    const struct form full = {is_complex, false};
    clear_bulge(is_complex, a, is_first, left, right);
    struct column q, y;
    multiply_adjoint(full, a, &left->v, &q);
    combine(is_complex, a.order, minus_tau(left), &q, (struct scalar){0}, &q);
    for (int j = 0; j < a.order; j++) {
        struct scalar entry = scalar_at(IN_SQUARE(a, 0, j)), term = scalar_at(IN_COLUMN(&q, j));
        set_scalar(IN_COLUMN(&right->v, j), (struct scalar){term.re + entry.re, term.im - entry.im});
    }
    double beta = make_reflector(is_complex, a.order, right);
    multiply(full, a, &right->v, &y);
    combine(is_complex, a.order, minus_tau(right), &y, dot(is_complex, a.order, &q, &right->v),
            &left->v);
    update(full, a, &left->v, &q, &y, &right->v);
    for (int j = 0; j < a.order; j++)
        set_scalar(IN_SQUARE(a, 0, j), (struct scalar){j == 0 ? beta : 0, 0});
}

#define DEFINE_STEPS(kind, is_complex)                                                             \
    TARGET static void kind##_hermitian_step(struct square block, bool is_first,                   \
                                             struct reflector *left, struct reflector *right)      \
    {                                                                                              \
        (void)left;                                                                                \
        hermitian_step(is_complex, block, is_first, right);                                        \
    }                                                                                              \
    TARGET static void kind##_general_step(struct square block, bool is_first,                     \
                                           struct reflector *left, struct reflector *right)        \
    {                                                                                              \
        general_step(is_complex, block, is_first, left, right);                                    \
    }
DEFINE_STEPS(real, false)
DEFINE_STEPS(complex, true)

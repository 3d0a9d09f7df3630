/* Applies a few of the chase's reflectors to strips of vectors, for the type `real`. The products
 * V^H X stay in registers between the two passes over the rows. Unlike with gemm, no flop is spent
 * on the zeros around the reflectors. */

#define vector NAMED(vector)
#define number NAMED(number)
#define numbers NAMED(numbers)
#define number_at NAMED(number_at)
#define couple NAMED(couple)
#define visit_row NAMED(visit_row)
#define visit_rows NAMED(visit_rows)
#define couplings NAMED(couplings)
#define find_couplings NAMED(find_couplings)
#define reflect_once NAMED(reflect_once)
#define reflect NAMED(reflect)

typedef real vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real))));

struct number {
    real re, im;
};

struct numbers {
    vector re, im;
};

INLINE struct number number_at(bool is_complex, const real *v, int64_t at)
{
    return is_complex ? (struct number){v[2 * at], v[2 * at + 1]} : (struct number){v[at], 0};
}

/* v_j^H v_k for k = j + shift, where v points to v_j. */
INLINE struct number couple(bool is_complex, const real *v, int64_t width, int shift)
{
    const struct number first = number_at(is_complex, v, shift);
    real re = first.re, im = -first.im;
#pragma omp simd reduction(+ : re, im)
    for (int64_t i = 1; i < width - shift; i++) {
        struct number x = number_at(is_complex, v, i + shift),
                      y = number_at(is_complex, v, shift * width + i);
        re += is_complex ? x.re * y.re + x.im * y.im : x.re * y.re;
        im += is_complex ? x.re * y.im - x.im * y.re : 0;
    }
    return (struct number){re, im};
}

/* w += V^H x or x += V w, for row i, which the reflectors from `first` to `last` reach. With
 * `starts`, it has the 1 of the last. */
INLINE void visit_row(bool is_complex, bool writes, const real *v, int64_t width, vector *x,
                      struct numbers w[][REAL_VECTORS], int64_t i, int first, int last, bool starts)
{
    const int64_t vectors = is_complex ? COMPLEX_VECTORS : REAL_VECTORS;
    vector *row = x + i * (is_complex ? 2 : 1) * vectors;
    struct numbers entries[REAL_VECTORS];
    UNROLLED for (int k = 0; k < vectors; k++)
        entries[k] = (struct numbers){row[k], is_complex ? row[vectors + k] : (vector){0}};
    /* One factor at a time: beside the sums and the row, AVX2 has a single register left. */
    UNROLLED for (int j = first; j <= last; j++) {
        const struct number factor = starts && j == last
                                         ? (struct number){1, 0}
                                         : number_at(is_complex, v, j * (width - 1) + i);
        UNROLLED for (int k = 0; k < vectors; k++)
            if (writes)
                ADD_PRODUCT(entries[k], factor, w[j][k]);
            else
                ADD_CONJUGATE_PRODUCT(w[j][k], factor, entries[k]);
    }
    if (!writes)
        return;
    UNROLLED for (int k = 0; k < vectors; k++) {
        row[k] = entries[k].re;
        if (is_complex)
            row[vectors + k] = entries[k].im;
    }
}

INLINE void visit_rows(bool is_complex, bool writes, const real *v, int64_t width, vector *x,
                       struct numbers w[][REAL_VECTORS])
{
    const int last = SWEEPS_AT_ONCE - 1;
    UNROLLED for (int i = 0; i <= last; i++)
        visit_row(is_complex, writes, v, width, x, w, i, 0, i, true);
    for (int64_t i = last + 1; i < width; i++)
        visit_row(is_complex, writes, v, width, x, w, i, 0, last, false);
    UNROLLED for (int i = 0; i < last; i++)
        visit_row(is_complex, writes, v, width, x, w, width + i, i + 1, last, false);
}

/* Each reflector sees what the later ones have done: w_j = -tau_j (v_j^H x + sum v_j^H v_k w_k). */
struct couplings {
    struct number of[SWEEPS_AT_ONCE][SWEEPS_AT_ONCE]; /* with -tau on the diagonal */
};

INLINE void find_couplings(bool is_complex, const real *v, int64_t width, struct couplings *found)
{
    for (int j = 0; j < SWEEPS_AT_ONCE; j++) {
        const real *own = v + j * width * (is_complex ? 2 : 1);
        struct number tau = number_at(is_complex, own, 0);
        found->of[j][j] = (struct number){-tau.re, -tau.im};
        for (int k = j + 1; k < SWEEPS_AT_ONCE; k++)
            found->of[j][k] = couple(is_complex, own, width, k - j);
    }
}

INLINE void reflect_once(bool is_complex, const real *v, int64_t width,
                         const struct couplings *factors, vector *x)
{
    const int vectors = is_complex ? COMPLEX_VECTORS : REAL_VECTORS;
    struct numbers w[SWEEPS_AT_ONCE][REAL_VECTORS];
    UNROLLED for (int j = 0; j < SWEEPS_AT_ONCE; j++)
        UNROLLED for (int i = 0; i < vectors; i++)
            w[j][i] = (struct numbers){0};
    visit_rows(is_complex, false, v, width, x, w);
    UNROLLED for (int j = SWEEPS_AT_ONCE - 1; j >= 0; j--)
        UNROLLED for (int i = 0; i < vectors; i++) {
            struct numbers sum = w[j][i];
            UNROLLED for (int k = SWEEPS_AT_ONCE - 1; k > j; k--)
                ADD_PRODUCT(sum, factors->of[j][k], w[k][i]);
            w[j][i] = (struct numbers){0};
            ADD_PRODUCT(w[j][i], factors->of[j][j], sum);
        }
    visit_rows(is_complex, true, v, width, x, w);
}

/* A strip at a time, so that the rows in use stay in the first-level cache. */
INLINE void reflect(bool is_complex, const real *v, int64_t width, int sweeps, char *strips,
                    int64_t count, int64_t bytes_apart)
{
    const int64_t length = width * (is_complex ? 2 : 1);
    const int64_t row = is_complex ? 2 * COMPLEX_VECTORS : REAL_VECTORS;
    struct couplings factors[MOST_SWEEPS / SWEEPS_AT_ONCE];
    for (int j = 0; j < sweeps; j += SWEEPS_AT_ONCE)
        find_couplings(is_complex, v + j * length, width, &factors[j / SWEEPS_AT_ONCE]);
    for (int64_t strip = 0; strip < count; strip++)
        for (int j = sweeps - SWEEPS_AT_ONCE; j >= 0; j -= SWEEPS_AT_ONCE)
            reflect_once(is_complex, v + j * length, width, &factors[j / SWEEPS_AT_ONCE],
                         (vector *)(strips + strip * bytes_apart) + j * row);
}

TARGET static void NAMED(reflect_real)(const void *reflectors, int64_t width, int sweeps,
                                       void *strips, int64_t count, int64_t bytes_apart)
{
    reflect(false, reflectors, width, sweeps, strips, count, bytes_apart);
}

TARGET static void NAMED(reflect_complex)(const void *reflectors, int64_t width, int sweeps,
                                          void *strips, int64_t count, int64_t bytes_apart)
{
    reflect(true, reflectors, width, sweeps, strips, count, bytes_apart);
}

/* The inverses, QR and the eigensolvers, against the same calls on ordinary matrices. Eigenvectors
 * are not unique, so they are checked by their residuals. */
#include "cases.h"

#include "runtime/base/types.h"

#include <math.h>
#include <stdlib.h>

/* Runs its statement on the distributed operands, and then on the whole ones. */
#define FOR_BOTH(all)                                                                              \
    for (struct distributed * (all) = t.yoke; (all); (all) = (all) == t.yoke ? t.other : NULL)

static void add_matrix(int rows, int cols, enum filling filling)
{
    const struct layout layout = t.setting->layouts[t.count % LAYOUTS];
    t.yoke[t.count] = distribute(t.type, rows, cols, layout, filling, t.count);
    t.other[t.count] = replicate(t.type, rows, cols, filling, t.count);
    t.count++;
}

static void add_column(yoke_type type, int rows)
{
    FOR_BOTH (all)
        all[t.count] = replicate(type, rows, 1, NOISE, t.count);
    t.count++;
}

static void triangles_and_inverses_match(void)
{
    while (next_long_case("inverse", 12)) {
        const int way = choose(6), n = t.setting->m;
        const yoke_uplo uplo = YOKE_UPPER + choose(2);
        add_matrix(n, n, way == 4 ? SHUFFLED : DEFINITE);
        add_matrix(n, t.setting->k, NOISE);
        t.roundings *= way == 1 ? n : 1;
        FOR_BOTH (all) {
            yoke_matrix *A = all[0].matrix;
            wrap_pivots(all);
            if (way == 4)
                yoke_release(yoke_getrf(A, all->pivots));
            check_succeeds(
                way < 2    ? yoke_trtri(uplo, way ? YOKE_UNIT : YOKE_NON_UNIT, A)
                : way == 2 ? yoke_lauum(uplo, A)
                : way == 3 ? yoke_potri(uplo, A)
                : way == 4 ? yoke_getri(A, all->pivots)
                           : yoke_trtrs(uplo, YOKE_CONJ_TRANS, YOKE_NON_UNIT, A, all[1].matrix));
        }
    }
}

enum { NARROW = 5 };

/* The tallest are cut into leaves. */
static int tall_side(int way)
{
    return way == 0 ? t.setting->k : way == 1 ? t.setting->m : 100 + t.setting->m;
}

static void qr_matches(void)
{
    while (next_long_case("qr", 12)) {
        const int way = choose(3), m = tall_side(way),
                  n = way == 0   ? t.setting->m
                      : way == 1 ? t.setting->k
                                 : NARROW;
        const bool from_left = choose(2), undoes = choose(2);
        add_matrix(m, n, SHUFFLED);
        add_matrix(from_left ? m : t.setting->n, from_left ? t.setting->n : m, NOISE);
        add_column(t.type, (int)smaller(m, n));
        t.roundings = 400;
        FOR_BOTH (all) {
            yoke_release(yoke_geqrf(all[0].matrix, all[2].matrix));
            check_succeeds(yoke_unmqr(from_left ? YOKE_LEFT : YOKE_RIGHT,
                                      undoes ? YOKE_CONJ_TRANS : YOKE_NO_TRANS, all[0].matrix,
                                      all[2].matrix, all[1].matrix));
            if (m >= n && undoes)
                check_succeeds(yoke_ungqr(all[0].matrix, all[2].matrix));
        }
    }
}

static void least_squares_match(void)
{
    while (next_long_case("gels", 8)) {
        const int way = 1 + choose(2), longer = t.setting->k + tall_side(way),
                  shorter = way == 1 ? t.setting->k : NARROW;
        const bool is_wide = choose(2);
        const yoke_trans trans = choose(2) ? YOKE_CONJ_TRANS : YOKE_NO_TRANS;
        add_matrix(is_wide ? shorter : longer, is_wide ? longer : shorter, SHUFFLED);
        add_matrix(longer, t.setting->n, NOISE);
        t.roundings = 400;
        FOR_BOTH (all)
            check_succeeds(yoke_gels(trans, all[0].matrix, all[1].matrix));
    }
}

static void standard_forms_match(void)
{
    while (next_long_case("sygst", 12)) {
        const int itype = 1 + choose(3), n = t.setting->m;
        const yoke_uplo uplo = YOKE_UPPER + choose(2);
        add_matrix(n, n, DEFINITE);
        add_matrix(n, n, DEFINITE);
        FOR_BOTH (all)
            check_succeeds(yoke_hegst(itype, uplo, all[0].matrix, all[1].matrix));
    }
}

/* y = a x, for n x count columns; or x itself without an a. The caller frees it. */
static double complex *times(const double complex *a, const double complex *x, int n, int count)
{
    double complex *y = calloc((size_t)n * count + 1, sizeof *y);
    for (int at = 0; at < n * count; at++)
        for (int k = 0; k < n; k++)
            y[at] += (a ? a[at % n + k * n] : k == at % n) * x[k + at / n * n];
    return y;
}

/* A z = w B z and Z^H B Z = I for the first type; for the others, A B z = w z or B A z = w z. */
static void check_vectors(int itype, const double complex *a, const double complex *b,
                          struct distributed values, struct distributed vectors, int count)
{
    const int n = vectors.rows;
    double complex *w = gathered(values), *z = gathered(vectors), *az = times(a, z, n, count),
                   *bz = times(b, z, n, count);
    double complex *left = itype == 1 ? times(NULL, az, n, count)
                                      : times(itype == 2 ? a : b, itype == 2 ? bz : az, n, count);
    const double complex *right = itype == 1 ? bz : z;
    const double tolerance = 4 * (n + 4) * epsilon_of(t.type);
    double largest = 0;
    for (int at = 0; at < n * count; at++)
        largest = fmax(largest, cabs(left[at]));
    check(count == 0 || largest > 0);
    for (int at = 0; at < n * count; at++)
        check(cabs(left[at] - w[at / n] * right[at]) <= 4 * tolerance * largest);
    for (int at = 0; at < count * count && itype < 3; at++) {
        double complex dot = 0;
        for (int k = 0; k < n; k++)
            dot += conj(z[k + at % count * n]) * bz[k + at / count * n];
        check(cabs(dot - (at % count == at / count)) <= tolerance);
    }
    free(w), free(z), free(az), free(bz), free(left);
}

/* The other triangle must not be read. With `clusters`, all but two eigenvalues are equal. */
static double complex *add_hermitian(int n, yoke_uplo uplo, bool clusters)
{
    add_matrix(n, n, DEFINITE);
    const int last = t.count - 1;
    for (int at = 0; at < n * n && clusters; at++)
        FOR_BOTH (all)
            set_entry(all[last], at % n, at / n, 1 + (at % n == at / n) + at % n * (at / n) % 2);
    double complex *whole = gathered(t.other[last]);
    for (int at = 0; at < n * n; at++)
        if (uplo == YOKE_LOWER ? at % n < at / n : at % n > at / n)
            FOR_BOTH (all)
                set_entry(all[last], at % n, at / n, 1e6);
    return whole;
}

static void all_eigenpairs_are_right(void)
{
    while (next_long_case("heev", 16)) {
        const int itype = choose(4), n = t.setting->m;
        const yoke_uplo uplo = YOKE_UPPER + choose(2);
        const yoke_job job = t.number % 7 == 0 ? YOKE_NO_VECTORS : YOKE_VECTORS;
        double complex *a = add_hermitian(n, uplo, choose(2)), *b = add_hermitian(n, uplo, false);
        add_column(real_type(t.type), n);
        t.differs[0] = true;
        FOR_BOTH (all)
            check_succeeds(
                itype ? yoke_hegv(itype, job, uplo, all[0].matrix, all[1].matrix, all[2].matrix)
                      : yoke_heev(job, uplo, all[0].matrix, all[2].matrix));
        free(gathered(t.yoke[0])); /* which checks its frame */
        if (job == YOKE_VECTORS)
            check_vectors(itype ? itype : 1, a, itype ? b : NULL, t.yoke[2], t.yoke[0], n);
        free(a), free(b);
    }
}

static void subsets_are_right(void)
{
    while (next_long_case("heevx", 16)) {
        const bool by_value = choose(2), is_pencil = choose(2), has_vectors = t.number % 7 > 0;
        const int n = t.setting->m, room = choose(2) ? n / 3 : n - n / 4;
        const yoke_uplo uplo = YOKE_UPPER + choose(2);
        const yoke_subset subset = by_value ? (yoke_subset){.by_value = true,
                                                            .above = is_pencil ? 1.001 : n + 1.01,
                                                            .up_to = 1000}
                                            : (yoke_subset){.first = n / 4};
        double complex *a = add_hermitian(n, uplo, false), *b = add_hermitian(n, uplo, false);
        add_matrix(n, room, NOISE);
        add_column(real_type(t.type), room);
        t.differs[0] = t.differs[2] = true;
        int found[2] = {-1, -2};
        FOR_BOTH (all) {
            yoke_matrix *count =
                            yoke_wrap(YOKE_I32, YOKE_COL_MAJOR, 1, 1, &found[all == t.other], 1),
                        *Z = has_vectors ? all[2].matrix : NULL;
            check_succeeds(is_pencil
                               ? yoke_hegvx(1, YOKE_NOT_FACTORED, uplo, all[0].matrix,
                                            all[1].matrix, subset, all[3].matrix, Z, count)
                               : yoke_heevx(uplo, all[0].matrix, subset, all[3].matrix, Z, count));
            yoke_unwrap(count);
        }
        check(found[0] == found[1]);
        free(gathered(t.yoke[0]));
        if (has_vectors)
            check_vectors(1, a, is_pencil ? b : NULL, t.yoke[3], t.yoke[2],
                          (int)smaller(room, found[0]));
        free(a), free(b);
    }
}

const struct test serial_tests[] = {TEST(triangles_and_inverses_match, 1, false),
                                    TEST(qr_matches, 1, false),
                                    TEST(least_squares_match, 1, false),
                                    TEST(standard_forms_match, 1, false),
                                    TEST(all_eigenpairs_are_right, 1, false),
                                    TEST(subsets_are_right, 1, false),
                                    {0}};

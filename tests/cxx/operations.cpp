/* Each operation must do in C++ what it does in C with the same arguments. */
#include "harness.hpp"

#include <algorithm>
#include <random>

enum { N = 5 };

/* Every matrix differs from the others, so that two arguments cannot change places unseen. */
struct operands {
    std::vector<double> reals = std::vector<double>(size_t{9} * N * N);
    std::vector<int> indices{2, 3, 4, 5, 5, 0, 0};
    yoke::matrix<double> A, B, C, D, x, y, one, other;
    yoke::matrix<double> pairs = yoke::wrap(YOKE_COL_MAJOR, N, 2, &reals[size_t{8} * N * N]);
    yoke::matrix<int> pivots = yoke::wrap(YOKE_COL_MAJOR, N, 1, indices),
                      iterations = yoke::wrap(YOKE_COL_MAJOR, 1, 1, &indices[N]),
                      first = yoke::wrap(YOKE_COL_MAJOR, 1, 1, &indices[N + 1]);

    operands()
    {
        std::minstd_rand random;
        for (double &value : reals)
            value = std::generate_canonical<double, 30>(random);
        double *next = reals.data();
        for (auto *matrix : {&A, &B, &C, &D, &x, &y, &one, &other}) {
            for (size_t i = 0; i < N; i++)
                next[i * (N + 1)] += N;
            int rows = matrix == &one || matrix == &other ? 1 : N,
                cols = next < &reals[size_t{4} * N * N] ? N : 1;
            *matrix = yoke::wrap(YOKE_COL_MAJOR, rows, cols, next);
            next += size_t{N} * N;
        }
    }
};

static bool are_close(const operands &a, const operands &b)
{
    auto close = [](double x, double y) { return std::abs(x - y) < 1e-9; };
    return a.indices == b.indices &&
           std::equal(a.reals.begin(), a.reals.end(), b.reals.begin(), close);
}

template <class T> static yoke_matrix *for_c(yoke::matrix<T> &A)
{
    return A.native_handle();
}

template <class T> static T for_c(T other)
{
    return other;
}

static bool agree(yoke::future (*in_cxx)(operands &), yoke_future *(*in_c)(operands &))
{
    yoke::set_local("devices", "cpu"); /* the sides may choose other signs for vectors */
    operands untouched, first, second;
    in_cxx(first).get();
    yoke::future(in_c(second)).get();
    return are_close(first, second) && !are_close(first, untouched);
}

#define SAME(name, ...)                                                                            \
    REQUIRE(agree([](operands &m) { return yoke::name(__VA_ARGS__); },                             \
                  [](operands &m) {                                                                \
                      return                                                                       \
                          [](auto &&...each) { return yoke_##name(for_c(each)...); }(__VA_ARGS__); \
                  }))

TEST(products_agree_with_c)
{
    SAME(gemm, YOKE_TRANS, YOKE_NO_TRANS, 2., m.A, m.B, 3., m.C);
    SAME(symm, YOKE_RIGHT, YOKE_LOWER, 2., m.A, m.B, 3., m.C);
    SAME(hemm, YOKE_RIGHT, YOKE_LOWER, 2., m.A, m.B, 3., m.C);
    SAME(syrk, YOKE_LOWER, YOKE_TRANS, 2., m.A, 3., m.C);
    SAME(herk, YOKE_LOWER, YOKE_CONJ_TRANS, 2., m.A, 3., m.C);
    SAME(syr2k, YOKE_LOWER, YOKE_TRANS, 2., m.A, m.B, 3., m.C);
    SAME(her2k, YOKE_LOWER, YOKE_CONJ_TRANS, 2., m.A, m.B, 3., m.C);
    SAME(trmm, YOKE_RIGHT, YOKE_LOWER, YOKE_TRANS, YOKE_UNIT, 2., m.A, m.B);
    SAME(trsm, YOKE_RIGHT, YOKE_LOWER, YOKE_TRANS, YOKE_UNIT, 2., m.A, m.B);
    SAME(gemv, YOKE_TRANS, 2., m.A, m.x, 3., m.y);
    SAME(lacpy, YOKE_UPPER, m.A, m.B);
    SAME(laset, YOKE_UPPER, 2., 3., m.A);
    SAME(geadd, YOKE_TRANS, 2., m.A, 3., m.B);
    SAME(lange, YOKE_INF_NORM, m.A, m.one);
    SAME(lantr, YOKE_INF_NORM, YOKE_UPPER, YOKE_UNIT, m.A, m.one);
}

TEST(factorizations_agree_with_c)
{
    SAME(potrf, YOKE_UPPER, m.A);
    SAME(potrs, YOKE_UPPER, m.A, m.B);
    SAME(posv, YOKE_UPPER, m.A, m.B);
    SAME(potri, YOKE_UPPER, m.A);
    SAME(getrf, m.A, m.pivots);
    SAME(getrs, YOKE_TRANS, m.A, m.pivots, m.B);
    SAME(gesv, m.A, m.pivots, m.B);
    SAME(getri, m.A, m.pivots);
    SAME(trtri, YOKE_UPPER, YOKE_UNIT, m.A);
    SAME(lauum, YOKE_UPPER, m.A);
    SAME(trtrs, YOKE_UPPER, YOKE_TRANS, YOKE_NON_UNIT, m.A, m.B);
    SAME(gecon, YOKE_INF_NORM, m.A, m.other, m.one);
    SAME(pocon, YOKE_UPPER, m.A, m.other, m.one);
    SAME(trcon, YOKE_INF_NORM, YOKE_UPPER, YOKE_UNIT, m.A, m.one);
    SAME(gesv_mixed, YOKE_FACTOR_IN_FP32, m.A, m.pivots, m.B, m.C, m.iterations);
    SAME(posv_mixed, YOKE_FACTOR_IN_FP32, YOKE_UPPER, m.A, m.B, m.C, nullptr);
    SAME(geqrf, m.A, m.x);
    SAME(orgqr, m.A, m.x);
    SAME(ungqr, m.A, m.x);
    SAME(ormqr, YOKE_RIGHT, YOKE_TRANS, m.A, m.x, m.C);
    SAME(unmqr, YOKE_RIGHT, YOKE_CONJ_TRANS, m.A, m.x, m.C);
    SAME(gels, YOKE_TRANS, m.A, m.B);
    SAME(geev, YOKE_VECTORS, YOKE_VECTORS, m.A, m.pairs, m.B, m.C);
    SAME(gebal, m.A, m.first, m.iterations, m.x);
    SAME(geqrt, m.A, m.B);
    SAME(gemqrt, YOKE_RIGHT, YOKE_TRANS, m.A, m.B, m.C);
    SAME(geqp3, m.A, m.pivots, m.x);
    SAME(gelsd, m.A, m.B, m.x, 0.7, m.iterations);
    SAME(gelss, m.A, m.B, m.x, 0.7, nullptr);
    SAME(gelsy, m.A, m.B, m.pivots, 0.7, m.iterations);
    SAME(sytrf, YOKE_UPPER, m.A, m.pivots);
    SAME(hetrf, YOKE_UPPER, m.A, m.pivots);
    SAME(sytrs, YOKE_LOWER, m.A, m.pivots, m.B);
    SAME(hetrs, YOKE_LOWER, m.A, m.pivots, m.B);
    SAME(sysv, YOKE_UPPER, m.A, m.pivots, m.B);
    SAME(hesv, YOKE_UPPER, m.A, m.pivots, m.B);
    SAME(sytri, YOKE_LOWER, m.A, m.pivots);
    SAME(hetri, YOKE_LOWER, m.A, m.pivots);
    SAME(syev, YOKE_VECTORS, YOKE_UPPER, m.A, m.x);
    SAME(heev, YOKE_VECTORS, YOKE_UPPER, m.A, m.x);
    SAME(syevx, YOKE_UPPER, m.A, yoke_subset{}, m.x, m.C, m.iterations);
    SAME(heevx, YOKE_UPPER, m.A, (yoke_subset{0, true, 5, 6}), m.x, m.C, m.iterations);
    SAME(sygvx, 1, YOKE_NOT_FACTORED, YOKE_UPPER, m.A, m.B, yoke_subset{}, m.x, m.C, m.iterations);
    SAME(hegvx, 2, YOKE_FACTORED, YOKE_UPPER, m.A, m.B, yoke_subset{}, m.x, m.C, m.iterations);
    SAME(sygst, 1, YOKE_UPPER, m.A, m.B);
    SAME(hegst, 2, YOKE_UPPER, m.A, m.B);
    SAME(sygv, 1, YOKE_VECTORS, YOKE_UPPER, m.A, m.B, m.x);
    SAME(hegv, 3, YOKE_VECTORS, YOKE_UPPER, m.A, m.B, m.x);
    SAME(gesvd, YOKE_VECTORS, YOKE_NO_VECTORS, m.A, m.x, m.C, m.D);
}

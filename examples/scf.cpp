/* A self-consistent field for a chain of overlapping orbitals, a fifth of them filled. Each
 * iteration is submitted whole, DIIS too, and the program waits once, for three numbers.
 *
 *     c++ -std=c++17 scf.cpp $(pkg-config --cflags --libs yoke) && ./a.out [orbitals]
 */
#include <yoke.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <deque>

using matrix = yoke::matrix<double>;
constexpr auto N = YOKE_NO_TRANS, T = YOKE_TRANS;

/* It is computed on the cores, once. */
template <class Entry> static matrix tabulated(int64_t n, Entry entry)
{
    matrix A(n, n);
    auto fill = [entry](yoke::task task, yoke::part<double> a) {
        for (int64_t j = 0; j < a.cols(); j++)
            for (int64_t i = 0; i < a.rows(); i++)
                a(i, j) = entry(task.first_row() + i, task.first_col() + j);
    };
    yoke::submit("tabulate", YOKE_EACH_TILE, fill, yoke::write(A));
    return A;
}

struct chain {
    int64_t n;
    matrix S, H, G; /* the overlap, the core Hamiltonian, and the repulsion between orbitals */

    explicit chain(int64_t n)
        : n(n), S(tabulated(n, [](int64_t i, int64_t j) { return i == j ? 1 : 0.2 * near(i, j); })),
          H(tabulated(
              n, [](int64_t i, int64_t j) { return i == j && i % 5 == 2 ? -3 : -near(i, j); })),
          G(tabulated(n, [](int64_t i, int64_t j) { return 1 / std::hypot(1, i - j); }))
    {
    }

    static double near(int64_t i, int64_t j) { return std::abs(i - j) == 1; }

    /* H + diag(G (charges - their mean)) - G D / 2, element by element */
    matrix fock(const matrix &D) const
    {
        matrix F(n, n), charges(n, 1), mean(n, 1), potential(n, 1);
        yoke::hadamard_product(N, G, D, F);
        yoke::geadd(N, 1, H, -0.5, F);
        yoke::column_dots(D, S, charges);
        yoke::laset(YOKE_ALL, 0.4, 0.4, mean);
        yoke::geadd(N, -1, mean, 1, charges);
        yoke::gemv(N, 1, G, charges, 0, potential);
        yoke::set_diagonal(1, potential, 1, F);
        return F;
    }

    /* F D S - S D F, which vanishes at self-consistency */
    matrix error(const matrix &F, const matrix &D) const
    {
        matrix E(n, n), FDS(n, n);
        yoke::gemm(N, N, 1, D, S, 0, E);
        yoke::gemm(N, N, 1, F, E, 0, FDS);
        yoke::lacpy(YOKE_ALL, FDS, E);
        yoke::geadd(T, -1, FDS, 1, E);
        return E;
    }
};

struct iterate {
    matrix F, error;
};

/* The mixture of the Fock matrices whose error is least, with weights that add up to 1. */
static matrix extrapolated(const std::deque<iterate> &past)
{
    const auto count = int64_t(past.size());
    matrix B(count + 1, count + 1), weights(count + 1, 1), F(past[0].F.rows(), past[0].F.cols());
    yoke::matrix<int> pivots(count + 1, 1);
    yoke::laset(YOKE_ALL, 1, 0, B);
    for (int64_t j = 0; j < count; j++)
        for (int64_t i = j; i < count; i++)
            yoke::dot(past[i].error, past[j].error, B.view(i, j, 1, 1));
    yoke::mirror(YOKE_LOWER, T, B);
    yoke::laset(YOKE_ALL, 1, 1, weights.view(count, 0, 1, 1));
    yoke::gesv(B, pivots, weights);
    for (int64_t i = 0; i < count; i++)
        yoke::geadd_by(N, 1, weights.view(i, 0, 1, 1), past[i].F, i > 0, nullptr, F);
    return F;
}

/* Of the lowest fifth of the orbitals in F C = S C e, where L is S's Cholesky factor. */
static matrix density(matrix F, matrix &L)
{
    const int64_t n = F.rows();
    matrix energies(n / 5, 1), C(n, n / 5), D(n, n);
    yoke::sygvx(1, YOKE_FACTORED, YOKE_LOWER, F, L, {}, energies, C);
    yoke::syrk(YOKE_LOWER, N, 2, C, 0, D);
    yoke::mirror(YOKE_LOWER, T, D);
    return D;
}

static matrix copy_of(const matrix &A)
{
    matrix copy(A.rows(), A.cols());
    yoke::lacpy(YOKE_ALL, A, copy);
    return copy;
}

static double bus_bytes()
{
    return yoke_counter("uploaded_bytes") + yoke_counter("downloaded_bytes");
}

static bool converges(int64_t n)
{
    const chain model(n);
    matrix L = copy_of(model.S), next = copy_of(model.H);
    yoke::potrf(YOKE_LOWER, L);
    std::deque<iterate> past;
    double seen[3] = {};
    auto results = yoke::wrap(YOKE_COL_MAJOR, 3, 1, seen);
    std::printf("iteration  core energy  electrons     error   seconds  MB moved\n");
    for (int iteration = 1; iteration <= 50; iteration++) {
        const auto start = std::chrono::steady_clock::now();
        const double moved = bus_bytes();
        const matrix D = density(std::move(next), L);
        matrix F = model.fock(D);
        matrix error = model.error(F, D);
        yoke::dot(D, model.H, results.view(0, 0, 1, 1));
        yoke::dot(D, model.S, results.view(1, 0, 1, 1));
        yoke::lange(YOKE_MAX_NORM, error, results.view(2, 0, 1, 1));
        past.push_back({std::move(F), std::move(error)});
        if (past.size() > 5)
            past.pop_front();
        next = extrapolated(past);
        yoke::submitted().get();
        std::printf("%9d %12.6f %10.4f %9.1e %9.3f %9.3f\n", iteration, seen[0], seen[1], seen[2],
                    std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                    (bus_bytes() - moved) / 1e6);
        if (seen[2] < 1e-8)
            return std::abs(seen[1] / double(n) - 0.4) < 1e-10;
    }
    return false;
}

int main(int argc, char **argv)
try {
    const int64_t n = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 400;
    if (n < 5 || n % 5 != 0) {
        std::fprintf(stderr, "usage: scf [orbitals, a multiple of 5]\n");
        return 2;
    }
    const bool right = converges(n);
    std::printf("The field is %s\n", right ? "self-consistent (right)" : "WRONG");
    return !right;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

/* The largest eigenvalues of a sparse matrix, by subspace iteration.
 *
 *     c++ -std=c++17 subspace.cpp $(pkg-config --cflags --libs yoke) && ./a.out
 */
#include <yoke.hpp>

#include <cmath>
#include <cstdio>
#include <random>

constexpr int spins = 10, states = 1 << spins, wanted = 4, width = 16;

static double field(int spin)
{
    return 1 + 0.1 * spin;
}

/* Spins in a transverse field: H is the sum of field(i) (flip(i) + 1), so its eigenvalues are twice
 * the sums of any of the fields. */
struct hamiltonian {
    std::vector<int> row_starts{0}, columns;
    std::vector<double> values;
    double total_field = 0;

    hamiltonian()
    {
        for (int spin = 0; spin < spins; spin++)
            total_field += field(spin);
        for (int state = 0; state < states; state++) {
            add(state, total_field);
            for (int spin = 0; spin < spins; spin++)
                add(state ^ (1 << spin), field(spin));
            row_starts.push_back(int(values.size()));
        }
    }

    void add(int column, double value)
    {
        columns.push_back(column);
        values.push_back(value);
    }

    /* Counted from the largest. */
    double eigenvalue(int k) const { return 2 * (total_field - (k > 0 ? field(k - 1) : 0)); }
};

static void fill_randomly(yoke::task task, yoke::part<double> q)
{
    std::mt19937_64 random(task.first_row() + states * task.first_col());
    std::normal_distribution<double> normal;
    for (int64_t j = 0; j < q.cols(); j++)
        for (int64_t i = 0; i < q.rows(); i++)
            q(i, j) = normal(random);
}

/* In ascending order. */
static std::vector<double> largest_eigenvalues(const hamiltonian &h)
{
    std::vector<double> ritz(width), before;
    auto H =
        yoke::wrap_csr(0, states, states, h.row_starts.back(), h.row_starts, h.columns, h.values);
    auto Ritz = yoke::wrap(YOKE_COL_MAJOR, width, 1, ritz);
    yoke::matrix<double> Q(states, width), HQ(states, width), tau(width, 1), T(width, width);
    H.keep();
    yoke::submit("random", YOKE_EACH_TILE, fill_randomly, yoke::write(Q));

    for (int round = 0; round < 100; round++) {
        before = ritz;
        for (int step = 0; step < 5; step++) {
            yoke::spmm(YOKE_NO_TRANS, 1, H, Q, 0, HQ);
            yoke::spmm(YOKE_NO_TRANS, 1, H, HQ, 0, Q);
        }
        yoke::geqrf(Q, tau);
        yoke::orgqr(Q, tau);
        yoke::spmm(YOKE_NO_TRANS, 1, H, Q, 0, HQ);
        yoke::gemm(YOKE_TRANS, YOKE_NO_TRANS, 1, Q, HQ, 0, T);
        yoke::syev(YOKE_NO_VECTORS, YOKE_LOWER, T, Ritz).get(); /* throws any failure above */

        if (std::abs(ritz[width - wanted] - before[width - wanted]) < 1e-11)
            return {ritz.end() - wanted, ritz.end()};
    }
    throw std::runtime_error("the eigenvalues did not settle");
}

int main()
{
    try {
        const hamiltonian h;
        std::vector<double> found = largest_eigenvalues(h);
        bool right = true;
        for (int k = 0; k < wanted; k++) {
            double value = found[wanted - 1 - k];
            std::printf("%.10f, and exactly %.1f\n", value, h.eigenvalue(k));
            right = right && std::abs(value - h.eigenvalue(k)) < 1e-9;
        }
        std::printf("the %d largest of %d eigenvalues (%s)\n", wanted, states,
                    right ? "right" : "WRONG");
        return right ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "subspace: %s\n", error.what());
        return EXIT_FAILURE;
    }
}

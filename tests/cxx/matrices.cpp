/* Wrapping, views, lifetimes, and the functions about the engine. */
#include "harness.hpp"

#include <numeric>

using namespace std::complex_literals;
using std::vector;

template <class T> static yoke_type deduced()
{
    T element{};
    return yoke::wrap(YOKE_COL_MAJOR, 1, 1, &element).type();
}

TEST(types_are_deduced)
{
    REQUIRE(deduced<float>() == YOKE_F32 && deduced<const double>() == YOKE_F64);
    REQUIRE(deduced<std::complex<float>>() == YOKE_CF32);
    REQUIRE(deduced<std::complex<double>>() == YOKE_CF64);
    REQUIRE(deduced<int32_t>() == YOKE_I32 && deduced<int64_t>() == YOKE_I64);
    REQUIRE(deduced<long long>() == YOKE_I64);
    yoke::matrix<float> own(2, 3), batch(4, 5, 6);
    REQUIRE(own.rows() == 2 && own.cols() == 3 && own.count() == 1 && own.type() == YOKE_F32);
    REQUIRE(batch.rows() == 4 && batch.cols() == 5 && batch.count() == 6);
}

TEST(layouts_and_complex_scalars_arrive)
{
    const std::complex<double> a[] = {1, 2, 3, 4, 5, 6};
    vector<std::complex<double>> b(8);
    auto A = yoke::wrap(YOKE_ROW_MAJOR, 2, 3, a);
    auto B = yoke::wrap(YOKE_COL_MAJOR, 2, 3, b, 3);
    yoke::geadd(YOKE_NO_TRANS, 1i, A, 0, B).get();
    REQUIRE(b == vector<std::complex<double>>{1i, 4i, 0, 2i, 5i, 0, 3i, 6i});
}

TEST(batches_are_wrapped)
{
    vector<double> a(8), b(7);
    std::iota(a.begin(), a.end(), 1);
    auto A = yoke::wrap_batch(YOKE_COL_MAJOR, 1, 2, a, 2);
    auto B = yoke::wrap_batch(YOKE_COL_MAJOR, 1, 2, b, 2, 4, 2);
    yoke::lacpy(YOKE_ALL, A, B).get();
    REQUIRE(b == vector<double>{1, 0, 2, 0, 3, 0, 4});

    vector<double> c(5);
    auto C = yoke::wrap_pointers<double>(YOKE_COL_MAJOR, {1, 2}, {2, 1}, {&c[2], &c[0]}, {2, 2});
    yoke::laset(YOKE_ALL, 1, 2, C).get();
    REQUIRE(c == vector<double>{2, 1, 2, 0, 1});
}

TEST(a_sparse_matrix_is_wrapped)
{
    const vector<int> starts{1, 3, 4}, columns{1, 3, 2};
    vector<double> values{1, 2, 3}, x{1, 10, 100}, y{1, 1};
    auto A = yoke::wrap_csr(1, 2, 3, 3, starts, columns.data(), values);
    auto X = yoke::wrap(YOKE_COL_MAJOR, 3, 1, x), Y = yoke::wrap(YOKE_COL_MAJOR, 2, 1, y);
    yoke::spmm(YOKE_NO_TRANS, 2, A, X, -1, Y).get();
    REQUIRE(y == vector<double>{401, 59});
}

static bool is_refused(const yoke::matrix<const double> &A, const char *words)
{
    return throws(YOKE_INVALID_ARGUMENT, words, [&] { A.clear(); });
}

TEST(short_containers_are_refused)
{
    const vector<double> six(6);
    const vector<int> three(3);
    REQUIRE(is_refused(yoke::wrap(YOKE_COL_MAJOR, 2, 4, six), "has 6 elements, but needs 8"));
    REQUIRE(is_refused(yoke::wrap(YOKE_ROW_MAJOR, 2, 3, six, 4), "needs 7"));
    REQUIRE(is_refused(yoke::wrap_batch(YOKE_COL_MAJOR, 2, 2, six, 2), "needs 8"));
    REQUIRE(is_refused(yoke::wrap_batch(YOKE_COL_MAJOR, INT64_MAX, 9, six, 2), "has 6"));
    REQUIRE(is_refused(yoke::wrap(YOKE_COL_MAJOR, -1, 1, six), "negative"));
    REQUIRE(is_refused(yoke::wrap_csr(0, 3, 3, 3, three, three, six), "row_starts"));
    REQUIRE(is_refused(yoke::wrap_csr(0, 2, 3, 4, three, three, six), "columns"));
    REQUIRE(is_refused(yoke::wrap_csr(0, 2, 3, 7, three, three.data(), six), "values"));
    REQUIRE(is_refused(yoke::wrap_pointers<const double>(YOKE_COL_MAJOR, {1}, {}, {&six[0]}, {1}),
                       "differ in length"));
    REQUIRE(yoke::wrap(YOKE_ROW_MAJOR, 2, 2, six, 4).rows() == 2);
    REQUIRE(yoke::wrap(YOKE_COL_MAJOR, 0, 9, six, 4).cols() == 9);
}

/* If a view's destructor waited, this would never get as far as opening the gate. */
TEST(temporary_views_do_not_wait)
{
    vector<double> a(9);
    auto A = yoke::wrap(YOKE_COL_MAJOR, 3, 3, a);
    yoke::promise gate;
    yoke::after(gate.get_future(), A);
    yoke::laset(YOKE_ALL, 1, 2, A.view(1, 0, 2, 3).view(0, 1, 2, 1));
    auto last = yoke::lacpy(YOKE_ALL, std::as_const(A).view(1, 1, 2, 1), A.view(0, 2, 2, 1));
    REQUIRE(!last.test());
    gate.succeed();
    last.get();
    REQUIRE(a == vector<double>{0, 0, 0, 0, 2, 1, 2, 1, 0});
}

TEST(a_temporary_of_yokes_own_does_not_wait)
{
    double sum = 0;
    auto result = yoke::wrap(YOKE_COL_MAJOR, 1, 1, &sum);
    yoke::promise gate;
    {
        yoke::matrix<double> scalars(1, 1, 3), count(1, 1);
        yoke::after(gate.get_future(), scalars);
        yoke::laset(YOKE_ALL, 2, 2, scalars);
        yoke::dot(scalars.as_column(), scalars.as_column(), result);
        yoke::submit(
            "count", YOKE_EACH_TILE,
            [](yoke::task, yoke::part<const double> a, yoke::part<double> total) {
                total(0, 0) += a(0, 0) / 4;
            },
            yoke::read(result), yoke::sum(count));
        yoke::geadd_by(YOKE_NO_TRANS, 1, nullptr, count, 1, count, result);
    }
    yoke::future all = yoke::submitted();
    REQUIRE(!all.test());
    gate.succeed();
    all.get();
    REQUIRE(sum == 39);
}

TEST(a_matrix_waits_although_its_view_lives_on)
{
    vector<double> a(4);
    yoke::matrix_view<double> corner;
    yoke::future filled;
    {
        auto A = yoke::wrap(YOKE_COL_MAJOR, 2, 2, a);
        corner = A.view(1, 1, 1, 1);
        filled = yoke::laset(YOKE_ALL, 0, 7, corner);
    }
    REQUIRE(filled.test() && a[3] == 7);
    REQUIRE(fails(yoke::laset(YOKE_ALL, 0, 0, corner), YOKE_INVALID_ARGUMENT, "unwrapped"));
}

TEST(moving_hands_a_matrix_over)
{
    double a = 0;
    vector<yoke::matrix<double>> matrices(2);
    matrices[0] = yoke::wrap(YOKE_COL_MAJOR, 1, 1, &a);
    matrices[1] = std::move(matrices[0]);
    REQUIRE(fails(yoke::laset(YOKE_ALL, 0, 1, matrices[0]), YOKE_INVALID_ARGUMENT, "NULL"));
    REQUIRE(matrices[0].view(0, 0, 1, 1).rows() == 0);
    auto filled = yoke::laset(YOKE_ALL, 0, 3, matrices[1]);
    matrices[1] = {};
    REQUIRE(filled.test() && a == 3);
}

TEST(marks_are_thrown_and_cleared)
{
    yoke::matrix<double> A(2, 2), B(2, 2);
    A.keep();
    yoke::potrf(YOKE_LOWER, A);
    yoke::potrf(YOKE_LOWER, B);
    B.view(0, 0, 1, 1).clear();
    B.unwrap();
    REQUIRE(throws(YOKE_NOT_POSITIVE_DEFINITE, "yoke_potrf", [&] { A.unwrap(); }));
    REQUIRE(!A.native_handle());
    REQUIRE(throws(YOKE_INVALID_ARGUMENT, "yoke_keep", [&] { A.keep(false); }));
}

TEST(containers_take_yokes_memory)
{
    vector<double, yoke::allocator<double>> a(1000);
    auto A = yoke::wrap(YOKE_COL_MAJOR, 1000, 1, a);
    yoke::laset(YOKE_ALL, 4, 4, A).get();
    REQUIRE(a.back() == 4 && reinterpret_cast<uintptr_t>(a.data()) % 4096 == 0);
    int refusals = 0;
    for (size_t count : {SIZE_MAX / 16, SIZE_MAX / 8 + 2})
        try {
            a.get_allocator().deallocate(a.get_allocator().allocate(count), count);
        } catch (const std::bad_alloc &) {
            refusals++;
        }
    REQUIRE(refusals == 2);
}

TEST(settings_are_strings)
{
    yoke::set("tile", "32");
    yoke::set_local("tile", "16");
    REQUIRE(yoke::get("tile") == "16");
    yoke::set_local("tile", "");
    REQUIRE(yoke::get("tile") == "32");
    REQUIRE(throws(YOKE_INVALID_ARGUMENT, "\"big\"", [] { yoke::set("tile", "big"); }));
    REQUIRE(throws(YOKE_INVALID_ARGUMENT, "\"size\"", [] { yoke::get("size"); }));
}

TEST(a_region_lasts_for_its_scope)
{
    yoke::matrix<double> A(2, 2);
    yoke::set("profile", "1");
    {
        yoke::region outer("the filling");
        yoke::laset(YOKE_ALL, 0, 1, A).get();
    }
    yoke::set("profile", "0");
    REQUIRE(yoke_region_end() == YOKE_INVALID_ARGUMENT);
    REQUIRE(contains(yoke::profile(), "the filling") && yoke::profile_value("calls") == 1);
}

TEST(the_engine_is_described)
{
    REQUIRE(yoke::version() == yoke_version() && yoke::gpu_count() == yoke_gpu_count());
    REQUIRE(contains(yoke::describe(), "OpenBLAS") && contains(yoke::routes(), "gemm"));
    REQUIRE(yoke::tune_file() == (yoke_tune_file() ? yoke_tune_file() : ""));
    REQUIRE(yoke::counter("cpu_tasks") == 0 && yoke::counter("nothing") == -1);
}

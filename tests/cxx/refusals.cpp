/* What must not compile, each beside its nearest relative that must. It is only compiled. */
#include <yoke.hpp>

using vector = std::vector<double>;
using matrix = yoke::matrix<double>;
using const_matrix = yoke::matrix<const double>;
using view = yoke::matrix_view<double>;
using const_view = yoke::matrix_view<const double>;

/* Defines whether the expression compiles, for an x of a given type. */
#define COMPILES(name, ...)                                                                        \
    template <class X, class = void> constexpr bool name = false;                                  \
    template <class X> constexpr bool name<X, std::void_t<decltype(__VA_ARGS__)>> = true
#define x std::declval<X>()

COMPILES(wraps, yoke::wrap(YOKE_COL_MAJOR, 1, 1, x));
static_assert(wraps<vector &> && wraps<const vector &> && wraps<double *> && wraps<double (&)[1]>);
static_assert(!wraps<vector> && !wraps<const vector> && !wraps<std::array<double, 1>>);

COMPILES(wraps_with_ld, yoke::wrap(YOKE_COL_MAJOR, 1, 1, x, 1));
static_assert(wraps_with_ld<vector &> && !wraps_with_ld<vector>);

COMPILES(wraps_batch, yoke::wrap_batch(YOKE_COL_MAJOR, 1, 1, x, 1));
static_assert(wraps_batch<vector &> && !wraps_batch<vector>);

COMPILES(wraps_strided, yoke::wrap_batch(YOKE_COL_MAJOR, 1, 1, x, 1, 1, 1));
static_assert(wraps_strided<vector &> && !wraps_strided<vector>);

COMPILES(wraps_indices, yoke::wrap_csr(0, 1, 1, 1, x, x, std::declval<double *>()));
static_assert(wraps_indices<std::vector<int> &> && !wraps_indices<std::vector<int>>);

COMPILES(wraps_values, yoke::wrap_csr(0, 1, 1, 1, std::declval<int *>(), std::declval<int *>(), x));
static_assert(wraps_values<vector &> && !wraps_values<vector>);

COMPILES(is_input, yoke::lacpy(YOKE_ALL, x, std::declval<matrix &>()));
static_assert(is_input<matrix &> && is_input<const const_matrix &> && is_input<const_view>);
static_assert(!is_input<matrix> && !is_input<const matrix> && !is_input<std::nullptr_t>);

COMPILES(is_output, yoke::potrf(YOKE_LOWER, x));
static_assert(is_output<matrix &> && is_output<view> && is_output<const view &>);
static_assert(!is_output<matrix> && !is_output<const matrix &> && !is_output<const_matrix &>);
static_assert(!is_output<const_view>);

COMPILES(has_views, x.view(0, 0, 1, 1));
static_assert(has_views<matrix &> && has_views<view> && !has_views<matrix>);

COMPILES(has_writable_views, yoke::potrf(YOKE_LOWER, x.view(0, 0, 1, 1)));
static_assert(has_writable_views<matrix &> && !has_writable_views<const matrix &>);

COMPILES(task_reads, yoke::read(x));
static_assert(task_reads<const matrix &> && task_reads<view> && !task_reads<matrix>);

COMPILES(task_writes, yoke::write(x));
static_assert(task_writes<matrix &> && task_writes<view>);
static_assert(!task_writes<matrix> && !task_writes<const matrix &> && !task_writes<const_view>);

static_assert(
    std::is_same_v<decltype(yoke::wrap(YOKE_COL_MAJOR, 1, 1, std::declval<const vector &>())),
                   const_matrix>);
static_assert(!std::is_copy_constructible_v<matrix> &&
              std::is_nothrow_move_constructible_v<matrix>);
static_assert(!std::is_copy_constructible_v<yoke::promise> &&
              !std::is_move_constructible_v<yoke::region>);

/* These are refused by assertions in yoke.hpp, whose words `run` looks for. */
void misuse(matrix &A)
{
    yoke::submit(
        "good", YOKE_ONCE, [](yoke::task, yoke::part<const double>) {}, yoke::read(A))
        .then([](const yoke::future &) {});
#ifdef MISUSE
    yoke::submit(
        "writes", YOKE_ONCE, [](yoke::task, yoke::part<double>) {}, yoke::read(A));
    yoke::submit("returns", YOKE_ONCE, [](yoke::task) { return -1; });
    yoke::future().then([](const yoke::future &ready) { return ready; });
    yoke::matrix<unsigned> unknown(1, 1);
#endif
}

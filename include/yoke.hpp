/* Yoke in C++17. yoke.h is the reference: its rules hold here, and so do its constants. A function
 * has its C name without the prefix, and is a member if it acts on a handle. What differs:
 *
 *  - Destructors unwrap, release and end. Only that of a wrap of your memory waits.
 *  - future::get throws yoke::error, and so does a function that returns a status in C, except for
 *    wait and wait_for. Operations and constructors report through futures, as in C.
 *  - Types are deduced. What would write to const elements or dangle at once does not compile.
 *  - Callbacks and tasks are any callables, which may throw.
 *
 * Nothing in yoke::detail is part of the interface.
 */
#ifndef YOKE_HPP
#define YOKE_HPP

#include "yoke.h"

#include <array>
#include <chrono>
#include <complex>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <iterator>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace yoke
{

using scalar = std::complex<double>;

/* ---- Errors ---------------------------------------------------------------------------------- */

/* what() is the message. info() is 0 unless it comes from a future. */
class error : public std::runtime_error
{
public:
    error(yoke_status status, int64_t info, const std::string &message)
        : std::runtime_error(message), status_(status), info_(info)
    {
    }

    yoke_status status() const noexcept { return status_; }
    int64_t info() const noexcept { return info_; }

private:
    yoke_status status_;
    int64_t info_;
};

namespace detail
{

inline void check(yoke_status status)
{
    if (status != YOKE_OK)
        throw error(status, 0, yoke_last_message());
}

inline yoke_scalar to_c(scalar value) noexcept
{
    yoke_scalar result;
    std::memcpy(&result, &value, sizeof result);
    return result;
}

/* The text lives as long as the exception. Only for use in a catch block. */
inline const char *what_was_thrown() noexcept
{
    try {
        throw;
    } catch (const std::exception &thrown) {
        return thrown.what();
    } catch (...) {
        return "it threw something that is not a std::exception";
    }
}

template <auto Release> struct releaser {
    template <class T> void operator()(T *handle) const noexcept { Release(handle); }
};

template <class T, auto Release> using owned = std::unique_ptr<T, releaser<Release>>;

} // namespace detail

/* ---- Matrices -------------------------------------------------------------------------------- */

/* Their elements are float, double, std::complex of either, or signed integers of 32 or 64 bits.
 * With const elements they are only inputs. */
template <class T> class matrix;
template <class T> class matrix_view;

namespace detail
{

template <class Element> constexpr yoke_type type_for()
{
    using T = std::remove_const_t<Element>;
    if constexpr (std::is_same_v<T, float>) {
        return YOKE_F32;
    } else if constexpr (std::is_same_v<T, double>) {
        return YOKE_F64;
    } else if constexpr (std::is_same_v<T, std::complex<float>>) {
        return YOKE_CF32;
    } else if constexpr (std::is_same_v<T, std::complex<double>>) {
        return YOKE_CF64;
    } else {
        static_assert(std::is_same_v<T, int> || std::is_same_v<T, long> ||
                          std::is_same_v<T, long long>,
                      "Yoke has no such type of element");
        return sizeof(T) == 4 ? YOKE_I32 : YOKE_I64;
    }
}

/* The caller's memory must outlast the operations on it, so a wrap waits for them. */
class matrix_handle
{
public:
    explicit matrix_handle(bool waits) noexcept : waits_(waits) {}
    matrix_handle(const matrix_handle &) = delete;
    matrix_handle &operator=(const matrix_handle &) = delete;
    ~matrix_handle() { waits_ ? void(yoke_unwrap(handle_)) : yoke_drop(handle_); }

    /* It takes over the handle, even if it throws. */
    static std::shared_ptr<matrix_handle> of(yoke_matrix *handle, bool waits)
    {
        matrix_handle guard(waits);
        guard.handle_ = handle;
        auto shared = std::make_shared<matrix_handle>(waits);
        shared->handle_ = guard.release();
        return shared;
    }

    yoke_matrix *get() const noexcept { return handle_; }
    yoke_matrix *release() noexcept { return std::exchange(handle_, nullptr); }

private:
    yoke_matrix *handle_ = nullptr;
    bool waits_;
};

/* The members that matrices and views share. */
template <class T> class matrix_base
{
public:
    using element_type = T;

    int64_t rows() const noexcept { return yoke_rows(native_handle()); }
    int64_t cols() const noexcept { return yoke_cols(native_handle()); }
    int64_t count() const noexcept { return yoke_count(native_handle()); }
    yoke_type type() const noexcept { return yoke_type_of(native_handle()); }
    void clear() const { check(yoke_clear(native_handle())); }

    /* Borrowed, for the functions of yoke.h. NULL if this is empty. */
    yoke_matrix *native_handle() const noexcept { return handle_ ? handle_->get() : nullptr; }

protected:
    template <class Element>
    matrix_view<Element> cut(int64_t row, int64_t col, int64_t m, int64_t n) const
    {
        matrix_view<Element> result;
        if (handle_)
            result.handle_ = matrix_handle::of(yoke_view(handle_->get(), row, col, m, n), false);
        return result;
    }

    template <class Element> matrix_view<Element> column() const
    {
        matrix_view<Element> result;
        if (handle_)
            result.handle_ = matrix_handle::of(yoke_as_column(handle_->get()), false);
        return result;
    }

    std::shared_ptr<matrix_handle> handle_;

    template <class> friend class matrix_base;
};

} // namespace detail

/* A rectangle of a matrix. It may be copied or be a temporary, and dropping it never waits. Once
 * its matrix is gone, it fails every later operation. */
template <class T> class matrix_view : public detail::matrix_base<T>
{
public:
    matrix_view view(int64_t row, int64_t col, int64_t m, int64_t n) const
    {
        return this->template cut<T>(row, col, m, n);
    }
    matrix_view as_column() const { return this->template column<T>(); }
};

/* A matrix, a batch or a sparse matrix. Destroying a wrap or assigning to it waits for its
 * operations, so declare it after the memory that it wraps. One of Yoke's own never waits. One that
 * is empty, as after a move, fails every operation. */
template <class T> class matrix : public detail::matrix_base<T>
{
public:
    matrix() = default;
    matrix(matrix &&) noexcept = default;
    matrix &operator=(matrix &&) noexcept = default;

    /* Zeros that Yoke owns. */
    explicit matrix(int64_t m, int64_t n)
    {
        this->handle_ = detail::matrix_handle::of(yoke_new(detail::type_for<T>(), m, n), false);
    }
    explicit matrix(int64_t m, int64_t n, int64_t count)
    {
        this->handle_ =
            detail::matrix_handle::of(yoke_new_batch(detail::type_for<T>(), m, n, count), false);
    }

    /* Takes over a handle from C, as a wrap. That its type is T's is not checked here. */
    explicit matrix(yoke_matrix *handle)
    {
        this->handle_ = detail::matrix_handle::of(handle, true);
    }

    matrix_view<T> view(int64_t row, int64_t col, int64_t m, int64_t n) &
    {
        return this->template cut<T>(row, col, m, n);
    }
    matrix_view<const T> view(int64_t row, int64_t col, int64_t m, int64_t n) const &
    {
        return this->template cut<const T>(row, col, m, n);
    }
    void view(int64_t, int64_t, int64_t, int64_t) const && = delete; /* it would dangle */

    matrix_view<T> as_column() & { return this->template column<T>(); }
    matrix_view<const T> as_column() const & { return this->template column<const T>(); }
    void as_column() const && = delete;

    void keep(bool keep = true) const { detail::check(yoke_keep(this->native_handle(), keep)); }

    /* Waits for its operations, and throws a failure mark. Either way it leaves this empty. */
    void unwrap()
    {
        if (auto handle = std::move(this->handle_))
            detail::check(yoke_unwrap(handle->release()));
    }
};

/* What operations take: a view, or a matrix that has a name. The destructor of a temporary wrap
 * would wait at once. These only borrow, so they are for parameters. */
class input
{
public:
    template <class T> input(const matrix<T> &A) noexcept : handle_(A.native_handle()) {}
    template <class T> input(const matrix_view<T> &A) noexcept : handle_(A.native_handle()) {}
    template <class T> input(const matrix<T> &&) = delete; /* give the matrix a name */

    operator yoke_matrix *() const noexcept { return handle_; }

protected:
    input() = default;

private:
    yoke_matrix *handle_ = nullptr;
};

/* nullptr is for the inputs that C lets you leave out. */
class optional_input : public input
{
public:
    using input::input;
    optional_input(std::nullptr_t) noexcept {}
};

/* An input, but not const. nullptr is for the results that C lets you leave out. */
class output : public input
{
public:
    template <class T, class = std::enable_if_t<!std::is_const_v<T>>>
    output(matrix<T> &A) noexcept : input(A)
    {
    }
    template <class T, class = std::enable_if_t<!std::is_const_v<T>>>
    output(const matrix_view<T> &A) noexcept : input(A)
    {
    }
    output(std::nullptr_t) noexcept {}
};

/* ---- Wrapping memory ------------------------------------------------------------------------- */

namespace detail
{

/* Sizes are doubles here, so that no product of bad arguments overflows. */
template <class T> struct memory {
    using element_type = T;
    T *data;
    double size;

    void *address() const noexcept { return const_cast<std::remove_const_t<T> *>(data); }
};

template <class Pointer, class = std::enable_if_t<std::is_pointer_v<Pointer>>>
memory<std::remove_pointer_t<Pointer>> memory_of(const Pointer &data) noexcept
{
    return {data, std::numeric_limits<double>::infinity()};
}

template <class Container>
auto memory_of(Container &data) -> memory<std::remove_pointer_t<decltype(std::data(data))>>
{
    return {std::data(data), static_cast<double>(std::size(data))};
}

template <class Container, class = decltype(std::data(std::declval<Container &>()))>
void memory_of(const Container &&) = delete; /* a temporary is gone before the operations run */

template <class Data>
using element_of = typename decltype(memory_of(std::declval<Data>()))::element_type;

inline int64_t packed_ld(yoke_layout layout, int64_t m, int64_t n) noexcept
{
    return layout == YOKE_ROW_MAJOR ? n : m;
}

/* The elements from the first that a batch names to its last. */
inline double extent(yoke_layout layout, int64_t m, int64_t n, int64_t ld, int64_t stride,
                     int64_t count) noexcept
{
    if (m <= 0 || n <= 0 || count <= 0)
        return 0;
    int64_t run = packed_ld(layout, m, n), runs = packed_ld(layout, n, m);
    return double(stride) * double(count - 1) + double(ld) * double(runs - 1) + double(run);
}

/* NULL if there are enough. */
inline yoke_matrix *refuse_if_short(const char *name, double size, double needed)
{
    if (size >= needed)
        return nullptr;
    auto whole = [](double number) {
        std::string digits = std::to_string(number);
        return digits.substr(0, digits.find_first_not_of("0123456789"));
    };
    return yoke_invalid_matrix((std::string("the container `") + name + "` has " + whole(size) +
                                " elements, but needs " + whole(needed))
                                   .c_str());
}

} // namespace detail

/* `data` is a pointer, or a contiguous container that is not a temporary. A container that is too
 * small gives a matrix that fails every operation. Without ld, the elements have no gaps. */
template <class Data, class T = detail::element_of<Data>>
[[nodiscard]] matrix<T> wrap(yoke_layout layout, int64_t m, int64_t n, Data &&data, int64_t ld)
{
    auto memory = detail::memory_of(data);
    double needed = detail::extent(layout, m, n, ld, 0, 1);
    if (yoke_matrix *refused = detail::refuse_if_short("data", memory.size, needed))
        return matrix<T>(refused);
    return matrix<T>(yoke_wrap(detail::type_for<T>(), layout, m, n, memory.address(), ld));
}

template <class Data, class T = detail::element_of<Data>>
[[nodiscard]] matrix<T> wrap(yoke_layout layout, int64_t m, int64_t n, Data &&data)
{
    return yoke::wrap(layout, m, n, data, detail::packed_ld(layout, m, n));
}

template <class Data, class T = detail::element_of<Data>>
[[nodiscard]] matrix<T> wrap_batch(yoke_layout layout, int64_t m, int64_t n, Data &&data,
                                   int64_t ld, int64_t stride, int64_t count)
{
    auto memory = detail::memory_of(data);
    double needed = detail::extent(layout, m, n, ld, stride, count);
    if (yoke_matrix *refused = detail::refuse_if_short("data", memory.size, needed))
        return matrix<T>(refused);
    return matrix<T>(
        yoke_wrap_batch(detail::type_for<T>(), layout, m, n, memory.address(), ld, stride, count));
}

template <class Data, class T = detail::element_of<Data>>
[[nodiscard]] matrix<T> wrap_batch(yoke_layout layout, int64_t m, int64_t n, Data &&data,
                                   int64_t count)
{
    /* If it overflows, the sizes themselves are refused. */
    auto stride = static_cast<int64_t>(static_cast<uint64_t>(m) * static_cast<uint64_t>(n));
    return yoke::wrap_batch(layout, m, n, data, detail::packed_ld(layout, m, n), stride, count);
}

/* The four vectors have one length, and are copied. */
template <class T>
[[nodiscard]] matrix<T> wrap_pointers(yoke_layout layout, const std::vector<int64_t> &m,
                                      const std::vector<int64_t> &n, const std::vector<T *> &data,
                                      const std::vector<int64_t> &ld)
{
    if (m.size() != data.size() || n.size() != data.size() || ld.size() != data.size())
        return matrix<T>(yoke_invalid_matrix("m, n, data and ld differ in length"));
    std::vector<void *> addresses;
    addresses.reserve(data.size());
    for (T *item : data)
        addresses.push_back(detail::memory_of(item).address());
    return matrix<T>(yoke_wrap_pointers(detail::type_for<T>(), layout, m.data(), n.data(),
                                        addresses.data(), ld.data(),
                                        static_cast<int64_t>(data.size())));
}

template <class Starts, class Columns, class Values, class Start = detail::element_of<Starts>,
          class Column = detail::element_of<Columns>, class T = const detail::element_of<Values>>
[[nodiscard]] matrix<T> wrap_csr(int base, int64_t m, int64_t n, int64_t nonzeros,
                                 Starts &&row_starts, Columns &&columns, Values &&values)
{
    static_assert(detail::type_for<Start>() == detail::type_for<Column>(),
                  "row_starts and columns must have one type");
    auto starts = detail::memory_of(row_starts);
    auto indices = detail::memory_of(columns);
    auto entries = detail::memory_of(values);
    yoke_matrix *refused = detail::refuse_if_short("row_starts", starts.size, double(m) + 1);
    if (!refused)
        refused = detail::refuse_if_short("columns", indices.size, double(nonzeros));
    if (!refused)
        refused = detail::refuse_if_short("values", entries.size, double(nonzeros));
    if (refused)
        return matrix<T>(refused);
    return matrix<T>(yoke_wrap_csr(detail::type_for<T>(), detail::type_for<Start>(), base, m, n,
                                   nonzeros, starts.data, indices.data, entries.data));
}

/* yoke_malloc for containers: std::vector<double, yoke::allocator<double>> */
template <class T> struct allocator {
    using value_type = T;

    allocator() = default;
    template <class U> allocator(const allocator<U> &) noexcept {}

    [[nodiscard]] T *allocate(size_t count)
    {
        if (count > SIZE_MAX / sizeof(T))
            throw std::bad_array_new_length();
        if (void *memory = yoke_malloc(count * sizeof(T)))
            return static_cast<T *>(memory);
        throw std::bad_alloc();
    }
    void deallocate(T *memory, size_t) noexcept { yoke_free(memory); }

    template <class U> bool operator==(const allocator<U> &) const noexcept { return true; }
    template <class U> bool operator!=(const allocator<U> &) const noexcept { return false; }
};

/* ---- Futures --------------------------------------------------------------------------------- */

class future;

namespace detail
{

struct future_state {
    owned<yoke_future, yoke_release> handle;
    owned<yoke_future, yoke_release> work; /* if `handle` also waits for captures to be destroyed */
    std::exception_ptr thrown;             /* by a callback, before `handle` is ready */
};

inline future future_of(std::shared_ptr<future_state> state) noexcept;

} // namespace detail

/* Copies name the same outcome. Dropping one never waits, and the work goes on. An empty one is
 * like NULL in C. */
class future
{
public:
    future() = default;

    /* Takes over a handle from C. */
    explicit future(yoke_future *handle)
    {
        detail::owned<yoke_future, yoke_release> guard(handle);
        state_ = std::make_shared<detail::future_state>();
        state_->handle = std::move(guard);
    }

    /* Waits, and throws yoke::error after a failure, or what a callback threw. As often as you
     * like. */
    void get() const
    {
        yoke_status status = wait();
        if (status == YOKE_OK)
            return;
        if (state_ && test() && state_->thrown)
            std::rethrow_exception(state_->thrown);
        throw error(status, info(), message());
    }

    [[nodiscard]] yoke_status wait() const noexcept { return yoke_wait(native_handle()); }
    [[nodiscard]] yoke_status wait_for(std::chrono::duration<double> time) const noexcept
    {
        return yoke_wait_for(native_handle(), time.count());
    }
    bool test() const noexcept { return yoke_test(native_handle()); }
    int64_t info() const noexcept { return yoke_info(native_handle()); }
    int64_t info_at(int64_t item) const noexcept { return yoke_info_at(native_handle(), item); }
    std::string message() const { return yoke_message(native_handle()); }
    void cancel() const noexcept { yoke_cancel(work()); }

    future label(const std::string &label) const noexcept
    {
        yoke_label(work(), label.c_str());
        return *this;
    }

    /* Calls callback(*this) once this is ready, failed or not. The callback is moved or copied, and
     * is destroyed on a thread for callbacks before the result is ready, even if it is cancelled.
     *
     * What it throws is thrown again by get() of the result, and of further `then`s. To the rest of
     * Yoke, that is this future's failure or else YOKE_BROKEN_PROMISE with the what(). */
    template <class Callback> future then(Callback &&callback) const;

    /* Borrowed, for the functions of yoke.h other than yoke_cancel. */
    yoke_future *native_handle() const noexcept { return state_ ? state_->handle.get() : nullptr; }

private:
    yoke_future *work() const noexcept
    {
        return state_ && state_->work ? state_->work.get() : native_handle();
    }

    std::shared_ptr<detail::future_state> state_;

    friend future detail::future_of(std::shared_ptr<detail::future_state>) noexcept;
};

/* Destroying it fails its future, unless that is ready. Declare it after the matrices that wait for
 * it: otherwise an exception destroys them first, and they wait for ever. */
class promise
{
public:
    future get_future() const { return future(yoke_promise_future(native_handle())); }
    void succeed() const { detail::check(yoke_promise_succeed(native_handle())); }
    void fail(const std::string &message) const
    {
        detail::check(yoke_promise_fail(native_handle(), message.c_str()));
    }

    yoke_promise *native_handle() const noexcept { return handle_.get(); }

private:
    detail::owned<yoke_promise, yoke_promise_release> handle_{yoke_promise_new()};
};

namespace detail
{

inline future future_of(std::shared_ptr<future_state> state) noexcept
{
    future result;
    result.state_ = std::move(state);
    return result;
}

inline std::vector<yoke_future *> handles_of(const std::vector<future> &futures)
{
    std::vector<yoke_future *> handles;
    handles.reserve(futures.size());
    for (const future &each : futures)
        handles.push_back(each.native_handle());
    return handles;
}

/* A cancelled callback is never called, so a second one, which nobody can cancel, cleans up. */
template <class Callback> struct continuation {
    std::optional<Callback> callback;
    future source;
    std::shared_ptr<future_state> source_state, result;
    promise finished;

    static void run(yoke_future *, void *argument) noexcept
    {
        auto &self = *static_cast<continuation *>(argument);
        try {
            std::move (*self.callback)(std::as_const(self.source));
            self.result->thrown = self.source_state->thrown;
        } catch (...) {
            self.result->thrown = std::current_exception();
        }
    }

    static void finish(yoke_future *, void *argument) noexcept
    {
        std::unique_ptr<continuation> self(static_cast<continuation *>(argument));
        self->callback.reset();
        try {
            if (self->result->thrown)
                std::rethrow_exception(self->result->thrown);
            yoke_promise_succeed(self->finished.native_handle());
        } catch (...) {
            yoke_promise_fail(self->finished.native_handle(), what_was_thrown());
        }
    }
};

} // namespace detail

template <class Callback> future future::then(Callback &&callback) const
{
    using stored = std::decay_t<Callback>;
    using continuation = detail::continuation<stored>;
    static_assert(std::is_void_v<std::invoke_result_t<stored, const future &>>,
                  "a callback returns nothing: to pass on a future's outcome, call its get()");

    auto result = std::make_shared<detail::future_state>();
    auto *pending = new continuation{std::forward<Callback>(callback), *this, state_, result, {}};
    detail::owned<yoke_future, yoke_release> finished(
        yoke_promise_future(pending->finished.native_handle()));
    result->work.reset(yoke_then(native_handle(), continuation::run, pending));
    yoke_future *both[] = {result->work.get(), finished.get()};
    result->handle.reset(yoke_all(both, 2));
    yoke_release(yoke_then(result->work.get(), continuation::finish, pending));
    return detail::future_of(std::move(result));
}

inline future all(const std::vector<future> &futures)
{
    return future(yoke_all(detail::handles_of(futures).data(), int64_t(futures.size())));
}

inline future submitted() noexcept
{
    return future(yoke_submitted());
}

inline int64_t wait_any(const std::vector<future> &futures)
{
    return yoke_wait_any(detail::handles_of(futures).data(), int64_t(futures.size()));
}

/* Yoke does not write A here, so its elements may be const. */
inline future after(const future &event, input A)
{
    return future(yoke_after(event.native_handle(), A));
}

/* ---- Device memory and streams --------------------------------------------------------------- */

inline future stream_future(void *stream)
{
    return future(yoke_stream_future(stream));
}

/* Throws like get(). */
inline void stream_wait(void *stream, const future &event)
{
    if (yoke_stream_wait(stream, event.native_handle()) != YOKE_OK)
        event.get();
}

inline future prefetch(input A)
{
    return future(yoke_prefetch(A));
}

/* ---- Routines -------------------------------------------------------------------------------- */

// clang-format off
/* BEGIN GENERATED cxx, by Yoke's scripts/generate */

inline future gemm(yoke_trans transa, yoke_trans transb, scalar alpha, input A, input B,
        scalar beta, output C)
{
    return future(yoke_gemm(transa, transb, detail::to_c(alpha), A, B, detail::to_c(beta), C));
}

inline future symm(yoke_side side, yoke_uplo uplo, scalar alpha, input A, input B, scalar beta,
        output C)
{
    return future(yoke_symm(side, uplo, detail::to_c(alpha), A, B, detail::to_c(beta), C));
}

inline future hemm(yoke_side side, yoke_uplo uplo, scalar alpha, input A, input B, scalar beta,
        output C)
{
    return future(yoke_hemm(side, uplo, detail::to_c(alpha), A, B, detail::to_c(beta), C));
}

inline future syrk(yoke_uplo uplo, yoke_trans trans, scalar alpha, input A, scalar beta, output C)
{
    return future(yoke_syrk(uplo, trans, detail::to_c(alpha), A, detail::to_c(beta), C));
}

inline future herk(yoke_uplo uplo, yoke_trans trans, scalar alpha, input A, scalar beta, output C)
{
    return future(yoke_herk(uplo, trans, detail::to_c(alpha), A, detail::to_c(beta), C));
}

inline future syr2k(yoke_uplo uplo, yoke_trans trans, scalar alpha, input A, input B, scalar beta,
        output C)
{
    return future(yoke_syr2k(uplo, trans, detail::to_c(alpha), A, B, detail::to_c(beta), C));
}

inline future her2k(yoke_uplo uplo, yoke_trans trans, scalar alpha, input A, input B, scalar beta,
        output C)
{
    return future(yoke_her2k(uplo, trans, detail::to_c(alpha), A, B, detail::to_c(beta), C));
}

inline future trmm(yoke_side side, yoke_uplo uplo, yoke_trans trans, yoke_diag diag, scalar alpha,
        input A, output B)
{
    return future(yoke_trmm(side, uplo, trans, diag, detail::to_c(alpha), A, B));
}

inline future trsm(yoke_side side, yoke_uplo uplo, yoke_trans trans, yoke_diag diag, scalar alpha,
        input A, output B)
{
    return future(yoke_trsm(side, uplo, trans, diag, detail::to_c(alpha), A, B));
}

inline future gemv(yoke_trans trans, scalar alpha, input A, input x, scalar beta, output y)
{
    return future(yoke_gemv(trans, detail::to_c(alpha), A, x, detail::to_c(beta), y));
}

inline future spmm(yoke_trans trans, scalar alpha, input A, input B, scalar beta, output C)
{
    return future(yoke_spmm(trans, detail::to_c(alpha), A, B, detail::to_c(beta), C));
}

inline future potrf(yoke_uplo uplo, output A)
{
    return future(yoke_potrf(uplo, A));
}

inline future potrs(yoke_uplo uplo, input A, output B)
{
    return future(yoke_potrs(uplo, A, B));
}

inline future posv(yoke_uplo uplo, output A, output B)
{
    return future(yoke_posv(uplo, A, B));
}

inline future potri(yoke_uplo uplo, output A)
{
    return future(yoke_potri(uplo, A));
}

inline future lauum(yoke_uplo uplo, output A)
{
    return future(yoke_lauum(uplo, A));
}

inline future getrf(output A, output pivots)
{
    return future(yoke_getrf(A, pivots));
}

inline future getrs(yoke_trans trans, input A, input pivots, output B)
{
    return future(yoke_getrs(trans, A, pivots, B));
}

inline future gesv(output A, output pivots, output B)
{
    return future(yoke_gesv(A, pivots, B));
}

inline future getri(output A, input pivots)
{
    return future(yoke_getri(A, pivots));
}

inline future trtri(yoke_uplo uplo, yoke_diag diag, output A)
{
    return future(yoke_trtri(uplo, diag, A));
}

inline future trtrs(yoke_uplo uplo, yoke_trans trans, yoke_diag diag, input A, output B)
{
    return future(yoke_trtrs(uplo, trans, diag, A, B));
}

inline future gecon(yoke_norm norm, input A, input anorm, output rcond)
{
    return future(yoke_gecon(norm, A, anorm, rcond));
}

inline future pocon(yoke_uplo uplo, input A, input anorm, output rcond)
{
    return future(yoke_pocon(uplo, A, anorm, rcond));
}

inline future trcon(yoke_norm norm, yoke_uplo uplo, yoke_diag diag, input A, output rcond)
{
    return future(yoke_trcon(norm, uplo, diag, A, rcond));
}

inline future sytrf(yoke_uplo uplo, output A, output pivots)
{
    return future(yoke_sytrf(uplo, A, pivots));
}

inline future hetrf(yoke_uplo uplo, output A, output pivots)
{
    return future(yoke_hetrf(uplo, A, pivots));
}

inline future sytrs(yoke_uplo uplo, input A, input pivots, output B)
{
    return future(yoke_sytrs(uplo, A, pivots, B));
}

inline future hetrs(yoke_uplo uplo, input A, input pivots, output B)
{
    return future(yoke_hetrs(uplo, A, pivots, B));
}

inline future sysv(yoke_uplo uplo, output A, output pivots, output B)
{
    return future(yoke_sysv(uplo, A, pivots, B));
}

inline future hesv(yoke_uplo uplo, output A, output pivots, output B)
{
    return future(yoke_hesv(uplo, A, pivots, B));
}

inline future sytri(yoke_uplo uplo, output A, input pivots)
{
    return future(yoke_sytri(uplo, A, pivots));
}

inline future hetri(yoke_uplo uplo, output A, input pivots)
{
    return future(yoke_hetri(uplo, A, pivots));
}

inline future gesv_mixed(yoke_factor_precision precision, output A, output pivots, input B,
        output X, output iterations = nullptr)
{
    return future(yoke_gesv_mixed(precision, A, pivots, B, X, iterations));
}

inline future posv_mixed(yoke_factor_precision precision, yoke_uplo uplo, output A, input B,
        output X, output iterations = nullptr)
{
    return future(yoke_posv_mixed(precision, uplo, A, B, X, iterations));
}

inline future geqrf(output A, output tau)
{
    return future(yoke_geqrf(A, tau));
}

inline future orgqr(output A, input tau)
{
    return future(yoke_orgqr(A, tau));
}

inline future ungqr(output A, input tau)
{
    return future(yoke_ungqr(A, tau));
}

inline future ormqr(yoke_side side, yoke_trans trans, input A, input tau, output C)
{
    return future(yoke_ormqr(side, trans, A, tau, C));
}

inline future unmqr(yoke_side side, yoke_trans trans, input A, input tau, output C)
{
    return future(yoke_unmqr(side, trans, A, tau, C));
}

inline future geqrt(output A, output T)
{
    return future(yoke_geqrt(A, T));
}

inline future gemqrt(yoke_side side, yoke_trans trans, input A, input T, output C)
{
    return future(yoke_gemqrt(side, trans, A, T, C));
}

inline future gels(yoke_trans trans, output A, output B)
{
    return future(yoke_gels(trans, A, B));
}

inline future geqp3(output A, output columns, output tau)
{
    return future(yoke_geqp3(A, columns, tau));
}

inline future gelsd(output A, output B, output S, scalar rcond, output rank = nullptr)
{
    return future(yoke_gelsd(A, B, S, detail::to_c(rcond), rank));
}

inline future gelss(output A, output B, output S, scalar rcond, output rank = nullptr)
{
    return future(yoke_gelss(A, B, S, detail::to_c(rcond), rank));
}

inline future gelsy(output A, output B, output columns, scalar rcond, output rank = nullptr)
{
    return future(yoke_gelsy(A, B, columns, detail::to_c(rcond), rank));
}

inline future syev(yoke_job jobz, yoke_uplo uplo, output A, output W)
{
    return future(yoke_syev(jobz, uplo, A, W));
}

inline future heev(yoke_job jobz, yoke_uplo uplo, output A, output W)
{
    return future(yoke_heev(jobz, uplo, A, W));
}

inline future syevx(yoke_uplo uplo, output A, yoke_subset subset, output W, output Z = nullptr,
        output found = nullptr)
{
    return future(yoke_syevx(uplo, A, subset, W, Z, found));
}

inline future heevx(yoke_uplo uplo, output A, yoke_subset subset, output W, output Z = nullptr,
        output found = nullptr)
{
    return future(yoke_heevx(uplo, A, subset, W, Z, found));
}

inline future sygst(int itype, yoke_uplo uplo, output A, input B)
{
    return future(yoke_sygst(itype, uplo, A, B));
}

inline future hegst(int itype, yoke_uplo uplo, output A, input B)
{
    return future(yoke_hegst(itype, uplo, A, B));
}

inline future sygv(int itype, yoke_job jobz, yoke_uplo uplo, output A, output B, output W)
{
    return future(yoke_sygv(itype, jobz, uplo, A, B, W));
}

inline future hegv(int itype, yoke_job jobz, yoke_uplo uplo, output A, output B, output W)
{
    return future(yoke_hegv(itype, jobz, uplo, A, B, W));
}

inline future sygvx(int itype, yoke_fact fact, yoke_uplo uplo, output A, output B,
        yoke_subset subset, output W, output Z = nullptr, output found = nullptr)
{
    return future(yoke_sygvx(itype, fact, uplo, A, B, subset, W, Z, found));
}

inline future hegvx(int itype, yoke_fact fact, yoke_uplo uplo, output A, output B,
        yoke_subset subset, output W, output Z = nullptr, output found = nullptr)
{
    return future(yoke_hegvx(itype, fact, uplo, A, B, subset, W, Z, found));
}

inline future geev(yoke_job jobvl, yoke_job jobvr, output A, output W, output VL = nullptr,
        output VR = nullptr)
{
    return future(yoke_geev(jobvl, jobvr, A, W, VL, VR));
}

inline future gebal(output A, output ilo, output ihi, output scale)
{
    return future(yoke_gebal(A, ilo, ihi, scale));
}

inline future gesvd(yoke_job jobu, yoke_job jobvt, output A, output S, output U = nullptr,
        output VT = nullptr)
{
    return future(yoke_gesvd(jobu, jobvt, A, S, U, VT));
}

inline future lacpy(yoke_uplo uplo, input A, output B)
{
    return future(yoke_lacpy(uplo, A, B));
}

inline future laset(yoke_uplo uplo, scalar alpha, scalar beta, output A)
{
    return future(yoke_laset(uplo, detail::to_c(alpha), detail::to_c(beta), A));
}

inline future geadd(yoke_trans trans, scalar alpha, input A, scalar beta, output B)
{
    return future(yoke_geadd(trans, detail::to_c(alpha), A, detail::to_c(beta), B));
}

inline future lange(yoke_norm norm, input A, output result)
{
    return future(yoke_lange(norm, A, result));
}

inline future lantr(yoke_norm norm, yoke_uplo uplo, yoke_diag diag, input A, output result)
{
    return future(yoke_lantr(norm, uplo, diag, A, result));
}

inline future dot(input A, input B, output result)
{
    return future(yoke_dot(A, B, result));
}

inline future column_dots(input A, input B, output x)
{
    return future(yoke_column_dots(A, B, x));
}

inline future column_norms(yoke_norm norm, input A, output x)
{
    return future(yoke_column_norms(norm, A, x));
}

inline future trace(input A, output result)
{
    return future(yoke_trace(A, result));
}

inline future logdet(input A, optional_input pivots, output logarithm, output sign = nullptr)
{
    return future(yoke_logdet(A, pivots, logarithm, sign));
}

inline future scal(scalar alpha, output A)
{
    return future(yoke_scal(detail::to_c(alpha), A));
}

inline future hadamard_product(yoke_trans trans, input A, input B, output C)
{
    return future(yoke_hadamard_product(trans, A, B, C));
}

inline future hadamard_quotient(yoke_trans trans, input A, input B, output C)
{
    return future(yoke_hadamard_quotient(trans, A, B, C));
}

inline future ger(yoke_trans trans, scalar alpha, input x, input y, output A)
{
    return future(yoke_ger(trans, detail::to_c(alpha), x, y, A));
}

inline future get_diagonal(input A, output x)
{
    return future(yoke_get_diagonal(A, x));
}

inline future set_diagonal(scalar alpha, optional_input x, scalar beta, output A)
{
    return future(yoke_set_diagonal(detail::to_c(alpha), x, detail::to_c(beta), A));
}

inline future mirror(yoke_uplo uplo, yoke_trans trans, output A)
{
    return future(yoke_mirror(uplo, trans, A));
}

inline future gather(yoke_side side, input A, input indices, output B)
{
    return future(yoke_gather(side, A, indices, B));
}

inline future convert(input A, output B)
{
    return future(yoke_convert(A, B));
}

inline future gemm_by(yoke_trans transa, yoke_trans transb, scalar alpha,
        optional_input alpha_factor, input A, input B, scalar beta, optional_input beta_factor,
        output C)
{
    return future(yoke_gemm_by(transa, transb, detail::to_c(alpha), alpha_factor, A, B,
            detail::to_c(beta), beta_factor, C));
}

inline future gemv_by(yoke_trans trans, scalar alpha, optional_input alpha_factor, input A, input x,
        scalar beta, optional_input beta_factor, output y)
{
    return future(yoke_gemv_by(trans, detail::to_c(alpha), alpha_factor, A, x, detail::to_c(beta),
            beta_factor, y));
}

inline future geadd_by(yoke_trans trans, scalar alpha, optional_input alpha_factor, input A,
        scalar beta, optional_input beta_factor, output B)
{
    return future(yoke_geadd_by(trans, detail::to_c(alpha), alpha_factor, A, detail::to_c(beta),
            beta_factor, B));
}

inline future ger_by(yoke_trans trans, scalar alpha, optional_input alpha_factor, input x, input y,
        output A)
{
    return future(yoke_ger_by(trans, detail::to_c(alpha), alpha_factor, x, y, A));
}

/* END GENERATED */
// clang-format on

/* ---- Your own tasks -------------------------------------------------------------------------- */

/* One call of a task's function. It is valid until that returns, as are its parts. */
class task
{
public:
    explicit task(yoke_task *handle) noexcept : handle_(handle) {}

    int64_t first_row() const noexcept { return yoke_task_first_row(handle_); }
    int64_t first_col() const noexcept { return yoke_task_first_col(handle_); }
    int64_t first_item() const noexcept { return yoke_task_first_item(handle_); }
    void fail(const std::string &message) const noexcept
    {
        yoke_task_fail(handle_, message.c_str());
    }
    void fail_item(int64_t item, const std::string &message) const noexcept
    {
        yoke_task_fail_item(handle_, item, message.c_str());
    }

    yoke_task *native_handle() const noexcept { return handle_; }

private:
    yoke_task *handle_;
};

/* That call's part of a matrix. In a CUDA version the elements are in device memory. */
template <class T> class part
{
public:
    using element_type = T;

    /* Throws if the task's matrix i is of another type. */
    part(task call, int i)
        : data_(static_cast<T *>(yoke_task_data(call.native_handle(), i))),
          layout_(yoke_task_layout(call.native_handle(), i)),
          rows_(yoke_task_rows(call.native_handle(), i)),
          cols_(yoke_task_cols(call.native_handle(), i)),
          count_(yoke_task_count(call.native_handle(), i)),
          ld_(yoke_task_ld(call.native_handle(), i)),
          stride_(yoke_task_stride(call.native_handle(), i))
    {
        if (yoke_task_type(call.native_handle(), i) != detail::type_for<T>())
            throw error(YOKE_INVALID_ARGUMENT, 0,
                        "matrix " + std::to_string(i) + " has elements of another type");
    }

    T *data() const noexcept { return data_; }
    yoke_layout layout() const noexcept { return layout_; }
    int64_t rows() const noexcept { return rows_; }
    int64_t cols() const noexcept { return cols_; }
    int64_t count() const noexcept { return count_; }
    int64_t ld() const noexcept { return ld_; }
    int64_t stride() const noexcept { return stride_; }

    /* Counted from the part's own corner and first item, in either layout. */
    T &operator()(int64_t row, int64_t col, int64_t item = 0) const noexcept
    {
        return data_[item * stride_ +
                     (layout_ == YOKE_ROW_MAJOR ? row * ld_ + col : col * ld_ + row)];
    }

    /* The same, but outside the part it throws std::out_of_range. */
    T &at(int64_t row, int64_t col, int64_t item = 0) const
    {
        check_index("row", row, rows_);
        check_index("column", col, cols_);
        check_index("item", item, count_);
        return (*this)(row, col, item);
    }

private:
    static void check_index(const char *name, int64_t index, int64_t size)
    {
        if (index < 0 || index >= size)
            throw std::out_of_range(std::string("there is no ") + name + " " +
                                    std::to_string(index) + " in a part with " +
                                    std::to_string(size));
    }

    T *data_;
    yoke_layout layout_;
    int64_t rows_, cols_, count_, ld_, stride_;
};

namespace detail
{

template <class T> struct operand {
    yoke_matrix *handle;
    yoke_access access;
};

template <class Matrix, class T = typename std::decay_t<Matrix>::element_type>
using read_operand = std::enable_if_t<std::is_convertible_v<Matrix, input>, operand<const T>>;

template <class Matrix, class T = typename std::decay_t<Matrix>::element_type>
using written_operand = std::enable_if_t<std::is_convertible_v<Matrix, output>, operand<T>>;

template <class> inline constexpr bool is_operand = false;
template <class T> inline constexpr bool is_operand<operand<T>> = true;

template <class Function> bool is_null([[maybe_unused]] const Function &function) noexcept
{
    if constexpr (std::is_pointer_v<Function>)
        return !function;
    return false;
}

template <class OnCores, class OnGpu, class... T> struct task_functions {
    OnCores on_cores;
    OnGpu on_gpu;

    template <class Function, size_t... I, class... Stream>
    static void call(const Function &function, yoke_task *handle, std::index_sequence<I...>,
                     Stream... stream) noexcept
    {
        static_assert(std::is_invocable_v<const Function &, task, Stream..., part<T>...>,
                      "a task's function takes a yoke::task, on the GPU a void *, and a yoke::part "
                      "of each matrix, with const elements if it is only read. It is not mutable");
        static_assert(
            std::is_void_v<std::invoke_result_t<const Function &, task, Stream..., part<T>...>>,
            "a task's function returns nothing: to fail, it throws");
        try {
            function(task(handle), Stream(stream)..., part<T>(task(handle), int(I))...);
        } catch (...) {
            yoke_task_fail(handle, what_was_thrown());
        }
    }

    static void run_on_cores(yoke_task *handle, void *self) noexcept
    {
        call(static_cast<task_functions *>(self)->on_cores, handle,
             std::index_sequence_for<T...>());
    }

    static void run_on_gpu(yoke_task *handle, void *stream, void *self) noexcept
    {
        call(static_cast<task_functions *>(self)->on_gpu, handle, std::index_sequence_for<T...>(),
             stream);
    }

    static void destroy(yoke_future *, void *self) noexcept
    {
        delete static_cast<task_functions *>(self);
    }
};

} // namespace detail

/* Each declares a matrix of a task, and what is done with it. */
template <class Matrix> detail::read_operand<Matrix> read(Matrix &&A) noexcept
{
    return {A.native_handle(), YOKE_READ};
}

template <class Matrix> detail::read_operand<Matrix> read_whole(Matrix &&A) noexcept
{
    return {A.native_handle(), YOKE_READ_WHOLE};
}

template <class Matrix> detail::written_operand<Matrix> write(Matrix &&A) noexcept
{
    return {A.native_handle(), YOKE_WRITE};
}

template <class Matrix> detail::written_operand<Matrix> sum(Matrix &&A) noexcept
{
    return {A.native_handle(), YOKE_SUM};
}

template <class Matrix> detail::written_operand<Matrix> read_write(Matrix &&A) noexcept
{
    return {A.native_handle(), YOKE_READ_WRITE};
}

/* Calls on_cores(task, part...) or on_gpu(task, stream, part...), with a part for each operand.
 * Either may be nullptr. They are called as const, since several calls may run at once. What they
 * throw fails the task, with its what() as the message.
 *
 * They are moved or copied, and destroyed on a thread for callbacks before the future is ready,
 * whether or not they ran, so they may own anything. */
template <class OnCores, class OnGpu, class... T,
          class = std::enable_if_t<!detail::is_operand<std::decay_t<OnGpu>>>>
future submit(const std::string &name, yoke_split split, OnCores &&on_cores, OnGpu &&on_gpu,
              detail::operand<T>... operands)
{
    using functions = detail::task_functions<std::decay_t<OnCores>, std::decay_t<OnGpu>, T...>;
    yoke_task_function *cores = nullptr;
    yoke_cuda_function *gpu = nullptr;
    if constexpr (!std::is_null_pointer_v<decltype(functions::on_cores)>)
        cores = detail::is_null(on_cores) ? nullptr : functions::run_on_cores;
    if constexpr (!std::is_null_pointer_v<decltype(functions::on_gpu)>)
        gpu = detail::is_null(on_gpu) ? nullptr : functions::run_on_gpu;
    yoke_matrix *const matrices[] = {operands.handle..., nullptr};
    const yoke_access access[] = {operands.access..., YOKE_READ};
    auto submit_with = [&](functions *argument, size_t bytes) {
        return yoke_submit(name.c_str(), split, cores, gpu, argument, bytes, int(sizeof...(T)),
                           matrices, access);
    };

    /* A few plain bytes are copied by Yoke, which saves a turn through another thread. */
    if constexpr (std::is_trivially_copyable_v<functions> && sizeof(functions) <= 1024 &&
                  alignof(functions) <= alignof(std::max_align_t)) {
        functions copied{std::forward<OnCores>(on_cores), std::forward<OnGpu>(on_gpu)};
        return future(submit_with(&copied, sizeof copied));
    } else {
        auto state = std::make_shared<detail::future_state>();
        auto *held = new functions{std::forward<OnCores>(on_cores), std::forward<OnGpu>(on_gpu)};
        state->work.reset(submit_with(held, 0));
        state->handle.reset(yoke_then(state->work.get(), functions::destroy, held));
        return detail::future_of(std::move(state));
    }
}

template <class OnCores, class... T>
future submit(const std::string &name, yoke_split split, OnCores &&on_cores,
              detail::operand<T>... operands)
{
    return yoke::submit(name, split, std::forward<OnCores>(on_cores), nullptr, operands...);
}

inline bool in_task() noexcept
{
    return yoke_in_task();
}

/* ---- Settings, the profile and the engine ---------------------------------------------------- */

namespace detail
{

inline std::string take_text(char *text)
{
    std::unique_ptr<char, void (*)(void *)> guard(text, std::free);
    if (!text)
        throw std::bad_alloc();
    return text;
}

} // namespace detail

inline void trim()
{
    detail::check(yoke_trim());
}

/* "" restores the default, or ends the override. */
inline void set(const std::string &name, const std::string &value)
{
    detail::check(yoke_set(name.c_str(), value.c_str()));
}

inline void set_local(const std::string &name, const std::string &value)
{
    detail::check(yoke_set_local(name.c_str(), value.c_str()));
}

/* Throws if the name is unknown. */
inline std::string get(const std::string &name)
{
    if (const char *value = yoke_get(name.c_str()))
        return value;
    throw error(YOKE_INVALID_ARGUMENT, 0, "yoke_get: there is no setting \"" + name + "\"");
}

/* It lasts for its scope. One that is nested too deep is left out of the traces, and no error. */
class region
{
public:
#if __has_cpp_attribute(nodiscard) >= 201907L /* earlier compilers warn of it on a constructor */
    [[nodiscard]]
#endif
    explicit region(const std::string &label) noexcept
    {
        yoke_region_begin(label.c_str());
    }
    region(const region &) = delete;
    region &operator=(const region &) = delete;
    ~region()
    {
        yoke_region_end();
    }
};

inline std::string profile()
{
    return detail::take_text(yoke_profile());
}

inline double profile_value(const std::string &name) noexcept
{
    return yoke_profile_value(name.c_str());
}

inline std::string version()
{
    return yoke_version();
}

inline int gpu_count() noexcept
{
    return yoke_gpu_count();
}

inline std::string describe()
{
    return detail::take_text(yoke_describe());
}

inline std::string routes()
{
    return detail::take_text(yoke_routes());
}

/* Empty where C gives NULL. */
inline std::string tune_file()
{
    const char *path = yoke_tune_file();
    return path ? path : "";
}

inline double counter(const std::string &name) noexcept
{
    return yoke_counter(name.c_str());
}

} // namespace yoke

#endif

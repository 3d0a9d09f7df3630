/* Futures, callbacks and promises. Promises hold work back, so nothing depends on timing. */
#include "harness.hpp"
#include "witness.hpp"

#include <fstream>
#include <sys/mman.h>

using namespace std::chrono_literals;

TEST(get_throws_status_info_and_message)
{
    double a[] = {1, 0, 0, -1};
    auto A = yoke::wrap(YOKE_COL_MAJOR, 2, 2, a);
    yoke::future factored = yoke::potrf(YOKE_LOWER, A);
    int thrown = 0;
    for (const yoke::future &copy : {factored, factored})
        try {
            copy.get();
        } catch (const yoke::error &error) {
            REQUIRE(error.status() == YOKE_NOT_POSITIVE_DEFINITE && error.info() == 2);
            REQUIRE(error.what() == factored.message() && contains(error.what(), "order 2"));
            thrown++;
        }
    REQUIRE(thrown == 2 && factored.wait() == YOKE_NOT_POSITIVE_DEFINITE && factored.info() == 2);
}

TEST(an_empty_future_fails)
{
    witness seen;
    yoke::future empty;
    empty.cancel();
    REQUIRE(fails(empty, YOKE_INVALID_ARGUMENT, "NULL"));
    REQUIRE(fails(empty.then([held = seen.capture()](auto) {}), YOKE_INVALID_ARGUMENT, "NULL"));
    REQUIRE(seen.ended_well());
}

TEST(futures_compose)
{
    yoke::promise first, second;
    yoke::future both = yoke::all({first.get_future(), {}, second.get_future()});
    second.succeed();
    REQUIRE(yoke::wait_any({first.get_future(), second.get_future()}) == 1);
    REQUIRE(!both.test() && both.wait_for(1ms) == YOKE_PENDING);
    first.fail("no file");
    REQUIRE(fails(both, YOKE_BROKEN_PROMISE, "no file"));
    REQUIRE(throws(YOKE_INVALID_ARGUMENT, "yoke_promise_succeed", [&] { first.succeed(); }));
    REQUIRE(yoke::all({}).wait() == YOKE_OK && yoke::wait_any({}) == -1);
}

TEST(streams_and_prefetches)
{
    const double a[] = {1, 2, 3, 4};
    auto A = yoke::wrap(YOKE_COL_MAJOR, 2, 2, a);
    yoke::stream_wait(nullptr, yoke::prefetch(A));
    REQUIRE(throws(YOKE_INVALID_ARGUMENT, "NULL", [] { yoke::stream_wait(nullptr, {}); }));
    REQUIRE(yoke_gpu_count() == 0 || yoke::stream_future(nullptr).wait() == YOKE_OK);
}

TEST(a_dropped_promise_fails_its_chain)
{
    yoke::matrix<double> A(1, 1), B(1, 1);
    yoke::future copied;
    {
        yoke::promise forgotten;
        yoke::after(forgotten.get_future(), A);
        copied = yoke::lacpy(YOKE_ALL, A, B);
    }
    REQUIRE(fails(copied, YOKE_BROKEN_PROMISE, "skipped"));
}

TEST(a_label_reaches_the_trace)
{
    std::string path = "/proc/self/fd/" + std::to_string(memfd_create("trace", 0)), text;
    yoke::matrix<double> A(1, 1);
    yoke::set("trace", path);
    yoke::laset(YOKE_ALL, 0, 1, A).label("the unit").then([](auto) {}).get();
    yoke::set("trace", "");
    std::ifstream trace(path);
    REQUIRE(std::getline(trace, text, '\0') && contains(text, "the unit"));
}

TEST(a_callback_may_own_submit_and_wait)
{
    witness seen;
    double a = 0;
    yoke::promise gate;
    yoke::future done =
        gate.get_future().then([held = seen.capture(), A = yoke::wrap(YOKE_COL_MAJOR, 1, 1, &a)](
                                   const yoke::future &ready) mutable {
            ready.get();
            yoke::laset(YOKE_ALL, 0, 5, A);
        });
    REQUIRE(seen.is_alive() && !done.test());
    gate.succeed();
    done.get();
    REQUIRE(seen.ended_well() && a == 5);
}

TEST(a_callback_passes_a_failure_on)
{
    double a[] = {1, -1};
    auto A = yoke::wrap_batch(YOKE_COL_MAJOR, 1, 1, a, 2);
    yoke_status seen = YOKE_OK;
    auto done = yoke::potrf(YOKE_LOWER, A).then([&](const auto &ready) { seen = ready.wait(); });
    REQUIRE(fails(done, YOKE_NOT_POSITIVE_DEFINITE, "yoke_potrf"));
    REQUIRE(seen == YOKE_NOT_POSITIVE_DEFINITE && done.info_at(0) == 0 && done.info_at(1) == 1);
}

template <class Exception> static bool rethrows(const yoke::future &future)
{
    try {
        future.get();
    } catch (const Exception &) {
        return true;
    }
    return false;
}

TEST(an_exception_in_a_callback_reaches_get)
{
    witness seen;
    yoke::matrix<double> A(1, 1);
    auto done =
        yoke::all({}).then([held = seen.capture()](auto) { throw std::domain_error("too hot"); });
    REQUIRE(rethrows<std::domain_error>(done) && seen.ended_well());
    REQUIRE(rethrows<std::domain_error>(done.then([](auto) {})));
    REQUIRE(rethrows<int>(done.then([](auto) { throw 7; })));
    REQUIRE(done.wait() == YOKE_BROKEN_PROMISE);
    REQUIRE(fails(yoke::all({done}), YOKE_BROKEN_PROMISE, "too hot"));
    REQUIRE(fails(yoke::after(done, A), YOKE_BROKEN_PROMISE, "too hot"));
}

TEST(a_cancelled_callback_is_destroyed_unused)
{
    witness seen;
    bool called = false;
    yoke::promise gate;
    auto done = gate.get_future().then([&called, held = seen.capture()](auto) { called = true; });
    done.cancel();
    REQUIRE(fails(done, YOKE_CANCELLED, "cancelled") && seen.ended_well());
    gate.succeed();
    gate.get_future().then([](auto) {}).get();
    REQUIRE(!called && seen.ended_well());
}

TEST(a_callback_outlives_its_future)
{
    yoke::promise gate, reached;
    yoke::future end = reached.get_future();
    gate.get_future().then([reached = std::move(reached)](auto) { reached.succeed(); });
    gate.succeed();
    REQUIRE(end.wait() == YOKE_OK);
}

TEST(a_long_chain_of_callbacks_keeps_its_order)
{
    int next = 0;
    yoke::promise gate;
    yoke::future last = gate.get_future();
    for (int i = 0; i < 300; i++)
        last = last.then([&next, i](auto) { next += next == i; });
    gate.succeed();
    last.get();
    REQUIRE(next == 300);
}

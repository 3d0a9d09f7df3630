/* Own tasks: their parts, their failures, and the end of their captures. */
#include "harness.hpp"
#include "witness.hpp"

using std::vector;
using yoke::part;
using yoke::task;

TEST(tiles_are_typed_and_in_the_matrixs_layout)
{
    yoke::set("tile", "2");
    const vector<int> hundreds{100, 200, 300, 400, 500};
    vector<std::complex<float>> values(15);
    auto Offsets = yoke::wrap(YOKE_COL_MAJOR, 5, 1, hundreds);
    for (yoke_layout layout : {YOKE_COL_MAJOR, YOKE_ROW_MAJOR}) {
        auto A = yoke::wrap(layout, 5, 3, values);
        auto fill = [](task call, part<std::complex<float>> a, part<const int> offsets) {
            for (int64_t i = 0; i < a.rows(); i++)
                for (int64_t j = 0; j < a.cols(); j++)
                    a.at(i, j) = {float(offsets.at(call.first_row() + i, 0)),
                                  float(call.first_col() + j)};
        };
        yoke::submit("fill", YOKE_EACH_TILE, fill, yoke::write(A), yoke::read_whole(Offsets)).get();
        for (int i = 0; i < 5; i++)
            for (int j = 0; j < 3; j++)
                REQUIRE(values[layout == YOKE_ROW_MAJOR ? 3 * i + j : 5 * j + i] ==
                        std::complex<float>(float(hundreds[i]), float(j)));
    }
}

TEST(an_item_of_a_chunk_fails_alone)
{
    yoke::set("tile", "2");
    vector<double> pairs{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, totals{1, 1, 1, 1, 1};
    auto A = yoke::wrap_batch(YOKE_COL_MAJOR, 2, 1, pairs, 5);
    auto Sums = yoke::wrap_batch(YOKE_COL_MAJOR, 1, 1, totals, 5);
    auto add = [](task call, part<const double> a, part<double> sums) {
        for (int64_t item = 0; item < a.count(); item++)
            if (call.first_item() + item == 3)
                call.fail_item(item, "unlucky");
            else
                sums(0, 0, item) += a(0, 0, item) + a.data()[item * a.stride() + 1];
    };
    auto done = yoke::submit(
        "add", YOKE_EACH_CHUNK, [add, owned = vector<int>(1)](auto... all) { add(all...); },
        yoke::read(A), yoke::read_write(Sums));
    REQUIRE(fails(done, YOKE_TASK_FAILED, "unlucky"));
    REQUIRE(done.info_at(2) == 0 && done.info_at(3) != 0 && totals[2] == 12 && totals[4] == 20);
}

static void double_it(task, part<double> a)
{
    a(0, 0) *= 2;
}

TEST(a_task_is_ordered_with_operations)
{
    vector<double> a(2);
    auto A = yoke::wrap(YOKE_COL_MAJOR, 2, 1, a);
    yoke::promise gate;
    yoke::after(gate.get_future(), A);
    yoke::laset(YOKE_ALL, 3, 0, A);
    yoke::submit("double", YOKE_ONCE, double_it, yoke::read_write(A.view(1, 0, 1, 1)));
    auto last = yoke::lacpy(YOKE_ALL, A.view(1, 0, 1, 1), A.view(0, 0, 1, 1));
    gate.succeed();
    last.get();
    REQUIRE(a == vector<double>{6, 6});
}

template <class Function> static bool task_fails(const char *words, Function function)
{
    yoke::matrix<double> A(2, 3);
    return fails(yoke::submit("bad", YOKE_ONCE, function, yoke::write(A)), YOKE_TASK_FAILED,
                 words) &&
           throws(YOKE_TASK_FAILED, words, [&] { A.unwrap(); });
}

TEST(an_exception_fails_a_task)
{
    REQUIRE(task_fails("too hot", [](task, auto) { throw std::domain_error("too hot"); }));
    REQUIRE(task_fails("not a std::exception", [](task, auto) { throw 7; }));
    REQUIRE(task_fails("said so", [](task call, auto) { call.fail("said so"); }));
    REQUIRE(task_fails("no row 2", [](task, auto a) { a.at(2, 0) = 0; }));
    REQUIRE(task_fails("no column -1", [](task, auto a) { a.at(1, -1) = 0; }));
    REQUIRE(task_fails("no item 1", [](task, auto a) { a.at(1, 2, 1) = 0; }));
    REQUIRE(task_fails("another type", [](task call, auto) { part<float>(call, 0)(0, 0) = 0; }));
}

TEST(waiting_in_a_task_fails_it)
{
    yoke::promise never;
    bool inside = false;
    auto done = yoke::submit("waits", YOKE_ONCE, [&inside, pending = never.get_future()](task) {
        inside = yoke::in_task();
        pending.get();
    });
    REQUIRE(fails(done, YOKE_TASK_FAILED, "wait") && inside && !yoke::in_task());
}

TEST(captures_end_once_however_a_task_ends)
{
    yoke::set("tile", "2");
    witness ran, threw, refused, skipped, cancelled;
    std::atomic<int> elements{0};
    yoke::matrix<double> A(5, 5), failed(1, 1), empty;
    auto submit = [&](witness &seen, yoke::matrix<double> &matrix) {
        auto count = [&elements, held = seen.capture()](task, part<const double> a) {
            elements += int(a.rows() * a.cols());
        };
        return yoke::submit("count", YOKE_EACH_TILE, std::move(count), yoke::read(matrix));
    };
    REQUIRE(submit(ran, A).wait() == YOKE_OK && ran.ended_well());
    auto bad = yoke::submit(
        "bad", YOKE_ONCE, [held = threw.capture()](task, auto) { throw 7; }, yoke::write(failed));
    REQUIRE(bad.wait() == YOKE_TASK_FAILED && threw.ended_well());
    REQUIRE(submit(refused, empty).wait() == YOKE_INVALID_ARGUMENT && refused.ended_well());
    REQUIRE(fails(submit(skipped, failed), YOKE_TASK_FAILED, "skipped") && skipped.ended_well());

    yoke::promise gate;
    yoke::after(gate.get_future(), A);
    yoke::future held_back = submit(cancelled, A);
    REQUIRE(cancelled.is_alive());
    held_back.cancel();
    gate.succeed();
    REQUIRE(held_back.wait() == YOKE_CANCELLED && cancelled.ended_well() && elements == 25);
}

/* Its destructor waits, which on a worker would be refused. */
TEST(a_task_may_own_a_matrix)
{
    double a = 0;
    auto A = yoke::wrap(YOKE_COL_MAJOR, 1, 1, &a);
    yoke::promise gate;
    yoke::after(gate.get_future(), A);
    yoke::laset(YOKE_ALL, 0, 9, A);
    auto done =
        yoke::submit("owner", YOKE_ONCE, [&gate, A = std::move(A)](task) { gate.succeed(); });
    REQUIRE(done.wait() == YOKE_OK && a == 9);
}

TEST(captures_may_be_large)
{
    std::array<char, 100000> table{};
    table.back() = 'z';
    char seen = 0;
    yoke::submit("large", YOKE_ONCE, [&seen, table](task) { seen = table.back(); }).get();
    REQUIRE(seen == 'z');
}

TEST(captures_keep_their_alignment)
{
    struct alignas(128) wide {
        char byte;
    };
    std::atomic<uintptr_t> addresses{0};
    for (int i = 0; i < 8; i++)
        yoke::submit("wide", YOKE_ONCE, [&addresses, value = wide{}](task) {
            addresses |= reinterpret_cast<uintptr_t>(&value);
        }).get();
    REQUIRE(addresses != 0 && addresses % alignof(wide) == 0);
}

TEST(the_version_for_the_device_runs)
{
    witness first, second;
    std::atomic<int> on_cores{0}, on_gpu{0};
    yoke::matrix<double> A(1, 1);
    auto cuda = [&](task, void *stream, part<const double> a) { on_gpu += stream && a.data(); };
    auto cpu = [&](task, part<const double>) { on_cores++; };
    yoke::set_local("devices", "cpu");
    auto done = yoke::submit(
        "both", YOKE_ONCE, [cpu, held = first.capture()](auto... all) { cpu(all...); },
        [cuda, held = second.capture()](auto... all) { cuda(all...); }, yoke::read(A));
    REQUIRE(done.wait() == YOKE_OK && on_cores == 1 && first.ended_well() && second.ended_well());
    REQUIRE(yoke::submit("gpu", YOKE_ONCE, nullptr, cuda, yoke::read(A)).wait() == YOKE_NO_ROUTE);
    void (*missing)(task, part<const double>) = nullptr;
    REQUIRE(yoke::submit("gpu", YOKE_ONCE, missing, cuda, yoke::read(A)).wait() == YOKE_NO_ROUTE);

    yoke::set_local("devices", "gpu");
    yoke_status status = yoke::submit("both", YOKE_ONCE, cpu, cuda, yoke::read(A)).wait();
    REQUIRE(yoke::gpu_count() ? status == YOKE_OK && on_gpu == 1 : status == YOKE_NO_ROUTE);
    REQUIRE(on_cores == 1);
}

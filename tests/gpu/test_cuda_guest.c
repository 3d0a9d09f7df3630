/* Yoke beside the program's own use of CUDA, and on a GPU that lets it down. */
#include "../cuda_stand_in/control.h"
#include "../support/device_support.h"
#include "../support/solves.h"

#include "runtime/base/base.h"
#include "runtime/machine/device_pointer.h"

#include <stdio.h>
#include <stdlib.h>

enum { N = 96, TILE = 32 };

static void use_the_gpu(bool direct)
{
    yoke_set("devices", "gpu");
    set_tile(TILE);
    if (!direct)
        disable_direct_dispatch();
}

/* What a full GPU refuses. A function is loaded at its first launch, which takes memory too. */
static const struct refusal {
    const char *functions;
    int nth;
} refusals[] = {{"cublasCreate_v2", 1},
                {"cublasCreate_v2", 2},
                {"cusolverDnCreate", 1},
                {"cudaStreamCreateWithPriority", 1},
                {"cudaMallocFromPoolAsync", 1},
                {"cudaMallocFromPoolAsync", 7},
                {"cublasDgemm*", 1},
                {"cublasDsyrk*", 1},
                {"cusolverDnDpotrf", 1},
                {"cudaLaunchKernel", 1}};

START_TEST(the_cores_take_the_tasks_that_a_gpu_cannot_start)
{
    const struct refusal refusal = refusals[_i / 2];
    use_the_gpu(_i % 2);
    ck_assert_int_eq(yoke_gpu_count(), 1);
    (stand_in()->fail)(refusal.functions, refusal.nth, true);
    for (enum solver solver = 0; solver < SOLVERS; solver++)
        ck_assert_msg(solves_rightly(solver, N), "%s, solver %d: %s", refusal.functions, solver,
                      last_difference);
    ck_assert_double_gt(yoke_counter("cpu_tasks"), 2); /* gels brings two numbers to the host */
}
END_TEST

/* Its triangle is solved in halves, and the product between them comes after a write. */
START_TEST(a_task_that_fails_after_its_first_write_is_done_again_from_its_inputs)
{
    enum { ORDER = 600, COLUMNS = 3 };
    yoke_set("devices", "gpu");
    set_tile(ORDER);
    struct plain l =
        triangle_of(YOKE_LOWER, with_diagonal(random_plain(YOKE_F64, ORDER, ORDER), ORDER));
    struct plain x = random_plain(YOKE_F64, ORDER, COLUMNS);
    struct placed L = place_f64(l), B = place_f64(product_of(l, x));
    yoke_matrix *on_gpu = yoke_new(YOKE_F64, ORDER, COLUMNS);
    assert_succeeds(yoke_lacpy(YOKE_ALL, B.matrix, on_gpu));
    (stand_in()->fail)("cublasDgemm*", 1, false);
    assert_succeeds(
        yoke_trsm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_NON_UNIT, 1, L.matrix, on_gpu));
    assert_succeeds(yoke_lacpy(YOKE_ALL, on_gpu, B.matrix));
    assert_holds(B, x, ORDER);
    ck_assert_double_eq(yoke_counter("cpu_tasks"), 1);
}
END_TEST

static void must_not_run(yoke_task *task, void *stream, void *unused)
{
    (void)stream, (void)unused;
    yoke_task_fail(task, "it ran");
}

/* The first tile gets its memory, and the second does not. */
START_TEST(a_task_that_never_runs_leaves_its_output_intact)
{
    yoke_set("devices", "gpu");
    set_tile(N / 2);
    struct placed C = place_f64(constant(N, N / 2, 5)), copy = place_f64(constant(N, N / 2, 0));
    yoke_keep(C.matrix, true);
    ck_assert_int_eq(yoke_gpu_count(), 1);
    (stand_in()->fail)("cudaMallocFromPoolAsync", 2, true);
    ck_assert_int_eq(yoke_wait(yoke_submit("task", YOKE_ONCE, NULL, must_not_run, NULL, 0, 1,
                                           &C.matrix, (yoke_access[]){YOKE_WRITE})),
                     YOKE_OUT_OF_MEMORY);
    stand_in()->recover();
    assert_holds(C, constant(N, N / 2, 5), 0);
    yoke_clear(C.matrix);
    assert_succeeds(yoke_lacpy(YOKE_ALL, C.matrix, copy.matrix));
    assert_holds(copy, constant(N, N / 2, 5), 0);
}
END_TEST

START_TEST(whichever_launch_fails_a_success_is_right)
{
    use_the_gpu(false);
    int succeeded = 0;
    for (int nth = 1; nth < 40; nth++) {
        (stand_in()->fail)("cudaLaunchKernel", nth, false);
        bool is_right = solves_rightly(_i, N);
        stand_in()->recover();
        ck_assert_msg(is_right || strstr(last_difference, "failed on the GPU"), "launch %d: %s",
                      nth, last_difference);
        succeeded += is_right;
    }
    ck_assert_int_gt(succeeded, 0);
}
END_TEST

START_TEST(a_call_ends_rightly_whenever_the_gpu_is_filled)
{
    use_the_gpu(_i % 2);
    for (enum solver solver = 0; solver < SOLVERS; solver++) {
        stand_in()->fill(0, 0, "cudaMallocFromPoolAsync", 1 + _i / 2 * 3);
        ck_assert_msg(solves_rightly(solver, N), "solver %d: %s", solver, last_difference);
        stand_in()->recover();
        yoke_trim();
        nap(20000); /* Yoke asks what is free only now and then */
    }
}
END_TEST

START_TEST(tiles_are_evicted_for_workspace)
{
    enum { KEPT = 4096, ORDER = 1100 };
    setenv("CUDA_STAND_IN_MIB", "1024", 1);
    yoke_set("devices", "gpu");
    ck_assert(solves_rightly(BY_SYEV, N)); /* for the handles */
    yoke_matrix *kept = yoke_new(YOKE_F64, KEPT, KEPT);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 2, kept));
    stand_in()->fill(0, 0, "cusolverDnXsyevd_bufferSize", 1);
    double tasks_on_cores = yoke_counter("cpu_tasks"),
           solves = (double)stand_in()->calls("cusolverDnXsyevd");
    ck_assert(solves_rightly(BY_SYEV, ORDER));
    ck_assert_double_gt(yoke_counter("evicted_bytes"), 0);
    ck_assert_double_eq(yoke_counter("cpu_tasks"), tasks_on_cores);
    ck_assert_double_gt((double)stand_in()->calls("cusolverDnXsyevd"), solves);
    stand_in()->recover();
    struct placed corner = place_f64(constant(2, 2, 0));
    assert_succeeds(yoke_lacpy(YOKE_ALL, yoke_view(kept, 0, 0, 2, 2), corner.matrix));
    assert_holds(corner, with_diagonal(constant(2, 2, 1), 2), 0);
}
END_TEST

START_TEST(a_gpu_that_the_build_has_no_code_for_is_left_out)
{
    setenv("CUDA_STAND_IN_DEVICES", "2", 1);
    setenv("CUDA_STAND_IN_NO_CODE", _i ? "3" : "2", 1);
    yoke_set("devices", "auto");
    ck_assert_int_eq(yoke_gpu_count(), !_i);
    char *description = yoke_describe();
    ck_assert_ptr_nonnull(strstr(description, "no code for its architecture"));
    free(description);
    ck_assert(solves_rightly(BY_GESV, N));
}
END_TEST

START_TEST(the_program_may_capture_a_graph_at_any_time)
{
    void *stream = new_stream(), *other = new_stream();
    if (_i / 2)
        use_the_gpu(_i % 2);
    begin_capture(stream);
    use_the_gpu(_i % 2);
    yoke_set("profile", "1");
    for (enum solver solver = 0; solver < SOLVERS; solver++)
        ck_assert_msg(solves_rightly(solver, N), "solver %d: %s", solver, last_difference);
    ck_assert_double_gt(yoke_profile_value("gpu_seconds"), 0);
    ck_assert_double_eq(yoke_counter("cpu_tasks"), 2);
    yoke_set("profile", "0");
    assert_succeeds(yoke_stream_future(other));
    ck_assert_int_eq(yoke_free(yoke_malloc(MIB)), YOKE_OK);
    ck_assert_int_eq(yoke_trim(), YOKE_OK);
    end_capture(stream);
}
END_TEST

static int64_t held_after(int seconds_at_most, int64_t bytes, bool with_small_calls)
{
    int64_t until = nanoseconds_now() + seconds_at_most * INT64_C(1000000000);
    while (stand_in()->device(0).held > bytes && nanoseconds_now() < until) {
        nap(20000);
        ck_assert(!with_small_calls || solves_rightly(BY_POSV, 8));
    }
    return stand_in()->device(0).held;
}

/* The last time, it is a matrix of Yoke's that goes long after its last call. */
START_TEST(memory_that_no_matrix_needs_is_given_back)
{
    enum { ORDER = 4096, BYTES = 8 * ORDER * ORDER };
    yoke_set("devices", "gpu");
    ck_assert(solves_rightly(BY_POSV, 8));
    yoke_matrix *a = yoke_new(YOKE_F64, ORDER, ORDER);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, a));
    const int64_t with_tiles = stand_in()->device(0).held;
    if (_i == 2)
        ck_assert_int_gt(held_after(2, 0, false), BYTES);
    yoke_unwrap(a);
    ck_assert_int_le(held_after(5, with_tiles - BYTES / 2, _i == 1), with_tiles - BYTES / 2);
}
END_TEST

START_TEST(a_gpu_that_is_not_in_use_gets_no_context)
{
    setenv("CUDA_STAND_IN_DEVICES", "2", 1);
    ck_assert_int_eq(yoke_set("gpus", "1"), YOKE_OK);
    use_the_gpu(_i);
    yoke_set("profile", "1");
    void *memory = yoke_malloc(MIB);
    ck_assert(stand_in()->is_page_locked(memory));
    for (enum solver solver = 0; solver < SOLVERS; solver++)
        ck_assert(solves_rightly(solver, N));
    ck_assert_double_gt(yoke_profile_value("gpu_seconds"), 0);
    yoke_set("profile", "0");
    ck_assert(yoke_free(memory) == YOKE_OK && yoke_trim() == YOKE_OK);
    free(yoke_describe());
    ck_assert(stand_in()->device(1).has_context && !stand_in()->device(0).has_context);
}
END_TEST

START_TEST(the_gpu_is_not_reset_whatever_hwloc_is_told)
{
    setenv("HWLOC_SYNTHETIC", "numa:2 core:3 pu:2", 1);
    if (_i)
        setenv("HWLOC_COMPONENTS", "-x86", 1);
    use_the_gpu(false);
    ck_assert(solves_rightly(BY_POSV, N));
    ck_assert_int_eq(stand_in()->device(0).resets, 0);
    ck_assert_int_eq(stand_in()->calls("cudaMemcpy"), 0); /* with which StarPU measures the bus */
}
END_TEST

START_TEST(managed_memory_is_the_gpus_where_the_cores_may_not_share_it)
{
    setenv("CUDA_STAND_IN_CONCURRENT_MANAGED", _i ? "1" : "0", 1);
    double *managed = managed_bytes(sizeof(double));
    ck_assert_int_eq(device_holding(managed), _i ? ON_HOST : 0);
    yoke_set("devices", "auto");
    assert_succeeds(
        yoke_laset(YOKE_ALL, 0, 7, yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, managed, 1)));
    ck_assert(*managed == 7 && yoke_counter("cpu_tasks") == _i);
}
END_TEST

START_TEST(a_staged_copy_orders_its_streams_by_an_event)
{
    enum { ORDER = 256 };
    yoke_set("devices", "gpu");
    disable_direct_dispatch();
    set_tile(ORDER);
    struct placed A = place_f64(identity(ORDER));
    int64_t before = stand_in()->calls("cudaStreamWaitEvent");
    assert_succeeds(yoke_lacpy(YOKE_ALL, A.matrix, yoke_new(YOKE_F64, ORDER, ORDER)));
    ck_assert_double_gt(yoke_counter("staged_bytes"), 0);
    ck_assert_int_eq(stand_in()->calls("cudaStreamWaitEvent"), before + 1);
}
END_TEST

SUITE(cuda_guest, DEFAULT_MODE,
      ON_THE_STAND_IN(the_cores_take_the_tasks_that_a_gpu_cannot_start, 2 * COUNT_OF(refusals)),
      ON_THE_STAND_IN(a_task_that_fails_after_its_first_write_is_done_again_from_its_inputs, 1),
      ON_THE_STAND_IN(a_task_that_never_runs_leaves_its_output_intact, 1),
      ON_THE_STAND_IN(whichever_launch_fails_a_success_is_right, SOLVERS),
      ON_THE_STAND_IN(a_call_ends_rightly_whenever_the_gpu_is_filled, 6),
      ON_THE_STAND_IN(tiles_are_evicted_for_workspace, 1),
      ON_THE_STAND_IN(a_gpu_that_the_build_has_no_code_for_is_left_out, 2),
      TIMES_ON_A_GPU(the_program_may_capture_a_graph_at_any_time, 4),
      ON_THE_STAND_IN(memory_that_no_matrix_needs_is_given_back, 3),
      ON_THE_STAND_IN(a_gpu_that_is_not_in_use_gets_no_context, 2),
      ON_THE_STAND_IN(the_gpu_is_not_reset_whatever_hwloc_is_told, 2),
      ON_THE_STAND_IN(managed_memory_is_the_gpus_where_the_cores_may_not_share_it, 2),
      ON_THE_STAND_IN(a_staged_copy_orders_its_streams_by_an_event, 1));

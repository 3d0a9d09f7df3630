/* One call on two GPUs, and GPUs that differ. tests/gpu/accelerators provides them. */
#include "../support/batches.h"

#include "runtime/machine/gpus.h"
#include "runtime/trace/profile.h"

#ifdef YOKE_WITH_OPENCL
#include "runtime/device/opencl_api.h"

#include <clblast_c.h>
#include <starpu.h>
#endif

#include <stdlib.h>

enum { TILE = 16, N = 10 * TILE };

static void begin(void)
{
    favour_the_gpus();
    set_tile(TILE);
    yoke_set("profile", "1");
}

/* Of the flops since the last call. */
static double share_of_second(void)
{
    struct profile *profile = profile_copy();
    double first = profile->each_gpu[0].flops, second = profile->each_gpu[1].flops;
    free(profile);
    yoke_set("profile", "0");
    yoke_set("profile", "1");
    ck_assert_double_gt(first + second, 0);
    return second / (first + second);
}

static bool have_both_computed(void)
{
    struct profile *profile = profile_copy();
    bool both = profile->each_gpu[0].flops > 0 && profile->each_gpu[1].flops > 0;
    free(profile);
    return both;
}

#define assert_both_computed() ck_assert_double_eq_tol(share_of_second(), 0.5, 0.4)

START_TEST(both_compute_one_call_under_a_cap)
{
    cap_the_gpus(50, YOKE_F64);
    set_tile(TILE);
    yoke_set("profile", "1");
    struct plain a = positive_definite(YOKE_F64, N), b = random_plain(YOKE_F64, N, N);
    struct placed A = place_f64(a), B = place_f64(b), C = place_f64(b);
    assert_succeeds(_i == 0   ? multiply(A.matrix, B.matrix, C.matrix)
                    : _i == 1 ? yoke_posv(YOKE_LOWER, A.matrix, C.matrix)
                    : _i == 2 ? yoke_gesv(A.matrix, yoke_new(YOKE_I32, N, 1), C.matrix)
                              : yoke_gels(YOKE_NO_TRANS, A.matrix, C.matrix));
    if (_i == 0)
        assert_product(YOKE_F64, a, b, contents(C));
    else
        assert_solves(YOKE_F64, a, contents(C), b);
    assert_both_computed();
    ck_assert_double_gt(yoke_counter("uploaded_bytes"), 8.0 * N * N);
    ck_assert_double_ge(yoke_counter("downloaded_bytes"), 8.0 * N * N);
    ck_assert_double_gt(yoke_counter("evicted_bytes"), 0);
    ck_assert_double_lt(yoke_counter("cpu_flops"), yoke_counter("gpu_flops") / 5);
    yoke_set("profile", "0");
}
END_TEST

START_TEST(a_tile_of_the_result_keeps_to_one_gpu)
{
    begin();
    struct placed A = place_f64(identity(N)), C = place_f64(identity(N));
    assert_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A.matrix, A.matrix, 1, C.matrix));
    assert_holds(C, with_diagonal(identity(N), 2), 0);
    assert_both_computed();
    ck_assert_double_eq(yoke_counter("downloaded_bytes"), 8.0 * N * N);
    ck_assert_double_le(yoke_counter("uploaded_bytes") + yoke_counter("peer_bytes"),
                        3 * 8.0 * N * N);
    yoke_set("profile", "0");
}
END_TEST

START_TEST(both_take_chunks_of_a_batch_with_or_without_the_cores)
{
    enum { ORDER = 8, COUNT = 4000, MOST_CALLS = 20 };
    if (_i)
        level_the_devices();
    else
        favour_the_gpus();
    set_tile(4L * ORDER);
    yoke_set("profile", "1");
    struct plain a = random_plain(YOKE_F64, ORDER, ORDER), square = product_of(a, a);
    struct batch A = place_batch(YOKE_F64, copies_of(a, COUNT), COUNT);
    struct batch C = place_batch(YOKE_F64, copies_of(a, COUNT), COUNT);
    /* On a busy machine, one call can end before a GPU's thread has had a core. */
    for (int calls = 0; calls < MOST_CALLS && !have_both_computed(); calls++) {
        assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
        for (int i = 0; i < COUNT; i++)
            assert_close(YOKE_F64, item_in(C, i), square, 100);
    }
    ck_assert_double_eq_tol(share_of_second(), 0.5, 0.499);
    ck_assert_int_eq(yoke_counter("cpu_tasks") > 0, _i);
    yoke_set("profile", "0");
}
END_TEST

static void square_a_matrix(yoke_type type)
{
    struct plain a = random_plain(type, N, N);
    struct placed A = place(type, YOKE_COL_MAJOR, a), C = place_output(type, N, N);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_product(type, a, a, contents(C));
}

static void assert_second_gets_only_fp32(void)
{
    square_a_matrix(YOKE_F64);
    ck_assert_double_eq(share_of_second(), 0);
    square_a_matrix(YOKE_F32);
    assert_both_computed();
}

START_TEST(one_without_fp64_gets_only_fp32)
{
    begin();
    gpus.used[1]->lacks_fp64 = true;
    assert_second_gets_only_fp32();
    yoke_set("profile", "0");
}
END_TEST

/* Its norms have tiles in FP64. */
START_TEST(with_no_fp64_at_all_least_squares_in_fp32_still_works)
{
    favour_the_gpus();
    set_tile(TILE);
    gpus.used[0]->lacks_fp64 = gpus.used[1]->lacks_fp64 = true;
    struct plain a = matrix_of(ENORMOUS, YOKE_CF32, 40, 40), b = random_plain(YOKE_CF32, 40, 2);
    b = rounded(YOKE_CF32, product_of(a, sum_of(1e-3, b, 0, b)));
    struct placed A = place(YOKE_CF32, YOKE_COL_MAJOR, a), B = place(YOKE_CF32, YOKE_COL_MAJOR, b);
    assert_succeeds(yoke_gels(YOKE_NO_TRANS, A.matrix, B.matrix));
    assert_solves(YOKE_CF32, a, contents(B), b);
    ck_assert_double_gt(yoke_counter("gpu_flops"), 0);
    yoke_set("devices", "gpu");
    assert_ends(yoke_laset(YOKE_ALL, 0, 0, yoke_new(YOKE_F64, 2, 2)), YOKE_NO_ROUTE,
                "the device has no FP64");
}
END_TEST

START_TEST(a_far_slower_one_is_left_out)
{
    begin();
    gpus.used[1]->double_peak /= 10;
    assert_second_gets_only_fp32();
    yoke_set("profile", "0");
}
END_TEST

static void retune(const char *kernel, size_t count, const char **names, const size_t *values)
{
    (void)kernel, (void)count, (void)names, (void)values;
#ifdef YOKE_WITH_OPENCL
    __typeof__(CLBlastOverrideParameters) *override =
        opencl_find_in_clblast("CLBlastOverrideParameters");
    FOR_EACH_GPU (gpu, gpus_of(OPENCL_BACK_END)) {
        cl_device_id device;
        starpu_opencl_get_device(gpu->number, &device);
        ck_assert_int_eq(override(device, kernel, CLBlastPrecisionDouble, count, names, values),
                         CLBlastSuccess);
    }
#endif
}

/* CLBlast changes kernels at an order that depends on the device, and is about 1000 for PoCL's. */
static void count_as_large_from(size_t order)
{
    retune("GemmRoutine", 1, (const char *[]){"XGEMM_MIN_INDIRECT_SIZE"}, &order);
}

/* With these parameters CLBlast is wrong before 1.6.3. */
START_TEST(a_product_is_right_or_fails_whatever_the_tuning)
{
    enum { ORDER = 128 };
    const char *names[] = {"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMB", "MDIMC", "MWG", "NDIMB",
                           "NDIMC", "NWG",  "SA",  "SB",  "STRM",  "STRN",  "VWM",   "VWN"};
    const size_t values[] = {1, 4, 1, 1, 8, 8, 8, 64, 8, 8, 32, 0, 0, 0, 0, 2, 2};
    favour_the_gpus();
    count_as_large_from(ORDER);
    retune("Xgemm", COUNT_OF(names), names, values);
    set_tile(ORDER);
    struct plain a = random_plain(YOKE_F64, ORDER, ORDER);
    struct placed A = place_f64(a), C = place_f64(a);
    yoke_future *done = multiply(A.matrix, A.matrix, C.matrix);
    if (yoke_wait(done) == YOKE_OK)
        assert_product(YOKE_F64, a, a, contents(C));
    else
        assert_ends(done, YOKE_SYSTEM_ERROR, "CLBlast 1.6.3");
}
END_TEST

/* A is repeated, or a view of each item, or begins after an item of another size. */
START_TEST(large_items_are_found_wherever_they_lie)
{
    enum { ORDER = 64, COUNT = 3, REPEATED = 0, VIEWED, AFTER_ANOTHER };
    const yoke_type type = YOKE_F64;
    favour_the_gpus();
    count_as_large_from(ORDER);
    set_tile(4L * ORDER);
    struct plain a[COUNT], b[COUNT];
    for (int i = 0; i < COUNT; i++) {
        int64_t n = _i == AFTER_ANOTHER && i == 0 ? 3 : ORDER;
        a[i] = random_plain(type, n, _i == VIEWED ? 2 * n : n);
        b[i] = random_plain(type, n, n);
    }
    struct batch A = place_batch_as(PACKED, type, YOKE_COL_MAJOR, a, COUNT);
    struct batch B = place_batch_as(PACKED, type, YOKE_COL_MAJOR, b, COUNT);
    struct batch C = place_batch_as(PACKED, type, YOKE_COL_MAJOR, b, COUNT);
    if (_i == REPEATED)
        A.matrix =
            yoke_wrap_batch(type, YOKE_COL_MAJOR, ORDER, ORDER, A.data[0], A.ld[0], 0, COUNT);
    if (_i == VIEWED)
        A.matrix = yoke_view(A.matrix, 0, 0, ORDER, ORDER);
    assert_succeeds(multiply(A.matrix, B.matrix, C.matrix));
    for (int i = 0; i < COUNT; i++) {
        struct plain left = a[_i == REPEATED ? 0 : i];
        left.cols = left.rows;
        assert_product(type, left, b[i], item_in(C, i));
    }
    ck_assert_double_eq(yoke_counter("gpu_tasks"), 1);
}
END_TEST

SUITE(several_gpus, DEFAULT_MODE, WITH_GPUS(both_compute_one_call_under_a_cap, 4, 2),
      WITH_GPUS(a_tile_of_the_result_keeps_to_one_gpu, 1, 2),
      WITH_GPUS(both_take_chunks_of_a_batch_with_or_without_the_cores, 2, 2),
      WITH_GPUS(with_no_fp64_at_all_least_squares_in_fp32_still_works, 1, 2),
      WITH_GPUS(one_without_fp64_gets_only_fp32, 1, 2),
      WITH_GPUS(a_far_slower_one_is_left_out, 1, 2),
      ON_A_GPU(a_product_is_right_or_fails_whatever_the_tuning),
      TIMES_ON_A_GPU(large_items_are_found_wherever_they_lie, 3));

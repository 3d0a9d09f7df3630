/* Matrices in the caller's device memory, its streams, and prefetching. */
#include "../cuda_stand_in/control.h"
#include "../support/device_support.h"
#include "../support/dropin_support.h"
#include "../support/user_task_support.h"

#include <pthread.h>
#include <stdlib.h>

enum { N = 150, BYTES = sizeof(double) * N * N };

static double moved(void)
{
    return yoke_counter("uploaded_bytes") + yoke_counter("downloaded_bytes");
}

/* The matrices are there before the engine starts, and so must survive that. */
START_TEST(device_memory_is_used_in_place)
{
    struct plain a = positive_definite(TYPE, N), b = random_plain(TYPE, N, 7);
    struct on_device A = place_on_device(TYPE, YOKE_COL_MAJOR, a),
                     B = place_on_device(TYPE, YOKE_ROW_MAJOR, b);
    yoke_set("devices", "auto");
    set_tile(_i % 2 ? 64 : 0);
    assert_succeeds(yoke_posv(YOKE_LOWER, A.matrix, B.matrix));
    assert_solves(TYPE, a, contents(fetched(B)), b);
    ck_assert(moved() == 0 && yoke_counter("cpu_tasks") == 0);
}
END_TEST

START_TEST(pageable_page_locked_and_device_memory_mix_on_either_side)
{
    static const char *const devices[] = {"auto", "cpu", "gpu"};
    struct plain a = random_plain(YOKE_F64, N, N), square = product_of(a, a);
    struct placed pageable = place_f64(a);
    struct on_device device = place_on_device(YOKE_F64, YOKE_COL_MAJOR, a);
    yoke_matrix *locked = yoke_wrap(YOKE_F64, YOKE_ROW_MAJOR, N, N, yoke_malloc(BYTES), N);
    yoke_set("devices", devices[_i]);
    set_tile(64);
    yoke_release(yoke_lacpy(YOKE_ALL, device.matrix, locked));
    assert_succeeds(multiply(pageable.matrix, locked, device.matrix));
    assert_holds(fetched(device), square, 8 * N);
    assert_succeeds(
        yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, device.matrix, locked, 1, pageable.matrix));
    assert_holds(pageable, sum_of(1, product_of(square, a), 1, a), 8 * N * N);
    ck_assert_int_eq(yoke_counter("gpu_tasks") == 0, _i == 1);
}
END_TEST

START_TEST(the_callers_writes_between_calls_are_seen)
{
    struct on_device A = place_on_device(YOKE_F64, YOKE_COL_MAJOR, identity(N));
    struct placed C = place_f64(identity(N));
    for (int round = 2; round < 6; round++) {
        yoke_set("devices", round < 4 ? "cpu" : "gpu");
        overwrite(A.host, with_diagonal(identity(N), round));
        copy_bytes(A.memory, A.host.memory, A.bytes, NULL);
        assert_succeeds(yoke_lacpy(YOKE_ALL, A.matrix, C.matrix));
        assert_holds(C, with_diagonal(identity(N), round), 0);
    }
}
END_TEST

START_TEST(a_batch_in_device_memory_has_an_info_for_each_item)
{
    enum { COUNT = 300, ORDER = 12 };
    struct plain a = positive_definite(YOKE_F64, ORDER), b = random_plain(YOKE_F64, ORDER, 2);
    struct batch A = place_batch_as(_i % 2 ? PADDED : PACKED, YOKE_F64, YOKE_COL_MAJOR,
                                    copies_of(a, COUNT), COUNT);
    struct batch B = place_batch(YOKE_F64, copies_of(b, COUNT), COUNT);
    overwrite_item(A, 7, with_entry(a, 4, 4, 0));
    char *device = device_bytes(A.bytes);
    copy_bytes(device, A.memory, A.bytes, NULL);
    yoke_matrix *there = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, ORDER, ORDER,
                                         device + ((char *)A.data[0] - A.memory), *A.ld,
                                         (double *)A.data[1] - (double *)A.data[0], COUNT);
    yoke_set("devices", _i / 2 ? "cpu" : "auto");
    set_tile(5L * ORDER);
    yoke_future *solved = yoke_posv(YOKE_LOWER, there, B.matrix);
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(yoke_info_at(solved, i), i == 7 ? 5 : 0);
    assert_solves(YOKE_F64, a, item_in(B, COUNT - 1), b);
    copy_bytes(A.memory, device, A.bytes, NULL);
    ck_assert_double_eq_tol(creal(AT(item_in(A, COUNT - 1), 0, 0)), sqrt(creal(AT(a, 0, 0))),
                            1e-12);
    give_back_batch(A, YOKE_OK);
}
END_TEST

START_TEST(an_operation_starts_after_the_callers_stream)
{
    struct on_device A = place_on_device(YOKE_F64, YOKE_COL_MAJOR, identity(N)),
                     twos = place_on_device(YOKE_F64, YOKE_COL_MAJOR, constant(N, N, 2));
    struct placed C = place_f64(identity(N));
    void *stream = _i ? new_stream() : default_stream();
    assert_succeeds(
        yoke_lacpy(YOKE_ALL, A.matrix, C.matrix)); /* the start would outlast the stall */
    stall(stream);
    copy_bytes(A.memory, twos.memory, A.bytes, stream);
    if (_i) {
        yoke_future *copied = yoke_stream_future(stream);
        yoke_release(yoke_after(copied, A.matrix));
        yoke_release(copied);
    }
    assert_succeeds(yoke_lacpy(YOKE_ALL, A.matrix, C.matrix));
    assert_holds(C, constant(N, N, 2), 0);
}
END_TEST

START_TEST(a_stream_waits_for_a_future)
{
    struct on_device A = place_on_device(YOKE_F64, YOKE_COL_MAJOR, identity(N)),
                     copy = place_on_device(YOKE_F64, YOKE_COL_MAJOR, identity(N));
    void *stream = new_stream(), *other = new_stream();
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, A.matrix));
    stall(other);
    yoke_release(yoke_after(yoke_stream_future(other), A.matrix));
    ck_assert_int_eq(yoke_stream_wait(stream, yoke_laset(YOKE_ALL, 3, 3, A.matrix)), YOKE_OK);
    copy_bytes(copy.memory, A.memory, A.bytes, stream);
    assert_succeeds(yoke_stream_future(stream));
    assert_holds(fetched(copy), constant(N, N, 3), 0);
    ck_assert_int_eq(yoke_stream_wait(stream, yoke_potrf(YOKE_LOWER, yoke_new(YOKE_F64, 2, 2))),
                     YOKE_NOT_POSITIVE_DEFINITE);
}
END_TEST

START_TEST(a_wait_for_a_stream_can_be_cancelled)
{
    void *stream = new_stream();
    for (int i = 0; i < 10; i++)
        stall(stream);
    yoke_future *idle = yoke_stream_future(stream);
    yoke_cancel(idle);
    assert_ends(idle, YOKE_CANCELLED, "cancelled");
}
END_TEST

START_TEST(device_memory_that_cannot_be_used_is_refused)
{
    char *device = device_bytes(BYTES);
    const int64_t sizes[] = {2, 3}, ld[] = {3, 3};
    const struct {
        yoke_matrix *matrix;
        const char *words;
    } cases[] = {
        {yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1 << 17, 1 << 17, device, 1 << 17), "ends before"},
        {yoke_wrap(YOKE_CF64, YOKE_COL_MAJOR, 2, 2, device + 8, 2), "aligned to 16"},
        {yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, sizes, sizes,
                            (void *[]){device, device + 256}, ld, 2),
         "one size and spacing"},
        {yoke_wrap_csr(YOKE_F64, YOKE_I32, 0, 1, 1, 1, (int[]){0, 1}, (int[]){0}, device),
         "must be in host memory"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_ends(yoke_prefetch(cases[i].matrix), YOKE_INVALID_ARGUMENT, cases[i].words);
}
END_TEST

/* Of four devices, cuda:2 is in use: by the setting, as a rank's own, as a rank's first of two, or
 * with all the others. */
enum { BY_SETTING, AS_ONLY_GPU, AS_ONE_OF_TWO, AMONG_ALL, WAYS };

static void use_third_gpu(int way)
{
    setenv("CUDA_STAND_IN_DEVICES", "4", 1);
    if (way == BY_SETTING)
        yoke_set("gpus", "2");
    if (way == AS_ONLY_GPU || way == AS_ONE_OF_TWO) {
        setenv("OMPI_COMM_WORLD_LOCAL_RANK", way == AS_ONLY_GPU ? "2" : "1", 1);
        setenv("OMPI_COMM_WORLD_LOCAL_SIZE", way == AS_ONLY_GPU ? "4" : "2", 1);
    }
    yoke_set("devices", "auto");
    choose_device(2);
}

/* However small, since no other BLAS could read them. */
START_TEST(the_drop_in_takes_device_pointers)
{
    const int64_t n = _i % 2 ? N : 2;
    if (_i >= 2 && stand_in())
        use_third_gpu(AS_ONLY_GPU);
    struct plain a = random_plain(YOKE_F64, n, n);
    struct on_device A = place_on_device(YOKE_F64, YOKE_COL_MAJOR, a),
                     C = place_on_device(YOKE_F64, YOKE_COL_MAJOR, a);
    struct placed B = place_f64(a);
    int64_t *pivots = lasting(n * sizeof *pivots), info = -1;
    BLAS(YOKE_F64, gemm, "N", "N", INT(n), INT(n), INT(n), scalar(YOKE_F64, 1), A.first,
         INT(A.host.ld), WITH_LD(B), scalar(YOKE_F64, 0), C.first, INT(C.host.ld));
    assert_holds(fetched(C), product_of(a, a), 8.0 * (double)n);
    BLAS(YOKE_F64, gesv, INT(n), INT(n), A.first, INT(A.host.ld), pivots, WITH_LD(B), &info);
    ck_assert_int_eq(info, 0);
    assert_solves(YOKE_F64, a, contents(B), a);
}
END_TEST

static void *solve_on_fresh_thread(void *matrices)
{
    const struct on_device *each = matrices;
    return yoke_posv(YOKE_LOWER, each[0].matrix, each[1].matrix);
}

/* The thread that calls has chosen no device, so its current one is 0. */
START_TEST(memory_on_any_gpu_in_use_is_used_in_place)
{
    const int way = _i / 3;
    const bool on_cores = _i % 3 == 2;
    use_third_gpu(way);
    struct plain a = positive_definite(YOKE_F64, N), b = random_plain(YOKE_F64, N, 7);
    struct on_device each[] = {place_on_device(YOKE_F64, YOKE_COL_MAJOR, a),
                               place_on_device(YOKE_F64, YOKE_ROW_MAJOR, b)};
    yoke_set("devices", on_cores ? "cpu" : "auto");
    set_tile(_i % 3 ? 16 : 0);
    pthread_t thread;
    void *solved = NULL;
    ck_assert(pthread_create(&thread, NULL, solve_on_fresh_thread, each) == 0 &&
              pthread_join(thread, &solved) == 0);
    assert_succeeds(solved);
    assert_solves(YOKE_F64, a, contents(fetched(each[1])), b);
    ck_assert(on_cores || (moved() == 0 && yoke_counter("cpu_tasks") == 0));
    ck_assert_int_eq(stand_in()->device(0).has_context, way == AMONG_ALL);
}
END_TEST

START_TEST(an_operation_follows_the_default_stream_of_its_matrixs_gpu)
{
    use_third_gpu(AS_ONE_OF_TWO);
    struct on_device A = place_on_device(YOKE_F64, YOKE_COL_MAJOR, identity(N)),
                     twos = place_on_device(YOKE_F64, YOKE_COL_MAJOR, constant(N, N, 2));
    struct placed C = place_f64(identity(N));
    assert_succeeds(yoke_lacpy(YOKE_ALL, A.matrix, C.matrix));
    stall(default_stream());
    copy_bytes(A.memory, twos.memory, A.bytes, default_stream());
    choose_device(3);
    if (_i) { /* then two default streams are busy */
        place_on_device(YOKE_F64, YOKE_COL_MAJOR, identity(2));
        stall(default_stream());
    }
    assert_succeeds(yoke_lacpy(YOKE_ALL, A.matrix, C.matrix));
    assert_holds(C, constant(N, N, 2), 0);
    ck_assert_int_eq(chosen_device(), 3);
}
END_TEST

START_TEST(the_cores_take_a_call_with_memory_on_two_gpus)
{
    use_third_gpu(AS_ONE_OF_TWO);
    set_tile(64);
    struct plain a = random_plain(YOKE_F64, N, N);
    struct on_device A = place_on_device(YOKE_F64, YOKE_COL_MAJOR, a);
    choose_device(3);
    struct on_device C = place_on_device(YOKE_F64, YOKE_COL_MAJOR, a);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_holds(fetched(C), product_of(a, a), 8 * N);
    ck_assert_double_eq(yoke_counter("gpu_tasks"), 0);

    /* Each GPU in turn, with no wait, and a matrix that passes from one to the other. */
    yoke_set("devices", "gpu");
    yoke_matrix *between = yoke_new(YOKE_F64, N, N);
    yoke_release(yoke_lacpy(YOKE_ALL, A.matrix, between));
    assert_succeeds(yoke_lacpy(YOKE_ALL, between, C.matrix));
    assert_holds(fetched(C), a, 0);
    assert_ends(multiply(A.matrix, A.matrix, C.matrix), YOKE_NO_ROUTE, "in another GPU's memory");
}
END_TEST

START_TEST(memory_on_a_gpu_that_is_not_in_use_has_no_route)
{
    static const char *const devices[] = {"auto", "cpu", "gpu"};
    use_third_gpu(_i ? AS_ONLY_GPU : BY_SETTING);
    choose_device(0);
    for (int i = 0; i < COUNT_OF(devices); i++) {
        struct on_device A = place_on_device(YOKE_F64, YOKE_COL_MAJOR, constant(4, 4, 4));
        yoke_set("devices", devices[i]);
        assert_ends(yoke_potrf(YOKE_LOWER, A.matrix), YOKE_NO_ROUTE,
                    _i ? "cuda:0, which is not in use: it is left to another rank"
                       : "cuda:0, which is not in use: the setting gpus does not name it");
        assert_holds(fetched(A), constant(4, 4, 4), 0);
    }
}
END_TEST

START_TEST(a_prefetched_matrix_is_not_copied_again)
{
    struct plain a = random_plain(YOKE_F64, N, N);
    struct placed A = place_f64(a);
    struct batch B = place_batch_as(PACKED, YOKE_F64, YOKE_COL_MAJOR, copies_of(a, 4), 4);
    yoke_matrix *input = _i ? B.matrix : A.matrix;
    yoke_set("devices", "auto");
    set_tile(64);
    yoke_keep(input, true);
    assert_succeeds(yoke_prefetch(input));
    ck_assert_double_eq(moved(), (_i ? 4 : 1) * BYTES);
    yoke_set("devices", "gpu");
    assert_succeeds(multiply(input, input, yoke_new_batch(YOKE_F64, N, N, _i ? 4 : 1)));
    ck_assert_double_eq(moved(), (_i ? 4 : 1) * BYTES);
}
END_TEST

START_TEST(a_prefetch_changes_nothing_and_passes_a_failure_on)
{
    struct plain a = random_plain(YOKE_F64, 9, 5);
    struct placed A = place_as_view(YOKE_F64, YOKE_ROW_MAJOR, a);
    struct batch B = place_batch(YOKE_F64, copies_of(a, 6), 6);
    yoke_matrix *sparse =
        yoke_wrap_csr(YOKE_F64, YOKE_I32, 0, 1, 1, 1, (int[]){0, 1}, (int[]){0}, (double[]){1});
    yoke_matrix *all[] = {A.matrix, B.matrix, sparse, yoke_new(YOKE_I32, 3, 1),
                          yoke_new(YOKE_F32, 0, 3)};
    set_tile(4);
    for (int i = 0; i < COUNT_OF(all); i++)
        assert_succeeds(yoke_prefetch(all[i]));
    assert_holds(A, a, 0);
    assert_close(YOKE_F64, item_in(B, 5), a, 0);
    assert_ends(yoke_prefetch(NULL), YOKE_INVALID_ARGUMENT, "NULL");
    yoke_matrix *zeros = yoke_new(YOKE_F64, 2, 2);
    yoke_release(yoke_potrf(YOKE_LOWER, zeros));
    assert_ends(yoke_prefetch(zeros), YOKE_NOT_POSITIVE_DEFINITE, "skipped");
    yoke_set("devices", "gpu");
    yoke_set("device_memory", "1");
    yoke_future *without_route = yoke_prefetch(A.matrix);
    ck_assert_int_eq(yoke_wait(without_route), YOKE_NO_ROUTE);
    ck_assert_ptr_null(strstr(yoke_message(without_route), "marked"));
    yoke_release(without_route);
}
END_TEST

START_TEST(without_a_gpu_a_streams_future_fails)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    assert_ends(yoke_stream_future(NULL), YOKE_SYSTEM_ERROR, "the stream cannot be waited for");
}
END_TEST

SUITE(device_memory, DEFAULT_MODE, TIMES_ON_A_GPU(device_memory_is_used_in_place, 4),
      TIMES_ON_A_GPU(pageable_page_locked_and_device_memory_mix_on_either_side, 3),
      ON_A_GPU(the_callers_writes_between_calls_are_seen),
      TIMES_ON_A_GPU(a_batch_in_device_memory_has_an_info_for_each_item, 4),
      TIMES_ON_A_GPU(an_operation_starts_after_the_callers_stream, 2),
      ON_A_GPU(a_stream_waits_for_a_future), ON_A_GPU(a_wait_for_a_stream_can_be_cancelled),
      ON_A_GPU(device_memory_that_cannot_be_used_is_refused),
      TIMES_ON_A_GPU(the_drop_in_takes_device_pointers, 4),
      ON_THE_STAND_IN(memory_on_any_gpu_in_use_is_used_in_place, 3 * WAYS),
      ON_THE_STAND_IN(an_operation_follows_the_default_stream_of_its_matrixs_gpu, 2),
      ON_THE_STAND_IN(the_cores_take_a_call_with_memory_on_two_gpus, 1),
      ON_THE_STAND_IN(memory_on_a_gpu_that_is_not_in_use_has_no_route, 2),
      TIMES_ON_A_GPU(a_prefetched_matrix_is_not_copied_again, 2),
      ONCE(a_prefetch_changes_nothing_and_passes_a_failure_on),
      ONCE(without_a_gpu_a_streams_future_fails));

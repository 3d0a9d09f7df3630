/* What moves over the bus, and who computes. These need a GPU. */
#include "../support/batches.h"

#include "api/call.h"
#include "codelets/spectral/band.h"
#include "runtime/cost/rates.h"
#include "runtime/device/cuda_api.h"
#include "runtime/machine/gpus.h"

#ifdef YOKE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

enum { N = 600, TILE = 200, TILE_BYTES = sizeof(double) * TILE * TILE };

static void on_the_gpu(void)
{
    yoke_set("devices", "gpu");
    set_tile(TILE);
}

/* In tiles, since the last call. */
static void assert_moved(int up, int down)
{
    static double uploaded, downloaded;
    ck_assert_double_eq((yoke_counter("uploaded_bytes") - uploaded) / TILE_BYTES, up);
    ck_assert_double_eq((yoke_counter("downloaded_bytes") - downloaded) / TILE_BYTES, down);
    uploaded = yoke_counter("uploaded_bytes");
    downloaded = yoke_counter("downloaded_bytes");
}

START_TEST(only_what_is_needed_moves)
{
    on_the_gpu();
    if (_i)
        disable_direct_dispatch();
    struct placed A = place_f64(positive_definite(YOKE_F64, N)), C = place_f64(identity(N));
    yoke_matrix *owned = yoke_new(YOKE_F64, N, N);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_moved(9, 9); /* with beta = 0, not C */
    assert_succeeds(yoke_potrf(YOKE_UPPER, C.matrix));
    assert_moved(6, 6);
    yoke_keep(A.matrix, true);
    assert_succeeds(multiply(A.matrix, A.matrix, owned));
    assert_moved(9, 0);
    assert_succeeds(multiply(A.matrix, owned, C.matrix));
    assert_moved(0, 9);
    ck_assert(yoke_counter("cpu_tasks") == 0);
    ck_assert(yoke_counter("staged_bytes") == 48.0 * TILE_BYTES);
}
END_TEST

START_TEST(tiles_stay_on_the_gpu_along_a_chain)
{
    enum { LENGTH = 40 };
    on_the_gpu();
    struct placed A = place_f64(identity(N)), C = place_f64(identity(N));
    yoke_release(hold_back(C.matrix));
    for (int i = 0; i < LENGTH; i++)
        yoke_release(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A.matrix, A.matrix, 1, C.matrix));
    let_go();
    give_back(C);
    assert_holds(C, with_diagonal(identity(N), 1 + LENGTH), 0);
    ck_assert(yoke_counter("uploaded_bytes") == 18.0 * TILE_BYTES);
    ck_assert(yoke_counter("downloaded_bytes") < 9.0 * LENGTH / 2 * TILE_BYTES);
}
END_TEST

START_TEST(a_cancelled_writer_still_delivers_what_came_before)
{
    on_the_gpu();
    struct placed A = place_f64(identity(N)), C = place_f64(identity(N));
    for (int round = 2; round < 40; round++) {
        /* Both write the same values, so whatever part of the second runs, C is known. */
        yoke_clear(C.matrix);
        yoke_set_local("devices", "gpu");
        yoke_release(yoke_geadd(YOKE_NO_TRANS, round, A.matrix, 0, C.matrix));
        yoke_set_local("devices", round % 2 ? "gpu" : "cpu");
        yoke_future *second = yoke_laset(YOKE_ALL, 0, round, C.matrix);
        nap(20L * round);
        yoke_cancel(second);
        yoke_wait(second);
        yoke_release(second);
        assert_holds(C, with_diagonal(identity(N), round), 0);
    }
}
END_TEST

START_TEST(page_locked_memory_is_copied_directly_even_if_locked_in_pieces)
{
    enum { BYTES = sizeof(double) * N * N, PIECE = 100 * 4096 };
    on_the_gpu();
    double *data = yoke_malloc(BYTES);
    yoke_matrix *a = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, N, N, data, N);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, a));
    ck_assert(yoke_counter("staged_bytes") == 0);

    cuda_unlock_pages(data);
    ck_assert(cuda_lock_pages(data, PIECE) && cuda_lock_pages((char *)data + PIECE, PIECE));
    for (int tile = TILE; tile >= 50; tile /= 4) {
        set_tile(tile);
        assert_succeeds(yoke_geadd(YOKE_NO_TRANS, 0, yoke_new(YOKE_F64, N, N), 3, a));
    }
    int wrong = 0;
    for (int i = 0; i < N * N; i++)
        wrong += data[i] != 9;
    ck_assert_int_eq(wrong, 0);
}
END_TEST

/* The cores flush it while the bus copies it: by direct dispatch first, and then through StarPU. */
START_TEST(page_locked_memory_may_be_written_just_before_and_freed_just_after)
{
    enum { BYTES = sizeof(double) * N * N, ROUNDS = 20 };
    on_the_gpu();
    set_tile(_i ? 128 : TILE);
    for (int round = 1; round <= ROUNDS; round++) {
        double *a = yoke_malloc(BYTES), *c = yoke_malloc(BYTES);
        yoke_matrix *A = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, N, N, a, N);
        yoke_matrix *C = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, N, N, c, N);
        int beta = round % 2, wrong = 0;
        for (int i = 0; i < N * N; i++)
            a[i] = round, c[i] = i;
        assert_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A, A, beta, C));
        yoke_unwrap(A), yoke_unwrap(C);
        yoke_free(a);
        for (int i = 0; i < N * N; i++)
            wrong += c[i] != N * round * round + beta * i;
        yoke_free(c);
        ck_assert_int_eq(wrong, 0);
    }
}
END_TEST

START_TEST(matrices_may_exceed_the_cap_on_device_memory)
{
    yoke_set("devices", "gpu");
    set_tile(50);
    yoke_set("device_memory", "600k"); /* a fifteenth of the operands */
    struct plain a = random_plain(YOKE_F64, N, N);
    struct placed A = place_f64(a), C = place_f64(a);
    assert_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A.matrix, A.matrix, 1, C.matrix));
    assert_holds(C, sum_of(1, product_of(a, a), 1, a), 8 * N);
    ck_assert_msg(yoke_counter("uploaded_bytes") > 27.0 * TILE_BYTES, "nothing was evicted");

    yoke_set("device_memory", "30k");
    assert_ends(multiply(A.matrix, A.matrix, C.matrix), YOKE_NO_ROUTE, "too few tiles");
    yoke_set("devices", "auto");
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
}
END_TEST

START_TEST(after_a_failed_copy_nothing_from_the_gpu_is_trusted)
{
    on_the_gpu();
    struct placed A = place_f64(identity(N));
    yoke_matrix *owned = yoke_new(YOKE_F64, N, N);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, owned));
    gpus_note_fault("a test broke the bus");
    yoke_set("devices", "auto");
    assert_ends(yoke_lacpy(YOKE_ALL, owned, A.matrix), YOKE_SYSTEM_ERROR,
                "a copy to or from the GPU");
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 2, A.matrix));
    assert_holds(A, with_diagonal(identity(N), 2), 0);
}
END_TEST

START_TEST(small_work_stays_on_the_cores_and_large_work_goes_to_the_gpu)
{
    yoke_set("devices", "auto");
    struct placed small = place_f64(identity(16));
    assert_succeeds(yoke_potrf(YOKE_LOWER, small.matrix));
    ck_assert(yoke_counter("cpu_tasks") == 1 && yoke_counter("gpu_tasks") == 0);
    yoke_matrix *a = yoke_new(YOKE_F32, 4096, 4096);
    assert_succeeds(multiply(a, a, yoke_new(YOKE_F32, 4096, 4096)));
    ck_assert(yoke_counter("gpu_flops") > yoke_counter("cpu_flops"));
}
END_TEST

START_TEST(devices_of_like_speed_share_one_operation)
{
    yoke_set("devices", "auto");
    level_the_devices();
    set_tile(8);
    struct plain a = random_plain(YOKE_F64, 64, 64);
    struct placed A = place_f64(a), C = place_f64(a);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_holds(C, product_of(a, a), 500);
    ck_assert(yoke_counter("cpu_tasks") > 0 && yoke_counter("gpu_tasks") > 0);
}
END_TEST

/* The items whose number ends in 7 fail, on whichever side they land. */
START_TEST(the_cores_and_the_gpu_share_a_batch)
{
    enum { COUNT = 4000, ORDER = 24 };
    yoke_set("devices", "auto");
    level_the_devices();
    set_tile(4L * ORDER);
    struct plain a = positive_definite(YOKE_F64, ORDER), b = random_plain(YOKE_F64, ORDER, 2);
    struct batch A = place_batch_as(_i ? POINTERS : PACKED, YOKE_F64, YOKE_COL_MAJOR,
                                    copies_of(a, COUNT), COUNT);
    struct batch B = place_batch_as(_i ? SIDE_BY_SIDE : SPACED, YOKE_F64, YOKE_ROW_MAJOR,
                                    copies_of(b, COUNT), COUNT);
    for (int i = 7; i < COUNT; i += 10)
        overwrite_item(A, i, with_entry(a, 4, 4, 0));
    yoke_future *solved = yoke_posv(YOKE_LOWER, A.matrix, B.matrix);
    for (int i = 0; i < COUNT; i++) {
        ck_assert_int_eq(yoke_info_at(solved, i), i % 10 == 7 ? 5 : 0);
        if (i % 10 == 7)
            assert_close(YOKE_F64, item_in(B, i), b, 0);
        else
            assert_solves(YOKE_F64, a, item_in(B, i), b);
    }
    ck_assert(yoke_counter("cpu_tasks") > 0 && yoke_counter("gpu_tasks") > 0);
}
END_TEST

START_TEST(a_batch_may_exceed_the_cap_and_an_item_too)
{
    static const int64_t shapes[][2] = {{20, 600}, {200, 3}};
    yoke_set("devices", _i ? "auto" : "gpu");
    yoke_set("device_memory", "1M");
    level_the_devices();
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        int64_t count = shapes[i][1];
        struct plain a = random_plain(YOKE_F64, shapes[i][0], shapes[i][0]),
                     square = product_of(a, a);
        struct batch A = place_batch(YOKE_F64, copies_of(a, count), count),
                     C = place_batch(YOKE_F64, copies_of(a, count), count);
        assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
        for (int64_t item = 0; item < count; item++)
            assert_close(YOKE_F64, item_in(C, item), square, 2000);
        ck_assert_int_eq(yoke_counter("cpu_tasks") > 0, _i || i);
        ck_assert_double_gt(yoke_counter("gpu_tasks"), 0);
    }
}
END_TEST

START_TEST(a_shared_input_is_not_copied_for_every_item)
{
    enum { ORDER = 256, COUNT = 4096 };
    struct placed one = place_f64(identity(ORDER));
    yoke_matrix *A =
        yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, ORDER, ORDER, first_of(one), one.ld, 0, COUNT);
    struct plain b = random_plain(YOKE_F64, ORDER, 1);
    struct batch B = place_batch(YOKE_F64, copies_of(b, COUNT), COUNT);
    yoke_set("devices", "gpu");
    set_tile(1024);
    assert_succeeds(yoke_trmm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_NON_UNIT, 2, A, B.matrix));
    assert_close(YOKE_F64, item_in(B, COUNT - 1), sum_of(2, b, 0, b), 0);
    ck_assert_int_lt(cuda_memory_peak(gpus.used[0]), 200 * MIB);
}
END_TEST

START_TEST(gemv_and_spmm_run_where_their_matrix_is)
{
    enum { ORDER = 6000, SPARSE = 1000000, PRODUCTS = 5 };
    const int64_t n = _i ? SPARSE : ORDER;
    double *a = lasting(sizeof *a * (_i ? n : n * n)), *ones = lasting(n * sizeof *ones);
    int32_t *indices = lasting((n + 1) * sizeof *indices);
    for (int i = 0; i < n; i++) {
        a[_i ? i : i + i * n] = 2;
        indices[i + 1] = i + 1;
    }
    yoke_matrix *A = _i ? yoke_wrap_csr(YOKE_F64, YOKE_I32, 0, n, n, n, indices, indices, a)
                        : yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, n, n, a, n);
    yoke_matrix *x[] = {yoke_new(YOKE_F64, n, 1), yoke_new(YOKE_F64, n, 1)};
    yoke_matrix *result = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, n, 1, ones, n);
    __typeof__(yoke_gemv) *product = _i ? yoke_spmm : yoke_gemv;
    yoke_set("devices", "auto");
    ck_assert_int_gt(yoke_gpu_count(), 0);
    cost_set_up(16); /* fewer cores lose to the upload */
    assert_succeeds(product(YOKE_NO_TRANS, 1, A, x[0], 0, result));
    ck_assert_double_eq(yoke_counter("uploaded_bytes"), 0);

    yoke_keep(A, true);
    yoke_release(yoke_laset(YOKE_ALL, 1, 1, x[0]));
    for (int i = 0; i < PRODUCTS; i++)
        assert_succeeds(product(YOKE_NO_TRANS + i % 2, 1, A, x[i % 2], 0, x[1 - i % 2]));
    assert_succeeds(yoke_lacpy(YOKE_ALL, x[1], result));
    ck_assert(ones[0] == 32 && ones[n - 1] == 32);
    ck_assert_double_eq(yoke_counter("gpu_flops"), 2.0 * PRODUCTS * (double)(_i ? n : n * n));
    ck_assert_double_lt(yoke_counter("uploaded_bytes"), _i ? 40.0 * SPARSE : 9.0 * ORDER * ORDER);
}
END_TEST

START_TEST(large_factorizations_need_little_workspace)
{
    enum { ORDER = 16384 };
    yoke_set("arithmetic", "native"); /* residues take memory only where there is some to spare */
    const double bytes = sizeof(float) * (double)ORDER * ORDER;
    float *a = lasting((size_t)bytes), *column = lasting(ORDER * sizeof *column);
    for (int64_t i = 0; i < ORDER; i++)
        a[i + (i * 5 % ORDER) * ORDER] = 2;
    yoke_matrix *A = yoke_wrap(YOKE_F32, YOKE_COL_MAJOR, ORDER, ORDER, a, ORDER);
    assert_succeeds(yoke_geqrf(A, yoke_wrap(YOKE_F32, YOKE_COL_MAJOR, ORDER, 1, column, ORDER)));
    for (int64_t i = 0; i < ORDER; i++)
        if (fabsf(a[i + i * ORDER]) != 2)
            ck_abort_msg("entry %ld of R's diagonal is %g", i, a[i + i * ORDER]);
    assert_succeeds(yoke_getrf(A, yoke_new(YOKE_I32, ORDER, 1)));
    ck_assert_double_gt((double)cuda_memory_peak(gpus.used[0]), bytes);
    ck_assert_double_lt((double)cuda_memory_peak(gpus.used[0]), 1.25 * bytes);
}
END_TEST

/* Room for the streams' tiles and little more, for one panel at a time, and for all of them. */
START_TEST(panels_wait_for_room_or_go_to_the_cores)
{
    const char *const caps[] = {"700k", "1300k", "3M"};
    for (int i = 0; i < COUNT_OF(caps); i++) {
        struct plain a = random_plain(YOKE_F64, N, N), b = random_plain(YOKE_F64, N, 3);
        struct placed A[] = {place_f64(a), place_f64(a)}, B[] = {place_f64(b), place_f64(b)};
        double on_cores = yoke_counter("cpu_tasks");
        yoke_set("devices", "gpu");
        yoke_set("device_memory", caps[i]);
        set_tile(64);
        yoke_future *by_lu = yoke_gesv(A[0].matrix, yoke_new(YOKE_I64, N, 1), B[0].matrix);
        assert_succeeds(yoke_gels(YOKE_NO_TRANS, A[1].matrix, B[1].matrix));
        assert_succeeds(by_lu);
        assert_solves(YOKE_F64, a, contents(B[0]), b);
        assert_solves(YOKE_F64, a, contents(B[1]), b);
        ck_assert_int_eq(yoke_counter("cpu_tasks") - on_cores > 2,
                         i == 0); /* gels fetches two norms */
    }
}
END_TEST

/* With the GPU's wide tiles, the cores would take five times as long over the panels. */
START_TEST(a_factorization_of_middling_size_goes_to_a_strong_gpu)
{
    struct placed A = place_f64(positive_definite(YOKE_F64, 2048));
    yoke_set("devices", "auto");
    assert_succeeds(yoke_getrf(A.matrix, yoke_new(YOKE_I32, 2048, 1)));
    ck_assert_double_gt(yoke_counter("gpu_flops"), 0);
    ck_assert(yoke_counter("cpu_flops") == 0 || !cost_gpu_dwarfs_cores(YOKE_F64));
}
END_TEST

START_TEST(products_go_on_while_cusolver_blocks)
{
    enum { ORDER = 8192 };
    yoke_set("devices", "gpu");
    yoke_set("eigensolver", "library");
    struct placed unit = place_f64(identity(9)), C = place_output(YOKE_F64, 9, 9);
    assert_succeeds(multiply(unit.matrix, unit.matrix, C.matrix));
    double *a = lasting(sizeof *a * ORDER * ORDER);
    for (int64_t i = 0; i < ORDER; i++)
        a[i + i * ORDER] = a[ORDER - 1 + i * ORDER] = (double)(i % 97);
    yoke_future *large = yoke_syev(YOKE_VECTORS, YOKE_LOWER,
                                   yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, ORDER, ORDER, a, ORDER),
                                   yoke_new(YOKE_F64, ORDER, 1));
    /* Its workspace shows that it has begun. */
    while (!yoke_test(large) &&
           cuda_memory_peak(gpus.used[0]) < 4L * (int64_t)sizeof *a * ORDER * ORDER)
        nap(200);
    assert_succeeds(multiply(unit.matrix, unit.matrix, C.matrix));
    ck_assert_msg(yoke_counter("gpu_flops") < (double)ORDER * ORDER * ORDER, "syev ended first");
    assert_succeeds(large);
}
END_TEST

static int64_t refinements_in(yoke_factor_precision precision, struct plain a, struct plain b)
{
    struct placed A = place_f64(a), B = place_f64(b), X = place_output(YOKE_F64, b.rows, b.cols);
    struct indices count = place_indices(1);
    assert_succeeds(yoke_gesv_mixed(precision, A.matrix, yoke_new(YOKE_I32, a.rows, 1), B.matrix,
                                    X.matrix, count.matrix));
    assert_solves(YOKE_F64, a, contents(X), b);
    return index_at(count, 0);
}

/* Its rougher factors need more steps, on a GPU that has it. */
START_TEST(tf32_is_used_only_when_asked_for)
{
    struct plain a = with_diagonal(random_plain(YOKE_F64, 1024, 1024), 24);
    struct plain b = random_plain(YOKE_F64, 1024, 2);
    yoke_set("devices", "gpu");
    set_tile(256);
    int64_t in_tf32 = refinements_in(YOKE_FACTOR_IN_TF32, a, b);
    int64_t in_fp32 = refinements_in(YOKE_FACTOR_IN_FP32, a, b);
    int generation = 0;
#ifdef YOKE_WITH_CUDA
    cudaDeviceGetAttribute(&generation, cudaDevAttrComputeCapabilityMajor, 0);
#endif
    ck_assert_int_gt(in_fp32, 0);
    ck_assert_int_eq(in_tf32 > in_fp32, generation >= 8);
}
END_TEST

static void apply_sweeps(struct dag *dag, const struct arguments *args)
{
    submit_sweeps(dag, args->a, args->c.cols, args->c);
}

/* As many blocks as a complex eigenproblem of order 65,536 has in one task. With a tau of 2 and no
 * other entry, a reflector negates its first row. */
START_TEST(sweeps_may_have_more_blocks_than_one_launch_takes)
{
    enum { WIDTH = 8, STEPS = 512, SWEEPS = 1024, ROWS = WIDTH * STEPS, COLS = STEPS * SWEEPS };
    ck_assert_int_eq(yoke_set("devices", "gpu"), YOKE_OK);
    set_tile(ROWS);
    static float reflectors[COLS][WIDTH];
    struct plain x = random_plain(YOKE_F32, ROWS, 1);
    struct placed X = place(YOKE_F32, YOKE_COL_MAJOR, x);
    for (int step = 0; step < STEPS; step++)
        for (int sweep = 0, row = step * WIDTH; sweep < SWEEPS && row < ROWS; sweep++, row++)
            if (random_below(2))
                reflectors[step * SWEEPS + sweep][0] = 2, AT(x, row, 0) *= -1;
    yoke_matrix *H = yoke_wrap(YOKE_F32, YOKE_COL_MAJOR, WIDTH, COLS, reflectors, WIDTH);
    struct request call = call_begin(GEMM);
    while (call_next_shape(&call)) {
        struct arguments all = {.a = call_matrix(&call, 1, "H", H, READS)};
        all.c = call_matrix(&call, 2, "X", X.matrix, READS | WRITES);
        call_describe(&call, apply_sweeps, all, (struct sizes){.m = ROWS, .n = 1, .k = SWEEPS});
    }
    assert_succeeds(call_submit(&call));
    assert_holds(X, x, 0);
    ck_assert(yoke_counter("cpu_tasks") == 0 && yoke_counter("gpu_tasks") == 1);
    ck_assert_int_eq(yoke_unwrap(H), YOKE_OK);
}
END_TEST

SUITE(gpu, DEFAULT_MODE, ON_A_GPU(a_shared_input_is_not_copied_for_every_item),
      TIMES_ON_A_GPU(the_cores_and_the_gpu_share_a_batch, 2),
      TIMES_ON_A_GPU(gemv_and_spmm_run_where_their_matrix_is, 2),
      TIMES_ON_A_GPU(a_batch_may_exceed_the_cap_and_an_item_too, 2),
      ON_A_REAL_GPU(products_go_on_while_cusolver_blocks),
      ON_A_REAL_GPU(tf32_is_used_only_when_asked_for),
      ON_A_GPU(a_factorization_of_middling_size_goes_to_a_strong_gpu),
      ON_A_REAL_GPU(large_factorizations_need_little_workspace),
      ON_A_GPU(panels_wait_for_room_or_go_to_the_cores),
      TIMES_ON_A_GPU(only_what_is_needed_moves, 2), ON_A_GPU(tiles_stay_on_the_gpu_along_a_chain),
      ON_A_GPU(a_cancelled_writer_still_delivers_what_came_before),
      ON_A_GPU(page_locked_memory_is_copied_directly_even_if_locked_in_pieces),
      TIMES_ON_A_GPU(page_locked_memory_may_be_written_just_before_and_freed_just_after, 2),
      ON_A_GPU(matrices_may_exceed_the_cap_on_device_memory),
      ON_A_GPU(after_a_failed_copy_nothing_from_the_gpu_is_trusted),
      ON_A_GPU(small_work_stays_on_the_cores_and_large_work_goes_to_the_gpu),
      WITH_DEVICE_MEMORY(sweeps_may_have_more_blocks_than_one_launch_takes, 1),
      ON_A_GPU(devices_of_like_speed_share_one_operation));

/* Operands many times the cap on device memory. These need a GPU, of any back end. */
#include "../support/batches.h"

#include "runtime/machine/gpu_memory.h"
#include "runtime/machine/gpus.h"

enum { TILE = 8, SIDE = 16, N = SIDE * TILE - 3, FIT = 60 };

static yoke_type type = YOKE_F64;

static void cap_at(int64_t tiles)
{
    cap_the_gpus(tiles, type);
    set_tile(TILE);
}

static double tiles_counted(const char *counter)
{
    return yoke_counter(counter) / (double)(element_bytes(type) * TILE * TILE);
}

/* With no reuse, each task would take up a tile or two. */
static void assert_tiles_were_reused(double tasks_for_each_upload)
{
    double copies = tiles_counted("uploaded_bytes") + tiles_counted("peer_bytes");
    ck_assert_double_gt(yoke_counter("evicted_bytes"), 0);
    ck_assert_double_gt(yoke_counter("gpu_tasks") / copies * yoke_gpu_count(),
                        tasks_for_each_upload);
}

static struct placed place_either_way(struct plain values)
{
    return place(type, YOKE_ROW_MAJOR + random_below(2), values);
}

START_TEST(products_work_in_blocks)
{
    type = TYPE;
    cap_at(FIT);
    struct plain a = positive_definite(type, N), b = random_plain(type, N, N), expected;
    struct placed A = place_either_way(a), B = place_either_way(b), C = place_either_way(b);
    struct plain ab = product_of(a, adjoint_of(b));
    if (_i == 0) {
        assert_succeeds(
            yoke_gemm(YOKE_NO_TRANS, YOKE_CONJ_TRANS, 2, A.matrix, B.matrix, 0, C.matrix));
        expected = sum_of(2, ab, 0, b);
    } else if (_i == 1) {
        assert_succeeds(yoke_syrk(YOKE_LOWER, YOKE_TRANS, 1, B.matrix, -1, C.matrix));
        expected = merged(YOKE_LOWER, sum_of(1, product_of(adjoint_of(b), b), -1, b), b);
    } else if (_i == 2) {
        assert_succeeds(yoke_hemm(YOKE_RIGHT, YOKE_UPPER, 1, A.matrix, B.matrix, 2, C.matrix));
        expected = sum_of(1, product_of(b, a), 2, b);
    } else {
        assert_succeeds(yoke_syr2k(YOKE_UPPER, YOKE_NO_TRANS, 1, A.matrix, B.matrix, 3, C.matrix));
        ab = product_of(a, op_of(YOKE_TRANS, b));
        expected = merged(YOKE_UPPER, sum_of(1, sum_of(1, ab, 1, op_of(YOKE_TRANS, ab)), 3, b), b);
    }
    assert_small(distance_from(type, contents(C), expected));
    assert_holds(B, b, 0);
    assert_tiles_were_reused(1.5);
}
END_TEST

START_TEST(triangles_work_in_slabs)
{
    cap_at(FIT);
    yoke_uplo uplo = YOKE_UPPER + _i;
    struct plain a = triangle_of(uplo, with_diagonal(random_plain(type, N, N), N));
    struct plain b = random_plain(type, N, N - 20);
    struct placed A = place_as_view(type, YOKE_COL_MAJOR, only(uplo, a)), B = place_f64(b);
    assert_succeeds(
        yoke_trmm(YOKE_LEFT, uplo, YOKE_NO_TRANS, YOKE_NON_UNIT, 2, A.matrix, B.matrix));
    assert_small(distance_from(type, contents(B), sum_of(2, product_of(a, b), 0, b)));
    assert_succeeds(
        yoke_trsm(YOKE_LEFT, uplo, YOKE_NO_TRANS, YOKE_NON_UNIT, 0.5, A.matrix, B.matrix));
    assert_holds(B, b, 8 * N);
    assert_tiles_were_reused(1.5);
}
END_TEST

START_TEST(cholesky_works_in_slabs_and_names_the_minor_that_fails)
{
    cap_at(FIT);
    struct plain a = positive_definite(type, N), b = random_plain(type, N, 20);
    struct placed A = place_either_way(a), B = place_f64(b);
    assert_succeeds(yoke_posv(YOKE_UPPER + _i, A.matrix, B.matrix));
    assert_solves(type, a, contents(B), b);
    assert_tiles_were_reused(1.5);

    overwrite(A, with_entry(a, N - 9, N - 9, -1));
    overwrite(B, b);
    assert_ends(yoke_posv(YOKE_UPPER + _i, A.matrix, B.matrix), YOKE_NOT_POSITIVE_DEFINITE,
                "order 117");
    assert_holds(B, b, 0);
}
END_TEST

/* The first leaves room for several panels, and the second for none. */
static const int64_t panel_caps[] = {7L * SIDE, 21};

START_TEST(lu_works_in_slabs)
{
    cap_at(panel_caps[_i]);
    struct plain a = random_plain(type, N, N), b = random_plain(type, N, 20);
    struct placed A = place_either_way(a), B = place_f64(b);
    assert_succeeds(yoke_gesv(A.matrix, yoke_new(YOKE_I64, N, 1), B.matrix));
    assert_solves(type, a, contents(B), b);
    assert_tiles_were_reused(_i ? 0.3 : 1.2);
}
END_TEST

START_TEST(qr_and_its_q_work_in_slabs)
{
    cap_at(panel_caps[_i]);
    struct plain a = random_plain(type, N, N - 10 + 20 * _i);
    struct placed A = place_either_way(a), C = place_f64(a);
    yoke_matrix *tau = yoke_new(type, smaller(a.rows, a.cols), 1);
    yoke_release(yoke_geqrf(A.matrix, tau));
    yoke_matrix *v = yoke_view(A.matrix, 0, 0, N, smaller(a.rows, a.cols));
    assert_succeeds(yoke_ormqr(YOKE_LEFT, YOKE_TRANS, v, tau, C.matrix));
    assert_small(distance_from(type, contents(C), triangle_of(YOKE_UPPER, contents(A))));
    assert_tiles_were_reused(_i ? 0.3 : 1.2);
}
END_TEST

START_TEST(a_batch_passes_through)
{
    enum { ORDER = 4, COUNT = 40 * FIT };
    cap_at(FIT);
    struct plain a = random_plain(type, ORDER, ORDER);
    struct batch A =
        place_batch_as(_i ? POINTERS : SPACED, type, YOKE_COL_MAJOR, copies_of(a, COUNT), COUNT);
    struct batch C =
        place_batch_as(_i ? PADDED : PACKED, type, YOKE_ROW_MAJOR, copies_of(a, COUNT), COUNT);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    for (int i = 0; i < COUNT; i++)
        assert_close(type, item_in(C, i), product_of(a, a), 50);
    give_back_batch(C, YOKE_OK);
    assert_tiles_were_reused(0.9);
}
END_TEST

/* OpenCL leaves it to the cores. */
START_TEST(a_sparse_matrix_passes_through)
{
    enum { ROWS = 100, EACH = 200, COLS = 16 };
    cap_at(FIT);
    int32_t *starts = lasting((ROWS + 1) * sizeof *starts);
    int32_t *columns = lasting(sizeof *columns * ROWS * EACH);
    struct plain dense = constant(ROWS, (int64_t)COLS * EACH, 0),
                 b = random_plain(type, dense.cols, 1);
    double *values = lasting(sizeof *values * ROWS * EACH);
    for (int k = 0; k < ROWS * EACH; k++) {
        columns[k] = k % EACH * COLS / 2 + (int)random_below(COLS / 2);
        AT(dense, k / EACH, columns[k]) = values[k] = k % 7 - 3;
        starts[k / EACH + 1] = k + 1;
    }
    yoke_set("device_memory", "160k");
    struct placed B = place_f64(b), C = place_output(type, ROWS, 1);
    assert_succeeds(yoke_spmm(
        YOKE_NO_TRANS, 1,
        yoke_wrap_csr(type, YOKE_I32, 0, ROWS, dense.cols, starts[ROWS], starts, columns, values),
        B.matrix, 0, C.matrix));
    assert_holds(C, product_of(dense, b), 30 * EACH);
    ck_assert_int_eq(yoke_counter("evicted_bytes") > 0, gpus_of(CUDA_BACK_END) != 0);
}
END_TEST

START_TEST(a_chain_shares_the_room_and_can_be_cancelled)
{
    cap_at(FIT);
    struct plain a = random_plain(type, N, N);
    struct placed A = place_f64(a), unit = place_f64(identity(N)), C = place_output(type, N, N);
    yoke_matrix *owned = yoke_new(type, N, N), *doomed = yoke_new(type, N, N);
    yoke_release(multiply(unit.matrix, A.matrix, owned));
    yoke_future *cancelled = multiply(A.matrix, A.matrix, doomed);
    yoke_future *last = multiply(owned, unit.matrix, C.matrix);
    while (yoke_counter("evicted_bytes") == 0)
        nap(100);
    yoke_cancel(cancelled);
    assert_succeeds(last);
    ck_assert(yoke_wait(cancelled) == YOKE_CANCELLED || yoke_wait(cancelled) == YOKE_OK);
    assert_holds(C, a, 0);
}
END_TEST

static int64_t bytes_on_gpus(void)
{
    int64_t bytes = 0;
    FOR_EACH_GPU (gpu, ALL_GPUS)
        bytes += gpu_tile_bytes(gpu);
    return bytes;
}

START_TEST(trimming_frees_all_that_is_idle_and_loses_nothing)
{
    favour_the_gpus();
    set_tile(4L * TILE);
    struct plain a = random_plain(type, N, N);
    struct placed A = place_f64(a), C = place_output(type, N, N);
    yoke_matrix *owned = yoke_new(type, N, N), *busy = yoke_new(type, TILE, TILE);
    yoke_keep(A.matrix, true);
    assert_succeeds(yoke_geadd(YOKE_NO_TRANS, 2, A.matrix, 0, owned));
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, busy));
    ck_assert_int_ge(bytes_on_gpus(), 2L * N * N * 8);
    yoke_future *held = hold_back(busy);
    ck_assert_int_eq(yoke_trim(), YOKE_OK);
    ck_assert_int_eq(bytes_on_gpus(), 8L * TILE * TILE);
    let_go();
    assert_succeeds(held);
    ck_assert_int_eq(yoke_trim(), YOKE_OK);
    ck_assert_int_eq(bytes_on_gpus(), 0);

    yoke_release(yoke_geadd(YOKE_NO_TRANS, 1, A.matrix, 1, owned));
    assert_succeeds(yoke_lacpy(YOKE_ALL, owned, C.matrix));
    assert_holds(C, sum_of(3, a, 0, a), 4);
}
END_TEST

START_TEST(a_cap_too_small_for_a_tile_is_explained_and_the_cores_work)
{
    yoke_set("devices", "auto");
    favour_the_gpus();
    yoke_set("device_memory", "100k");
    struct plain a = random_plain(type, 200, 200);
    struct placed A = place_f64(a), C = place_f64(a);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    assert_product(type, a, a, contents(C));
    ck_assert_double_eq(yoke_counter("gpu_tasks"), 0);
    ck_assert(
        strstr(yoke_describe(), "device_memory is too small: tiles of order 128 need 2.4 MiB"));
    ck_assert(strstr(yoke_describe(), "their work runs on the cores"));
    yoke_set("devices", "gpu");
    assert_ends(multiply(A.matrix, A.matrix, C.matrix), YOKE_NO_ROUTE, "too few tiles");
    ck_assert(strstr(yoke_describe(), "their work fails"));
}
END_TEST

SUITE(out_of_core, DEFAULT_MODE, TIMES_ON_A_GPU(products_work_in_blocks, 4),
      TIMES_ON_A_GPU(triangles_work_in_slabs, 2),
      TIMES_ON_A_GPU(cholesky_works_in_slabs_and_names_the_minor_that_fails, 2),
      TIMES_ON_A_GPU(lu_works_in_slabs, 2), TIMES_ON_A_GPU(qr_and_its_q_work_in_slabs, 2),
      TIMES_ON_A_GPU(a_batch_passes_through, 2), ON_A_GPU(a_sparse_matrix_passes_through),
      ON_A_GPU(a_chain_shares_the_room_and_can_be_cancelled),
      ON_A_GPU(trimming_frees_all_that_is_idle_and_loses_nothing),
      ON_A_GPU(a_cap_too_small_for_a_tile_is_explained_and_the_cores_work));

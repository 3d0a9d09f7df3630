/* Small calls that skip StarPU. The numerical suites reach them too, with devices=gpu. */
#include "../support/dropin_support.h"
#include "../support/residuals.h"

#include "runtime/device/cuda_api.h"

#include <unistd.h>

enum { N = 96, TILE = 32 };

static void begin(void)
{
    printed();
    yoke_set("devices", "gpu");
    yoke_set("verbose", "on");
    set_tile(TILE);
}

/* Whether a call has taken that way since the last time. */
static bool went_directly(void)
{
    bool went = strstr(printed(), "without StarPU");
    ck_assert(ftruncate(STDERR_FILENO, 0) == 0 && lseek(STDERR_FILENO, 0, SEEK_SET) == 0);
    return went;
}

static bool squares_directly(struct placed a, struct placed c)
{
    overwrite(c, identity(N));
    assert_succeeds(multiply(a.matrix, a.matrix, c.matrix));
    assert_holds(c, product_of(contents(a), contents(a)), 8 * N);
    return went_directly();
}

START_TEST(only_a_small_call_that_is_alone_is_dispatched_directly)
{
    begin();
    struct placed A = place_f64(random_plain(YOKE_F64, N, N)), C = place_f64(identity(N));
    ck_assert(squares_directly(A, C));
    set_tile(8);
    ck_assert(!squares_directly(A, C));
    set_tile(TILE);
    yoke_set("device_memory", "1M");
    ck_assert(!squares_directly(A, C));
    yoke_set("device_memory", NULL);
    yoke_keep(A.matrix, true);
    ck_assert(!squares_directly(A, C));
    yoke_keep(A.matrix, false);
    overwrite(A, random_plain(YOKE_F64, N, N));
    ck_assert(squares_directly(A, C));
    yoke_release(hold_back(place_f64(identity(N)).matrix));
    ck_assert(!squares_directly(A, C));
    let_go();
}
END_TEST

START_TEST(a_failed_direct_solve_has_its_info_and_leaves_the_right_hand_side)
{
    begin();
    struct plain b = random_plain(YOKE_F64, N, 5);
    for (int64_t bad = 0; bad < N; bad += TILE - 1) {
        struct placed A = place_f64(with_entry(identity(N), bad, bad, 0)), B = place_f64(b);
        yoke_future *solved = _i ? yoke_gesv(A.matrix, place_indices(N).matrix, B.matrix)
                                 : yoke_posv(YOKE_LOWER, A.matrix, B.matrix);
        ck_assert_int_eq(yoke_info(solved), bad + 1);
        ck_assert(went_directly());
        assert_holds(B, b, 0);
        yoke_release(solved);
    }
}
END_TEST

START_TEST(a_direct_eigenproblem_leaves_a_matrix_that_is_not_finite_alone)
{
    begin();
    const struct plain a = with_entry(random_plain(YOKE_F64, N, N), N - 1, 1, INFINITY);
    struct placed A = place_f64(a), W = place_f64(random_plain(YOKE_F64, N, 1));
    assert_ends(yoke_syev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix), YOKE_NOT_FINITE, "");
    ck_assert(went_directly());
    assert_holds(A, a, 0);
}
END_TEST

START_TEST(no_row_is_swapped_by_a_bad_pivot)
{
    begin();
    struct plain b = random_plain(YOKE_F64, N, 5);
    struct placed A = place_f64(identity(N)), B = place_f64(b);
    struct indices pivots = place_indices(N);
    for (int64_t i = 0; i < N; i++)
        set_index(pivots, i, i < N - 1 ? N : 1000000000);
    assert_ends(yoke_getrs(YOKE_NO_TRANS, A.matrix, pivots.matrix, B.matrix), YOKE_INVALID_ARGUMENT,
                "entry 96 of pivots");
    ck_assert(went_directly());
    assert_holds(B, b, 0);
}
END_TEST

/* The first results are complete long before the last tiles go up. */
START_TEST(a_solve_of_many_tiles_is_dispatched_directly)
{
    enum { ROWS = 4 * TILE, COLS = 6 * TILE };
    begin();
    struct plain a = triangle_of(YOKE_LOWER, positive_definite(YOKE_F64, ROWS));
    struct plain b = random_plain(YOKE_F64, ROWS, COLS);
    struct placed A = place_f64(a), B = place_f64(b);
    for (int round = 0; round < 3; round++) {
        overwrite(B, b);
        assert_succeeds(
            yoke_trsm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_NON_UNIT, 1, A.matrix, B.matrix));
        ck_assert(went_directly());
        assert_solves(YOKE_F64, a, contents(B), b);
    }
}
END_TEST

/* They arrive before it is planned, while it runs, and after its end. */
START_TEST(later_calls_follow_a_direct_one)
{
    begin();
    struct plain a = random_plain(YOKE_F64, N, N), square = product_of(a, a);
    struct placed A = place_f64(a), C = place_f64(a), D = place_f64(a), E = place_f64(a);
    int directs = 0;
    for (int round = 0; round < 60; round++) {
        overwrite(A, a);
        overwrite(C, a);
        yoke_set_local("devices", "gpu");
        yoke_release(multiply(A.matrix, A.matrix, C.matrix));
        nap(10L * round);
        yoke_set_local("devices", round % 2 ? "gpu" : "cpu");
        yoke_release(multiply(A.matrix, A.matrix, D.matrix));
        yoke_release(yoke_geadd(YOKE_NO_TRANS, -1, D.matrix, 2, C.matrix));
        yoke_future *cleared = yoke_laset(YOKE_ALL, 0, 1, A.matrix);
        assert_succeeds(yoke_lacpy(YOKE_ALL, C.matrix, E.matrix));
        assert_succeeds(cleared);
        assert_holds(E, square, 24 * N);
        assert_holds(A, identity(N), 0);
        directs += went_directly();
    }
    ck_assert_int_gt(directs, 0);
}
END_TEST

/* A kernel writes it, unless a page in the middle is not locked. */
START_TEST(a_triangle_returns_to_page_locked_memory_and_nothing_else_does)
{
    enum { ORDER = 301, LD = ORDER + 2 * FRAME, PAGE = 4096 };
    const yoke_type type = (const yoke_type[]){YOKE_F32, YOKE_F64, YOKE_CF32, YOKE_CF64}[_i % 4];
    const yoke_uplo uplo = _i / 4 % 2 ? YOKE_LOWER : YOKE_UPPER;
    const int64_t bytes = round_up(element_bytes(type) * LD * LD, PAGE), hole = 20L * PAGE;
    begin();
    set_tile(uplo == YOKE_LOWER ? 128 : 512);
    struct placed C = {.type = type,
                       .layout = YOKE_COL_MAJOR,
                       .rows = ORDER,
                       .cols = ORDER,
                       .ld = LD,
                       .memory = yoke_malloc(bytes)};
    if (_i >= 8) {
        cuda_unlock_pages(C.memory);
        ck_assert(cuda_lock_pages(C.memory, hole) &&
                  cuda_lock_pages((char *)C.memory + hole + PAGE, bytes - hole - PAGE));
    }
    struct plain a = random_plain(type, ORDER, 8), c = random_plain(type, ORDER, ORDER);
    memset(C.memory, 0xff, bytes); /* the frame must be NaN */
    overwrite(C, c);
    C.matrix = yoke_wrap(type, C.layout, ORDER, ORDER, first_of(C), LD);
    assert_succeeds(
        yoke_syrk(uplo, YOKE_NO_TRANS, 1, place(type, C.layout, a).matrix, 0, C.matrix));
    ck_assert(went_directly());
    assert_holds(C, merged(uplo, product_of(a, op_of(YOKE_TRANS, a)), c), 64);
}
END_TEST

SUITE(direct, DEFAULT_MODE, ON_A_GPU(only_a_small_call_that_is_alone_is_dispatched_directly),
      TIMES_ON_A_GPU(a_failed_direct_solve_has_its_info_and_leaves_the_right_hand_side, 2),
      ON_A_GPU(a_direct_eigenproblem_leaves_a_matrix_that_is_not_finite_alone),
      ON_A_GPU(no_row_is_swapped_by_a_bad_pivot),
      ON_A_GPU(a_solve_of_many_tiles_is_dispatched_directly),
      TIMES_ON_A_GPU(a_triangle_returns_to_page_locked_memory_and_nothing_else_does, 16),
      ON_A_GPU(later_calls_follow_a_direct_one));

/* Failures, ranks that disagree, and the program's own messages. */
#include "support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ORDER = 30 };

static const struct layout blocks = {.mb = 4, .nb = 4};

static struct distributed square(enum filling filling)
{
    return distribute(YOKE_F64, ORDER, ORDER, blocks, filling, 1);
}

static bool is_last(void)
{
    return world.rank == world.size - 1;
}

static void give_back_unchanged(struct distributed found, enum filling filling, yoke_status mark)
{
    struct distributed original = square(filling);
    check_alike(found, original, 0);
    give_back(original, YOKE_OK);
    give_back(found, mark);
}

static yoke_future *multiply(yoke_scalar alpha, yoke_matrix *A, yoke_matrix *B, yoke_matrix *C)
{
    return yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, alpha, A, B, 0, C);
}

static void first_bad_minor_reaches_every_rank(void)
{
    for (int bad = 0; bad < ORDER; bad += 7) {
        struct distributed a = square(DEFINITE), b = square(NOISE);
        set_entry(a, bad, bad, -1);
        set_entry(a, ORDER - 1, ORDER - 1, -1);
        check_ends(yoke_posv(bad % 2 ? YOKE_UPPER : YOKE_LOWER, a.matrix, b.matrix),
                   YOKE_NOT_POSITIVE_DEFINITE, bad + 1, "is not positive definite");
        give_back(a, YOKE_NOT_POSITIVE_DEFINITE);
        give_back_unchanged(b, NOISE, YOKE_NOT_POSITIVE_DEFINITE);
    }
}

static void failure_follows_the_data_until_cleared(void)
{
    struct distributed a = square(DEFINITE), b = square(NOISE), c = square(NOISE);
    set_entry(a, 21, 21, 0);
    yoke_release(yoke_potrf(YOKE_LOWER, a.matrix));
    check_ends(yoke_potrs(YOKE_LOWER, a.matrix, b.matrix), YOKE_NOT_POSITIVE_DEFINITE, 22,
               "skipped");
    if (!is_last())
        yoke_clear(b.matrix);
    check_ends(multiply(1, b.matrix, b.matrix, c.matrix), YOKE_NOT_POSITIVE_DEFINITE, 22,
               "skipped");
    yoke_clear(b.matrix);
    check_succeeds(multiply(1, b.matrix, b.matrix, c.matrix));
    give_back(a, YOKE_NOT_POSITIVE_DEFINITE);
    give_back_unchanged(b, NOISE, YOKE_OK);
    give_back(c, YOKE_OK);
}

static void zero_pivot_reaches_every_rank(void)
{
    struct distributed a = square(SHUFFLED), alone = square(SHUFFLED), b = square(NOISE);
    for (int i = 0; i < ORDER; i++)
        for (int zeros = 13; zeros < ORDER; zeros += 8) {
            set_entry(a, i, zeros, 0);
            set_entry(alone, i, zeros, 0);
        }
    wrap_pivots(&a);
    wrap_pivots(&alone);
    check_ends(yoke_gesv(a.matrix, a.pivots, b.matrix), YOKE_SINGULAR, 14, "entry 14");
    check_ends(yoke_getrf(alone.matrix, alone.pivots), YOKE_SINGULAR, 14, "entry 14");
    check_alike(a, alone, 10); /* both were factored to the end */
    give_back(a, YOKE_SINGULAR);
    give_back(alone, YOKE_SINGULAR);
    give_back_unchanged(b, NOISE, YOKE_SINGULAR);
}

static void bad_pivots_on_some_ranks_are_refused(void)
{
    struct distributed a = square(SHUFFLED), b = square(NOISE);
    wrap_pivots(&a);
    check_succeeds(yoke_getrf(a.matrix, a.pivots));
    a.ipiv[1] = is_last() ? a.ipiv[1] % ORDER + 1 : a.ipiv[1];
    if (world.cols > 1)
        check_ends(yoke_getrs(YOKE_NO_TRANS, a.matrix, a.pivots, b.matrix), YOKE_INVALID_ARGUMENT,
                   -3, "pivots differs between");
    yoke_clear(b.matrix);
    a.ipiv[1] = yoke_mpi_grid_row(world.grid) == world.rows - 1 ? ORDER + 1 : a.ipiv[1];
    check_ends(yoke_getrs(YOKE_NO_TRANS, a.matrix, a.pivots, b.matrix), YOKE_INVALID_ARGUMENT, -3,
               "is 31");
    give_back(a, YOKE_OK);
    give_back_unchanged(b, NOISE, YOKE_INVALID_ARGUMENT);
}

static void factoring_a_view_again_ends_its_pivots_mark(void)
{
    enum { ABOVE = 99 };
    const struct layout inner = {4, 4, .top = 9, .left = 9};
    struct distributed a = distribute(YOKE_F64, ORDER, ORDER, inner, SHUFFLED, 1);
    a.ipiv[0] = ABOVE;
    wrap_pivots(&a);
    check_ends(yoke_getrf(NULL, a.pivots), YOKE_INVALID_ARGUMENT, -1, "");
    check_succeeds(yoke_getrf(a.matrix, a.pivots));
    check(yoke_unwrap(a.pivots) == YOKE_OK &&
          (yoke_mpi_grid_row(world.grid) > 1 || a.ipiv[0] == ABOVE));
    a.pivots = NULL;
    give_back(a, YOKE_OK);
}

static void arguments_that_differ_fail_everywhere(void)
{
    struct distributed a = square(DEFINITE), b = square(NOISE), c = square(NOISE);
    struct distributed blocked =
        distribute(YOKE_F64, ORDER, ORDER, (struct layout){.mb = 4 + is_last(), .nb = 4}, NOISE, 1);
    yoke_matrix *A = a.matrix, *B = b.matrix, *C = c.matrix,
                *part = yoke_view(A, is_last(), 0, 9, 9);
    const yoke_status bad = YOKE_INVALID_ARGUMENT;
    check_ends(multiply(1 + is_last(), A, B, C), bad, YOKE_INFO_NOT_COMPUTED,
               "alpha differs between ranks");
    check_ends(multiply(1, is_last() ? B : A, is_last() ? A : B, C), bad, -4,
               "A differs between ranks");
    check_ends(multiply(1, A, blocked.matrix, C), bad, -5, "B differs between ranks");
    check_ends(yoke_gemm(YOKE_NO_TRANS + is_last(), YOKE_TRANS, 1, A, B, 0, C), bad,
               YOKE_INFO_NOT_COMPUTED, "trans or diag differs");
    check_ends(is_last() ? yoke_symm(YOKE_LEFT, YOKE_LOWER, 1, A, B, 0, C) : multiply(1, A, B, C),
               bad, YOKE_INFO_NOT_COMPUTED, "different operations");
    yoke_clear(C);
    check_ends(yoke_syrk(YOKE_LOWER, YOKE_TRANS, 1, A, is_last(), C), bad, YOKE_INFO_NOT_COMPUTED,
               "beta differs");
    check_ends(yoke_potrf(YOKE_LOWER, part), bad, -2, "A differs between ranks");
    yoke_clear(A);
    check_ends(yoke_potrf(is_last() ? YOKE_UPPER : YOKE_LOWER, A), bad, YOKE_INFO_NOT_COMPUTED,
               "uplo");
    yoke_unwrap(part);
    give_back_unchanged(a, DEFINITE, bad);
    give_back_unchanged(c, NOISE, bad);
    give_back(b, YOKE_OK);
    give_back(blocked, YOKE_OK);
}

static void refusal_on_one_rank_reaches_the_others(void)
{
    struct distributed a = square(NOISE), c = square(NOISE);
    double data[ORDER * ORDER] = {0};
    yoke_matrix *short_lld =
        yoke_mpi_wrap(world.grid, YOKE_F64, ORDER, ORDER, 4, 4, 0, 0, data, is_last() ? 1 : ORDER);
    yoke_matrix *beyond = yoke_view(a.matrix, is_last(), 0, ORDER, ORDER);
    const yoke_status bad = YOKE_INVALID_ARGUMENT;
    check_ends(multiply(1, short_lld, a.matrix, c.matrix), bad, -4,
               "lld is 1, but this rank holds");
    check_ends(multiply(1, a.matrix, beyond, c.matrix), bad, -5, "does not lie within");
    check_ends(multiply(1, is_last() ? NULL : a.matrix, a.matrix, c.matrix), bad, -4, "A is NULL");
    yoke_set_local("devices", is_last() && yoke_gpu_count() == 0 ? "gpu" : NULL);
    if (yoke_gpu_count() == 0)
        check_ends(multiply(1, a.matrix, a.matrix, c.matrix), YOKE_NO_ROUTE, YOKE_INFO_NOT_COMPUTED,
                   "no route");
    yoke_set_local("devices", NULL);
    yoke_clear(c.matrix);
    yoke_unwrap(short_lld);
    yoke_unwrap(beyond);
    give_back(a, YOKE_OK);
    give_back_unchanged(c, NOISE, YOKE_OK);
}

static void do_nothing(yoke_task *task, void *argument)
{
    (void)task, (void)argument;
}

static void eigenproblems_fail_on_every_rank(void)
{
    const yoke_status bad = YOKE_INVALID_ARGUMENT;
    const int64_t unknown = YOKE_INFO_NOT_COMPUTED;
    struct distributed a = square(DEFINITE), b = square(DEFINITE), z = square(NOISE);
    struct distributed column = distribute(YOKE_F64, ORDER, 1, blocks, NOISE, 0);
    yoke_matrix *W = yoke_new(YOKE_F64, ORDER, 1), *few = yoke_view(W, 0, 0, 3, 1);
    check_ends(yoke_syev(YOKE_VECTORS, YOKE_LOWER, a.matrix, column.matrix), bad, -4,
               "W must be an ordinary matrix");
    yoke_clear(a.matrix);
    if (world.size > 1) {
        check_ends(
            yoke_syevx(YOKE_LOWER, a.matrix, (yoke_subset){.first = is_last()}, few, NULL, NULL),
            bad, unknown, "subset differs");
        yoke_clear(a.matrix);
        check_ends(yoke_syevx(YOKE_LOWER, a.matrix, (yoke_subset){0}, W,
                              is_last() ? z.matrix : NULL, NULL),
                   bad, unknown, "NULL on only some");
        yoke_clear(a.matrix);
        yoke_clear(z.matrix);
    }
    set_entry(b, 17, 17, -1);
    check_ends(yoke_sygv(1, YOKE_VECTORS, YOKE_UPPER, a.matrix, b.matrix, W),
               YOKE_NOT_POSITIVE_DEFINITE, ORDER + 18, "B's leading minor of order 18");
    give_back_unchanged(a, DEFINITE, YOKE_NOT_POSITIVE_DEFINITE);
    set_entry(z, ORDER - 1, 11, NAN);
    check_ends(yoke_syev(YOKE_VECTORS, YOKE_LOWER, z.matrix, W), YOKE_NOT_FINITE, 1, "NaN");
    yoke_unwrap(few);
    yoke_unwrap(W);
    give_back(column, bad);
    give_back(b, YOKE_NOT_POSITIVE_DEFINITE);
    give_back(z, YOKE_NOT_FINITE);
}

static void zero_on_the_diagonal_reaches_every_rank(void)
{
    struct distributed a = square(DEFINITE), original = square(DEFINITE);
    set_entry(a, 22, 22, 0);
    set_entry(original, 22, 22, 0);
    check_ends(yoke_trtri(YOKE_LOWER, YOKE_NON_UNIT, a.matrix), YOKE_SINGULAR, 23, "entry 23");
    check_alike(a, original, 0);
    give_back(a, YOKE_SINGULAR);
    give_back(original, YOKE_OK);
}

static void other_operations_have_no_route(void)
{
    struct distributed a = square(NOISE);
    yoke_matrix *A = a.matrix, *local = yoke_new(YOKE_F64, ORDER, ORDER),
                *tau = yoke_new(YOKE_F64, ORDER, 1);
    const char *words = "no route for distributed matrices";
    check_ends(yoke_lacpy(YOKE_ALL, A, local), YOKE_NO_ROUTE, YOKE_INFO_NOT_COMPUTED, words);
    check_ends(yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, A, tau, NULL, NULL), YOKE_NO_ROUTE,
               YOKE_INFO_NOT_COMPUTED, words);
    check_ends(yoke_prefetch(A), YOKE_NO_ROUTE, YOKE_INFO_NOT_COMPUTED, words);
    check_ends(yoke_submit("gemm", YOKE_EACH_TILE, do_nothing, NULL, NULL, 0, 1, &A,
                           (yoke_access[]){YOKE_WRITE}),
               YOKE_NO_ROUTE, YOKE_INFO_NOT_COMPUTED, words);
    check_ends(multiply(1, A, A, local), YOKE_INVALID_ARGUMENT, -7, "C is not distributed");
    yoke_unwrap(local);
    yoke_unwrap(tau);
    give_back_unchanged(a, NOISE, YOKE_NO_ROUTE);
}

static void check_wrap_fails(yoke_matrix *A, const char *words)
{
    check_ends(yoke_potrf(YOKE_LOWER, A), YOKE_INVALID_ARGUMENT, -2, words);
    yoke_unwrap(A);
}

static void bad_wraps_say_why(void)
{
    double data[1];
    const yoke_mpi_grid *grid = world.grid;
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_F64, -1, 1, 1, 1, 0, 0, data, 1), "m is -1");
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_F64, 1, 1, 1, 0, 0, 0, data, 1), "nb is 0");
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_F64, 1, 1, 1, 1, world.rows, 0, data, 1), "rsrc is");
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_F64, 1, 1, 1, 1, 0, -1, data, 1), "csrc is -1");
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_F64, 1, 1, 1, 1, 0, 0, NULL, 1), "data is NULL");
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_I32, 1, 1, 1, 1, 0, 0, data, 1), "type must be");
    check_wrap_fails(yoke_mpi_wrap(grid, 0, 1, 1, 1, 1, 0, 0, data, 1), "type is 0");
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_F64, 900000, 900000, 1, 1, 0, 0, data, 900000),
                     "the limit is");
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_F64, 90000, 90000, 20000, 20000, 0, 0, data, 90000),
                     "2 GiB");
    check_wrap_fails(yoke_mpi_wrap(NULL, YOKE_F64, 1, 1, 1, 1, 0, 0, data, 1), "grid is NULL");
    check_wrap_fails(yoke_mpi_wrap_descriptor(grid, YOKE_F64, data, NULL), "descriptor is NULL");
    check_wrap_fails(yoke_mpi_wrap_descriptor(grid, YOKE_F64, data, (int[9]){501}), "first entry");
    check_wrap_fails(yoke_mpi_wrap_pivots(NULL, YOKE_I32, data), "must be a distributed");
    check_wrap_fails(yoke_mpi_invalid_matrix(grid, "my reason"), "my reason");
}

static void check_grid_fails(yoke_mpi_grid *grid, const char *words)
{
    check(yoke_mpi_grid_status(grid) == YOKE_INVALID_ARGUMENT &&
          strstr(yoke_last_message(), words));
    check(yoke_mpi_grid_row(grid) == -1 && yoke_mpi_local_rows(grid, 5, 1, 0) == 0);
    check_wrap_fails(yoke_mpi_wrap(grid, YOKE_F64, 0, 0, 1, 1, 0, 0, NULL, 1), words);
    yoke_mpi_grid_release(grid);
}

static void bad_grids_fail_everywhere(void)
{
    const int size = world.size;
    check_grid_fails(yoke_mpi_grid_new(MPI_COMM_NULL, YOKE_ROW_MAJOR, 1, 1), "MPI_COMM_NULL");
    check_grid_fails(yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, 1, size + is_last()),
                     "the grid is 1 x");
    check_grid_fails(yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, -1, -size),
                     "the grid is -1 x");
    check_grid_fails(yoke_mpi_grid_new(MPI_COMM_WORLD, 0, 1, size), "order is 0");
    check_grid_fails(yoke_mpi_grid_new(MPI_COMM_WORLD, YOKE_ROW_MAJOR, is_last() ? size : 1,
                                       is_last() ? 1 : size),
                     "differs between ranks");
}

/* The last rank calls only after it has heard from the first, whose call must have returned. */
static void calls_return_at_once_and_leave_the_programs_messages_alone(void)
{
    struct distributed a = square(NOISE), c = square(NOISE), expected = square(NOISE);
    MPI_Request anything;
    MPI_Status status;
    int heard = -1, arrived = 0, next = (world.rank + 1) % world.size;
    check_succeeds(multiply(2, a.matrix, a.matrix, expected.matrix));
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_last())
        MPI_Recv(&heard, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(&heard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &anything);
    yoke_future *done = multiply(2, a.matrix, a.matrix, c.matrix);
    yoke_cancel(done);
    if (world.rank == 0) {
        check(yoke_wait_for(done, 0.05) == YOKE_PENDING);
        MPI_Send(&next, 1, MPI_INT, world.size - 1, 0, MPI_COMM_WORLD);
    }
    check_succeeds(done);
    MPI_Test(&anything, &arrived, MPI_STATUS_IGNORE);
    check(!arrived);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&next, 1, MPI_INT, next, 42, MPI_COMM_WORLD);
    MPI_Wait(&anything, &status);
    check(heard == world.rank && status.MPI_TAG == 42);
    check_alike(c, expected, 10);
    give_back(a, YOKE_OK);
    give_back(c, YOKE_OK);
    give_back(expected, YOKE_OK);
}

static void one_ranks_promise_holds_or_fails_all(void)
{
    struct distributed a = square(DEFINITE);
    yoke_promise *promise = yoke_promise_new();
    yoke_future *outside = yoke_promise_future(promise);
    if (is_last())
        yoke_release(yoke_after(outside, a.matrix));
    yoke_future *factored = yoke_potrf(YOKE_LOWER, a.matrix);
    check(yoke_wait_for(factored, 0.02) == YOKE_PENDING);
    MPI_Barrier(MPI_COMM_WORLD);
    yoke_promise_fail(promise, "no file");
    check_ends(factored, YOKE_BROKEN_PROMISE, YOKE_INFO_NOT_COMPUTED, "no file");
    yoke_release(outside);
    yoke_promise_release(promise);
    give_back_unchanged(a, DEFINITE, YOKE_BROKEN_PROMISE);
}

/* Each half of the ranks multiplies ones by itself, while all of them have a product under way. */
static void communicators_work_side_by_side(void)
{
    static double ones[ORDER * ORDER], product[ORDER * ORDER];
    MPI_Comm half;
    int size;
    MPI_Comm_split(MPI_COMM_WORLD, world.rank % 2, -world.rank, &half);
    MPI_Comm_size(half, &size);
    yoke_mpi_grid *grid = yoke_mpi_grid_new(half, YOKE_ROW_MAJOR, 1, size);
    MPI_Comm_free(&half);
    for (int i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1 + world.rank % 2;
    yoke_matrix *A = yoke_mpi_wrap(grid, YOKE_F64, ORDER, ORDER, 5, 5, 0, 0, ones, ORDER);
    yoke_matrix *C = yoke_mpi_wrap(grid, YOKE_F64, ORDER, ORDER, 5, 5, 0, 0, product, ORDER);
    int64_t held = ORDER * yoke_mpi_local_cols(grid, ORDER, 5, 0);
    yoke_mpi_grid_release(grid);
    struct distributed a = square(NOISE), c = square(NOISE);
    yoke_future *both[2];
    for (int i = 0; i < 2; i++) /* in either order */
        both[i] = i == is_last() ? multiply(1, A, A, C) : multiply(1, a.matrix, a.matrix, c.matrix);
    check_succeeds(both[0]);
    check_succeeds(both[1]);
    for (int i = 0; i < held; i++)
        check(product[i] == ORDER * ones[0] * ones[0]);
    check_ends(multiply(1, a.matrix, A, c.matrix), YOKE_INVALID_ARGUMENT, -5,
               "another communicator");
    yoke_unwrap(A);
    yoke_unwrap(C);
    give_back(a, YOKE_OK);
    give_back(c, YOKE_INVALID_ARGUMENT);
}

/* Each has its own order, and gives its place to the next when it is done with. */
static void duplicates_are_apart_and_leave_nothing_behind(void)
{
    enum { ROUNDS = 12, ELEMENTS = ORDER * ORDER };
    static double entries[2][2][ELEMENTS];
    int handles[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm twins[2];
        yoke_mpi_grid *grids[2];
        yoke_matrix *A[2], *C[2];
        for (int i = 0; i < 2; i++) {
            MPI_Comm_dup(MPI_COMM_WORLD, &twins[i]);
            grids[i] = yoke_mpi_grid_new(twins[i], YOKE_ROW_MAJOR, 1, world.size);
        }
        handles[round] = MPI_Comm_c2f(twins[1]);
        for (int turn = 0, i = is_last(); turn < 2; turn++, i = !i) {
            for (int at = 0; at < ELEMENTS; at++)
                entries[i][0][at] = 1 + i;
            A[i] = yoke_mpi_wrap(grids[i], YOKE_F64, ORDER, ORDER, ORDER, 3, 0, 0, entries[i][0],
                                 ORDER);
            C[i] = yoke_mpi_wrap(grids[i], YOKE_F64, ORDER, ORDER, ORDER, 3, 0, 0, entries[i][1],
                                 ORDER);
            yoke_release(multiply(1, A[i], A[i], C[i]));
        }
        for (int i = 0; i < 2; i++) {
            check(yoke_unwrap(A[i]) == YOKE_OK && yoke_unwrap(C[i]) == YOKE_OK);
            check(entries[i][1][0] == ORDER * (1 + i) * (1 + i));
            yoke_mpi_grid_release(grids[i]);
            MPI_Comm_free(&twins[i]);
        }
    }
    /* Open MPI gives each the lowest number that is free. */
    check(handles[ROUNDS - 1] < handles[1] + ROUNDS / 2);
}

/* Whether StarPU-MPI listens on a new one depends on how the last operation's messages ended. */
static void new_communicators_are_heard(void)
{
    enum { COUNT = 8 };
    yoke_mpi_grid *usual = world.grid;
    yoke_mpi_grid *grids[COUNT];
    for (int i = 0; i < COUNT; i++) {
        MPI_Comm duplicate;
        MPI_Comm_dup(MPI_COMM_WORLD, &duplicate);
        world.grid = grids[i] = yoke_mpi_grid_new(duplicate, world.order, world.rows, world.cols);
        MPI_Comm_free(&duplicate);
        struct distributed a = square(NOISE), c = square(NOISE);
        check_succeeds(multiply(1, a.matrix, a.matrix, c.matrix));
        give_back(a, YOKE_OK);
        give_back(c, YOKE_OK);
    }
    world.grid = usual;
    for (int i = 0; i < COUNT; i++)
        yoke_mpi_grid_release(grids[i]);
}

static void empty_matrices_are_ordinary(void)
{
    struct distributed none = distribute(YOKE_F64, 0, 0, blocks, NOISE, 1),
                       thin = distribute(YOKE_F64, ORDER, 0, blocks, NOISE, 1);
    struct distributed c = square(NOISE);
    wrap_pivots(&none);
    check_succeeds(yoke_potrf(YOKE_LOWER, none.matrix));
    check_succeeds(yoke_getrf(none.matrix, none.pivots));
    check_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_TRANS, 1, thin.matrix, thin.matrix, -1, c.matrix));
    check_succeeds(yoke_gemm(YOKE_NO_TRANS, YOKE_TRANS, 1, thin.matrix, thin.matrix, -1, c.matrix));
    give_back(none, YOKE_OK);
    give_back(thin, YOKE_OK);
    give_back_unchanged(c, NOISE, YOKE_OK);
}

static void product_sends_each_tile_once_along_its_line(void)
{
    enum { LARGE = 96 };
    struct distributed m[3];
    yoke_set("tile", "1");
    for (int i = 0; i < 3; i++)
        m[i] = distribute(YOKE_F64, LARGE, LARGE, blocks, NOISE, i);
    double sent = -yoke_counter("sent_bytes");
    check_succeeds(multiply(1, m[0].matrix, m[1].matrix, m[2].matrix));
    sent += yoke_counter("sent_bytes");
    MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    check(sent == (world.rows + world.cols - 2.0) * LARGE * LARGE * sizeof(double));
    for (int i = 0; i < 3; i++)
        give_back(m[i], YOKE_OK);
}

const struct test failure_tests[] = {
    TEST(first_bad_minor_reaches_every_rank, 1, false),
    TEST(failure_follows_the_data_until_cleared, 1, false),
    TEST(zero_pivot_reaches_every_rank, 1, false),
    TEST(bad_pivots_on_some_ranks_are_refused, 1, false),
    TEST(arguments_that_differ_fail_everywhere, 2, false),
    TEST(refusal_on_one_rank_reaches_the_others, 1, false),
    TEST(eigenproblems_fail_on_every_rank, 1, false),
    TEST(zero_on_the_diagonal_reaches_every_rank, 1, false),
    TEST(other_operations_have_no_route, 1, false),
    TEST(bad_wraps_say_why, 1, false),
    TEST(bad_grids_fail_everywhere, 2, false),
    TEST(calls_return_at_once_and_leave_the_programs_messages_alone, 2, false),
    TEST(one_ranks_promise_holds_or_fails_all, 1, false),
    TEST(communicators_work_side_by_side, 2, false),
    TEST(duplicates_are_apart_and_leave_nothing_behind, 2, false),
    TEST(factoring_a_view_again_ends_its_pivots_mark, 1, false),
    TEST(new_communicators_are_heard, 2, false),
    TEST(empty_matrices_are_ordinary, 1, false),
    TEST(product_sends_each_tile_once_along_its_line, 1, false),
    {0}};

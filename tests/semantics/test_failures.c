/* A failure follows the data. Each test runs with its operations queued up, and one by one. */
#include "../support/support.h"

enum { N = 12 };

static struct placed A, B, C;
static bool queued;

static yoke_future *paced(yoke_future *future)
{
    if (!queued)
        yoke_wait(future);
    return future;
}

static struct plain indefinite_at(int64_t order)
{
    return with_entry(identity(N), order - 1, order - 1, -1);
}

/* Ends with a factorization of A that fails at order 8. */
static void begin(bool queue_up)
{
    set_tile(5);
    queued = queue_up;
    A = place_f64(indefinite_at(8));
    B = place_f64(identity(N));
    C = place_f64(identity(N));
    if (queued)
        yoke_release(hold_back(A.matrix));
    yoke_release(paced(yoke_potrf(YOKE_LOWER, A.matrix)));
}

static yoke_future *copy(struct placed from, struct placed to)
{
    return paced(yoke_lacpy(YOKE_ALL, from.matrix, to.matrix));
}

#define assert_first_cause(future) assert_ends(future, YOKE_NOT_POSITIVE_DEFINITE, "of order 8 ")

START_TEST(the_first_cause_travels_down_a_chain)
{
    begin(_i);
    struct placed other = place_f64(indefinite_at(2)), unrelated = place_f64(identity(N));
    yoke_release(paced(yoke_potrf(YOKE_LOWER, other.matrix))); /* later, though it ends sooner */
    yoke_release(copy(A, B));
    yoke_future *product = paced(multiply(other.matrix, B.matrix, C.matrix));
    yoke_future *factored = paced(yoke_potrf(YOKE_LOWER, C.matrix));
    assert_succeeds(yoke_potrf(YOKE_LOWER, unrelated.matrix));
    let_go();
    ck_assert_int_eq(yoke_info(factored), 8);
    ck_assert(strstr(yoke_message(factored), "until yoke_clear"));
    assert_first_cause(factored);
    assert_first_cause(product);
    ck_assert_int_eq(yoke_unwrap(C.matrix), YOKE_NOT_POSITIVE_DEFINITE);
    ck_assert(strstr(yoke_last_message(), "yoke_potrf failed: the leading minor of order 8"));
}
END_TEST

START_TEST(clearing_acts_in_submission_order)
{
    begin(_i);
    yoke_future *before = copy(A, B);
    ck_assert_int_eq(yoke_clear(A.matrix), YOKE_OK);
    yoke_future *after = copy(A, C);
    let_go();
    assert_succeeds(after);
    assert_first_cause(before);
    give_back(A);
}
END_TEST

START_TEST(only_overwriting_everything_ends_a_mark)
{
    begin(_i);
    yoke_matrix *most = yoke_view(A.matrix, 0, 0, N, N - 1);
    yoke_future *in_part[] = {paced(yoke_laset(YOKE_ALL, 0, 1, most)),
                              paced(yoke_laset(YOKE_LOWER, 0, 1, A.matrix))};
    yoke_future *still_failed = copy(A, B);
    yoke_future *overwritten = paced(multiply(C.matrix, C.matrix, A.matrix)), *good = copy(A, B);
    let_go();
    assert_succeeds(yoke_all(in_part, 2));
    assert_first_cause(still_failed);
    assert_succeeds(overwritten);
    assert_succeeds(good);
    assert_holds(B, identity(N), 0);
}
END_TEST

START_TEST(a_refusal_marks_its_output_but_not_for_earlier_readers)
{
    begin(_i);
    ck_assert_int_eq(yoke_clear(A.matrix), YOKE_OK);
    yoke_future *earlier = paced(multiply(A.matrix, B.matrix, C.matrix));
    yoke_future *refused = yoke_potrf(YOKE_LOWER, yoke_view(B.matrix, 0, 0, 2, 3));
    ck_assert(yoke_test(refused));
    yoke_future *later = copy(B, C);
    let_go();
    assert_succeeds(earlier);
    assert_ends(later, YOKE_INVALID_ARGUMENT, "because yoke_potrf failed: A is 2 x 3");
    assert_holds(B, identity(N), 0);
}
END_TEST

START_TEST(every_solve_spares_its_right_hand_side)
{
    begin(_i);
    struct plain b = random_plain(YOKE_F64, N, N);
    struct placed D = place_f64(b), E = place_f64(b);
    yoke_release(copy(A, C)); /* the doubt passes through other operations too */
    yoke_future *solves[] = {
        paced(yoke_trsm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_UNIT, 2, A.matrix, D.matrix)),
        paced(yoke_potrs(YOKE_LOWER, C.matrix, E.matrix))};
    let_go();
    assert_first_cause(solves[0]);
    assert_first_cause(solves[1]);
    assert_holds(D, b, 0);
    assert_holds(E, b, 0);
}
END_TEST

START_TEST(writing_a_view_that_could_not_be_made_marks_its_matrix)
{
    struct placed read = place_f64(identity(N)), written = place_f64(identity(N));
    yoke_matrix *from = yoke_view(read.matrix, 1, 1, N, N);
    yoke_matrix *outer = yoke_view(written.matrix, 1, 1, N, N), *to = yoke_view(outer, 0, 0, N, N);
    assert_ends(yoke_lacpy(YOKE_ALL, from, _i ? outer : to), YOKE_INVALID_ARGUMENT, "unusable");
    assert_ends(yoke_potrf(YOKE_LOWER, written.matrix), YOKE_INVALID_ARGUMENT, "yoke_lacpy failed");
    give_back(read);
    ck_assert_int_eq(yoke_unwrap(written.matrix), YOKE_INVALID_ARGUMENT);
    assert_ends(yoke_laset(YOKE_ALL, 0, 0, to), YOKE_INVALID_ARGUMENT, "unusable");
    yoke_unwrap(from), yoke_unwrap(outer), yoke_unwrap(to);
}
END_TEST

START_TEST(a_solver_without_its_matrix_marks_the_other_outputs)
{
    ck_assert_int_eq(yoke_set("profile", "1"), YOKE_OK);
    yoke_matrix *pivots = yoke_new(YOKE_I32, N, 1), *b = yoke_new(YOKE_F64, N, 1);
    assert_ends(yoke_gesv(NULL, pivots, b), YOKE_INVALID_ARGUMENT, "A is NULL");
    ck_assert_int_eq(yoke_unwrap(pivots), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_unwrap(b), YOKE_INVALID_ARGUMENT);
    ck_assert_int_eq(yoke_set("profile", "0"), YOKE_OK);
}
END_TEST

START_TEST(info_is_not_zero_for_a_factorization_that_never_ran)
{
    struct placed A = place_f64(identity(3)), B = place_f64(identity(3));
    yoke_release(hold_back(A.matrix));
    yoke_future *cancelled = yoke_potrf(YOKE_LOWER, A.matrix);
    yoke_future *skipped = yoke_potrs(YOKE_LOWER, A.matrix, B.matrix);
    yoke_cancel(cancelled);
    let_go();
    ck_assert_int_eq(yoke_info(cancelled), YOKE_INFO_NOT_COMPUTED);
    ck_assert_int_eq(yoke_info(skipped), YOKE_INFO_NOT_COMPUTED);
    ck_assert_int_eq(yoke_info_at(skipped, 0), YOKE_INFO_NOT_COMPUTED);
}
END_TEST

SUITE(failures, BOTH_MODE, TIMES(writing_a_view_that_could_not_be_made_marks_its_matrix, 2),
      ONCE(a_solver_without_its_matrix_marks_the_other_outputs),
      TIMES(the_first_cause_travels_down_a_chain, 2), TIMES(clearing_acts_in_submission_order, 2),
      TIMES(only_overwriting_everything_ends_a_mark, 2),
      TIMES(a_refusal_marks_its_output_but_not_for_earlier_readers, 2),
      TIMES(every_solve_spares_its_right_hand_side, 2),
      ONCE(info_is_not_zero_for_a_factorization_that_never_ran));

/* Cases that have broken other libraries, through the drop-in. Netlib's testers cover the variants
 * (tests/outside). */
#include "../support/dropin_support.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { N = 11, WORK = 4000 };

#define ONE scalar(TYPE, 1)
#define ZERO scalar(TYPE, 0)
#define WORKSPACE lasting(WORK * sizeof(double complex))
#define LENGTH ((size_t)1)

START_TEST(a_zero_factor_hides_nan)
{
    hand_everything_over();
    struct plain a = random_plain(TYPE, N, N), nans = constant(N, N, NOT_A_NUMBER);
    struct placed A = in_columns(TYPE, a), C = in_columns(TYPE, nans), X = in_columns(TYPE, nans);
    BLAS(TYPE, gemm, "N", "N", INT(N), INT(N), INT(N), ONE, WITH_LD(A), WITH_LD(A), ZERO,
         WITH_LD(C));
    assert_holds(C, product_of(a, a), 100);
    ck_assert(engine_answered());
    BLAS(TYPE, gemm, "N", "N", INT(N), INT(N), INT(N), ZERO, WITH_LD(X), WITH_LD(X),
         scalar(TYPE, 2), WITH_LD(A));
    assert_holds(A, sum_of(0, nans, 2, a), 0);
    ck_assert(engine_answered());
}
END_TEST

START_TEST(empty_calls_take_null)
{
    hand_everything_over();
    printed();
    int64_t info = 1;
    BLAS(TYPE, gemm, "N", "N", INT(0), INT(5), INT(0), ONE, NULL, INT(1), NULL, INT(1), ZERO, NULL,
         INT(1));
    BLAS(TYPE, trsm, "L", "U", "N", "N", INT(5), INT(0), ONE, NULL, INT(5), NULL, INT(5));
    BLAS(TYPE, getrf, INT(0), INT(5), NULL, INT(1), NULL, &info);
    ck_assert_int_eq(written(info), 0);
    ck_assert_str_eq(printed(), "");
}
END_TEST

START_TEST(what_only_openblas_allows_is_left_to_it)
{
    const yoke_type type = YOKE_F32;
    printed();
    struct placed C = in_columns(type, identity(N));
    BLAS(type, gemm, "N", "N", INT(N), INT(N), INT(0), scalar(type, 1), NULL, INT(N), NULL, INT(0),
         scalar(type, 0), WITH_LD(C));
    assert_holds(C, constant(N, N, 0), 0);
    ck_assert_str_eq(printed(), "");
}
END_TEST

START_TEST(letters_have_either_case_and_only_c_conjugates)
{
    hand_everything_over();
    struct plain a = random_plain(TYPE, N, N), b = random_plain(TYPE, N, N);
    struct placed A = in_columns(TYPE, a), B = in_columns(TYPE, b), C = in_columns(TYPE, a);
    BLAS(TYPE, gemm, "c", "n", INT(N), INT(N), INT(N), ONE, WITH_LD(A), WITH_LD(B), ZERO,
         WITH_LD(C));
    assert_holds(C, product_of(adjoint_of(a), b), 100);
    BLAS(TYPE, gemm, "transpose", "No", INT(N), INT(N), INT(N), ONE, WITH_LD(A), WITH_LD(B), ZERO,
         WITH_LD(C), 9 * LENGTH, 2 * LENGTH);
    assert_holds(C, product_of(op_of(YOKE_TRANS, a), b), 100);
    ck_assert(engine_answered());
}
END_TEST

START_TEST(what_is_not_referenced_may_be_nan_and_stays)
{
    hand_everything_over();
    struct plain a = random_plain(TYPE, N, N), b = random_plain(TYPE, N, N);
    struct plain stored = with_diagonal(only(YOKE_LOWER, a), NOT_A_NUMBER);
    struct placed A = in_columns(TYPE, stored), B = in_columns(TYPE, b);
    BLAS(TYPE, trmm, "l", "l", "n", "u", INT(N), INT(N), ONE, WITH_LD(A), WITH_LD(B));
    assert_holds(B, product_of(with_diagonal(triangle_of(YOKE_LOWER, a), 1), b), 100);
    assert_holds(A, stored, 0);
    ck_assert(engine_answered());

    struct plain definite = positive_definite(TYPE, N);
    struct placed D = in_columns(TYPE, only(YOKE_UPPER, definite));
    struct placed W = in_columns(real_type(TYPE), constant(N, 1, 0));
    int64_t info = 1;
    routine(TYPE, "syev", "heev")("n", "u", INT(N), WITH_LD(D), first_of(W), WORKSPACE, INT(WORK),
                                  is_complex(TYPE) ? WORKSPACE : (void *)&info, &info);
    ck_assert(written(info) == 0 && creal(AT(contents(W), 0, 0)) > 0 && engine_answered());
    assert_close(TYPE, merged(YOKE_UPPER, definite, contents(D)), only(YOKE_UPPER, definite), 0);
}
END_TEST

START_TEST(single_precision_is_not_reduced)
{
    const int64_t n = 256;
    const yoke_type type = YOKE_F32;
    setenv("YOKE_MIN_SIZE", "1", 1);
    setenv("YOKE_TILE", "128", 1);
    struct plain fine = constant(n, n, 1 + 0x1p-20);
    struct placed A = in_columns(type, identity(n)), B = in_columns(type, fine);
    struct placed C = in_columns(type, identity(n));
    BLAS(type, gemm, "N", "N", INT(n), INT(n), INT(n), scalar(type, 1), WITH_LD(A), WITH_LD(B),
         scalar(type, 0), WITH_LD(C));
    assert_holds(C, fine, 0);
    ck_assert(engine_answered());
}
END_TEST

START_TEST(a_singular_lu_spoils_no_other_call)
{
    hand_everything_over();
    bool wide = TYPE == YOKE_F64 || TYPE == YOKE_CF64;
    for (int item = 0; item < 3; item++) {
        struct plain a = random_plain(TYPE, 3, 3);
        if (item == 1)
            a = with_rectangle(a, 0, 1, constant(3, 1, 0));
        struct placed A = in_columns(TYPE, a);
        struct indices pivots = {.type = wide ? YOKE_I64 : YOKE_I32, 1, lasting(32)};
        int64_t info = -1;
        BLAS(TYPE, getrf, INT(3), INT(3), WITH_LD(A), pivots.memory, &info);
        ck_assert_int_eq(wide ? info : written(info), item == 1 ? 2 : 0);
        for (int64_t i = 0; i < 3; i++) {
            int64_t other = index_at(pivots, i) - 1;
            struct plain row = rectangle_of(a, i, 0, 1, 3);
            a = with_rectangle(with_rectangle(a, i, 0, rectangle_of(a, other, 0, 1, 3)), other, 0,
                               row);
        }
        assert_product(TYPE, with_diagonal(triangle_of(YOKE_LOWER, contents(A)), 1),
                       triangle_of(YOKE_UPPER, contents(A)), a);
        ck_assert(engine_answered());
    }
}
END_TEST

/* Octave's [R, p] = chol(A) returns it. */
START_TEST(a_failed_cholesky_leaves_the_leading_factor)
{
    const int64_t n = 300, good = 230;
    setenv("YOKE_MIN_SIZE", "1", 1);
    setenv("YOKE_TILE", "128", 1);
    struct plain a = with_entry(positive_definite(TYPE, n), good, good, -1);
    struct placed A = in_columns(TYPE, a);
    int64_t info = 0;
    BLAS(TYPE, potrf, _i % 2 ? "U" : "L", INT(n), WITH_LD(A), &info);
    ck_assert(written(info) == good + 1 && engine_answered());
    struct plain factor = rectangle_of(contents(A), 0, 0, good, good);
    factor = triangle_of(YOKE_LOWER, _i % 2 ? adjoint_of(factor) : factor);
    assert_product(TYPE, factor, adjoint_of(factor), rectangle_of(a, 0, 0, good, good));
}
END_TEST

/* The other triangle, and a unit diagonal, hold NaN and must keep it. */
START_TEST(inverses_touch_only_their_triangle)
{
    hand_everything_over();
    for (int round = 0; round < 6; round++) {
        const yoke_uplo uplo = round % 2 ? YOKE_UPPER : YOKE_LOWER;
        const char *letter = round % 2 ? "u" : "L";
        const bool is_unit = round / 2 == 1, is_factor = round / 2 == 2;
        struct plain t = triangle_of(uplo, sum_of(0.25, random_plain(TYPE, N, N), 0, identity(N)));
        t = with_diagonal(t, is_unit ? 1 : 2);
        struct plain stored = only(uplo, is_unit ? with_diagonal(t, NOT_A_NUMBER) : t);
        struct placed A = in_columns(TYPE, stored);
        int64_t info = 1;
        if (is_factor)
            BLAS(TYPE, potri, letter, INT(N), WITH_LD(A), &info);
        else
            BLAS(TYPE, trtri, letter, is_unit ? "U" : "n", INT(N), WITH_LD(A), &info);
        ck_assert(written(info) == 0 && engine_answered());

        struct plain x = is_unit ? with_diagonal(contents(A), NOT_A_NUMBER) : contents(A);
        assert_holds(A, only(uplo, x), 0);
        x = triangle_of(uplo, is_unit ? with_diagonal(x, 1) : x);
        if (is_factor) {
            x = merged(uplo, x, adjoint_of(x));
            t = round % 2 ? product_of(adjoint_of(t), t) : product_of(t, adjoint_of(t));
        }
        assert_product(TYPE, t, x, identity(N));
    }
}
END_TEST

START_TEST(a_singular_triangle_gives_its_first_zero_and_stays)
{
    hand_everything_over();
    struct plain a = with_entry(with_entry(positive_definite(TYPE, N), 6, 6, 0), 9, 9, 0);
    struct placed A = in_columns(TYPE, a);
    int64_t info = 0;
    BLAS(TYPE, trtri, "U", "N", INT(N), WITH_LD(A), &info);
    ck_assert(written(info) == 7 && engine_answered());
    info = 0;
    BLAS(TYPE, potri, "L", INT(N), WITH_LD(A), &info);
    ck_assert(written(info) == 7 && engine_answered());
    assert_holds(A, a, 0);
}
END_TEST

START_TEST(inverses_name_their_first_bad_argument)
{
    static const struct {
        const char *uplo, *diag;
        int64_t n, ld;
        int of_potri, of_trtri;
    } cases[] = {{"X", "X", -1, 0, -1, -1},
                 {"L", "X", -1, 0, -2, -2},
                 {"L", "N", -1, 0, -2, -3},
                 {"U", "U", N, N - 1, -4, -5},
                 {"U", "N", 0, 1, 0, 0}};
    hand_everything_over();
    printed();
    struct plain a = positive_definite(TYPE, N);
    struct placed A = in_columns(TYPE, a);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        int64_t info = 1, n = cases[i].n, ld = cases[i].ld;
        BLAS(TYPE, potri, cases[i].uplo, INT(n), first_of(A), INT(ld), &info, LENGTH);
        ck_assert_int_eq(written(info), cases[i].of_potri);
        info = 1;
        BLAS(TYPE, trtri, cases[i].uplo, cases[i].diag, INT(n), first_of(A), INT(ld), &info, LENGTH,
             LENGTH);
        ck_assert_int_eq(written(info), cases[i].of_trtri);
    }
    assert_holds(A, a, 0);
    ck_assert(!engine_is_loaded());
}
END_TEST

START_TEST(a_queried_workspace_is_enough_for_either_side)
{
    setenv("YOKE_MIN_SIZE", "20", 1);
    for (int64_t n = 19; n <= 20; n++) {
        struct plain a = random_plain(TYPE, 30, n);
        struct placed A = in_columns(TYPE, a), answer = in_columns(TYPE, constant(1, 1, 0));
        void *tau = WORKSPACE;
        int64_t info = 1;
        BLAS(TYPE, geqrf, INT(30), INT(n), WITH_LD(A), tau, first_of(answer), INT(-1), &info);
        int64_t length = (int64_t)creal(AT(contents(answer), 0, 0));
        ck_assert(written(info) == 0 && length >= n && !engine_answered());
        assert_holds(A, a, 0);

        struct placed work = in_columns(TYPE, constant(length, 1, 0));
        BLAS(TYPE, geqrf, INT(30), INT(n), WITH_LD(A), tau, first_of(work), INT(length), &info);
        ck_assert(written(info) == 0 && creal(AT(contents(work), 0, 0)) >= (double)n);
        struct plain r = triangle_of(YOKE_UPPER, rectangle_of(contents(A), 0, 0, n, n));
        routine(TYPE, "orgqr", "ungqr")(INT(30), INT(n), INT(n), WITH_LD(A), tau, first_of(work),
                                        INT(length), &info);
        assert_product(TYPE, contents(A), r, a);
        ck_assert(engine_answered() || n < 20);
    }
}
END_TEST

/* NumPy 2.6's lstsq asks like this. */
START_TEST(a_query_needs_no_rcond)
{
    struct placed answer = in_columns(TYPE, constant(1, 1, 0));
    int64_t info = 1;
    BLAS(TYPE, gelsd, INT(N), INT(N), INT(1), NULL, INT(N), NULL, INT(N), NULL, NULL, INT(0),
         first_of(answer), INT(-1), WORKSPACE, is_complex(TYPE) ? WORKSPACE : (void *)&info, &info);
    ck_assert(written(info) == 0 && creal(AT(contents(answer), 0, 0)) >= 2 * N);
}
END_TEST

/* Netlib's testers cannot show that these reach the engine, which runs them as syev and gesvd. */
START_TEST(syevd_and_gesdd_reach_the_engine)
{
    hand_everything_over();
    struct plain a = positive_definite(TYPE, N);
    struct placed A = in_columns(TYPE, a), W = in_columns(real_type(TYPE), constant(N, 1, 0));
    const int64_t square = (int64_t)N * N, for_reals = 1 + 5 * N + 2 * square,
                  for_integers = 3 + 5 * N;
    int64_t info = 1;
    blas_routine *syevd = routine(TYPE, "syevd", "heevd"); /* with the least workspaces */
    if (is_complex(TYPE))
        syevd("V", "L", INT(N), WITH_LD(A), first_of(W), WORKSPACE, INT(2L * N + square), WORKSPACE,
              INT(for_reals), WORKSPACE, INT(for_integers), &info);
    else
        syevd("V", "L", INT(N), WITH_LD(A), first_of(W), WORKSPACE, INT(for_reals + N), WORKSPACE,
              INT(for_integers), &info);
    ck_assert(written(info) == 0 && engine_answered());
    assert_product(TYPE, times_diagonal(contents(A), contents(W)), adjoint_of(contents(A)), a);

    struct placed VT = in_columns(TYPE, identity(N));
    a = random_plain(TYPE, N, N);
    overwrite(A, a);
    info = 1;
    BLAS(TYPE, gesdd, "O", INT(N), INT(N), WITH_LD(A), first_of(W), NULL, INT(1), WITH_LD(VT),
         WORKSPACE, INT(WORK), WORKSPACE, is_complex(TYPE) ? WORKSPACE : (void *)&info, &info);
    ck_assert(written(info) == 0 && engine_answered());
    assert_product(TYPE, times_diagonal(contents(A), contents(W)), contents(VT), a);

    overwrite(A, a); /* which LAPACK destroys even if it gets no vectors */
    BLAS(TYPE, gesdd, "N", INT(N), INT(N), WITH_LD(A), first_of(W), NULL, INT(1), NULL, INT(1),
         WORKSPACE, INT(WORK), WORKSPACE, is_complex(TYPE) ? WORKSPACE : (void *)&info, &info);
    ck_assert(written(info) == 0 && engine_answered() && creal(AT(contents(A), 0, 0)) > 1);
}
END_TEST

/* The other triangle of B holds NaN, and must keep it. */
START_TEST(sygvd_leaves_the_factor_in_b_or_says_where_it_failed)
{
    hand_everything_over();
    for (int round = 0; round < 4; round++) {
        const yoke_uplo uplo = round % 2 ? YOKE_UPPER : YOKE_LOWER;
        const bool fails = round >= 2;
        struct plain a = positive_definite(TYPE, N), b = positive_definite(TYPE, N);
        struct placed A = in_columns(TYPE, a), W = in_columns(real_type(TYPE), constant(N, 1, 0));
        struct placed B = in_columns(TYPE, only(uplo, fails ? with_entry(b, 2, 2, -1) : b));
        int64_t info = 1;
        routine(TYPE, "sygvd", "hegvd")(INT(1), "V", round % 2 ? "u" : "L", INT(N), WITH_LD(A),
                                        WITH_LD(B), first_of(W), WORKSPACE, INT(WORK), WORKSPACE,
                                        INT(WORK), is_complex(TYPE) ? WORKSPACE : (void *)&info,
                                        INT(WORK), &info);
        ck_assert(written(info) == (fails ? N + 3 : 0) && engine_answered());
        assert_holds(B, only(uplo, contents(B)), 0);
        if (fails) {
            assert_holds(A, a, 0);
            continue;
        }
        struct plain l = triangle_of(YOKE_LOWER, round % 2 ? adjoint_of(contents(B)) : contents(B));
        assert_product(TYPE, l, adjoint_of(l), b);
        assert_product(TYPE, b, times_diagonal(contents(A), contents(W)),
                       product_of(a, contents(A)));
    }
}
END_TEST

/* The values are 1 to N. What the range leaves unused is a null pointer, and so are the supports of
 * a part, as in SciPy. */
START_TEST(syevr_writes_only_the_part_that_is_asked_for)
{
    static const struct {
        const char *range;
        double from, to;
        int first, count;
    } cases[] = {
        {"A", 0, 0, 0, N}, {"i", 3, 5, 2, 3}, {"V", 7.5, 99, 7, N - 7}, {"V", -2, 0.5, 0, 0}};
    hand_everything_over();
    struct plain a = constant(N, N, 0);
    for (int i = 0; i < N; i++)
        AT(a, i, i) = (4 * i) % N + 1;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char range = *cases[i].range;
        const int count = cases[i].count;
        struct placed A = in_columns(TYPE, a), Z = in_columns(TYPE, constant(N, N, 9));
        struct placed W = in_columns(real_type(TYPE), constant(N, 1, 9));
        const void *vl = scalar(real_type(TYPE), cases[i].from),
                   *vu = scalar(real_type(TYPE), cases[i].to);
        int64_t info = 1, found = 99, il = (int64_t)cases[i].from, iu = (int64_t)cases[i].to;
        routine(TYPE, "syevr", "heevr")(
            "V", cases[i].range, "U", INT(N), WITH_LD(A), range == 'V' ? vl : NULL,
            range == 'V' ? vu : NULL, range == 'i' ? &il : NULL, range == 'i' ? &iu : NULL, ZERO,
            &found, first_of(W), WITH_LD(Z), range == 'A' ? WORKSPACE : NULL, WORKSPACE, INT(WORK),
            WORKSPACE, INT(WORK), is_complex(TYPE) ? WORKSPACE : (void *)&info, INT(WORK), &info);
        ck_assert(written(info) == 0 && written(found) == count && engine_answered());
        struct plain w = constant(N, 1, 9), z = rectangle_of(contents(Z), 0, 0, N, count);
        for (int k = 0; k < count; k++)
            AT(w, k, 0) = cases[i].first + k + 1;
        assert_holds(W, w, N);
        assert_holds(Z, with_rectangle(constant(N, N, 9), 0, 0, z), 0);
        assert_orthonormal(TYPE, z);
        assert_product(TYPE, a, z, times_diagonal(z, rectangle_of(w, 0, 0, count, 1)));
    }
}
END_TEST

static blas_routine *potrf_to_call;
static double square = 4;
static int64_t potrf_info = 1;

static void factor_one_number(void)
{
    static const int64_t one = 1;
    potrf_to_call("L", &one, &square, &one, &potrf_info, LENGTH);
    ck_assert_int_eq(written(potrf_info), 0);
}

/* The page above the stack cannot be read. */
START_TEST(a_call_reads_nothing_beyond_its_arguments)
{
    const size_t page = getpagesize(), bytes = 4 * MIB;
    char *stack =
        mmap(NULL, bytes + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(stack != MAP_FAILED && mprotect(stack + bytes, page, PROT_NONE) == 0);
    potrf_to_call = routine(YOKE_F64, "potrf", "potrf");
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, factor_one_number, 0);
    swapcontext(&caller, &coroutine);
    ck_assert_double_eq(square, 2);
}
END_TEST

START_TEST(nothing_is_remembered_of_the_callers_memory)
{
    hand_everything_over();
    struct placed A = in_columns(TYPE, identity(N)), C = in_columns(TYPE, identity(N));
    for (int round = 0; round < 3; round++) {
        struct plain a = random_plain(TYPE, N, N);
        overwrite(A, a);
        BLAS(TYPE, gemm, "N", "N", INT(N), INT(N), INT(N), ONE, WITH_LD(A), WITH_LD(A), ZERO,
             WITH_LD(C));
        assert_holds(C, product_of(a, a), 100);
        ck_assert(engine_answered());
    }
}
END_TEST

/* The engine refuses an output that lies in an input's square, but the reference allows this one.
 */
START_TEST(an_output_in_the_unused_triangle_is_forwarded)
{
    hand_everything_over();
    const yoke_type type = YOKE_F32;
    struct plain a = random_plain(type, N + 1, N + 1), lower = rectangle_of(a, 1, 0, N, N);
    struct placed A = in_columns(type, a);
    float *first = first_of(A); /* the triangle starts in row 1, and B in row 0 of column N - 1 */
    a = with_rectangle(a, 0, N - 1,
                       product_of(triangle_of(YOKE_LOWER, lower), rectangle_of(a, 0, N - 1, N, 1)));
    BLAS(type, trmm, "L", "L", "N", "N", INT(N), INT(1), scalar(type, 1), first + 1, INT(A.ld),
         first + (N - 1) * A.ld, INT(A.ld));
    assert_holds(A, a, 100);
    ck_assert(engine_is_loaded() && !engine_answered());
}
END_TEST

SUITE(dropin_numbers, DEFAULT_MODE, EACH_TYPE(a_zero_factor_hides_nan),
      EACH_TYPE(empty_calls_take_null), ONCE(what_only_openblas_allows_is_left_to_it),
      EACH_TYPE(letters_have_either_case_and_only_c_conjugates),
      EACH_TYPE(what_is_not_referenced_may_be_nan_and_stays), ONCE(single_precision_is_not_reduced),
      EACH_TYPE(a_singular_lu_spoils_no_other_call),
      EACH_TYPE(a_failed_cholesky_leaves_the_leading_factor),
      EACH_TYPE(inverses_touch_only_their_triangle),
      EACH_TYPE(a_singular_triangle_gives_its_first_zero_and_stays),
      EACH_TYPE(inverses_name_their_first_bad_argument),
      EACH_TYPE(a_queried_workspace_is_enough_for_either_side), EACH_TYPE(a_query_needs_no_rcond),
      EACH_TYPE(syevd_and_gesdd_reach_the_engine),
      EACH_TYPE(sygvd_leaves_the_factor_in_b_or_says_where_it_failed),
      EACH_TYPE(syevr_writes_only_the_part_that_is_asked_for),
      ONCE(a_call_reads_nothing_beyond_its_arguments),
      EACH_TYPE(nothing_is_remembered_of_the_callers_memory),
      ONCE(an_output_in_the_unused_triangle_is_forwarded));

/* NaN, infinity and overflow have the same effect whichever side answers. */
#include "../support/dropin_support.h"

#include <dlfcn.h>
#include <fenv.h>

enum { N = 11, WORK = 4000 };

#define WORKSPACE lasting(WORK * sizeof(double complex))

static void set_minimum(const char *size)
{
    void *engine = dlopen("libyoke.so.0", RTLD_NOW | RTLD_NOLOAD);
    ck_assert(((__typeof__(yoke_set) *)dlsym(engine, "yoke_set"))("min_size", size) == YOKE_OK);
}

enum refuser {
    SYEV,
    GESVD,
    GESDD,
    GECON,
    GEQP3,
    SYTRF,
    GEEV,
    REFUSERS,
    GESVD_WITH_VECTORS,
    GESDD_WITH_VECTORS,
    GELSS
};

struct outcome {
    int info;
    struct plain a, values;
};

static struct outcome outcome_of(enum refuser refuser, yoke_type type, struct plain a)
{
    struct placed A = in_columns(type, a), S = in_columns(real_type(type), constant(N, 1, 7));
    int64_t info = 99;
    void *reals_or_info = is_complex(type) ? WORKSPACE : (void *)&info;
    if (refuser == SYEV)
        routine(type, "syev", "heev")("V", "L", INT(N), WITH_LD(A), first_of(S), WORKSPACE,
                                      INT(WORK), reals_or_info, &info);
    else if (refuser == GESVD || refuser == GESVD_WITH_VECTORS)
        BLAS(type, gesvd, refuser == GESVD ? "N" : "O", "N", INT(N), INT(N), WITH_LD(A),
             first_of(S), NULL, INT(1), NULL, INT(1), WORKSPACE, INT(WORK), reals_or_info, &info);
    else if (refuser == GESDD || refuser == GESDD_WITH_VECTORS)
        BLAS(type, gesdd, refuser == GESDD ? "N" : "S", INT(N), INT(N), WITH_LD(A), first_of(S),
             WORKSPACE, INT(N), WORKSPACE, INT(N), WORKSPACE, INT(WORK), WORKSPACE, reals_or_info,
             &info);
    else if (refuser == GEQP3)
        BLAS(type, geqp3, INT(N), INT(N), WITH_LD(A), WORKSPACE, WORKSPACE, WORKSPACE, INT(WORK),
             reals_or_info, &info);
    else if (refuser == SYTRF)
        BLAS(type, sytrf, "L", INT(N), WITH_LD(A), WORKSPACE, WORKSPACE, INT(WORK), &info);
    else if (refuser == GEEV && is_complex(type))
        BLAS(type, geev, "N", "N", INT(N), WITH_LD(A), WORKSPACE, NULL, INT(1), NULL, INT(1),
             WORKSPACE, INT(WORK), WORKSPACE, &info);
    else if (refuser == GEEV)
        BLAS(type, geev, "N", "N", INT(N), WITH_LD(A), first_of(S), WORKSPACE, NULL, INT(1), NULL,
             INT(1), WORKSPACE, INT(WORK), &info);
    else if (refuser == GELSS)
        BLAS(type, gelss, INT(N), INT(N), INT(1), WITH_LD(A), WORKSPACE, INT(N), first_of(S),
             scalar(real_type(type), -1), INT(0), WORKSPACE, INT(WORK), reals_or_info, &info);
    else
        BLAS(type, gecon, "1", INT(N), WITH_LD(A), scalar(real_type(type), 1), first_of(S),
             WORKSPACE, WORKSPACE, &info);
    return (struct outcome){written(info), contents(A), contents(S)};
}

/* The types are those whose symbols have 32-bit integers, for which there is sure to be a LAPACK.
 */
START_TEST(what_the_engine_refuses_gets_the_programs_own_answer)
{
    const yoke_type type = _i ? YOKE_CF32 : YOKE_F32;
    hand_everything_over();
    printed();
    for (int round = 0; round < 2 * REFUSERS; round++) {
        snprintf(case_name, sizeof case_name, "round %d", round);
        struct plain a = with_entry(identity(N), 7, 2, round % 2 ? INFINITY : NAN);
        struct outcome tried = outcome_of(round / 2, type, a);
        ck_assert(engine_answered());
        set_minimum("100");
        struct outcome own = outcome_of(round / 2, type, a);
        ck_assert(!engine_answered());
        set_minimum("1");
        ck_assert_int_eq(tried.info, own.info);
        assert_close(type, tried.a, own.a, 0);
        assert_close(type, tried.values, own.values, 0);
    }
}
END_TEST

/* On some such matrices, LAPACK's own never return. */
START_TEST(what_could_hang_is_reported_without_lapack)
{
    hand_everything_over();
    for (int round = 0; round < 6; round++) {
        const enum refuser refuser = GESVD_WITH_VECTORS + round / 2;
        snprintf(case_name, sizeof case_name, "round %d", round);
        struct plain a = with_entry(identity(N), 7, 2, round % 2 ? INFINITY : NAN);
        struct outcome outcome = outcome_of(refuser, TYPE, a);
        ck_assert_int_eq(outcome.info, refuser == GESDD_WITH_VECTORS ? -4 : 1);
        assert_close(TYPE, outcome.values, constant(N, 1, NAN), 0);
        if (refuser != GELSS)
            assert_close(TYPE, outcome.a, a, 0);
    }
}
END_TEST

enum { EXCEPTIONS = FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO };

/* C = A A^T + beta C, for an A of ones but for its last row. syrk's other triangle is NaN. */
static int flags_after(yoke_type type, bool by_syrk, int64_t n, const double last[2], double old)
{
    struct plain a =
        with_entry(with_entry(constant(n, 2, 1), n - 1, 0, last[0]), n - 1, 1, last[1]);
    struct placed A = in_columns(type, a);
    struct placed C = in_columns(type, only(by_syrk ? YOKE_UPPER : YOKE_ALL, constant(n, n, old)));
    const void *one = scalar(type, 1), *beta = scalar(type, old != 0);
    blas_routine *product = by_syrk ? routine(type, "syrk", "syrk") : routine(type, "gemm", "gemm");
    feclearexcept(FE_ALL_EXCEPT);
    if (by_syrk)
        product("U", "N", INT(n), INT(2), one, WITH_LD(A), beta, WITH_LD(C));
    else
        product("N", "T", INT(n), INT(n), INT(2), one, WITH_LD(A), WITH_LD(A), beta, WITH_LD(C));
    const int flags = fetestexcept(EXCEPTIONS);
    ck_assert(engine_answered());
    return flags;
}

/* The caller surveys a small result, and the engine a large one. */
START_TEST(only_an_overflow_raises_the_overflow_flag)
{
    const double root = is_single(TYPE) ? 0x1p63 : 0x1p511;
    const struct {
        double last[2], old;
        int raised, clear;
    } cases[] = {{{1, 2}, 0, 0, EXCEPTIONS},
                 {{root, root}, 0, 0, EXCEPTIONS},
                 {{1, 4 * root}, 0, FE_OVERFLOW, FE_DIVBYZERO},
                 {{1, 4 * root}, 1, FE_OVERFLOW, FE_DIVBYZERO},
                 {{1, NAN}, 0, 0, EXCEPTIONS},
                 {{1, INFINITY}, 0, 0, FE_OVERFLOW},
                 {{INFINITY, -INFINITY}, 0, FE_INVALID, FE_OVERFLOW},
                 {{1, 2}, INFINITY, 0, EXCEPTIONS}};
    setenv("YOKE_MIN_SIZE", "1", 1);
    setenv("YOKE_TILE", "128", 1);
    for (int round = 0; round < 4 * COUNT_OF(cases); round++) {
        const int i = round / 4;
        forget_memory();
        int flags =
            flags_after(TYPE, round % 2, round / 2 % 2 ? 370 : N, cases[i].last, cases[i].old);
        ck_assert_msg((flags & (cases[i].raised | cases[i].clear)) == cases[i].raised,
                      "round %d: %#x", round, flags);
    }
}
END_TEST

/* Its survey is submitted before the product has ended. */
START_TEST(a_very_large_product_raises_it_too)
{
    const int64_t n = 4200;
    setenv("YOKE_MIN_SIZE", "1", 1);
    double *x = lasting(n * sizeof *x), *c = lasting(n * n * sizeof *c), one = 1, zero = 0;
    blas_routine *dgemm = symbol_in("libyoke_blas", "dgemm_");
    for (int overflows = 0; overflows < 2; overflows++) {
        x[n / 2] = overflows ? 1e200 : 1e100;
        feclearexcept(FE_ALL_EXCEPT);
        dgemm("N", "T", INT(n), INT(n), INT(1), &one, x, INT(n), x, INT(n), &zero, c, INT(n));
        ck_assert_int_eq(fetestexcept(EXCEPTIONS), overflows ? FE_OVERFLOW : 0);
        ck_assert(engine_answered() && c[n / 2 * (n + 1)] == x[n / 2] * x[n / 2]);
    }
}
END_TEST

SUITE(dropin_exceptions, DEFAULT_MODE,
      TIMES(what_the_engine_refuses_gets_the_programs_own_answer, 2),
      EACH_TYPE(what_could_hang_is_reported_without_lapack),
      EACH_TYPE(only_an_overflow_raises_the_overflow_flag),
      ONCE(a_very_large_product_raises_it_too));

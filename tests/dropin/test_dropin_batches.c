/* cblas_?gemm_batch and cblas_?gemm_batch_strided. */
#include "../support/batches.h"
#include "../support/dropin_support.h"

#include "codelets/common/elements.h"

#include <dlfcn.h>

typedef void cblas_routine(int layout, ...);

/* The double types have 64-bit integers. */
static cblas_routine *batch_routine(yoke_type type, const char *ending)
{
    char name[48];
    snprintf(name, sizeof name, "%scblas_%cgemm_batch%s%s", type == YOKE_CF32 ? "scipy_" : "",
             "sdcz"[type - YOKE_F32], ending, type == YOKE_F64 ? "64_" : "");
    return (cblas_routine *)(void *)symbol_in(type == YOKE_CF64 ? "libyoke_blas64" : "libyoke_blas",
                                              name);
}

/* A float passed by value is the low half of its register. */
static double as_passed(yoke_type type, double complex value)
{
    union {
        double whole;
        float low_half;
    } passed = {creal(value)};
    if (is_single(type))
        passed.low_half = (float)creal(value);
    return passed.whole;
}

static struct plain *random_items(yoke_type type, int64_t count, int64_t rows, int64_t cols)
{
    struct plain *items = lasting(count * sizeof *items);
    for (int64_t i = 0; i < count; i++)
        items[i] = random_plain(type, rows, cols);
    return items;
}

static int64_t stride_in(struct batch batch)
{
    return ((char *)batch.data[1] - (char *)batch.data[0]) / element_bytes(batch.type);
}

/* The first four runs hand everything over, and the others nothing. */
static yoke_type set_up(int run)
{
    if (run < 4)
        hand_everything_over();
    return YOKE_F32 + run % 4;
}

/* With no BLAS of that width, the engine gets every call. */
static bool has_blas_for(yoke_type type)
{
    return is_single(type) || dlopen("libopenblas64.so.0", RTLD_NOW | RTLD_NOLOAD) ||
           dlopen("libopenblas64_.so.0", RTLD_NOW | RTLD_NOLOAD);
}

START_TEST(strided_batches_are_multiplied)
{
    enum { COUNT = 6 };
    const yoke_type type = set_up(_i);
    const int64_t m = 5, n = 3, k = 4, count = COUNT;
    for (yoke_layout layout = YOKE_ROW_MAJOR; layout <= YOKE_COL_MAJOR; layout++) {
        struct plain *a = random_items(type, COUNT, k, m), *b = random_items(type, COUNT, k, n);
        struct plain *c = random_items(type, COUNT, m, n);
        struct batch A = place_batch_as(SPACED, type, layout, a, COUNT),
                     B = place_batch_as(PACKED, type, layout, b, COUNT);
        struct batch C = place_batch_as(PADDED, type, layout, c, COUNT);
        double complex alpha = some_scalar(type), beta = some_scalar(type);
#define CALL(alpha, beta)                                                                          \
    batch_routine(type, "_strided")(layout, YOKE_CONJ_TRANS, YOKE_NO_TRANS, m, n, k, alpha,        \
                                    *A.data, *A.ld, stride_in(A), *B.data, *B.ld, 0L, beta,        \
                                    *C.data, *C.ld, stride_in(C), count)
        if (is_complex(type))
            CALL(scalar(type, alpha), scalar(type, beta));
        else
            CALL(as_passed(type, alpha), as_passed(type, beta));
#undef CALL
        for (int64_t i = 0; i < COUNT; i++)
            assert_close(type, item_in(C, i),
                         sum_of(alpha, product_of(adjoint_of(a[i]), b[0]), beta, c[i]), 40);
        give_back_batch(C, YOKE_OK);
        ck_assert(engine_answered() == (_i < 4 || !has_blas_for(type)));
    }
}
END_TEST

enum { GROUPS = 4, ITEMS = 7 };

static void *integers(yoke_type type, const int64_t values[GROUPS])
{
    void *array = lasting(GROUPS * sizeof *values);
    for (int i = 0; i < GROUPS; i++)
        store_any(is_single(type) ? YOKE_I32 : YOKE_I64, array, i, number_of((double)values[i], 0));
    return array;
}

static void *scalars(yoke_type type, const double values[GROUPS])
{
    void *array = lasting(GROUPS * sizeof(yoke_scalar));
    for (int i = 0; i < GROUPS; i++)
        store(type, array, i, number_of(values[i], 0));
    return array;
}

/* The first three agree in their options and scalars, and one of them is empty. */
START_TEST(groups_of_different_sizes_are_multiplied)
{
    const yoke_type type = set_up(_i);
    const int64_t m[] = {3, 9, 6, 2}, n[] = {4, 9, 1, 5}, k[] = {2, 9, 7, 3},
                  sizes[] = {3, 0, 2, 2};
    const int plain[] = {YOKE_NO_TRANS, YOKE_NO_TRANS, YOKE_NO_TRANS, YOKE_NO_TRANS};
    const int transb[] = {YOKE_NO_TRANS, YOKE_NO_TRANS, YOKE_NO_TRANS, YOKE_TRANS};
    const double alpha[] = {2, 2, 2, -1}, beta[] = {0, 0, 0, 0.5};
    struct plain expected[ITEMS];
    struct placed x[3][ITEMS];
    void *data[3][ITEMS];
    int64_t ld[3][GROUPS] = {{9, 9}, {9, 9}, {9, 9}};
    for (int g = 0, item = 0; g < GROUPS; g++)
        for (int i = 0; i < sizes[g]; i++, item++) {
            struct plain a = random_plain(type, m[g], k[g]), b = random_plain(type, k[g], n[g]);
            struct plain all[] = {a, op_of(transb[g], b),
                                  constant(m[g], n[g], beta[g] ? 3 : NOT_A_NUMBER)};
            expected[item] = sum_of(alpha[g], product_of(a, b), beta[g], all[2]);
            for (int each = 0; each < 3; each++) {
                x[each][item] = place(type, YOKE_ROW_MAJOR, all[each]);
                data[each][item] = first_of(x[each][item]);
                ld[each][g] = x[each][item].ld;
            }
        }
    batch_routine(type, "")(YOKE_ROW_MAJOR, plain, transb, integers(type, m), integers(type, n),
                            integers(type, k), scalars(type, alpha), data[0], integers(type, ld[0]),
                            data[1], integers(type, ld[1]), scalars(type, beta), data[2],
                            integers(type, ld[2]), (int64_t)GROUPS, integers(type, sizes));
    for (int item = 0; item < ITEMS; item++)
        assert_holds(x[2][item], expected[item], 40);
    ck_assert(engine_answered() == (_i < 4 || !has_blas_for(type)));
}
END_TEST

static void add_squares(double *a, double *c, int64_t ldc, int64_t stride_of_c, int64_t count)
{
    batch_routine(YOKE_F64, "_strided")(YOKE_COL_MAJOR, YOKE_NO_TRANS, YOKE_NO_TRANS, 1L, 1L, 1L,
                                        1.0, a, 1L, 1L, a, 1L, 1L, 1.0, c, ldc, stride_of_c, count);
}

START_TEST(outputs_that_overlap_are_made_in_turn)
{
    double a[] = {1, 2, 3}, sum = 0;
    hand_everything_over();
    add_squares(a, &sum, 1, 0, 3);
    ck_assert_double_eq(sum, 14);
}
END_TEST

START_TEST(a_bad_argument_is_named_and_nothing_is_touched)
{
    double a[] = {1, 2}, c[] = {5, 6};
    hand_everything_over();
    printed();
    add_squares(a, c, 0, 1, 2);
    add_squares(a, c, 1, -1, 2);
    add_squares(a, c, 1, 1, -2);
    add_squares(NULL, NULL, 1, 1, 0);
    ck_assert(c[0] == 5 && c[1] == 6);
    /* An OpenBLAS that has the routine would answer in its own words. */
    for (int position = 16; position <= 18; position++) {
        char number[8];
        snprintf(number, sizeof number, " %d ", position);
        ck_assert_msg(strstr(printed(), number) || !strstr(printed(), "yoke:"), "%s", printed());
    }
    ck_assert(*printed());
}
END_TEST

SUITE(dropin_batches, DEFAULT_MODE, TIMES(strided_batches_are_multiplied, 8),
      TIMES(groups_of_different_sizes_are_multiplied, 8),
      ONCE(outputs_that_overlap_are_made_in_turn),
      ONCE(a_bad_argument_is_named_and_nothing_is_touched));

/* gemv and spmm. */
#include "../support/residuals.h"

#include "codelets/common/elements.h"

#include <sys/mman.h>
#include <unistd.h>

/* With beta = 0, the old C is NaN. */
static void check_product(yoke_future *product(yoke_trans, yoke_scalar, yoke_matrix *,
                                               yoke_matrix *, yoke_scalar, yoke_matrix *),
                          yoke_type type, yoke_trans trans, yoke_matrix *A, struct plain a,
                          int64_t width)
{
    struct plain op_a = op_of(trans, a), b = random_plain(type, op_a.cols, width);
    double complex alpha = some_scalar(type), beta = random_below(3) ? some_scalar(type) : 0;
    struct plain c =
        beta ? random_plain(type, op_a.rows, width) : constant(op_a.rows, width, NOT_A_NUMBER);
    struct placed B =
        (random_below(2) ? place : place_as_view)(type, YOKE_ROW_MAJOR + random_below(2), b);
    struct placed C = place_output(type, c.rows, width);
    overwrite(C, c);
    assert_succeeds(product(trans, alpha, A, B.matrix, beta, C.matrix));
    assert_holds(C, sum_of(alpha, product_of(op_a, b), beta, c), 8 * (double)(b.rows + 4));
    give_back(B), give_back(C);
}

START_TEST(gemv_matches_the_definition)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_trans trans = choose_trans(&v);
        struct plain a = random_plain(TYPE, some_size(&v) * (1 + 2 * choose(&v, 2)),
                                      some_size(&v) * (1 + 2 * choose(&v, 2)));
        struct placed A = place_variant(&v, TYPE, a);
        check_product(yoke_gemv, TYPE, trans, A.matrix, a, 1);
        give_back(A);
    }
}
END_TEST

/* Large enough for several cores to share, cut along either side. */
START_TEST(gemv_of_large_and_thin_matrices_matches_too)
{
    static const int64_t shapes[][2] = {{900, 700}, {60, 9000}, {0, 5}};
    for (int i = 0; i < 2 * COUNT_OF(shapes); i++, forget_memory()) {
        struct plain a = random_plain(TYPE, shapes[i / 2][0], shapes[i / 2][1]);
        struct placed A = place(TYPE, YOKE_ROW_MAJOR + (i + _i) % 2, a);
        check_product(yoke_gemv, TYPE, YOKE_NO_TRANS, A.matrix, a, 1);
        check_product(yoke_gemv, TYPE, YOKE_CONJ_TRANS, A.matrix, a, 1);
        give_back(A);
    }
}
END_TEST

struct csr {
    yoke_type type, index_type;
    int base;
    int64_t nonzeros;
    void *row_starts, *columns, *values;
    struct plain dense;
};

/* It ends at a page that cannot be read. */
static void *guarded(int64_t bytes)
{
    int64_t page = getpagesize(), length = round_up(bytes, page);
    char *memory =
        mmap(NULL, length + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(memory != MAP_FAILED && mprotect(memory + length, page, PROT_NONE) == 0);
    return memory + length - bytes;
}

static void set_entry(const struct csr *a, void *indices, int64_t i, int64_t value)
{
    store_any(a->index_type, indices, i, number_of((double)value, 0));
}

/* A third of the rows are empty, and one is long. Columns are unsorted, and may repeat. */
static struct csr random_csr(yoke_type type, yoke_type index_type, int base, int64_t rows,
                             int64_t cols, int64_t most)
{
    int64_t *lengths = lasting(rows * sizeof *lengths), size = element_bytes(index_type);
    struct csr a = {type, index_type, base, .dense = constant(rows, cols, 0)};
    for (int64_t i = 0; i < rows; i++)
        a.nonzeros += lengths[i] = !cols || !most    ? 0
                                   : i == rows / 2   ? cols
                                   : random_below(3) ? random_below(most)
                                                     : 0;
    a.row_starts = guarded((rows + 1) * size);
    a.columns = guarded(a.nonzeros * size);
    a.values = guarded(a.nonzeros * element_bytes(type));
    struct plain values = random_plain(type, a.nonzeros, 1);
    for (int64_t i = 0, k = 0; i <= rows; i++) {
        set_entry(&a, a.row_starts, i, k + base);
        for (int64_t end = i < rows ? k + lengths[i] : k; k < end; k++) {
            int64_t j = random_below(cols);
            set_entry(&a, a.columns, k, j + base);
            store(type, a.values, k, number_of(creal(AT(values, k, 0)), cimag(AT(values, k, 0))));
            AT(a.dense, i, j) += AT(values, k, 0);
        }
    }
    return a;
}

static yoke_matrix *wrapped(struct csr a)
{
    return yoke_wrap_csr(a.type, a.index_type, a.base, a.dense.rows, a.dense.cols, a.nonzeros,
                         a.row_starts, a.columns, a.values);
}

START_TEST(spmm_matches_the_dense_product)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_trans trans = choose_trans(&v);
        yoke_type index_type = YOKE_I32 + choose(&v, 2);
        int base = choose(&v, 2);
        int64_t width = choose(&v, 2) ? 1 + random_below(3) : some_size(&v);
        struct csr a =
            random_csr(TYPE, index_type, base, some_size(&v), some_size(&v), 3 + 9 * choose(&v, 2));
        yoke_matrix *A = wrapped(a);
        check_product(yoke_spmm, TYPE, trans, A, a.dense, width);
        ck_assert_int_eq(yoke_unwrap(A), YOKE_OK);
    }
}
END_TEST

START_TEST(spmm_of_large_and_empty_matrices_matches_too)
{
    static const int64_t shapes[][3] = {{1100, 500, 60}, {7, 5, 0}, {0, 5, 3}, {5, 0, 3}};
    for (int i = 0; i < COUNT_OF(shapes); i++, forget_memory()) {
        struct csr a = random_csr(TYPE, YOKE_I32, 1, shapes[i][0], shapes[i][1], shapes[i][2]);
        yoke_matrix *A = wrapped(a);
        yoke_keep(A, true);
        check_product(yoke_spmm, TYPE, YOKE_NO_TRANS, A, a.dense, 37);
        check_product(yoke_spmm, TYPE, YOKE_CONJ_TRANS, A, a.dense, 37);
        ck_assert_int_eq(yoke_unwrap(A), YOKE_OK);
    }
}
END_TEST

/* One long row among many short ones gets a chunk to itself. */
START_TEST(a_sparse_matrix_is_cut_by_its_nonzeros)
{
    enum { ROWS = 100, LONG_ROW = 1000 };
    int32_t starts[ROWS + 1] = {0}, columns[LONG_ROW + ROWS] = {0};
    double values[LONG_ROW + ROWS] = {0};
    for (int i = 0; i < ROWS; i++)
        starts[i + 1] = starts[i] + (i == 0 ? LONG_ROW : 1);
    set_tile(20);
    assert_succeeds(yoke_spmm(
        YOKE_NO_TRANS, 1,
        yoke_wrap_csr(YOKE_F64, YOKE_I32, 0, ROWS, LONG_ROW, starts[ROWS], starts, columns, values),
        yoke_new(YOKE_F64, LONG_ROW, 1), 0, yoke_new(YOKE_F64, ROWS, 1)));
    ck_assert_double_eq(yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks"),
                        1 + 2); /* and the check */
}
END_TEST

START_TEST(spmm_chains_with_dense_operations_and_sees_new_values)
{
    struct csr a = random_csr(YOKE_F64, YOKE_I64, 0, 30, 30, 6);
    struct plain b = random_plain(YOKE_F64, 30, 4);
    struct placed B = place_f64(b), G = place_output(YOKE_F64, 4, 4);
    yoke_matrix *A = wrapped(a), *X = yoke_new(YOKE_F64, 30, 4), *Y = yoke_new(YOKE_F64, 30, 4);
    set_tile(7);
    for (int round = 0; round < 2; round++) {
        yoke_release(yoke_geadd(YOKE_NO_TRANS, 2, B.matrix, 0, X));
        yoke_release(yoke_spmm(YOKE_NO_TRANS, 1, A, X, 0, Y));
        yoke_release(yoke_spmm(YOKE_TRANS, 0.5, A, Y, 0, X));
        assert_succeeds(yoke_gemm(YOKE_TRANS, YOKE_NO_TRANS, 1, B.matrix, X, 0, G.matrix));
        struct plain y = product_of(a.dense, b);
        assert_holds(G, product_of(adjoint_of(y), y), 2000);
        for (int64_t k = 0; k < a.nonzeros; k++)
            ((double *)a.values)[k] /= 2;
        a.dense = sum_of(0.5, a.dense, 0, a.dense);
    }
}
END_TEST

START_TEST(bad_indices_are_refused_by_row_and_touch_nothing)
{
    static const struct {
        bool in_columns;
        int64_t at, value;
        const char *words;
    } flaws[] = {
        {false, 3, 2,
         "row 3 of A, counted from 1, starts at 5 and the next at 2, but row_starts cannot go"},
        {false, 0, 0,
         "row 1 of A, counted from 1, runs from 0 to 3, but row_starts must be from 1 to 9"},
        {false, 4, 10, "row 4 of A, counted from 1, runs from 7 to 10"},
        {false, 1, INT32_MAX, "row 1 of A, counted from 1, runs from 1 to 2147483647"},
        {false, 2, INT32_MIN,
         "row 2 of A, counted from 1, starts at 3 and the next at -2147483648"},
        {true, 5, 4,
         "row 3 of A, counted from 1, has the column index 4, but those must be from 1 to 3"},
        {true, 2, 0, "row 2 of A, counted from 1, has the column index 0"},
        {true, 7, INT32_MIN, "row 4 of A, counted from 1, has the column index -2147483648"}};
    for (struct variant v = {0}; next_variant(&v);) {
        int flaw = choose(&v, COUNT_OF(flaws));
        struct csr a = {YOKE_F64, YOKE_I32 + choose(&v, 2), 1, 8, .dense = constant(4, 3, 0)};
        int64_t size = element_bytes(a.index_type);
        a.row_starts = guarded(5 * size), a.columns = guarded(8 * size),
        a.values = guarded(8 * sizeof(double));
        for (int i = 0; i < 8; i++) {
            set_entry(&a, a.row_starts, i % 5, 1 + 2 * (i % 5));
            set_entry(&a, a.columns, i, 1 + i % 3);
        }
        set_entry(&a, flaws[flaw].in_columns ? a.columns : a.row_starts, flaws[flaw].at,
                  flaws[flaw].value);
        bool transposed = choose(&v, 2);
        struct plain c = random_plain(YOKE_F64, transposed ? 3 : 4, 2);
        struct placed C = place_f64(c);
        yoke_matrix *A = wrapped(a), *B = yoke_new(YOKE_F64, transposed ? 4 : 3, 2);
        assert_ends(yoke_spmm(YOKE_NO_TRANS + transposed, 1, A, B, 0, C.matrix),
                    YOKE_INVALID_ARGUMENT, flaws[flaw].words);
        assert_holds(C, c, 0);
        give_back_failed(C, YOKE_INVALID_ARGUMENT);
        yoke_unwrap(A), yoke_unwrap(B);
    }
}
END_TEST

#define assert_refused(future, words) assert_ends(future, YOKE_INVALID_ARGUMENT, words)

START_TEST(misuse_is_refused)
{
    struct csr a = random_csr(YOKE_F64, YOKE_I32, 0, 3, 3, 3), bad = a;
    yoke_matrix *A = wrapped(a), *D = yoke_new(YOKE_F64, 3, 3), *E = yoke_new(YOKE_F64, 3, 3);
    yoke_matrix *x = yoke_new(YOKE_F64, 3, 1);
    assert_refused(multiply(A, D, E), "A is sparse, but must be dense");
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, D, D, 0, E),
                   "A is dense, but must come from yoke_wrap_csr");
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, A, D, 0, x),
                   "C is 3 x 1, but the product of A and B is 3 x 3");
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, A, yoke_new_batch(YOKE_F64, 3, 3, 2), 0, E),
                   "a count of 1");
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, yoke_view(A, 0, 0, 3, 3), D, 0, E), "has no views");
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, A, x, 0,
                             yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 3, 1, a.values, 3)),
                   "C shares elements with another");
    assert_refused(yoke_gemv(YOKE_NO_TRANS, 1, D, D, 0, E), "x is 3 x 3, but must be a column");
    assert_refused(yoke_gemv(YOKE_NO_TRANS, 1, D, x, 0, x), "x and y share elements");
    bad.base = 2;
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, wrapped(bad), D, 0, E), "base is 2");
    bad = a, bad.index_type = YOKE_F64;
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, wrapped(bad), D, 0, E), "index_type is 2");
    bad = a, bad.nonzeros = -1;
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, wrapped(bad), D, 0, E), "nonzeros is -1");
    bad = a, bad.columns = NULL;
    assert_refused(yoke_spmm(YOKE_NO_TRANS, 1, wrapped(bad), D, 0, E), "columns is NULL");
}
END_TEST

SUITE(light_products, EVERY_MODE, EACH_TYPE(gemv_matches_the_definition),
      EACH_TYPE(gemv_of_large_and_thin_matrices_matches_too),
      EACH_TYPE(spmm_matches_the_dense_product),
      EACH_TYPE(spmm_of_large_and_empty_matrices_matches_too),
      ONCE(a_sparse_matrix_is_cut_by_its_nonzeros),
      ONCE(spmm_chains_with_dense_operations_and_sees_new_values),
      ONCE(bad_indices_are_refused_by_row_and_touch_nothing), ONCE(misuse_is_refused));

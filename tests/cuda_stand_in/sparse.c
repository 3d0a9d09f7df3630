/* cuSPARSE's product of a CSR matrix and a dense one. */
#include "libraries.h"

struct cusparseSpMatDescr {
    struct matrix starts, columns, values;
    int base;
};

struct cusparseDnMatDescr {
    struct matrix matrix;
};

struct product {
    struct cusparseSpMatDescr a;
    struct matrix b, c;
    bool transposed;
    struct number alpha, beta;
};

static void reach_all(struct matrix a)
{
    reached(a.type, a.data, a.rows, a.cols, a.down, a.across);
}

static int64_t index_at(const struct product *p, struct matrix indices, int64_t i)
{
    return (int64_t)load_any(indices.type, indices.data, i).re - p->a.base;
}

static void add_entry(const struct product *p, int64_t i, int64_t k, double complex entry)
{
    if (smaller(i, k) < 0 || i >= p->c.rows || k >= p->b.rows)
        die("%s: an index is outside the matrix", running_for);
    for (int64_t j = 0; j < p->c.cols; j++)
        put(p->c, i, j, get(p->c, i, j) + entry * get(p->b, k, j));
}

static void multiply(void *data)
{
    const struct product *p = data;
    const struct matrix all[] = {p->a.starts, p->a.columns, p->a.values, p->b, p->c};
    for (int i = 0; i < COUNT_OF(all); i++)
        reach_all(all[i]);
    if (p->alpha.re != 1 || p->alpha.im != 0 || !is_zero(p->beta))
        die("%s takes only alpha = 1 and beta = 0 here", running_for);
    for (int64_t j = 0; j < p->c.cols; j++)
        for (int64_t i = 0; i < p->c.rows; i++)
            put(p->c, i, j, 0);
    for (int64_t row = 0; row + 1 < p->a.starts.rows; row++)
        for (int64_t at = index_at(p, p->a.starts, row); at < index_at(p, p->a.starts, row + 1);
             at++) {
            int64_t col = index_at(p, p->a.columns, at);
            add_entry(p, p->transposed ? col : row, p->transposed ? row : col,
                      get(p->a.values, at, 0));
        }
}

static cusparseStatus_t describe(const char *function, void *result, const void *data, size_t bytes)
{
    LOCKED;
    cudaError_t error = admit(function, PLAIN);
    if (!error)
        *(void **)result = copy_of(data, bytes);
    return sparse_status(error);
}

static struct matrix indices(cusparseIndexType_t type, void *data, int64_t count)
{
    return (struct matrix){type == CUSPARSE_INDEX_32I ? YOKE_I32 : YOKE_I64, data, count, 1, 1, 0};
}

/* The rest has cuSPARSE's signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,misc-unused-parameters)

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t *result, int64_t rows, int64_t cols,
                                   int64_t nonzeros, void *starts, void *columns, void *values,
                                   cusparseIndexType_t of_starts, cusparseIndexType_t of_columns,
                                   cusparseIndexBase_t base, cudaDataType type)
{
    const struct cusparseSpMatDescr a = {indices(of_starts, starts, rows + 1),
                                         indices(of_columns, columns, nonzeros),
                                         {type_of(type), values, nonzeros, 1, 1, 0},
                                         base == CUSPARSE_INDEX_BASE_ONE};
    return describe(__func__, result, &a, sizeof a);
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t *result, int64_t rows, int64_t cols,
                                     int64_t ld, void *values, cudaDataType type,
                                     cusparseOrder_t order)
{
    const bool by_rows = order == CUSPARSE_ORDER_ROW;
    const struct cusparseDnMatDescr a = {
        {type_of(type), values, rows, cols, by_rows ? ld : 1, by_rows ? 1 : ld}};
    return describe(__func__, result, &a, sizeof a);
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t a)
{
    free((void *)a);
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t a)
{
    free((void *)a);
    return CUSPARSE_STATUS_SUCCESS;
}

#define PARAMETERS                                                                                 \
    cusparseHandle_t handle, cusparseOperation_t trans_a, cusparseOperation_t trans_b,             \
        const void *alpha, cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,               \
        const void *beta, cusparseDnMatDescr_t c, cudaDataType type, cusparseSpMMAlg_t algorithm

cusparseStatus_t cusparseSpMM_bufferSize(PARAMETERS, size_t *bytes)
{
    *bytes = a->starts.rows;
    return sparse_status(handle_check(__func__, handle));
}

cusparseStatus_t cusparseSpMM(PARAMETERS, void *workspace)
{
    if (trans_a == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ||
        trans_b != CUSPARSE_OPERATION_NON_TRANSPOSE)
        die("%s can only transpose A here", __func__);
    const struct product product = {*a,
                                    b->matrix,
                                    c->matrix,
                                    trans_a == CUSPARSE_OPERATION_TRANSPOSE,
                                    load(type_of(type), alpha, 0),
                                    load(type_of(type), beta, 0)};
    return sparse_status(handle_queue(handle, JOB(multiply, product), false));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,misc-unused-parameters)

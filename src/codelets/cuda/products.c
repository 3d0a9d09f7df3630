/* The GPU's memory-bound products. Their dense operands may span many tiles. */
#include "table.h"

#include "codelets/common/sequence.h"
#include "codelets/cuda/kernels/launches.h"
#include "runtime/machine/gpu.h"

#include <complex.h>
#include <cusparse.h>

static int64_t terms_from(const struct kernel_call *call, int64_t k)
{
    return smaller(block_piece(call->a, 0, k).cols, block_piece(call->b, k, 0).rows);
}

static void sum_terms(struct sequence *s, void *sums)
{
    const struct kernel_call *call = s->call;
    const struct block a = call->a;
    struct gemv_terms all = {a.type, a.transposed, a.conjugated, sums, .outputs = a.rows};
    for (int64_t k = 0, part = 0, terms; k < a.cols; k += terms) {
        struct block x = block_piece(call->b, k, 0), piece;
        terms = terms_from(call, k);
        for (int64_t i = 0; i < a.rows && !s->error; i += piece.rows) {
            piece = block_piece(a, i, k);
            all.of[all.count++] = (struct gemv_piece){
                piece.data,        x.data,          piece.ld,  block_step_down(x),
                part * a.rows + i, (int)piece.rows, (int)terms};
            if (all.count < PIECES_AT_ONCE && (i + piece.rows < a.rows || k + terms < a.cols))
                continue;
            s->error = launch_gemv_terms(&all, call->stream);
            all.count = 0;
        }
        part += divide_up(terms, gemv_terms_in_a_sum(a.transposed));
    }
}

const char *cuda_gemv(const struct kernel_call *call)
{
    const struct block a = call->a;
    const yoke_scalar alpha = call->with.alpha, beta = call->with.beta;
    struct sequence s = {.call = call};
    struct gemv_totals all = {
        a.type, {creal(alpha), cimag(alpha)}, {creal(beta), cimag(beta)}, .outputs = a.rows};
    for (int64_t k = 0; k < a.cols; k += terms_from(call, k))
        all.parts += divide_up(terms_from(call, k), gemv_terms_in_a_sum(a.transposed));
    all.sums = sequence_memory(&s, all.parts * a.rows * element_bytes(a.type));
    sum_terms(&s, all.sums);
    for (int64_t i = 0; i < a.rows && !s.error;) {
        struct block y = block_piece(call->c, i, 0);
        all.of[all.count++] = (struct gemv_output){y.data, block_step_down(y), i, y.rows};
        i += y.rows;
        if (all.count < PIECES_AT_ONCE && i < a.rows)
            continue;
        s.error = launch_gemv_totals(&all, call->stream);
        all.count = 0;
    }
    return sequence_end(&s);
}

static bool succeeds(struct sequence *s, cusparseStatus_t status)
{
    if (status != CUSPARSE_STATUS_SUCCESS && !s->error)
        s->error = status == CUSPARSE_STATUS_ALLOC_FAILED ? kernel_out_of_memory
                                                          : cusparseGetErrorString(status);
    return !s->error;
}

/* NULL if it cannot be created, which cuSPARSE then reports. */
static cusparseHandle_t sparse_handle(const struct kernel_call *call)
{
    static cusparseHandle_t handles[MAX_STREAMS]; /* made by the thread that has the stream */
    cusparseHandle_t *handle = &handles[call->stream_index];
    if (!*handle && (cusparseCreate(handle) != CUSPARSE_STATUS_SUCCESS ||
                     cusparseSetStream(*handle, call->stream) != CUSPARSE_STATUS_SUCCESS))
        *handle = NULL;
    return *handle;
}

/* cuSPARSE wants the first row to start where the arrays do. */
static const void *rebased_starts(struct sequence *s, int64_t rows)
{
    const struct sparse_rows *a = s->call->sparse;
    if (a->first == a->base)
        return a->row_starts;
    struct block rebased = sequence_workspace(s, a->index_type, rows + 1, 1), given = rebased;
    given.data = (char *)a->row_starts;
    sequence_run(s, cuda_map, (struct blocks){.a = given, .c = rebased},
                 (struct parameters){.map = MAP_ADD_ROW, .row = a->base - a->first});
    return rebased.data;
}

static cusparseStatus_t describe_dense(cusparseDnMatDescr_t *description, struct block block)
{
    return cusparseCreateDnMat(description, block.rows, block.cols, block.ld, block.data,
                               cuda_type_of(block.type),
                               block.transposed ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
}

/* c = a b, or a^T b. */
static void multiply(struct sequence *s, struct block b, struct block c)
{
    static const cuFloatComplex single_one = {1, 0}; /* cuSPARSE needs these types' alignment */
    static const cuDoubleComplex double_one = {1, 0}, zero = {0, 0};
    const struct kernel_call *call = s->call;
    const struct sparse_rows *a = call->sparse;
    const struct block stored = block_as_stored(call->a);
    const void *starts = rebased_starts(s, stored.rows);
    cusparseIndexType_t indices =
        a->index_type == YOKE_I32 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
    cusparseSpMatDescr_t of_a = NULL;
    cusparseDnMatDescr_t of_b = NULL, of_c = NULL;
    size_t bytes = 0;
#define ARGUMENTS                                                                                  \
    sparse_handle(call),                                                                           \
        call->a.transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE,      \
        CUSPARSE_OPERATION_NON_TRANSPOSE,                                                          \
        is_single(c.type) ? (const void *)&single_one : &double_one, of_a, of_b, &zero, of_c,      \
        cuda_type_of(c.type), c.transposed ? CUSPARSE_SPMM_CSR_ALG2 : CUSPARSE_SPMM_CSR_ALG1
    if (!s->error &&
        succeeds(s, cusparseCreateCsr(&of_a, stored.rows, stored.cols, a->nonzeros, (void *)starts,
                                      (void *)a->columns, (void *)a->values, indices, indices,
                                      a->base ? CUSPARSE_INDEX_BASE_ONE : CUSPARSE_INDEX_BASE_ZERO,
                                      cuda_type_of(c.type))) &&
        succeeds(s, describe_dense(&of_b, b)) && succeeds(s, describe_dense(&of_c, c)) &&
        succeeds(s, cusparseSpMM_bufferSize(ARGUMENTS, &bytes))) {
        void *workspace = sequence_memory(s, bytes);
        if (workspace)
            succeeds(s, cusparseSpMM(ARGUMENTS, workspace));
    }
#undef ARGUMENTS
    if (of_a)
        cusparseDestroySpMat(of_a);
    if (of_b)
        cusparseDestroyDnMat(of_b);
    if (of_c)
        cusparseDestroyDnMat(of_c);
}

/* The tiles must be gathered anyway, and cuSPARSE is three to eight times as fast by rows. */
static struct block workspace_like(struct sequence *s, struct block like)
{
    enum { FEWEST_FOR_ROWS = 4 };
    if (like.cols < FEWEST_FOR_ROWS)
        return sequence_workspace(s, like.type, like.rows, like.cols);
    return block_transpose(sequence_workspace(s, like.type, like.cols, like.rows));
}

/* conj(a) b = conj(a conj(b)) */
const char *cuda_spmm(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct parameters with = call->with;
    struct block b = call->b, product = workspace_like(&s, call->c);
    if (call->sparse->nonzeros > 0) {
        struct block gathered = workspace_like(&s, b);
        b.conjugated = call->a.conjugated;
        sequence_copy(&s, YOKE_ALL, b, gathered);
        multiply(&s, gathered, product);
        product.conjugated = call->a.conjugated;
    } else {
        with.alpha = 0;
    }
    sequence_add(&s, with, product, call->c);
    return sequence_end(&s);
}

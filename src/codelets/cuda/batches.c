/* The GPU's table for batches: each kernel takes call->count items at once. Where the vendor has no
 * batched routine, one is put together from gemm; and items large enough to fill the GPU are taken
 * one after another. */
#include "blas.h"

#include "codelets/common/sequence.h"
#include "codelets/common/through_gemm.h"
#include "codelets/cuda/kernels/launches.h"
#include "table.h"

enum { LARGEST_IN_BATCH = MOST_SMALL_COLUMNS };

void *cuda_pointers_to(struct sequence *s, struct block block)
{
    void **pointers = sequence_memory(s, s->call->count * sizeof *pointers);
    if (pointers)
        s->error = launch_pointers(pointers, block.data, block.stride * element_bytes(block.type),
                                   s->call->count, s->call->stream);
    return pointers;
}

static bool runs_item_by_item(const struct kernel_call *call, int64_t order)
{
    return call->count == 1 || order > LARGEST_IN_BATCH;
}

static const char *gemm(const struct kernel_call *call)
{
    struct blas x = blas_of(call);
    return BY_TYPE(gemmStridedBatched, x.trans_a, x.trans_b, x.m, x.n, x.k, ALPHA, x.a, x.lda,
                   call->a.stride, x.b, x.ldb, call->b.stride, BETA, x.c, x.ldc, call->c.stride,
                   (int)call->count);
}

static const char *symm(const struct kernel_call *call)
{
    return runs_item_by_item(call, call->a.rows) ? each_item(cuda_kernels.symm, call)
                                                 : symm_through_gemm(call);
}

static const char *rank_update(const struct kernel_call *call)
{
    return runs_item_by_item(call, call->c.rows)
               ? each_item(call->b.data ? cuda_kernels.syr2k : cuda_kernels.syrk, call)
               : rank_update_through_gemm(call);
}

static const char *trmm(const struct kernel_call *call)
{
    return runs_item_by_item(call, call->a.rows) ? each_item(cuda_kernels.trmm, call)
                                                 : trmm_through_gemm(call);
}

static const char *potrf(const struct kernel_call *call)
{
    return runs_item_by_item(call, call->c.rows / 2) ? each_item(cuda_kernels.potrf, call)
                                                     : cuda_potrf_batch(call);
}

/* Smaller panels are factored by one thread block each. */
static bool is_large_panel(const struct kernel_call *call)
{
    return call->c.cols > LARGEST_IN_BATCH ||
           call->c.rows * call->c.cols > 2L * LARGEST_IN_BATCH * LARGEST_IN_BATCH;
}

static struct small_panels panels_of(const struct kernel_call *call)
{
    const struct block *c = &call->c, *d = &call->d;
    return (struct small_panels){c->type,
                                 (int)call->count,
                                 (int)c->rows,
                                 (int)c->cols,
                                 {c->data, c->ld, c->stride},
                                 .result = {d->data, d->ld, d->stride}};
}

/* cuBLAS takes only squares, and multiplies by each pivot's reciprocal, which turns a subnormal
 * pivot into NaN. So Yoke's kernel refactors each item that has an extreme pivot. */
static const char *getrf(const struct kernel_call *call)
{
    if (is_large_panel(call))
        return each_item(cuda_kernels.getrf, call);
    struct sequence s = {.call = call};
    struct small_panels panels = panels_of(call);
    if (panels.rows == panels.cols && call->d.stride == panels.cols) {
        struct block original = sequence_copy_of(&s, call->c);
        struct blas x = blas_of(call);
        void *c = cuda_pointers_to(&s, call->c);
        int *info = sequence_memory(&s, call->count * sizeof *info);
        if (!s.error)
            s.error = BY_TYPE(getrfBatched, x.n, c, x.ldc, (int *)call->d.data, info, panels.count);
        panels.original = (struct strided){original.data, original.ld, original.stride};
    }
    if (!s.error)
        s.error = launch_small_lu(panels, call->stream);
    return sequence_end(&s);
}

/* cuBLAS's batched QR does not scale its norms: a matrix of ones of order 20 gets reflectors that
 * are 1e-4 from orthogonal. */
static const char *geqrt(const struct kernel_call *call)
{
    return is_large_panel(call) ? each_item(cuda_kernels.geqrt, call)
                                : launch_small_qr(panels_of(call), call->stream);
}

static const char *laswp(const struct kernel_call *call)
{
    const struct block *c = &call->c;
    struct item_swaps swaps = {
        elementwise_over_a(call), c->rows, c->cols, block_step_down(*c), block_step_across(*c),
        call->with.backward};
    return launch_item_swaps(swaps, call->stream);
}

const struct kernels cuda_batch_kernels = {
    .gemm = gemm,
    .symm = symm,
    .syrk = rank_update,
    .syr2k = rank_update,
    .trmm = trmm,
    .trsm = cuda_trsm,
    .potrf = potrf,
    .add = cuda_add,
    .fill = cuda_fill,
    .fold = cuda_fold,
    .map = cuda_map,
    .combine = cuda_combine,
    .sum = cuda_sum,
    .scan = cuda_scan,
    .getrf = getrf,
    .geqrt = geqrt,
    .laswp = laswp,
    .syev = cuda_syev,
    .gesvd = cuda_gesvd,
    .allocate = cuda_allocate,
    .release = cuda_release,
};

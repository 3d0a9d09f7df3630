/* OpenCL's tables, and the kernels that are put together from others. */
#include "table.h"

#include "codelets/common/through_gemm.h"

#include <clblast_c.h>

/* CLBlast's trsm multiplies by inverted blocks, which is not backward stable. */
static const char *trsm(const struct kernel_call *call)
{
    enum { SMALL = 32 };
    return trsm_through_gemm(call, opencl_substitute, SMALL);
}

/* Each tile is a buffer of its own, so the rows are gathered, a band of columns at a time. */
static const char *laswp(const struct kernel_call *call)
{
    const struct block c = call->c;
    if (!c.multi)
        return opencl_swap_rows(call);
    struct sequence s = {.call = call};
    int64_t width = smaller(c.cols, larger(1, 64 * MIB / element_bytes(c.type) / c.rows));
    struct block gathered = sequence_workspace(&s, c.type, c.rows, width), band = c;
    struct multi_tile multi = *c.multi;
    band.multi = &multi;
    for (int64_t done = 0; done < c.cols; done += width) {
        gathered.cols = band.cols = smaller(width, c.cols - done);
        sequence_copy(&s, YOKE_ALL, band, gathered);
        sequence_run(&s, opencl_swap_rows, (struct blocks){.a = call->a, .c = gathered},
                     call->with);
        sequence_copy(&s, YOKE_ALL, gathered, band);
        *(c.transposed ? &multi.row : &multi.col) += width;
    }
    return sequence_end(&s);
}

static void *allocate(const struct kernel_call *call, size_t bytes)
{
    return opencl_allocate(call->gpu, (int64_t)bytes);
}

static void release(const struct kernel_call *call, void *memory)
{
    opencl_free(call->gpu, memory);
}

static void describe(FILE *text)
{
    fprintf(text, "  %-20s%d.%d.%d, when Yoke was built\n", "CLBlast", CLBLAST_VERSION_MAJOR,
            CLBLAST_VERSION_MINOR, CLBLAST_VERSION_PATCH);
}

#define FOR_BATCHES_TOO                                                                            \
    .gemm = opencl_gemm, .symm = symm_through_gemm, .syrk = rank_update_through_gemm,              \
    .syr2k = rank_update_through_gemm, .trmm = trmm_through_gemm, .add = opencl_add,               \
    .fill = opencl_fill, .allocate = allocate, .release = release

const struct kernels opencl_batch_kernels = {FOR_BATCHES_TOO};
const struct kernels opencl_kernels = {FOR_BATCHES_TOO, .trsm = trsm, .gemv = opencl_gemv,
                                       .laswp = laswp, .describe = describe};

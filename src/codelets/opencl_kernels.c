/* OpenCL's tables, and the kernels that are put together from others. */
#include "opencl_kernels.h"

#include "through_gemm.h"

#include <clblast_c.h>

/* c -= a b, where c may be transposed. */
static void subtract_product(struct sequence *s, struct block a, struct block b, struct block c)
{
    if (c.transposed)
        sequence_gemm(s, -1, block_transpose(b), block_transpose(a), 1, block_transpose(c));
    else
        sequence_gemm(s, -1, a, b, 1, c);
}

/* `with` is as for opencl_substitute. */
static void solve(struct sequence *s, struct parameters with, struct block a, struct block c)
{
    enum { SMALL = 32 };
    if (a.rows <= SMALL) {
        sequence_run(s, opencl_substitute, (struct blocks){.a = a, .c = c}, with);
        return;
    }
    int64_t early = round_up(a.rows / 2, SMALL), late = a.rows - early;
    int64_t first = with.part == YOKE_LOWER ? 0 : late,
            second = with.part == YOKE_LOWER ? early : 0;
    struct block solved = block_part(c, first, 0, early, c.cols),
                 rest = block_part(c, second, 0, late, c.cols);
    solve(s, with, block_part(a, first, first, early, early), solved);
    subtract_product(s, block_part(a, second, first, late, early), solved, rest);
    solve(s, with, block_part(a, second, second, late, late), rest);
}

/* CLBlast's multiplies by the inverses of blocks, which is not backward stable. */
static const char *trsm(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct parameters with = call->with;
    struct block a = with.right ? block_transpose(call->a) : call->a;
    if (with.alpha != 1)
        sequence_run(&s, opencl_add, (struct blocks){.c = call->c},
                     (struct parameters){.beta = with.alpha});
    with.part = a.transposed ? flip(with.part) : with.part;
    solve(&s, with, a, with.right ? block_transpose(call->c) : call->c);
    return sequence_end(&s);
}

/* Each tile is a buffer of its own, so the rows are gathered, a band of columns at a time. */
static const char *laswp(const struct kernel_call *call)
{
    const struct block c = call->c;
    if (!c.mosaic)
        return opencl_swap_rows(call);
    struct sequence s = {.call = call};
    int64_t width = smaller(c.cols, larger(1, 64 * MIB / element_bytes(c.type) / c.rows));
    struct block gathered = sequence_workspace(&s, c.type, c.rows, width), band = c;
    struct mosaic mosaic = *c.mosaic;
    band.mosaic = &mosaic;
    for (int64_t done = 0; done < c.cols; done += width) {
        gathered.cols = band.cols = smaller(width, c.cols - done);
        sequence_copy(&s, YOKE_ALL, band, gathered);
        sequence_run(&s, opencl_swap_rows, (struct blocks){.a = call->a, .c = gathered},
                     call->with);
        sequence_copy(&s, YOKE_ALL, gathered, band);
        *(c.transposed ? &mosaic.row : &mosaic.col) += width;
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

/* Eigenvalues and singular values on the GPU. In CUDA 13.0, cuSOLVER can report success with
 * vectors that are not orthonormal: syevd for a matrix of ones in FP32, and gesvdp for one of
 * zeros. So vectors are always computed and checked, with LAPACK as the fallback. */
#include "table.h"

#include "codelets/common/sequence.h"
#include "codelets/cuda/kernels/launches.h"
#include "runtime/device/cuda/waits.h"

#include <cuda_runtime_api.h>
#include <float.h>

/* Sets the info unless U^H U is within LAPACK's test tolerance of the identity. */
static const char *check_orthonormal(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct block u = call->a, error = sequence_workspace(&s, u.type, u.rows, u.rows);
    struct block sums = sequence_workspace(&s, YOKE_F64, u.rows, 1);
    double allowed = 10 * (double)u.rows * (is_single(u.type) ? FLT_EPSILON : DBL_EPSILON);
    sequence_run(&s, cuda_kernels.fill, (struct blocks){.c = error},
                 (struct parameters){.beta = 1});
    sequence_gemm(&s, 1 / allowed, block_adjoint(u), u, -1 / allowed, error);
    sequence_clear(&s, YOKE_ALL, true, sums);
    sequence_run(&s, cuda_kernels.fold, (struct blocks){.a = error, .c = sums},
                 (struct parameters){.fold = FOLD_SUM});
    sequence_scan(&s, FLAW_NOT_BELOW_ONE, sums);
    return sequence_end(&s);
}

static struct strided strided_of(struct block block)
{
    return (struct strided){block.data, block.ld, block.stride};
}

/* cuSOLVER can leave values out of order where they cluster. */
static const char *sort(const struct kernel_call *call)
{
    const bool is_svd = call->e.data;
    return launch_sort((struct spectra){call->d.type, call->c.type, (int)larger(1, call->count),
                                        (int)call->d.rows, strided_of(call->c), strided_of(call->d),
                                        strided_of(call->e), .descending = is_svd},
                       call->stream);
}

/* False if the method could not be run at all. It leaves nothing running. */
static bool run_and_check(const struct kernel_call *call, kernel *method, struct blocks blocks)
{
    struct sequence s = {.call = call};
    sequence_run(&s, method, blocks, call->with);
    sequence_run(&s, sort, blocks, call->with);
    sequence_run(&s, check_orthonormal, (struct blocks){.a = blocks.d}, call->with);
    if (blocks.e.data)
        sequence_run(&s, check_orthonormal, (struct blocks){.a = blocks.e}, call->with);
    return cuda_await_stream(call->stream) == cudaSuccess && !sequence_end(&s);
}

/* Resets the info, for the next method. */
static bool passes(const struct kernel_call *call, kernel *method, struct blocks blocks)
{
    bool passed = run_and_check(call, method, blocks) && call->info->code == 0;
    *call->info = (struct kernel_info){0};
    return passed;
}

static void copy_across(struct sequence *s, struct block from, struct block to)
{
    int64_t bytes = element_bytes(from.type);
    if (s->error || !from.data)
        return;
    cudaError_t error =
        cudaMemcpy2DAsync(to.data, to.ld * bytes, from.data, from.ld * bytes, from.rows * bytes,
                          from.cols, cudaMemcpyDefault, s->call->stream);
    if (error == cudaSuccess)
        error = cuda_await_stream(s->call->stream);
    if (error != cudaSuccess)
        s->error = cudaGetErrorString(error);
}

static struct block workspace_if(struct sequence *s, struct block block, bool wanted)
{
    return wanted ? sequence_workspace(s, block.type, block.rows, block.cols) : (struct block){0};
}

static const char *redo_on_cores(const struct kernel_call *call, kernel *run, struct blocks device)
{
    struct kernel_call on_cores = *call;
    on_cores.processor = CPU;
    on_cores.gpu = NULL;
    struct sequence s = {.call = &on_cores};
    struct blocks host = {.a = workspace_if(&s, device.a, true),
                          .c = workspace_if(&s, device.c, true),
                          .d = workspace_if(&s, device.d, call->d.data),
                          .e = workspace_if(&s, device.e, call->e.data)};
    copy_across(&s, device.a, host.a);
    sequence_run(&s, run, host, call->with);
    copy_across(&s, host.c, device.c);
    copy_across(&s, host.d, device.d);
    copy_across(&s, host.e, device.e);
    return sequence_end(&s);
}

/* Each item that does not pass is done again on the cores. */
static void solve_batch(struct sequence *s, kernel *method, kernel *on_cores, struct blocks blocks)
{
    struct kernel_call all = *s->call;
    all.d = blocks.d;
    all.e = blocks.e;
    bool tried = !s->error && run_and_check(&all, method, blocks);
    for (int64_t i = 0; i < all.count && !s->error; i++) {
        struct kernel_call item = item_of(&all, i);
        if (tried && item.info->code == 0)
            continue;
        *item.info = (struct kernel_info){0};
        s->error =
            redo_on_cores(&item, on_cores, (struct blocks){item.a, .c = item.c, item.d, item.e});
    }
}

const char *cuda_syev(const struct kernel_call *call)
{
    enum { LARGEST_IN_BATCH = 512 };
    if (call->count > 0 && call->a.rows > LARGEST_IN_BATCH)
        return each_item(cuda_syev, call);
    struct sequence s = {.call = call};
    struct blocks blocks = {.a = call->a, .c = call->c, .d = workspace_if(&s, call->a, true)};
    if (call->count > 0)
        solve_batch(&s, cuda_syevd_batch, cpu_kernels.syev, blocks);
    else if (!s.error && !passes(call, cuda_syevd, blocks))
        s.error = redo_on_cores(call, cpu_kernels.syev, blocks);
    if (call->d.data)
        sequence_copy(&s, YOKE_ALL, blocks.d, call->d);
    return sequence_end(&s);
}

/* The polar method is several times faster, but gives up on a matrix that is nearly singular. */
const char *cuda_gesvd(const struct kernel_call *call)
{
    enum { LARGEST_IN_BATCH = 32 }; /* that cuSOLVER takes */
    if (call->count > 0 && call->a.rows > LARGEST_IN_BATCH)
        return each_item(cuda_gesvd, call);
    struct sequence s = {.call = call};
    struct blocks blocks = {.a = call->a,
                            .c = call->c,
                            .d = call->d.data ? call->d : workspace_if(&s, call->a, true),
                            .e = call->e.data ? call->e : workspace_if(&s, call->a, true)};
    if (call->count > 0)
        solve_batch(&s, cuda_svd_batch, cpu_kernels.gesvd, blocks);
    else if (!s.error && !passes(call, cuda_svd_by_polar_factors, blocks) &&
             !passes(call, cuda_svd_by_qr_iteration, blocks))
        s.error = redo_on_cores(call, cpu_kernels.gesvd, blocks);
    return sequence_end(&s);
}

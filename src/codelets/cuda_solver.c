/* The GPU's kernels on cuSOLVER. */
#include "cuda_kernels.h"

#include "cuda_launches.h"
#include "runtime/gpu.h"
#include "runtime/types.h"
#include "sequence.h"

#include <cusolverDn.h>
#include <float.h>
#include <stdlib.h>

/* One call of cuSOLVER, with its workspace. */
struct solver {
    struct sequence steps;
    cusolverDnHandle_t handle;
    cudaDataType type, real;
    size_t device_bytes, host_bytes;
    void *device, *host;
    int *info;
};

static bool succeeds(struct solver *s, cusolverStatus_t status)
{
    if (status != CUSOLVER_STATUS_SUCCESS && !s->steps.error)
        s->steps.error = status == CUSOLVER_STATUS_ALLOC_FAILED ? kernel_out_of_memory
                                                                : "cuSOLVER reported an error";
    return !s->steps.error;
}

/* Without a handle, cuSOLVER reports an error. */
static struct solver solver_for(const struct kernel_call *call, yoke_type type)
{
    static cusolverDnHandle_t handles[GPU_LANES]; /* made by the thread that has the lane */
    static const cudaDataType types[] = {[YOKE_F32] = CUDA_R_32F,
                                         [YOKE_F64] = CUDA_R_64F,
                                         [YOKE_CF32] = CUDA_C_32F,
                                         [YOKE_CF64] = CUDA_C_64F};
    cusolverDnHandle_t *handle = &handles[call->lane];
    if (!*handle && (cusolverDnCreate(handle) != CUSOLVER_STATUS_SUCCESS ||
                     cusolverDnSetStream(*handle, call->stream) != CUSOLVER_STATUS_SUCCESS))
        *handle = NULL;
    return (struct solver){{.call = call}, *handle, types[type], .real = types[real_type(type)]};
}

/* Takes the status of the routine that gave the sizes. */
static bool allocate(struct solver *s, cusolverStatus_t status)
{
    enum { INFO_BYTES = 256 }; /* before the workspace, which it leaves aligned */
    if (!succeeds(s, status))
        return false;
    s->info = sequence_memory(&s->steps, INFO_BYTES + s->device_bytes);
    s->host = s->info && s->host_bytes ? malloc(s->host_bytes) : NULL;
    if (!s->info || (s->host_bytes && !s->host))
        return succeeds(s, CUSOLVER_STATUS_ALLOC_FAILED);
    s->device = (char *)s->info + INFO_BYTES;
    return true;
}

static void pass_info(struct solver *s, cusolverStatus_t status)
{
    if (succeeds(s, status))
        s->steps.error = launch_pass_info(s->info, s->steps.call->verdict, s->steps.call->stream);
}

static const char *solver_end(struct solver *s, bool waits)
{
    if ((waits || s->host) && cudaStreamSynchronize(s->steps.call->stream) != cudaSuccess)
        succeeds(s, CUSOLVER_STATUS_EXECUTION_FAILED);
    free(s->host);
    return sequence_end(&s->steps);
}

#define SIZES &s.device_bytes, &s.host_bytes
#define WORKSPACE s.device, s.device_bytes, s.host, s.host_bytes, s.info
#define MATRIX(block) s.type, (block).data, (block).ld
#define BY_TYPE(routine, ...)                                                                      \
    (c.type == YOKE_F32    ? cusolverDnS##routine(__VA_ARGS__)                                     \
     : c.type == YOKE_F64  ? cusolverDnD##routine(__VA_ARGS__)                                     \
     : c.type == YOKE_CF32 ? cusolverDnC##routine(__VA_ARGS__)                                     \
                           : cusolverDnZ##routine(__VA_ARGS__))

static const char *potrf_lower(const struct kernel_call *call)
{
    const struct block c = call->c;
    struct solver s = solver_for(call, c.type);
    int length = 0;
#define ARGUMENTS s.handle, CUBLAS_FILL_MODE_LOWER, (int)c.rows, (void *)c.data, (int)c.ld
    cusolverStatus_t sized = BY_TYPE(potrf_bufferSize, ARGUMENTS, &length);
    s.device_bytes = length * element_bytes(c.type);
    if (allocate(&s, sized))
        pass_info(&s, BY_TYPE(potrf, ARGUMENTS, s.device, length, s.info));
#undef ARGUMENTS
    return solver_end(&s, false);
}

/* cuSOLVER factors a lower triangle more than twice as fast, which pays for two transposes. */
const char *cuda_potrf(const struct kernel_call *call)
{
    if (call->with.part == YOKE_LOWER)
        return potrf_lower(call);
    struct sequence s = {.call = call};
    struct block lower = sequence_copy_of(&s, block_transpose(call->c));
    sequence_run(&s, potrf_lower, (struct blocks){.c = lower}, call->with);
    sequence_copy(&s, YOKE_UPPER, block_transpose(lower), call->c);
    return sequence_end(&s);
}

const char *cuda_syev(const struct kernel_call *call)
{
    struct solver s = solver_for(call, call->a.type);
    cusolverEigMode_t mode = call->d.data ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
#define ARGUMENTS                                                                                  \
    s.handle, NULL, mode, CUBLAS_FILL_MODE_LOWER, call->a.rows, MATRIX(call->a), s.real,           \
        call->c.data, s.type
    if (allocate(&s, cusolverDnXsyevd_bufferSize(ARGUMENTS, SIZES)))
        pass_info(&s, cusolverDnXsyevd(ARGUMENTS, WORKSPACE));
#undef ARGUMENTS
    if (call->d.data)
        sequence_copy(&s.steps, YOKE_ALL, call->a, call->d);
    return solver_end(&s, false);
}

/* Gives a verdict unless U^H U is as near the identity as LAPACK's tests want. */
static void check_orthonormal(struct sequence *s, struct block u, struct block error)
{
    double allowed = 20 * (double)u.rows * (is_single(u.type) ? FLT_EPSILON : DBL_EPSILON) / 2;
    struct block sums = sequence_workspace(s, YOKE_F64, u.rows, 1);
    sequence_run(s, cuda_kernels.fill, (struct blocks){.c = error}, (struct parameters){.beta = 1});
    sequence_gemm(s, 1 / allowed, block_adjoint(u), u, -1 / allowed, error);
    sequence_clear(s, YOKE_ALL, true, sums);
    sequence_run(s, cuda_kernels.fold, (struct blocks){.a = error, .c = sums},
                 (struct parameters){.fold = FOLD_SUM});
    sequence_scan(s, FLAW_NOT_BELOW_ONE, sums);
}

/* Several times faster than QR iteration, but no good for a matrix that is nearly singular. It then
 * perturbs that by far more than rounding does, or gives a U that is not orthonormal. */
static bool svd_by_polar_factors(const struct kernel_call *call)
{
    const int64_t n = call->a.rows;
    struct solver s = solver_for(call, call->a.type);
    struct block a = sequence_copy_of(&s.steps, call->a);
    struct block u = call->d.data ? call->d : sequence_workspace(&s.steps, a.type, n, n);
    struct block v = sequence_workspace(&s.steps, a.type, n, n);
    double perturbation = 0;
#define ARGUMENTS                                                                                  \
    s.handle, NULL, CUSOLVER_EIG_MODE_VECTOR, 1, n, n, MATRIX(a), s.real, call->c.data, MATRIX(u), \
        MATRIX(v), s.type
    if (allocate(&s, cusolverDnXgesvdp_bufferSize(ARGUMENTS, SIZES)))
        pass_info(&s, cusolverDnXgesvdp(ARGUMENTS, WORKSPACE, &perturbation));
#undef ARGUMENTS
    check_orthonormal(&s.steps, u, a);
    if (call->e.data)
        sequence_copy(&s.steps, YOKE_ALL, block_adjoint(v), call->e);
    return !solver_end(&s, true) && call->verdict->info == 0 && perturbation == 0;
}

static const char *svd_by_qr_iteration(const struct kernel_call *call)
{
    const int64_t n = call->a.rows;
    const signed char job = call->d.data ? 'S' : 'N';
    struct block u = call->d.data ? call->d : call->a, vt = call->d.data ? call->e : call->a;
    struct solver s = solver_for(call, call->a.type);
#define ARGUMENTS                                                                                  \
    s.handle, NULL, job, job, n, n, MATRIX(call->a), s.real, call->c.data, MATRIX(u), MATRIX(vt),  \
        s.type
    if (allocate(&s, cusolverDnXgesvd_bufferSize(ARGUMENTS, SIZES)))
        pass_info(&s, cusolverDnXgesvd(ARGUMENTS, WORKSPACE));
#undef ARGUMENTS
    return solver_end(&s, false);
}

const char *cuda_gesvd(const struct kernel_call *call)
{
    return svd_by_polar_factors(call) ? NULL : svd_by_qr_iteration(call);
}

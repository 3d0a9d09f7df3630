/* The GPU's kernels on cuSOLVER. */
#include "table.h"

#include "codelets/common/sequence.h"
#include "codelets/cuda/kernels/launches.h"
#include "runtime/base/types.h"
#include "runtime/device/cuda/waits.h"
#include "runtime/machine/gpu.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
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
        s->steps.error = "cuSOLVER reported an error";
    return !s->steps.error;
}

static struct solver solver_for(const struct kernel_call *call, yoke_type type)
{
    static cusolverDnHandle_t handles[MAX_STREAMS]; /* made by the thread that has the stream */
    cusolverDnHandle_t *handle = &handles[call->stream_index];
    if (!*handle && (cusolverDnCreate(handle) != CUSOLVER_STATUS_SUCCESS ||
                     cusolverDnSetStream(*handle, call->stream) != CUSOLVER_STATUS_SUCCESS))
        *handle = NULL;
    return (struct solver){{call, .error = *handle ? NULL : kernel_out_of_memory},
                           *handle,
                           cuda_type_of(type),
                           .real = cuda_type_of(real_type(type))};
}

/* `sizing` is the workspace query. It is skipped after an error, since some crash without a
 * handle. */
#define ALLOCATE(sizing) (!s.steps.error && allocate(&s, sizing))

static bool allocate(struct solver *s, cusolverStatus_t status)
{
    /* The infos come first, padded so that the workspace stays aligned. */
    const int64_t info_bytes = round_up((s->steps.call->count + 1) * (int64_t)sizeof *s->info, 256);
    if (!succeeds(s, status))
        return false;
    s->info = sequence_memory(&s->steps, info_bytes + s->device_bytes);
    s->host = s->info && s->host_bytes ? malloc(s->host_bytes) : NULL;
    if (!s->info || (s->host_bytes && !s->host)) {
        s->steps.error = kernel_out_of_memory;
        return false;
    }
    s->device = (char *)s->info + info_bytes;
    return true;
}

static void pass_info(struct solver *s, cusolverStatus_t status)
{
    if (succeeds(s, status))
        s->steps.error = launch_pass_info(s->info, s->steps.call->info,
                                          larger(1, s->steps.call->count), s->steps.call->stream);
}

static void wait_for_stream(struct solver *s)
{
    if (cuda_await_stream(s->steps.call->stream) != cudaSuccess)
        succeeds(s, CUSOLVER_STATUS_EXECUTION_FAILED);
}

static const char *solver_end(struct solver *s)
{
    if (s->host)
        wait_for_stream(s);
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
    if (s.handle)
        succeeds(&s, BY_TYPE(potrf_bufferSize, ARGUMENTS, &length));
    s.device_bytes = length * element_bytes(c.type);
    if (ALLOCATE(CUSOLVER_STATUS_SUCCESS))
        pass_info(&s, BY_TYPE(potrf, ARGUMENTS, s.device, length, s.info));
#undef ARGUMENTS
    return solver_end(&s);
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

/* potrfBatched overwrites the other triangle, so it gets a copy. */
const char *cuda_potrf_batch(const struct kernel_call *call)
{
    const struct block c = call->c, lower = call->with.part == YOKE_LOWER ? c : block_transpose(c);
    struct solver s = solver_for(call, c.type);
    struct block copy = sequence_copy_of(&s.steps, lower);
    void *pointers = cuda_pointers_to(&s.steps, copy);
    if (ALLOCATE(CUSOLVER_STATUS_SUCCESS))
        pass_info(&s, BY_TYPE(potrfBatched, s.handle, CUBLAS_FILL_MODE_LOWER, (int)c.rows, pointers,
                              (int)copy.ld, s.info, (int)call->count));
    sequence_copy(&s.steps, YOKE_LOWER, copy, lower);
    return solver_end(&s);
}

static const char *syevd_of_some(const struct kernel_call *call)
{
    struct solver s = solver_for(call, call->d.type);
#if CUSOLVER_VERSION >= 11701
#define ARGUMENTS                                                                                  \
    s.handle, NULL, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, call->d.rows,                \
        MATRIX(call->d), s.real, call->c.data, s.type
    if (ALLOCATE(cusolverDnXsyevBatched_bufferSize(ARGUMENTS, SIZES, call->count)))
        pass_info(&s, cusolverDnXsyevBatched(ARGUMENTS, WORKSPACE, call->count));
#undef ARGUMENTS
#else
    succeeds(&s, CUSOLVER_STATUS_NOT_SUPPORTED);
#endif
    return solver_end(&s);
}

/* syevBatched needs over half a MiB of workspace for each item, however small. */
const char *cuda_syevd_batch(const struct kernel_call *call)
{
    enum { AT_ONCE = 512 };
    struct sequence s = {.call = call};
    sequence_copy(&s, YOKE_ALL, call->a, call->d);
    for (int64_t first = 0; first < call->count && !s.error; first += AT_ONCE) {
        struct kernel_call some = item_of(call, first);
        some.count = smaller(AT_ONCE, call->count - first);
        s.error = syevd_of_some(&some);
    }
    return sequence_end(&s);
}

const char *cuda_svd_batch(const struct kernel_call *call)
{
    const struct block c = call->a; /* for BY_TYPE */
    const int n = (int)c.rows, count = (int)call->count;
    struct solver s = solver_for(call, c.type);
    struct block a = sequence_copy_of(&s.steps, c), v = sequence_workspace(&s.steps, c.type, n, n);
    gesvdjInfo_t options = NULL;
    int length = 0;
#define ARGUMENTS                                                                                  \
    s.handle, CUSOLVER_EIG_MODE_VECTOR, n, n, (void *)a.data, n, (void *)call->c.data,             \
        (void *)call->d.data, n, (void *)v.data, n
    if (succeeds(&s, cusolverDnCreateGesvdjInfo(&options)))
        succeeds(&s, BY_TYPE(gesvdjBatched_bufferSize, ARGUMENTS, &length, options, count));
    s.device_bytes = length * element_bytes(c.type);
    if (ALLOCATE(CUSOLVER_STATUS_SUCCESS))
        pass_info(&s, BY_TYPE(gesvdjBatched, ARGUMENTS, s.device, length, s.info, options, count));
#undef ARGUMENTS
    sequence_copy(&s.steps, YOKE_ALL, block_adjoint(v), call->e);
    wait_for_stream(&s);
    if (options)
        cusolverDnDestroyGesvdjInfo(options);
    return solver_end(&s);
}

const char *cuda_syevd(const struct kernel_call *call)
{
    struct solver s = solver_for(call, call->a.type);
    sequence_copy(&s.steps, YOKE_ALL, call->a, call->d);
#define ARGUMENTS                                                                                  \
    s.handle, NULL, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, call->a.rows,                \
        MATRIX(call->d), s.real, call->c.data, s.type
    if (ALLOCATE(cusolverDnXsyevd_bufferSize(ARGUMENTS, SIZES)))
        pass_info(&s, cusolverDnXsyevd(ARGUMENTS, WORKSPACE));
#undef ARGUMENTS
    return solver_end(&s);
}

const char *cuda_svd_by_polar_factors(const struct kernel_call *call)
{
    const int64_t n = call->a.rows;
    struct solver s = solver_for(call, call->a.type);
    struct block a = sequence_copy_of(&s.steps, call->a);
    struct block v = sequence_workspace(&s.steps, a.type, n, n);
    double perturbation = 0;
#define ARGUMENTS                                                                                  \
    s.handle, NULL, CUSOLVER_EIG_MODE_VECTOR, 1, n, n, MATRIX(a), s.real, call->c.data,            \
        MATRIX(call->d), MATRIX(v), s.type
    if (ALLOCATE(cusolverDnXgesvdp_bufferSize(ARGUMENTS, SIZES)))
        pass_info(&s, cusolverDnXgesvdp(ARGUMENTS, WORKSPACE, &perturbation));
#undef ARGUMENTS
    sequence_copy(&s.steps, YOKE_ALL, block_adjoint(v), call->e);
    wait_for_stream(&s);
    const char *error = solver_end(&s);
    return perturbation != 0 ? "it perturbed a nearly singular matrix" : error;
}

const char *cuda_svd_by_qr_iteration(const struct kernel_call *call)
{
    const int64_t n = call->a.rows;
    struct solver s = solver_for(call, call->a.type);
    struct block a = sequence_copy_of(&s.steps, call->a);
#define ARGUMENTS                                                                                  \
    s.handle, NULL, 'S', 'S', n, n, MATRIX(a), s.real, call->c.data, MATRIX(call->d),              \
        MATRIX(call->e), s.type
    if (ALLOCATE(cusolverDnXgesvd_bufferSize(ARGUMENTS, SIZES)))
        pass_info(&s, cusolverDnXgesvd(ARGUMENTS, WORKSPACE));
#undef ARGUMENTS
    return solver_end(&s);
}

/* With a real type for W, it has the real parts and then the imaginary, as the kernel's c does. */
const char *cuda_xgeev(const struct kernel_call *call)
{
    struct solver s = solver_for(call, call->a.type);
#if CUSOLVER_VERSION >= 11701
    struct block a = sequence_copy_of(&s.steps, call->a);
    cusolverDnParams_t options = NULL;
#define ARGUMENTS                                                                                  \
    s.handle, options, CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR, a.rows, MATRIX(a),    \
        s.type, call->c.data, s.type, NULL, 1, MATRIX(call->e), s.type
    succeeds(&s, cusolverDnCreateParams(&options));
    if (ALLOCATE(cusolverDnXgeev_bufferSize(ARGUMENTS, SIZES)))
        pass_info(&s, cusolverDnXgeev(ARGUMENTS, WORKSPACE));
#undef ARGUMENTS
    wait_for_stream(&s);
    if (options)
        cusolverDnDestroyParams(options);
#else
    succeeds(&s, CUSOLVER_STATUS_NOT_SUPPORTED);
#endif
    return solver_end(&s);
}

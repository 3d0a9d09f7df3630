/* The baselines on the GPU: cuBLAS and cuSOLVER, with or without the copies, and cuBLASXt. */
#include "cli/bench/bench.h"
#include "cuda_typed.h"
#include "runtime/base/base.h"

#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <math.h>
#include <stdlib.h>

/* Made once, outside the timing, and left to the end of the process. */
static cublasHandle_t blas;
static cublasXtHandle_t xt;
static cusolverDnHandle_t solver;

static const cublasOperation_t N = CUBLAS_OP_N;
static const cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER;
static const cublasSideMode_t LEFT = CUBLAS_SIDE_LEFT;
static const cublasDiagType_t NON_UNIT = CUBLAS_DIAG_NON_UNIT;

struct operands {
    yoke_type type;
    const void *one;
    void *a, *b, *c, *column;
    int m, n, k, ldb;
    cublasOperation_t transb;
    cusolverEigMode_t vectors;
};

struct workspace {
    int *info;
    void *memory, *on_host;
    int length; /* in elements */
    size_t bytes, host_bytes;
};

static struct operands operands_of(const struct job *job, struct step step, void *const data[])
{
    static const cuFloatComplex single_one = {1, 0};
    static const cuDoubleComplex double_one = {1, 0};
    const struct matrix *x = job->matrices;
    return (struct operands){job->type,
                             is_single(job->type) ? (const void *)&single_one : &double_one,
                             data[step.a],
                             data[step.b],
                             data[step.c],
                             data[COLUMN],
                             (int)x[step.c].rows,
                             (int)x[step.c].cols,
                             (int)x[step.a].cols,
                             (int)x[step.b].rows,
                             step.adjoint_b ? CUBLAS_OP_C : N,
                             job->values_alone ? CUSOLVER_EIG_MODE_NOVECTOR
                                               : CUSOLVER_EIG_MODE_VECTOR};
}

#define TYPED(...) FOR_TYPE(x.type, __VA_ARGS__)

/* cuBLASXt takes the same arguments as cuBLAS. */
#define EITHER(real, twin, ...)                                                                    \
    (on_host ? TYPED(cublasXt, real, twin, xt, __VA_ARGS__)                                        \
             : TYPED(cublas, real, twin, blas, __VA_ARGS__))

/* Returns the library's status. */
static int level3(enum routine_id routine, struct operands x, bool on_host)
{
    switch (routine) {
    case SYMM:
        return EITHER(symm, symm, LEFT, LOWER, x.m, x.n, x.one, x.a, x.m, x.b, x.m, x.one, x.c,
                      x.m);
    case HEMM:
        return EITHER(symm, hemm, LEFT, LOWER, x.m, x.n, x.one, x.a, x.m, x.b, x.m, x.one, x.c,
                      x.m);
    case SYRK:
        return EITHER(syrk, syrk, LOWER, N, x.n, x.k, x.one, x.a, x.n, x.one, x.c, x.n);
    case HERK:
        return EITHER(syrk, herk, LOWER, N, x.n, x.k, x.one, x.a, x.n, x.one, x.c, x.n);
    case SYR2K:
        return EITHER(syr2k, syr2k, LOWER, N, x.n, x.k, x.one, x.a, x.n, x.b, x.n, x.one, x.c, x.n);
    case HER2K:
        return EITHER(syr2k, her2k, LOWER, N, x.n, x.k, x.one, x.a, x.n, x.b, x.n, x.one, x.c, x.n);
    case TRMM:
        return EITHER(trmm, trmm, LEFT, LOWER, N, NON_UNIT, x.m, x.n, x.one, x.a, x.m, x.c, x.m,
                      x.c, x.m);
    case TRSM:
        return EITHER(trsm, trsm, LEFT, LOWER, N, NON_UNIT, x.m, x.n, x.one, x.a, x.m, x.c, x.m);
    default:
        return EITHER(gemm, gemm, N, x.transb, x.m, x.n, x.k, x.one, x.a, x.m, x.b, x.ldb, x.one,
                      x.c, x.m);
    }
}

#define SOLVER(real, twin, ...) TYPED(cusolverDn, real, twin, solver, __VA_ARGS__)
#define WORKSPACE work->memory, work->length
#define EIGENPROBLEM                                                                               \
    solver, NULL, x.vectors, LOWER, x.n, data_type(x.type), x.c, x.n,                              \
        data_type(real_type(x.type)), x.column, data_type(x.type)
#define PENCIL                                                                                     \
    CUSOLVER_EIG_TYPE_1, x.vectors, CUSOLVER_EIG_RANGE_I, LOWER, x.m, x.a, x.m, x.b, x.m, 0, 0, 1, \
        x.n, &(int){0}, x.column

static cublasOperation_t adjoint_for(yoke_type type)
{
    return is_complex(type) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static cudaDataType data_type(yoke_type type)
{
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    return types[type - YOKE_F32];
}

bool cuda_has_job(const struct job *job)
{
    static const enum routine_id known[] = {POTRF, POTRS, POTRI, TRTRI, GETRF,
                                            GEQRF, GELS,  HEEV,  HEGVX, GESVD};
    bool has = is_level3(job->steps[0].routine);
    for (int i = 0; i < COUNT_OF(known); i++)
        has |= job->steps[0].routine == known[i];
    return has && !(job->routine == GESVD && job->values_alone);
}

static int on_device(enum routine_id routine, struct operands x, const struct workspace *work)
{
    switch (routine) {
    case POTRF:
        return SOLVER(potrf, potrf, LOWER, x.n, x.c, x.n, WORKSPACE, work->info);
    case POTRS:
        return SOLVER(potrs, potrs, LOWER, x.m, x.n, x.a, x.m, x.c, x.m, work->info);
    case POTRI:
        return SOLVER(potri, potri, LOWER, x.n, x.c, x.n, WORKSPACE, work->info);
    case TRTRI:
        return cusolverDnXtrtri(solver, LOWER, NON_UNIT, x.n, data_type(x.type), x.c, x.n,
                                work->memory, work->bytes, work->on_host, work->host_bytes,
                                work->info);
    case GETRF:
        return SOLVER(getrf, getrf, x.m, x.n, x.c, x.m, work->memory, x.column, work->info);
    case GETRS:
        return SOLVER(getrs, getrs, N, x.m, x.n, x.a, x.m, x.column, x.c, x.m, work->info);
    case GEQRF:
        return SOLVER(geqrf, geqrf, x.m, x.n, x.c, x.m, x.column, WORKSPACE, work->info);
    case GELS:
        return SOLVER(geqrf, geqrf, x.m, x.k, x.a, x.m, x.column, WORKSPACE, work->info) ||
               SOLVER(ormqr, unmqr, LEFT, adjoint_for(x.type), x.m, x.n, x.k, x.a, x.m, x.column,
                      x.c, x.m, WORKSPACE, work->info) ||
               TYPED(cublas, trsm, trsm, blas, LEFT, CUBLAS_FILL_MODE_UPPER, N, NON_UNIT, x.k, x.n,
                     x.one, x.a, x.m, x.c, x.m);
    case HEEV:
        return cusolverDnXsyevd(EIGENPROBLEM, work->memory, work->bytes, work->on_host,
                                work->host_bytes, work->info);
    case HEGVX: /* which leaves the vectors in A */
        return SOLVER(sygvdx, hegvdx, PENCIL, WORKSPACE, work->info) ||
               cudaMemcpyAsync(x.c, x.a, element_bytes(x.type) * x.m * x.n,
                               cudaMemcpyDeviceToDevice, NULL);
    case GESVD:
        return SOLVER(gesvd, gesvd, 'S', 'S', x.m, x.n, x.a, x.m, x.column, x.c, x.m, x.b, x.n,
                      WORKSPACE, NULL, work->info);
    default:
        return is_level3(routine) ? level3(routine, x, false) : CUBLAS_STATUS_NOT_SUPPORTED;
    }
}

/* The workspace holds a pointer to each item of c. */
static int on_batch(enum routine_id routine, struct operands x, const struct workspace *work,
                    int count)
{
    if (routine == POTRF)
        return SOLVER(potrfBatched, potrfBatched, LOWER, x.n, work->memory, x.n, work->info, count);
    if (routine == GETRF)
        return TYPED(cublas, getrfBatched, getrfBatched, blas, x.n, work->memory, x.n, x.column,
                     work->info, count);
    return TYPED(cublas, gemmStridedBatched, gemmStridedBatched, blas, N, N, x.m, x.n, x.k, x.one,
                 x.a, x.m, (int64_t)x.m * x.k, x.b, x.k, (int64_t)x.k * x.n, x.one, x.c, x.m,
                 (int64_t)x.m * x.n, count);
}

static bool list_items(const struct job *job, char *c, struct workspace *work)
{
    const size_t bytes = job->count * sizeof(char *);
    char **list = malloc(bytes);
    for (int64_t i = 0; list && i < job->count; i++)
        list[i] = c + i * (matrix_size(job, C) / job->count);
    bool good = list && !cudaMalloc(&work->memory, bytes) &&
                !cudaMemcpy(work->memory, list, bytes, cudaMemcpyHostToDevice) &&
                !cudaMalloc((void **)&work->info, job->count * sizeof *work->info);
    free(list);
    return good;
}

/* Returns the library's status. gels has two lengths. */
static int ask_workspace(enum routine_id routine, struct operands x, int lengths[2],
                         struct workspace *work)
{
    switch (routine) {
    case POTRF:
        return SOLVER(potrf_bufferSize, potrf_bufferSize, LOWER, x.n, x.c, x.n, lengths);
    case POTRI:
        return SOLVER(potri_bufferSize, potri_bufferSize, LOWER, x.n, x.c, x.n, lengths);
    case TRTRI: {
        size_t bytes = 0;
        int status = cusolverDnXtrtri_bufferSize(solver, LOWER, NON_UNIT, x.n, data_type(x.type),
                                                 x.c, x.n, &bytes, &work->host_bytes);
        work->bytes = bytes * element_bytes(x.type); /* enough, be it bytes or elements */
        return status;
    }
    case GETRF:
        return SOLVER(getrf_bufferSize, getrf_bufferSize, x.m, x.n, x.c, x.m, lengths);
    case GEQRF:
    case GELS:
        return SOLVER(geqrf_bufferSize, geqrf_bufferSize, x.m, x.k, x.a, x.m, lengths) ||
               (routine == GELS &&
                SOLVER(ormqr_bufferSize, unmqr_bufferSize, LEFT, adjoint_for(x.type), x.m, x.n, x.k,
                       x.a, x.m, x.column, x.c, x.m, lengths + 1));
    case HEEV:
        return cusolverDnXsyevd_bufferSize(EIGENPROBLEM, &work->bytes, &work->host_bytes);
    case HEGVX:
        return SOLVER(sygvdx_bufferSize, hegvdx_bufferSize, PENCIL, lengths);
    case GESVD:
        return SOLVER(gesvd_bufferSize, gesvd_bufferSize, x.m, x.n, lengths);
    default:
        return 0;
    }
}

static bool prepare(const struct job *job, void *device[], struct workspace *work)
{
    int lengths[2] = {0};
    if ((!blas && cublasCreate(&blas)) ||
        (!solver && !is_level3(job->routine) && cusolverDnCreate(&solver)))
        return false;
    for (int i = 0; i < MATRICES; i++)
        if (cudaMalloc(&device[i], matrix_size(job, i)))
            return false;
    if (job->count)
        return list_items(job, device[C], work);
    /* At most one step of a job needs a workspace. */
    for (const struct step *step = job->steps; step < job->steps + job->step_count; step++)
        if (ask_workspace(step->routine, operands_of(job, *step, device), lengths, work))
            return false;
    work->length = lengths[0] > lengths[1] ? lengths[0] : lengths[1];
    work->bytes += work->length * element_bytes(job->type);
    return (work->on_host = malloc(work->host_bytes + 1)) &&
           !cudaMalloc(&work->memory, work->bytes) &&
           !cudaMalloc((void **)&work->info, sizeof *work->info);
}

static bool copy_matrices(const struct job *job, void *const device[], enum cudaMemcpyKind kind)
{
    for (int i = 0; i < MATRICES; i++) {
        void *host = job->matrices[i].data;
        if (is_spectral(job->routine) && (i == A || (job->values_alone && i == C)) &&
            kind == cudaMemcpyDeviceToHost)
            continue; /* it is overwritten, but with nothing of use */
        if (kind == cudaMemcpyHostToDevice
                ? job->matrices[i].read && cudaMemcpy(device[i], host, matrix_size(job, i), kind)
                : job->matrices[i].written &&
                      cudaMemcpy(host, device[i], matrix_size(job, i), kind))
            return false;
    }
    return !cudaDeviceSynchronize();
}

static const char *run_on_device(struct run *run, bool timing_copies)
{
    const struct job *job = run->job;
    void *device[MATRICES] = {0};
    struct workspace work = {0};
    bool prepared = prepare(job, device, &work);
    double start = seconds_now();
    bool good = prepared && copy_matrices(job, device, cudaMemcpyHostToDevice);
    double uploaded = seconds_now();
    for (const struct step *step = job->steps; good && step < job->steps + job->step_count; step++)
        good = !(job->count ? on_batch(step->routine, operands_of(job, *step, device), &work,
                                       (int)job->count)
                            : on_device(step->routine, operands_of(job, *step, device), &work));
    good = good && !cudaDeviceSynchronize();
    double computed = seconds_now();
    good = good && copy_matrices(job, device, cudaMemcpyDeviceToHost);
    run->seconds = timing_copies ? seconds_now() - start : computed - uploaded;
    for (int i = 0; i < MATRICES; i++)
        cudaFree(device[i]);
    cudaFree(work.memory);
    cudaFree(work.info);
    free(work.on_host);
    return good ? NULL : prepared ? "CUDA reported an error" : "it does not fit on the GPU";
}

const char *run_in_device_memory(struct run *run)
{
    const struct job *job = run->job;
    struct job there = *job;
    void *device[MATRICES] = {0};
    bool good = true;
    for (int i = 0; i < MATRICES && good; i++) {
        good = !cudaMalloc(&device[i], matrix_size(job, i));
        there.matrices[i].data = device[i];
    }
    good = good && copy_matrices(job, device, cudaMemcpyHostToDevice);
    run->job = &there;
    const char *error = good ? run_yoke(run) : "it does not fit on the GPU";
    run->job = job;
    if (!error && !copy_matrices(job, device, cudaMemcpyDeviceToHost))
        error = "CUDA reported an error";
    for (int i = 0; i < MATRICES; i++)
        cudaFree(device[i]);
    return error;
}

const char *run_resident(struct run *run)
{
    return run_on_device(run, false);
}

const char *run_copy_compute_copy(struct run *run)
{
    return run_on_device(run, true);
}

const char *run_cublasxt(struct run *run)
{
    const struct job *job = run->job;
    int first_gpu = 0;
    if (!xt && (cublasXtCreate(&xt) || cublasXtDeviceSelect(xt, 1, &first_gpu) ||
                cublasXtSetPinningMemMode(xt, CUBLASXT_PINNING_ENABLED)))
        return "cuBLASXt could not be set up";
    void *host[] = {job->matrices[A].data, job->matrices[B].data, job->matrices[C].data, NULL};
    double start = seconds_now();
    bool good = !cublasXtSetBlockDim(xt, run->tile) &&
                !level3(job->routine, operands_of(job, job->steps[0], host), true);
    run->seconds = seconds_now() - start;
    return good ? NULL : "cuBLASXt reported an error";
}

/* Up from the first half of the buffer, and down into the second. */
const char *measure_cuda_copies(void *buffer, size_t bytes, double rates[COPY_KINDS])
{
    enum { TRIES = 2 };
    size_t half = bytes / 2;
    char *host = buffer, *device = NULL;
    cudaStream_t up = NULL, down = NULL;
    bool good =
        !cudaMalloc((void **)&device, bytes) && !cudaStreamCreate(&up) && !cudaStreamCreate(&down);
    for (int i = 0; i < TRIES * COPY_KINDS && good; i++) {
        int kind = i % COPY_KINDS;
        double start = seconds_now();
        if (kind != COPY_DOWN)
            good = !cudaMemcpyAsync(device, host, half, cudaMemcpyHostToDevice, up);
        if (kind != COPY_UP)
            good &=
                !cudaMemcpyAsync(host + half, device + half, half, cudaMemcpyDeviceToHost, down);
        good &= !cudaDeviceSynchronize();
        double moved = (double)(kind == COPY_BOTH ? bytes : half);
        rates[kind] = fmax(rates[kind], moved / (seconds_now() - start));
    }
    if (up)
        cudaStreamDestroy(up);
    if (down)
        cudaStreamDestroy(down);
    cudaFree(device);
    return good ? NULL : "CUDA reported an error";
}

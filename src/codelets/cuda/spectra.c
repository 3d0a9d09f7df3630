/* Eigenvalues and singular values on the GPU. In CUDA 13.0, cuSOLVER can report success with
 * vectors that are not orthonormal: syevd for a matrix of ones in FP32, and gesvdp for one of
 * zeros. So vectors are always computed and checked, with LAPACK as the fallback. */
#include "table.h"

#include "codelets/common/elements.h"
#include "codelets/common/sequence.h"
#include "codelets/cuda/kernels/launches.h"
#include "runtime/device/cuda/waits.h"

#include <complex.h>
#include <cuda_runtime_api.h>
#include <float.h>
#include <stdlib.h>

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

/* ---- General matrices, whose eigenvectors need not be orthogonal. So the check is of residuals.
 */

/* The lengths of columns: of A, of the vectors V, and of A V - V L. */
enum { OF_MATRIX, OF_VECTORS, OF_RESIDUALS, MEASURES };

/* Plain blocks on the host. L has the values on its diagonal, with a 2 x 2 block for each pair. */
struct evidence {
    struct block values, diagonal; /* the second is A's, as a row */
    struct block band;             /* of each column of L: above, on and below the diagonal */
    struct block lengths;          /* in FP64 */
};

static double complex host_entry(struct block block, int64_t i)
{
    const struct number x = load(block.type, block.data, i);
    return CMPLX(x.re, x.im);
}

/* Not 0 only for one of a real matrix's pair. */
static double imaginary_part(const struct evidence *e, int64_t j)
{
    return is_complex(e->values.type) ? 0 : creal(host_entry(e->values, e->diagonal.cols + j));
}

/* False unless the pairs are conjugate, and in LAPACK's order. */
static bool fill_band(const struct evidence *e)
{
    const int64_t n = e->diagonal.cols;
    for (int64_t j = 0; j < n; j++) {
        const double complex value = host_entry(e->values, j);
        const double part = imaginary_part(e, j);
        const int64_t twin = part > 0 ? j + 1 : j - 1;
        if (part != 0 && (twin < 0 || twin == n || imaginary_part(e, twin) != -part ||
                          host_entry(e->values, twin) != value))
            return false;
        store(e->band.type, e->band.data, 3 * j, number_of(part < 0 ? -part : 0, 0));
        store(e->band.type, e->band.data, 3 * j + 1, number_of(creal(value), cimag(value)));
        store(e->band.type, e->band.data, 3 * j + 2, number_of(part > 0 ? -part : 0, 0));
    }
    return true;
}

static void measure_columns(struct sequence *s, struct block block, struct block lengths, int which)
{
    sequence_run(s, cuda_kernels.fold,
                 (struct blocks){.a = block_transpose(block),
                                 .c = block_part(lengths, 0, which, lengths.rows, 1)},
                 (struct parameters){.fold = FOLD_ROOT_SUM_SQUARES});
}

/* L has a spare row above and below, for the ends of its band. */
static void measure(struct sequence *s, struct block a, struct block v, const struct evidence *e)
{
    const int64_t n = a.rows;
    struct block l = sequence_workspace(s, a.type, n + 2, n);
    struct block residuals = sequence_workspace(s, a.type, n, n);
    struct block lengths = sequence_workspace(s, YOKE_F64, n, MEASURES);
    if (s->error)
        return;
    sequence_clear(s, YOKE_ALL, true, l);
    copy_across(s, e->band, (struct block){l.data, 3, n, l.ld + 1, .type = l.type});
    sequence_gemm(s, 1, a, v, 0, residuals);
    sequence_gemm(s, -1, v, block_part(l, 1, 0, n, n), 1, residuals);
    sequence_clear(s, YOKE_ALL, true, lengths);
    measure_columns(s, a, lengths, OF_MATRIX);
    measure_columns(s, v, lengths, OF_VECTORS);
    measure_columns(s, residuals, lengths, OF_RESIDUALS);
    copy_across(s, lengths, e->lengths);
    copy_across(s, (struct block){a.data, 1, n, a.ld + 1, .type = a.type}, e->diagonal);
}

/* Of the whole vector, which for a pair has two columns. */
static double length_at(const struct evidence *e, int which, int64_t j)
{
    const double *lengths = (const double *)e->lengths.data + which * e->lengths.ld;
    const double part = imaginary_part(e, j);
    return hypot(lengths[j], part > 0 ? lengths[j + 1] : part < 0 ? lengths[j - 1] : 0);
}

/* A value that came twice in place of another has a good residual, but shows in the trace. */
static bool is_convincing(const struct evidence *e)
{
    const int64_t n = e->diagonal.cols;
    const double growth = 2 + sqrt((double)n);
    double norm = 0;
    double complex excess = 0;
    for (int64_t j = 0; j < n; j++) {
        norm = hypot(norm, creal(host_entry(e->lengths, OF_MATRIX * n + j)));
        excess += host_entry(e->values, j) - host_entry(e->diagonal, j);
    }
    const double allowed =
        10 * growth * (is_single(e->values.type) ? FLT_EPSILON : DBL_EPSILON) * norm;
    for (int64_t j = 0; j < n; j++)
        if (!(fabs(length_at(e, OF_VECTORS, j) - 1) < 0.5 &&
              length_at(e, OF_RESIDUALS, j) <= allowed))
            return false;
    return cabs(excess) <= growth * allowed;
}

static struct block host_block(yoke_type type, int64_t rows, int64_t cols)
{
    return (struct block){calloc(rows * cols, element_bytes(type)), rows, cols, rows, .type = type};
}

/* It leaves nothing running, and resets the info. */
static bool xgeev_passes(const struct kernel_call *call, struct blocks blocks)
{
    const yoke_type type = blocks.a.type;
    const int64_t n = blocks.a.rows;
    const struct evidence e = {host_block(type, blocks.c.rows, 1), host_block(type, 1, n),
                               host_block(type, 3, n), host_block(YOKE_F64, n, MEASURES)};
    bool passed = e.values.data && e.diagonal.data && e.band.data && e.lengths.data;
    struct sequence s = {.call = call, .error = passed ? NULL : kernel_out_of_memory};
    sequence_run(&s, cuda_xgeev, blocks, call->with);
    copy_across(&s, blocks.c, e.values);
    passed = passed && !s.error && call->info->code == 0 && fill_band(&e);
    if (passed)
        measure(&s, blocks.a, blocks.e, &e);
    passed = passed && !s.error && is_convincing(&e);
    passed &= cuda_await_stream(call->stream) == cudaSuccess;
    sequence_end(&s);
    *call->info = (struct kernel_info){0};
    free(e.values.data), free(e.diagonal.data), free(e.band.data), free(e.lengths.data);
    return passed;
}

const char *cuda_geev(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct blocks blocks = {
        .a = call->a, .c = call->c, .e = call->e.data ? call->e : workspace_if(&s, call->a, true)};
    if (!s.error && !xgeev_passes(call, blocks))
        s.error = redo_on_cores(call, cpu_kernels.geev,
                                (struct blocks){blocks.a, .c = blocks.c, .e = call->e});
    return sequence_end(&s);
}

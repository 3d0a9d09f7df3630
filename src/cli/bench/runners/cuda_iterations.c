/* The iterations of iterations.h as one would write them on cuBLAS: one stream, and no wait. */
#include "cli/bench/iterations.h"
#include "cuda_quotient.h"

#include <cublas_v2.h>

/* One allocation holds A, some matrices of x's size, and a few scalars. */
struct card {
    cublasHandle_t blas;
    double *a, *x[4], *scalars;
    size_t x_bytes;
    double began;
};

enum { ONE, ZERO, LAST, NEXT, CURVATURE, QUOTIENT, MINUS_QUOTIENT, SCALARS };

static bool begin(struct card *c, const struct iteration *it, int x_count)
{
    static const double constants[SCALARS] = {[ONE] = 1};
    const int64_t square = it->n * it->n, length = it->n * it->cols;
    const size_t bytes = (square + x_count * length + SCALARS) * sizeof(double);
    if (cublasCreate(&c->blas) || cudaMalloc((void **)&c->a, bytes) || cudaMemset(c->a, 0, bytes))
        return false;
    for (int i = 0; i < x_count; i++)
        c->x[i] = c->a + square + i * length;
    c->scalars = c->a + square + x_count * length;
    c->x_bytes = length * sizeof(double);
    return !cudaMemcpy(c->a, it->a, square * sizeof(double), cudaMemcpyHostToDevice) &&
           !cudaMemcpy(c->x[0], it->x, c->x_bytes, cudaMemcpyHostToDevice) &&
           !cudaMemcpy(c->scalars, constants, sizeof constants, cudaMemcpyHostToDevice);
}

static bool start_clock(struct card *c)
{
    const bool is_idle = !cudaDeviceSynchronize();
    c->began = seconds_now();
    return is_idle;
}

static const char *end(struct card *c, struct iteration *it, bool good, const double *result)
{
    good = good && !cudaDeviceSynchronize();
    it->seconds = seconds_now() - c->began;
    good = good && !cudaMemcpy(it->x, result, c->x_bytes, cudaMemcpyDeviceToHost);
    cudaFree(c->a);
    if (c->blas)
        cublasDestroy(c->blas);
    return good ? NULL : "CUDA reported an error, or it does not fit on the GPU";
}

static bool multiply(const struct card *c, int n, int64_t from)
{
    const double one = 1, zero = 0;
    return !cublasDgemm(c->blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, c->a, n, c->x[from], n,
                        &zero, c->x[1 - from], n);
}

const char *products_on_cublas(struct iteration *it)
{
    struct card c = {0};
    bool good = begin(&c, it, 2) && multiply(&c, (int)it->n, 0) && start_clock(&c);
    for (int64_t i = 0; good && i < it->steps; i++)
        good = multiply(&c, (int)it->n, i % 2);
    return end(&c, it, good, c.x[it->steps % 2]);
}

const char *cg_on_cublas(struct iteration *it)
{
    struct card c = {0};
    const int n = (int)it->n;
    bool good = begin(&c, it, 4) && !cublasSetPointerMode(c.blas, CUBLAS_POINTER_MODE_DEVICE);
    double *r = c.x[0], *x = c.x[1], *p = c.x[2], *ap = c.x[3], *s = c.scalars;
    good = good &&
           !cublasDgemv(c.blas, CUBLAS_OP_N, n, n, s + ONE, c.a, n, r, 1, s + ZERO, ap, 1) &&
           start_clock(&c) && !cublasDcopy(c.blas, n, r, 1, p, 1) &&
           !cublasDdot(c.blas, n, r, 1, r, 1, s + LAST);
    for (int64_t i = 0; good && i < it->steps; i++) {
        double *last = s + (i % 2 ? NEXT : LAST), *next = s + (i % 2 ? LAST : NEXT);
        good = !cublasDgemv(c.blas, CUBLAS_OP_N, n, n, s + ONE, c.a, n, p, 1, s + ZERO, ap, 1) &&
               !cublasDdot(c.blas, n, p, 1, ap, 1, s + CURVATURE) &&
               !launch_quotient(last, s + CURVATURE, s + QUOTIENT) &&
               !cublasDaxpy(c.blas, n, s + QUOTIENT, p, 1, x, 1) &&
               !cublasDaxpy(c.blas, n, s + MINUS_QUOTIENT, ap, 1, r, 1) &&
               !cublasDdot(c.blas, n, r, 1, r, 1, next) &&
               !launch_quotient(next, last, s + QUOTIENT) &&
               !cublasDgeam(c.blas, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, s + QUOTIENT, p, n, s + ONE, r,
                            n, p, n);
    }
    return end(&c, it, good, x);
}

/* LU and Cholesky of a small real matrix. LAPACK's several calls of BLAS for each column cost more
 * than they compute. Here a strip of columns is plain loops, with one gemm for the rest. */
#include "lapack.h"

#include "codelets/common/sequence.h"
#include "codelets/common/substitution.h"

enum { STRIP = 8, LARGEST = 256, LINE = 64 };

#ifdef __x86_64__
#define WITH_WIDE_VECTORS __attribute__((target("avx2,fma")))
#define HAS_WIDE_VECTORS (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define WITH_WIDE_VECTORS
#define HAS_WIDE_VECTORS true
#endif

/* The block's type is a constant wherever these are inlined. */
ELEMENT_FUNCTION double get(struct block a, int64_t i, int64_t j)
{
    return load(a.type, a.data, i + j * a.ld).re;
}

ELEMENT_FUNCTION void set(struct block a, int64_t i, int64_t j, double value)
{
    store(a.type, a.data, i + j * a.ld, number_of(value, 0));
}

ELEMENT_FUNCTION struct block of_type(yoke_type type, struct block a)
{
    a.type = type;
    return a;
}

/* a(first:, to) -= multiple b(first:, from) */
ELEMENT_FUNCTION void subtract(struct block a, int64_t to, double multiple, struct block b,
                               int64_t from, int64_t first)
{
#pragma omp simd
    for (int64_t i = first; i < a.rows; i++)
        set(a, i, to, get(a, i, to) - multiple * get(b, i, from));
}

/* The reciprocal is in FP64 whatever the type. */
ELEMENT_FUNCTION void divide_below(struct block a, int64_t j)
{
    double pivot = get(a, j, j), reciprocal = 1 / pivot;
    if (is_extreme(YOKE_F64, number_of(pivot, 0))) {
        for (int64_t i = j + 1; pivot != 0 && i < a.rows; i++)
            set(a, i, j, get(a, i, j) / pivot);
        return;
    }
#pragma omp simd
    for (int64_t i = j + 1; i < a.rows; i++)
        set(a, i, j, get(a, i, j) * reciprocal);
}

/* In a batch, the same column of the next item is fetched meanwhile. */
ELEMENT_FUNCTION void prefetch_next(struct block a, int64_t first, int64_t j)
{
    const int64_t size = element_bytes(a.type);
    for (int64_t at = first * size; a.stride > 0 && at < a.rows * size; at += LINE)
        __builtin_prefetch(a.data + (a.stride + j * a.ld) * size + at, 0, 2);
}

ELEMENT_FUNCTION void swap(struct block a, int64_t one, int64_t other, int64_t j)
{
    double saved = get(a, one, j);
    set(a, one, j, get(a, other, j));
    set(a, other, j, saved);
}

ELEMENT_FUNCTION void factor_strip(struct block a, struct span strip, int *pivots)
{
    for (int64_t j = strip.first; j < strip.end; j++) {
        int64_t best = j;
        double largest = fabs(get(a, j, j));
        prefetch_next(a, 0, j);
        for (int64_t i = j + 1; i < a.rows; i++) {
            double size = fabs(get(a, i, j));
            best = size > largest ? i : best;
            largest = size > largest ? size : largest;
        }
        pivots[j] = (int)best + 1;
        for (int64_t k = strip.first; k < strip.end; k++)
            swap(a, j, best, k);
        divide_below(a, j);
        for (int64_t k = j + 1; k < strip.end; k++)
            subtract(a, k, get(a, j, k), a, j, j + 1);
    }
}

/* Solves for column k of U in the rows of a full strip. */
ELEMENT_FUNCTION void solve_beside(struct block a, int64_t first, int64_t k)
{
    double u[STRIP];
#pragma GCC unroll 8
    for (int i = 0; i < STRIP; i++) {
        u[i] = get(a, first + i, k);
#pragma GCC unroll 8
        for (int j = 0; j < i; j++)
            u[i] -= get(a, first + i, first + j) * u[j];
        set(a, first + i, k, u[i]);
    }
}

ELEMENT_FUNCTION void lu(struct sequence *s, struct block a, int *pivots)
{
    for (int64_t first = 0; first < a.cols; first += STRIP) {
        int64_t end = smaller(first + STRIP, a.cols), below = a.rows - end, right = a.cols - end;
        factor_strip(a, (struct span){first, end}, pivots);
        for (int64_t k = first > 0 ? 0 : end; k < a.cols; k = k + 1 == first ? end : k + 1) {
            for (int64_t j = first; j < end; j++)
                swap(a, j, pivots[j] - 1, k);
            if (k >= end)
                solve_beside(a, first, k);
        }
        if (right > 0)
            sequence_gemm(s, -1, block_part(a, end, first, below, STRIP),
                          block_part(a, first, end, STRIP, right), 1,
                          block_part(a, end, end, below, right));
    }
}

/* Returns LAPACK's info. The gemm goes to workspace, or it would write above the diagonal. */
ELEMENT_FUNCTION int cholesky(struct sequence *s, struct block a)
{
    double work[LARGEST * STRIP];
    struct block sums = {(char *)work, a.rows, STRIP, a.rows, .type = a.type};
    for (int64_t first = 0; first < a.cols; first += STRIP) {
        int64_t width = smaller(STRIP, a.cols - first);
        if (first > 0)
            sequence_gemm(s, 1, block_part(a, first, 0, a.rows - first, first),
                          block_transpose(block_part(a, first, 0, width, first)), 0,
                          block_part(sums, first, 0, a.rows - first, width));
        for (int64_t j = first; j < first + width; j++) {
            prefetch_next(a, j, j);
            if (first > 0)
                subtract(a, j, 1, sums, j - first, j);
            for (int64_t k = first; k < j; k++)
                subtract(a, j, get(a, j, k), a, k, j);
            if (!(get(a, j, j) > 0))
                return (int)j + 1;
            set(a, j, j, sqrt(get(a, j, j)));
            divide_below(a, j);
        }
    }
    return 0;
}

bool cpu_is_small_factor(struct block a)
{
    return a.rows <= LARGEST && !is_complex(a.type) && HAS_WIDE_VECTORS;
}

WITH_WIDE_VECTORS const char *cpu_small_getrf(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    if (call->c.type == YOKE_F32)
        lu(&s, of_type(YOKE_F32, call->c), (int *)call->d.data);
    else
        lu(&s, of_type(YOKE_F64, call->c), (int *)call->d.data);
    return sequence_end(&s);
}

WITH_WIDE_VECTORS const char *cpu_small_potrf(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    call->info->code = call->c.type == YOKE_F32 ? cholesky(&s, of_type(YOKE_F32, call->c))
                                                : cholesky(&s, of_type(YOKE_F64, call->c));
    return sequence_end(&s);
}

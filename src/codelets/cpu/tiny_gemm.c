/* Batches of real products whose columns fit in one vector. Each access prefetches the same place
 * in a later item, which keeps the memory busy with no bookkeeping. */
#include "memory_bound.h"

#ifdef __x86_64__
#include <complex.h>
#include <immintrin.h>

#define UNROLLED _Pragma("GCC unroll 8")

enum { COLUMNS_AT_ONCE = 8, MOST_ORDER = 16, BYTES_AHEAD = 2048 };

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `element` and `vector` are types
#define DEFINE_KERNEL(name, element, vector, suffix)                                               \
    __attribute__((target("avx512f,fma"))) static void name(const struct kernel_call *call)        \
    {                                                                                              \
        const struct block a = call->a, b = call->b, c = call->c;                                  \
        const element alpha = (element)creal(call->with.alpha);                                    \
        const element beta = (element)creal(call->with.beta);                                      \
        const int64_t down = block_step_down(b), across = block_step_across(b);                    \
        const int64_t ahead = 1 + BYTES_AHEAD / (1 + c.rows * c.cols * (int64_t)sizeof(element));  \
        const unsigned rows = (1U << c.rows) - 1;                                                  \
        for (int64_t item = 0; item < call->count; item++) {                                       \
            const element *x = (const element *)a.data + item * a.stride;                          \
            const element *y = (const element *)b.data + item * b.stride;                          \
            element *z = (element *)c.data + item * c.stride;                                      \
            for (int64_t j = 0; j < (b.transposed ? b.rows : b.cols); j++)                         \
                __builtin_prefetch(y + ahead * b.stride + j * b.ld, 0, 2);                         \
            for (int64_t left = 0; left < c.cols; left += COLUMNS_AT_ONCE) {                       \
                vector sums[COLUMNS_AT_ONCE] = {0};                                                \
                const element *columns[COLUMNS_AT_ONCE];                                           \
                UNROLLED for (int j = 0; j < COLUMNS_AT_ONCE; j++)                                 \
                    columns[j] = y + smaller(left + j, c.cols - 1) * across;                       \
                for (int64_t k = 0; k < a.cols; k++) {                                             \
                    __builtin_prefetch(x + ahead * a.stride + k * a.ld, 0, 2);                     \
                    vector column = _mm512_maskz_loadu_##suffix(rows, x + k * a.ld);               \
                    UNROLLED for (int j = 0; j < COLUMNS_AT_ONCE; j++)                             \
                        sums[j] += column * columns[j][k * down];                                  \
                }                                                                                  \
                UNROLLED for (int j = 0; j < COLUMNS_AT_ONCE; j++) {                               \
                    if (left + j >= c.cols)                                                        \
                        break;                                                                     \
                    element *to = z + (left + j) * c.ld;                                           \
                    __builtin_prefetch(to + ahead * c.stride, 0, 2);                               \
                    vector result = alpha * sums[j];                                               \
                    if (beta != 0)                                                                 \
                        result += beta * _mm512_maskz_loadu_##suffix(rows, to);                    \
                    _mm512_mask_storeu_##suffix(to, rows, result);                                 \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

DEFINE_KERNEL(singles, float, __m512, ps)
DEFINE_KERNEL(doubles, double, __m512d, pd)

bool cpu_tiny_gemm(const struct kernel_call *call)
{
    const struct block *c = &call->c;
    if (is_complex(c->type) || call->a.transposed || !__builtin_cpu_supports("avx512f") ||
        c->rows * element_bytes(c->type) > (int64_t)sizeof(__m512) ||
        larger(c->cols, call->a.cols) > MOST_ORDER)
        return false;
    (c->type == YOKE_F32 ? singles : doubles)(call);
    return true;
}
#else
bool cpu_tiny_gemm(const struct kernel_call *call)
{
    (void)call;
    return false;
}
#endif

/* The reference's arithmetic. */
#include "plain.h"

#include <check.h>
#include <stdlib.h>

static struct kept {
    struct kept *next;
    max_align_t memory[];
} * kept;

void *lasting(size_t bytes)
{
    struct kept *block = calloc(1, sizeof *block + bytes);
    if (!block)
        ck_abort_msg("no memory for the test");
    block->next = kept;
    kept = block;
    return block->memory;
}

void forget_memory(void)
{
    while (kept) {
        struct kept *next = kept->next;
        free(kept);
        kept = next;
    }
}

int64_t random_below(int64_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(state >> 33) % limit;
}

struct plain constant(int64_t rows, int64_t cols, double complex value)
{
    struct plain c = {rows, cols, lasting(rows * cols * sizeof(double complex))};
    FOR_EACH (c, i, j)
        AT(c, i, j) = value;
    return c;
}

struct plain identity(int64_t order)
{
    return with_diagonal(constant(order, order, 0), 1);
}

/* Exact in FP32, so that placing it in any type loses nothing. */
static double random_part(void)
{
    return (double)(random_below(1 << 20) - (1 << 19)) * 0x1p-19;
}

struct plain random_plain(yoke_type type, int64_t rows, int64_t cols)
{
    struct plain c = constant(rows, cols, 0);
    FOR_EACH (c, i, j) {
        AT(c, i, j) = random_part();
        AT(c, i, j) += is_complex(type) ? random_part() * I : 0;
    }
    return c;
}

struct plain positive_definite(yoke_type type, int64_t order)
{
    struct plain a = random_plain(type, order, order);
    return with_diagonal(merged(YOKE_LOWER, a, op_of(YOKE_CONJ_TRANS, a)),
                         ceil(3 * sqrt((double)order)));
}

struct plain op_of(yoke_trans trans, struct plain a)
{
    if (trans == YOKE_NO_TRANS)
        return a;
    struct plain c = constant(a.cols, a.rows, 0);
    FOR_EACH (c, i, j)
        AT(c, i, j) = trans == YOKE_TRANS ? AT(a, j, i) : conj(AT(a, j, i));
    return c;
}

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static void
add_multiple(double complex *to, const double complex *from, double complex factor, int64_t length)
{
    double *y = (double *)to, re = creal(factor), im = cimag(factor);
    const double *x = (const double *)from;
#pragma omp simd
    for (int64_t i = 0; i < length; i++) {
        y[2 * i] += re * x[2 * i] - im * x[2 * i + 1];
        y[2 * i + 1] += re * x[2 * i + 1] + im * x[2 * i];
    }
}

/* The tests spend most of their time here, so it takes a in blocks that stay in the cache. */
struct plain product_of(struct plain a, struct plain b)
{
    enum { HIGH = 256, WIDE = 64 };
    struct plain c = constant(a.rows, b.cols, 0);
    for (int64_t top = 0; top < a.rows; top += HIGH)
        for (int64_t left = 0; left < a.cols; left += WIDE)
            for (int64_t j = 0; j < b.cols; j++)
                for (int64_t k = left; k < smaller(left + WIDE, a.cols); k++)
                    add_multiple(&AT(c, top, j), &AT(a, top, k), AT(b, k, j),
                                 smaller(HIGH, a.rows - top));
    return c;
}

struct plain sum_of(double complex alpha, struct plain a, double complex beta, struct plain b)
{
    struct plain c = constant(b.rows, b.cols, 0);
    FOR_EACH (c, i, j)
        AT(c, i, j) = (alpha != 0 ? alpha * AT(a, i, j) : 0) + (beta != 0 ? beta * AT(b, i, j) : 0);
    return c;
}

struct plain merged(yoke_uplo part, struct plain a, struct plain b)
{
    struct plain c = constant(a.rows, a.cols, 0);
    FOR_EACH (c, i, j) {
        bool inside = part == YOKE_ALL || (part == YOKE_LOWER ? i >= j : i <= j);
        AT(c, i, j) = inside ? AT(a, i, j) : AT(b, i, j);
    }
    return c;
}

struct plain with_diagonal(struct plain a, double complex value)
{
    struct plain c = merged(YOKE_ALL, a, a);
    for (int64_t i = 0; i < smaller(a.rows, a.cols); i++)
        AT(c, i, i) = value;
    return c;
}

struct plain with_entry(struct plain a, int64_t i, int64_t j, double complex value)
{
    return with_rectangle(a, i, j, constant(1, 1, value));
}

struct plain rectangle_of(struct plain a, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    struct plain c = constant(rows, cols, 0);
    FOR_EACH (c, i, j)
        AT(c, i, j) = AT(a, row + i, col + j);
    return c;
}

struct plain with_rectangle(struct plain a, int64_t row, int64_t col, struct plain b)
{
    struct plain c = merged(YOKE_ALL, a, a);
    FOR_EACH (b, i, j)
        AT(c, row + i, col + j) = AT(b, i, j);
    return c;
}

struct plain only(yoke_uplo part, struct plain a)
{
    return merged(part, a, constant(a.rows, a.cols, NOT_A_NUMBER));
}

struct plain triangle_of(yoke_uplo part, struct plain a)
{
    return merged(part, a, constant(a.rows, a.cols, 0));
}

double norm_of(yoke_norm norm, struct plain a)
{
    if (norm == YOKE_INF_NORM)
        a = op_of(YOKE_TRANS, a);
    double total = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        double column = 0;
        for (int64_t i = 0; i < a.rows; i++) {
            double size = cabs(AT(a, i, j));
            if (isnan(size))
                return size;
            column = norm == YOKE_MAX_NORM         ? fmax(column, size)
                     : norm == YOKE_FROBENIUS_NORM ? hypot(column, size)
                                                   : column + size;
        }
        total = norm == YOKE_FROBENIUS_NORM ? hypot(total, column) : fmax(total, column);
    }
    return total;
}

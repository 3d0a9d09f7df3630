/* gemm, symm and the rank updates: every tile of the result is a sum over k. */
#include "algorithms.h"

#include "codelets/tile_blas.h"
#include "parts.h"

#include <complex.h>

/* A square of this many tiles a side does as much arithmetic for each k as its inputs take to
 * arrive. */
enum { CORNER = 5 };

struct product {
    struct operation *op;
    struct tiled a, b, c;
    struct parameters with;
    bool lower_only;
    void (*add_term)(const struct product *p, int64_t i, int64_t j, int64_t k, yoke_scalar beta);
};

static void add_terms(const struct product *p, int64_t i, int64_t j, int64_t first, int64_t end)
{
    for (int64_t k = first; k < end && !operation_stopped(p->op); k++) {
        rank_tasks(p->op, (struct rank){.step = k});
        p->add_term(p, i, j, k, k == 0 ? p->with.beta : 1);
    }
}

/* The row and the column that grow a square of s tiles a side by one. */
static void add_shell(const struct product *p, int64_t s, int64_t first, int64_t end)
{
    int64_t rows = p->c.rows.count, cols = p->c.cols.count;
    for (int64_t i = 0; !p->lower_only && s < cols && i < smaller(s, rows); i++)
        add_terms(p, i, s, first, end);
    for (int64_t j = 0; s < rows && j < smaller(s + 1, cols); j++)
        add_terms(p, s, j, first, end);
}

/* Tiles are uploaded in the order that this asks for them. A corner of the result goes first, one k
 * at a time, so that kernels start at once. Then it grows in shells, each of which needs few new
 * inputs for its work, and completes its tiles so that they leave while the next is computed. */
static void sweep(const struct product *p)
{
    int64_t shells = larger(p->c.rows.count, p->c.cols.count), terms = p->a.cols.count;
    int64_t corner = smaller(CORNER, shells);
    for (int64_t k = 0; k < terms; k++)
        for (int64_t s = 0; s < corner; s++)
            add_shell(p, s, k, k + 1);
    for (int64_t s = corner; s < shells; s++)
        add_shell(p, s, 0, terms);
}

bool only_scaled(struct operation *op, const struct arguments *args, yoke_uplo part)
{
    if (args->with.alpha != 0 && args->a.cols > 0)
        return false;
    scaled_add(
        op, &(struct arguments){.c = args->c,
                                .with = {.beta = args->with.beta,
                                         .part = part,
                                         .hermitian = args->with.hermitian && part != YOKE_ALL}});
    return true;
}

static void general_term(const struct product *p, int64_t i, int64_t j, int64_t k, yoke_scalar beta)
{
    submit_gemm(p->op, p->with.alpha, tile(p->a, i, k), tile(p->b, k, j), beta, tile(p->c, i, j));
}

void general_product(struct operation *op, const struct arguments *args)
{
    if (only_scaled(op, args, YOKE_ALL))
        return;
    struct view a = args->a, b = args->b, c = args->c;
    struct cuts m = CUT_ROWS(op, c, a), n = CUT_ROWS(op, transpose(c), transpose(b));
    struct cuts k = CUT_ROWS(op, b, transpose(a));
    sweep(&(struct product){op, {a, m, k}, {b, k, n}, {c, m, n}, args->with, false, general_term});
}

static void symmetric_term(const struct product *p, int64_t i, int64_t j, int64_t k,
                           yoke_scalar beta)
{
    struct view b = tile(p->b, k, j), c = tile(p->c, i, j);
    if (i == k)
        submit_symm(p->op, p->with.hermitian, p->with.alpha, tile(p->a, i, i), b, beta, c);
    else
        submit_gemm(p->op, p->with.alpha,
                    i > k ? tile(p->a, i, k) : mirror(tile(p->a, k, i), p->with.hermitian), b, beta,
                    c);
}

void symmetric_product(struct operation *op, const struct arguments *args)
{
    if (only_scaled(op, args, YOKE_ALL))
        return;
    struct view a = args->a, b = args->b, c = args->c;
    struct cuts m = CUT_ROWS(op, c, b, a, transpose(a));
    struct cuts n = CUT_ROWS(op, transpose(c), transpose(b));
    sweep(
        &(struct product){op, {a, m, m}, {b, m, n}, {c, m, n}, args->with, false, symmetric_term});
}

static void rank_k_term(const struct product *p, int64_t i, int64_t j, int64_t k, yoke_scalar beta)
{
    bool hermitian = p->with.hermitian;
    struct view a = tile(p->a, i, k), c = tile(p->c, i, j);
    if (i == j)
        submit_syrk(p->op, hermitian, p->with.alpha, a, beta, c);
    else
        submit_gemm(p->op, p->with.alpha, a, mirror(tile(p->a, j, k), hermitian), beta, c);
}

static void rank_2k_term(const struct product *p, int64_t i, int64_t j, int64_t k, yoke_scalar beta)
{
    bool hermitian = p->with.hermitian;
    yoke_scalar alpha = p->with.alpha;
    struct view a = tile(p->a, i, k), b = tile(p->b, i, k), c = tile(p->c, i, j);
    if (i == j) {
        submit_syr2k(p->op, hermitian, alpha, a, b, beta, c);
        return;
    }
    submit_gemm(p->op, alpha, a, mirror(tile(p->b, j, k), hermitian), beta, c);
    submit_gemm(p->op, hermitian ? conj(alpha) : alpha, b, mirror(tile(p->a, j, k), hermitian), 1,
                c);
}

void rank_update(struct operation *op, const struct arguments *args)
{
    if (only_scaled(op, args, YOKE_LOWER))
        return;
    struct view a = args->a, b = args->b, c = args->c;
    struct cuts n = CUT_ROWS(op, c, transpose(c), a, b);
    struct cuts k = CUT_ROWS(op, transpose(a), transpose(b));
    sweep(&(struct product){op,
                            {a, n, k},
                            {b, n, k},
                            {c, n, n},
                            args->with,
                            true,
                            b.storage ? rank_2k_term : rank_k_term});
}

/* Brings each tile operation to a form that BLAS has, on whichever back end runs it. */
#include "codelets.h"

#include "kernels.h"
#include "runtime/storage.h"
#include "runtime/types.h"

#include <complex.h>
#include <inttypes.h>

const struct kernels *kernels_for(enum processor processor)
{
#ifdef YOKE_WITH_CUDA
    return processor == GPU ? &cuda_kernels : &cpu_kernels;
#else
    return processor == GPU ? NULL : &cpu_kernels;
#endif
}

static const struct kernels *table(const struct kernel_call *call)
{
    return kernels_for(call->processor);
}

static struct block conjugate_if(bool wanted, struct block block)
{
    block.conjugated ^= wanted && is_complex(block.type);
    return block;
}

static bool is_plain(struct block block)
{
    return !block.transposed && !block.conjugated;
}

/* BLAS can conjugate only what it also transposes. */
static bool blas_can_take(struct block block)
{
    return block.transposed || !block.conjugated;
}

/* Runs a kernel, after copying the inputs that it cannot take as they are into plain workspace. */
static const char *run_with_copies(kernel *run, struct kernel_call *call, bool copy_a, bool copy_b)
{
    struct block *inputs[] = {copy_a ? &call->a : NULL, copy_b ? &call->b : NULL};
    void *copies[] = {NULL, NULL};
    const char *error = NULL;
    for (int i = 0; i < 2 && !error; i++) {
        if (!inputs[i])
            continue;
        struct kernel_call copy = *call;
        struct block from = copy.a = *inputs[i];
        copies[i] = table(call)->allocate(call, from.rows * from.cols * element_bytes(from.type));
        copy.c =
            (struct block){copies[i], from.rows, from.cols, .ld = from.rows, .type = from.type};
        copy.with = (struct parameters){.alpha = 1, .part = YOKE_ALL};
        error = copies[i] ? table(call)->add(&copy) : kernel_out_of_memory;
        *inputs[i] = copy.c;
    }
    if (!error)
        error = run(call);
    for (int i = 0; i < 2; i++)
        if (copies[i])
            table(call)->release(call, copies[i]);
    return error;
}

/* Kernels write column-major memory, so a transposed output transposes the whole equation. */
static bool transpose_equation(struct kernel_call *call)
{
    if (!call->c.transposed)
        return false;
    struct parameters *with = &call->with;
    int64_t row = with->row;
    call->a = block_transpose(call->a);
    call->b = block_transpose(call->b);
    call->c = block_transpose(call->c);
    with->part = flip(with->part);
    with->right = !with->right;
    with->row = with->col;
    with->col = row;
    return true;
}

static const char *run_gemm(struct kernel_call *call)
{
    if (transpose_equation(call)) {
        struct block a = call->a;
        call->a = call->b;
        call->b = a;
    }
    return run_with_copies(table(call)->gemm, call, !blas_can_take(call->a),
                           !blas_can_take(call->b));
}

static const char *run_symm(struct kernel_call *call)
{
    transpose_equation(call);
    if (call->a.transposed) { /* the matrix is its own mirror image */
        call->a = conjugate_if(call->with.hermitian, block_transpose(call->a));
        call->with.part = flip(call->with.part);
    }
    return run_with_copies(table(call)->symm, call, !is_plain(call->a), !is_plain(call->b));
}

static bool is_mirrored(struct block block, bool hermitian)
{
    return block.transposed && block.conjugated == (hermitian && is_complex(block.type));
}

static const char *run_rank_update(struct kernel_call *call)
{
    bool hermitian = call->with.hermitian, has_b = call->b.data;
    if (transpose_equation(call)) { /* (a mirror(b))^T is b a^T, or conj(b) a^T if Hermitian */
        call->a = conjugate_if(hermitian, block_transpose(call->a));
        call->b = conjugate_if(hermitian, block_transpose(call->b));
        call->with.alpha = hermitian ? conj(call->with.alpha) : call->with.alpha;
    }
    bool fits = is_mirrored(call->a, hermitian) && (!has_b || is_mirrored(call->b, hermitian));
    return run_with_copies(has_b ? table(call)->syr2k : table(call)->syrk, call,
                           !fits && !is_plain(call->a), !fits && has_b && !is_plain(call->b));
}

static const char *run_triangular(kernel *run, struct kernel_call *call)
{
    transpose_equation(call);
    if (call->a.transposed)
        call->with.part = flip(call->with.part);
    return run_with_copies(run, call, !blas_can_take(call->a), false);
}

static const char *run_trmm(struct kernel_call *call)
{
    return run_triangular(table(call)->trmm, call);
}

static const char *run_trsm(struct kernel_call *call)
{
    return run_triangular(table(call)->trsm, call);
}

static const char *run_potrf(struct kernel_call *call)
{
    transpose_equation(call);
    return table(call)->potrf(call);
}

static const char *run_add(struct kernel_call *call)
{
    transpose_equation(call);
    return table(call)->add(call);
}

static const char *run_fill(struct kernel_call *call)
{
    transpose_equation(call);
    return table(call)->fill(call);
}

static const char *run_fold(struct kernel_call *call)
{
    return table(call)->fold(call);
}

static struct failure *explain_potrf(const char *function, int64_t info)
{
    return failure_new(YOKE_NOT_POSITIVE_DEFINITE, info, function,
                       "the leading minor of order %" PRId64 " is not positive definite", info);
}

/* The flops of a product with this inner dimension, over that share of c. */
static double product_flops(struct view c, int64_t inner, double share)
{
    return flops_of(c.storage->type, element_count(c) * (double)inner * share);
}

void submit_gemm(struct operation *op, yoke_scalar alpha, struct view a, struct view b,
                 yoke_scalar beta, struct view c)
{
    static const struct codelet gemm = {.name = "gemm", .run = run_gemm};
    task_submit(op, &gemm, &(struct arguments){a, b, c, {.alpha = alpha, .beta = beta}},
                product_flops(c, a.cols, 1), beta == 0);
}

static struct parameters symmetric(bool hermitian, yoke_scalar alpha, yoke_scalar beta)
{
    return (struct parameters){
        .alpha = alpha, .beta = beta, .part = YOKE_LOWER, .hermitian = hermitian};
}

void submit_symm(struct operation *op, bool hermitian, yoke_scalar alpha, struct view a,
                 struct view b, yoke_scalar beta, struct view c)
{
    static const struct codelet symm = {.name = "symm", .run = run_symm};
    task_submit(op, &symm, &(struct arguments){a, b, c, symmetric(hermitian, alpha, beta)},
                product_flops(c, a.cols, 1), beta == 0);
}

void submit_syrk(struct operation *op, bool hermitian, yoke_scalar alpha, struct view a,
                 yoke_scalar beta, struct view c)
{
    static const struct codelet syrk = {.name = "syrk", .run = run_rank_update};
    task_submit(op, &syrk,
                &(struct arguments){.a = a, .c = c, .with = symmetric(hermitian, alpha, beta)},
                product_flops(c, a.cols, 0.5), false);
}

void submit_syr2k(struct operation *op, bool hermitian, yoke_scalar alpha, struct view a,
                  struct view b, yoke_scalar beta, struct view c)
{
    static const struct codelet syr2k = {.name = "syr2k", .run = run_rank_update};
    task_submit(op, &syr2k, &(struct arguments){a, b, c, symmetric(hermitian, alpha, beta)},
                product_flops(c, a.cols, 1), false);
}

static void submit_triangular(struct operation *op, const struct codelet *codelet, yoke_uplo part,
                              bool unit, yoke_scalar alpha, struct view a, struct view c)
{
    task_submit(
        op, codelet,
        &(struct arguments){.a = a, .c = c, .with = {.alpha = alpha, .part = part, .unit = unit}},
        product_flops(c, a.cols, 0.5), false);
}

void submit_trmm(struct operation *op, yoke_uplo part, bool unit, yoke_scalar alpha, struct view a,
                 struct view c)
{
    static const struct codelet trmm = {.name = "trmm", .run = run_trmm, .is_panel = true};
    submit_triangular(op, &trmm, part, unit, alpha, a, c);
}

void submit_trsm(struct operation *op, yoke_uplo part, bool unit, yoke_scalar alpha, struct view a,
                 struct view c)
{
    static const struct codelet trsm = {.name = "trsm", .run = run_trsm, .is_panel = true};
    submit_triangular(op, &trsm, part, unit, alpha, a, c);
}

void submit_potrf(struct operation *op, int64_t row, struct view c)
{
    static const struct codelet potrf = {
        .name = "potrf", .run = run_potrf, .explain = explain_potrf, .is_panel = true};
    task_submit(op, &potrf,
                &(struct arguments){.c = c, .with = {.part = YOKE_LOWER, .row = row, .col = row}},
                product_flops(c, c.cols, 1.0 / 6), false);
}

void submit_add(struct operation *op, struct parameters with, struct view a, struct view c)
{
    static const struct codelet add = {.name = "add", .run = run_add};
    task_submit(op, &add, &(struct arguments){.a = a, .c = c, .with = with}, 0,
                with.beta == 0 && with.part == YOKE_ALL);
}

void submit_fill(struct operation *op, struct parameters with, struct view c)
{
    static const struct codelet fill = {.name = "fill", .run = run_fill};
    task_submit(op, &fill, &(struct arguments){.c = c, .with = with}, 0, with.part == YOKE_ALL);
}

void submit_fold(struct operation *op, enum fold fold, struct view a, struct view c)
{
    static const struct codelet codelet = {.name = "fold", .run = run_fold};
    task_submit(op, &codelet, &(struct arguments){.a = a, .c = c, .with = {.fold = fold}}, 0,
                false);
}

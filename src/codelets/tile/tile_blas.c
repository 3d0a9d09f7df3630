/* Brings each tile operation to a form that BLAS has, on whichever back end runs it. */
#include "tile_blas.h"

#include "codelets/common/sequence.h"
#include "runtime/base/types.h"

#include <complex.h>
#include <inttypes.h>

static struct block conjugate_if(bool wanted, struct block block)
{
    block.conjugated ^= wanted && is_complex(block.type);
    return block;
}

/* BLAS can conjugate only what it also transposes. */
static bool blas_can_take(struct block block)
{
    return block.transposed || !block.conjugated;
}

/* Runs a kernel, after copying the inputs that it cannot take as they are into plain workspace. */
static const char *run_with_copies(kernel *run, struct kernel_call *call, bool copy_a, bool copy_b)
{
    struct sequence s = {.call = call};
    struct block a = copy_a ? sequence_copy_of(&s, call->a) : call->a;
    struct block b = copy_b ? sequence_copy_of(&s, call->b) : call->b;
    sequence_run(&s, run, (struct blocks){a, b, .c = call->c}, call->with);
    return sequence_end(&s);
}

/* Kernels write column-major memory, so a transposed output transposes the whole equation. */
static bool transpose_equation(struct kernel_call *call)
{
    if (!call->c.transposed)
        return false;
    call->a = block_transpose(call->a);
    call->b = block_transpose(call->b);
    call->c = block_transpose(call->c);
    call->with = transposed_place(call->with);
    call->with.right = !call->with.right;
    return true;
}

static void transpose_product(struct kernel_call *call)
{
    if (transpose_equation(call)) {
        struct block a = call->a;
        call->a = call->b;
        call->b = a;
    }
}

static const char *run_gemm(struct kernel_call *call)
{
    transpose_product(call);
    return run_with_copies(kernels_of(call)->gemm, call, !blas_can_take(call->a),
                           !blas_can_take(call->b));
}

static bool run_many_gemms(struct kernel_call *call)
{
    transpose_product(call);
    return blas_can_take(call->a) && blas_can_take(call->b) && !kernels_of(call)->gemm(call);
}

static const char *run_gemv(struct kernel_call *call)
{
    return call->count > 0 ? run_gemm(call) : kernels_of(call)->gemv(call);
}

static const char *run_symm(struct kernel_call *call)
{
    transpose_equation(call);
    if (call->a.transposed) { /* a symmetric or Hermitian matrix need not be transposed */
        call->a = conjugate_if(call->with.hermitian, block_transpose(call->a));
        call->with.part = flip(call->with.part);
    }
    return run_with_copies(kernels_of(call)->symm, call, !is_plain(call->a), !is_plain(call->b));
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
    return run_with_copies(has_b ? kernels_of(call)->syr2k : kernels_of(call)->syrk, call,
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
    return run_triangular(kernels_of(call)->trmm, call);
}

static const char *run_trsm(struct kernel_call *call)
{
    return run_triangular(kernels_of(call)->trsm, call);
}

/* LAPACK's potrf stops at a NaN on the diagonal; OpenBLAS's and cuSOLVER's need not. */
static const char *run_potrf(struct kernel_call *call)
{
    transpose_equation(call);
    struct sequence s = {.call = call};
    sequence_run(&s, kernels_of(call)->potrf, (struct blocks){.c = call->c}, call->with);
    sequence_scan(&s, FLAW_NAN, block_diagonal(call->c));
    return sequence_end(&s);
}

static const char *run_add(struct kernel_call *call)
{
    transpose_equation(call);
    return kernels_of(call)->add(call);
}

static const char *run_fill(struct kernel_call *call)
{
    transpose_equation(call);
    return kernels_of(call)->fill(call);
}

static const char *run_fold(struct kernel_call *call)
{
    return kernels_of(call)->fold(call);
}

static struct failure *explain_potrf(const struct request *request, const struct parameters *with,
                                     struct kernel_info info)
{
    int64_t order = with->row + info.code;
    return failure_new(YOKE_NOT_POSITIVE_DEFINITE, with->info_offset + order, request->function,
                       "%s leading minor of order %" PRId64 " is not positive definite",
                       with->info_offset ? "B's" : "the", order);
}

/* The flops of a product with this inner dimension, over that share of c. */
static double product_flops(const struct dag *dag, struct view c, int64_t inner, double share)
{
    return flops_of(dag->request->type, element_count(c) * (double)inner * share);
}

void submit_gemm(struct dag *dag, yoke_scalar alpha, struct view a, struct view b, yoke_scalar beta,
                 struct view c)
{
    static const struct codelet gemm = {
        .name = "gemm", .run = run_gemm, .run_many = run_many_gemms};
    task_submit(dag, &gemm, &(struct arguments){a, b, c, .with = {.alpha = alpha, .beta = beta}},
                product_flops(dag, c, a.cols, 1), beta == 0);
}

void submit_gemv(struct dag *dag, yoke_scalar alpha, struct view a, struct view x, yoke_scalar beta,
                 struct view y)
{
    static const struct codelet gemv = {.name = "gemv", .run = run_gemv, .shares_work = true};
    task_submit(dag, &gemv, &(struct arguments){a, x, y, .with = {.alpha = alpha, .beta = beta}},
                product_flops(dag, y, a.cols, 1), beta == 0);
}

static struct parameters symmetric(bool hermitian, yoke_scalar alpha, yoke_scalar beta)
{
    return (struct parameters){
        .alpha = alpha, .beta = beta, .part = YOKE_LOWER, .hermitian = hermitian};
}

void submit_symm(struct dag *dag, bool hermitian, yoke_scalar alpha, struct view a, struct view b,
                 yoke_scalar beta, struct view c)
{
    static const struct codelet symm = {.name = "symm", .run = run_symm, .in_steps = true};
    task_submit(dag, &symm, &(struct arguments){a, b, c, .with = symmetric(hermitian, alpha, beta)},
                product_flops(dag, c, a.cols, 1), beta == 0);
}

void submit_syrk(struct dag *dag, bool hermitian, yoke_scalar alpha, struct view a,
                 yoke_scalar beta, struct view c)
{
    static const struct codelet syrk = {
        .name = "syrk", .run = run_rank_update, .triangular = true, .in_steps = true};
    task_submit(dag, &syrk,
                &(struct arguments){.a = a, .c = c, .with = symmetric(hermitian, alpha, beta)},
                product_flops(dag, c, a.cols, 0.5), false);
}

void submit_syr2k(struct dag *dag, bool hermitian, yoke_scalar alpha, struct view a, struct view b,
                  yoke_scalar beta, struct view c)
{
    static const struct codelet syr2k = {
        .name = "syr2k", .run = run_rank_update, .triangular = true, .in_steps = true};
    task_submit(dag, &syr2k,
                &(struct arguments){a, b, c, .with = symmetric(hermitian, alpha, beta)},
                product_flops(dag, c, a.cols, 1), false);
}

static void submit_triangular(struct dag *dag, const struct codelet *codelet, yoke_uplo part,
                              bool unit, yoke_scalar alpha, struct view a, struct view c)
{
    task_submit(
        dag, codelet,
        &(struct arguments){.a = a, .c = c, .with = {.alpha = alpha, .part = part, .unit = unit}},
        product_flops(dag, c, a.cols, 0.5), false);
}

void submit_trmm(struct dag *dag, yoke_uplo part, bool unit, yoke_scalar alpha, struct view a,
                 struct view c)
{
    static const struct codelet trmm = {.name = "trmm", .run = run_trmm, .in_steps = true};
    submit_triangular(dag, &trmm, part, unit, alpha, a, c);
}

void submit_trsm(struct dag *dag, yoke_uplo part, bool unit, yoke_scalar alpha, struct view a,
                 struct view c)
{
    static const struct codelet trsm = {
        .name = "trsm", .run = run_trsm, .kind = URGENT, .in_steps = true};
    submit_triangular(dag, &trsm, part, unit, alpha, a, c);
}

void submit_potrf(struct dag *dag, int64_t row, int info_offset, struct view c)
{
    static const struct codelet potrf = {.name = "potrf",
                                         .run = run_potrf,
                                         .kind = URGENT,
                                         .explain = explain_potrf,
                                         .halts = true,
                                         .triangular = true,
                                         .in_steps = true,
                                         .needs = KERNEL(potrf) | KERNEL(scan)};
    task_submit(
        dag, &potrf,
        &(struct arguments){
            .c = c,
            .with = {.part = YOKE_LOWER, .info_offset = info_offset, .row = row, .col = row}},
        product_flops(dag, c, c.cols, 1.0 / 6), false);
}

void submit_add(struct dag *dag, struct parameters with, struct view a, struct view c)
{
    static const struct codelet add = {.name = "add", .run = run_add, .triangular = true};
    task_submit(dag, &add, &(struct arguments){.a = a, .c = c, .with = with}, 0,
                with.beta == 0 && with.part == YOKE_ALL);
}

void submit_fill(struct dag *dag, struct parameters with, struct view c)
{
    static const struct codelet fill = {.name = "fill", .run = run_fill, .triangular = true};
    task_submit(dag, &fill, &(struct arguments){.c = c, .with = with}, 0, with.part == YOKE_ALL);
}

void submit_add_on_host(struct dag *dag, struct parameters with, struct view a, struct view c)
{
    static const struct codelet add = {
        .name = "fetch", .run = run_add, .kind = ON_CORES, .triangular = true};
    task_submit(dag, &add, &(struct arguments){.a = a, .c = c, .with = with}, 0, with.beta == 0);
}

void submit_fold(struct dag *dag, struct parameters with, struct view a, struct view c)
{
    static const struct codelet fold = {.name = "fold", .run = run_fold, .needs = KERNEL(fold)};
    task_submit(dag, &fold, &(struct arguments){.a = a, .c = c, .with = with}, 0, false);
}

static void run_step(struct sequence *s, const char *(*run)(struct kernel_call *call),
                     struct blocks blocks, struct parameters with)
{
    struct kernel_call call = *s->call;
    call.a = blocks.a;
    call.b = blocks.b;
    call.c = blocks.c;
    call.with = with;
    s->error = s->error ? s->error : run(&call);
}

bool sequence_product(struct sequence *s, yoke_scalar alpha, struct block a, struct block b,
                      yoke_scalar beta, struct block c)
{
    int64_t rows = 0, cols = 0, terms = 0;
    bool has_written = false;
    for (int64_t k = 0; k < a.cols && c.rows > 0; k += terms) {
        terms = smaller(block_piece(a, 0, k).cols, block_piece(b, k, 0).rows);
        for (int64_t j = 0; j < c.cols; j += cols)
            for (int64_t i = 0; i < c.rows; i += rows) {
                const struct block left = block_piece(a, i, k), right = block_piece(b, k, j),
                                   sum = block_piece(c, i, j);
                rows = smaller(left.rows, sum.rows);
                cols = smaller(right.cols, sum.cols);
                run_step(s, run_gemm,
                         (struct blocks){block_part(left, 0, 0, rows, terms),
                                         block_part(right, 0, 0, terms, cols),
                                         .c = block_part(sum, 0, 0, rows, cols)},
                         (struct parameters){.alpha = alpha, .beta = k > 0 ? 1 : beta});
                has_written |= !s->error;
            }
    }
    return has_written;
}

void sequence_hemm(struct sequence *s, struct block a, struct block b, struct block c)
{
    run_step(s, run_symm, (struct blocks){a, b, .c = c}, symmetric(true, 1, 0));
}

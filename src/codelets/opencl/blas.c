/* The kernels on CLBlast. It compiles each routine for each type on first use, which takes seconds,
 * so Yoke uses few of them. */
#include "table.h"

#include <clblast_c.h>
#include <complex.h>
#include <pthread.h>

#define ROUTINE(name) ((__typeof__(name) *)opencl_find_in_clblast(#name))

/* ARGUMENTS is a macro that takes alpha, which is re + i im, and beta, which is 1. */
#define BY_TYPE(routine, ARGUMENTS)                                                                \
    opencl_kernel_error(call->c.type == YOKE_F32                                                   \
                            ? ROUTINE(CLBlastS##routine)(ARGUMENTS((float)re, 1))                  \
                        : call->c.type == YOKE_F64 ? ROUTINE(CLBlastD##routine)(ARGUMENTS(re, 1))  \
                        : call->c.type == YOKE_CF32                                                \
                            ? ROUTINE(CLBlastC##routine)(ARGUMENTS(                                \
                                  ((cl_float2){{(float)re, (float)im}}), ((cl_float2){{1, 0}})))   \
                            : ROUTINE(CLBlastZ##routine)(                                          \
                                  ARGUMENTS(((cl_double2){{re, im}}), ((cl_double2){{1, 0}}))))

#define AT(block)                                                                                  \
    opencl_place_of((block).data).buffer,                                                          \
        opencl_place_of((block).data).offset / element_bytes((block).type)

const char *opencl_kernel_error(int status)
{
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
                   status == CLBlastTempBufferAllocFailure
               ? kernel_out_of_memory
               : opencl_error(status);
}

/* CLBlast 1.5 can corrupt its tables when two threads first call it at once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void run_in_clblast(struct sequence *s, kernel *run, struct blocks blocks)
{
    pthread_mutex_lock(&lock);
    sequence_run(s, run, blocks, s->call->with);
    pthread_mutex_unlock(&lock);
}

static CLBlastTranspose trans_of(struct block block)
{
    return block.conjugated   ? CLBlastTransposeConjugate
           : block.transposed ? CLBlastTransposeYes
                              : CLBlastTransposeNo;
}

static const char *add_product(const struct kernel_call *call)
{
    const struct block a = call->a, b = call->b, c = call->c;
    const double re = creal(call->with.alpha), im = cimag(call->with.alpha);
    cl_command_queue queue = call->stream;
#define SIZES CLBlastLayoutColMajor, trans_of(a), trans_of(b), c.rows, c.cols, a.cols
#define ONE(alpha, beta) SIZES, alpha, AT(a), a.ld, AT(b), b.ld, beta, AT(c), c.ld, &queue, NULL
#define MANY(alpha, beta)                                                                          \
    SIZES, alpha, AT(a), a.ld, a.stride, AT(b), b.ld, b.stride, beta, AT(c), c.ld, c.stride,       \
        call->count, &queue, NULL
    return call->count > 1 ? BY_TYPE(gemmStridedBatched, MANY) : BY_TYPE(gemm, ONE);
}

static bool is_misread_if_large(struct block block)
{
    struct block stored = block_as_stored(block);
    return stored.ld == stored.rows &&
           (block.stride != stored.rows * stored.cols || opencl_place_of(block.data).offset != 0);
}

/* For large items with no gaps between their columns, CLBlast's batched gemm ignores the offset and
 * the stride. */
static bool must_take_items_singly(const struct kernel_call *call)
{
    return call->count > 1 &&
           (double)call->c.rows * (double)call->c.cols * (double)call->a.cols >=
               CLBLAST_SMALLEST_LARGE_VOLUME &&
           (is_misread_if_large(call->a) || is_misread_if_large(call->b) ||
            is_misread_if_large(call->c));
}

static const char *add_products(const struct kernel_call *call)
{
    const char *error = opencl_try_product(call, add_product);
    if (error)
        return error;
    return must_take_items_singly(call) ? each_item(add_product, call) : add_product(call);
}

/* Some CLBlast kernels read c even if beta is 0, so Yoke's kernel applies beta. */
const char *opencl_gemm(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    if (call->with.beta != 1)
        sequence_run(&s, opencl_add, (struct blocks){.c = call->c},
                     (struct parameters){.beta = call->with.beta});
    run_in_clblast(&s, add_products, (struct blocks){call->a, call->b, .c = call->c});
    return sequence_end(&s);
}

static const char *add_vector_product(const struct kernel_call *call)
{
    const struct block a = call->a, stored = block_as_stored(a);
    const double re = 1, im = 0;
    cl_command_queue queue = call->stream;
#define VECTOR(alpha, beta)                                                                        \
    CLBlastLayoutColMajor, trans_of(a), stored.rows, stored.cols, alpha, AT(a), a.ld, AT(call->b), \
        1, beta, AT(call->c), 1, &queue, NULL
    return BY_TYPE(gemv, VECTOR);
}

/* CLBlast can conjugate only what it also transposes, but conj(a) x is conj(a conj(x)). */
const char *opencl_gemv(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct block a = call->a, x = call->b, piece = {0};
    bool mirrored = a.conjugated && !a.transposed;
    a.conjugated ^= mirrored;
    x.conjugated ^= mirrored;
    x = sequence_copy_of(&s, x);
    struct block sum = sequence_workspace(&s, a.type, a.rows, 1);
    sequence_clear(&s, YOKE_ALL, true, sum);
    for (int64_t col = 0; col < a.cols && !s.error; col += piece.cols)
        for (int64_t row = 0; row < a.rows; row += piece.rows) {
            piece = block_piece(a, row, col);
            run_in_clblast(&s, add_vector_product,
                           (struct blocks){piece, block_part(x, col, 0, piece.cols, 1),
                                           .c = block_part(sum, row, 0, piece.rows, 1)});
        }
    sum.conjugated = mirrored;
    sequence_add(&s, (struct parameters){.alpha = call->with.alpha, .beta = call->with.beta}, sum,
                 call->c);
    return sequence_end(&s);
}

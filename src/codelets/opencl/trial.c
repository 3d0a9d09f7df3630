/* On some devices, CLBlast before 1.6.3 gets large products wrong and reports success. It does not
 * tell where "large" begins, so each new largest size is tested first. */
#include "table.h"

#include "codelets/common/elements.h"

#include <stdlib.h>

static const char WRONG[] = "CLBlast got a trial product wrong on this device; install CLBlast "
                            "1.6.3 or later, or leave the device out with the setting gpus";

/* Products of weights are exact in FP32, and vary with the position. */
static double weight(int64_t i, int period)
{
    return (double)(1 + i % period);
}

enum { ROW_PERIOD = 251, COLUMN_PERIOD = 241 };

static void move(struct sequence *s, struct block block, int64_t elements, void *host, bool up)
{
    if (s->error)
        return;
    cl_mem buffer = opencl_place_of(block.data).buffer;
    size_t bytes = elements * element_bytes(block.type);
    s->error = opencl_kernel_error(
        up ? clEnqueueWriteBuffer(s->call->stream, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL)
           : clEnqueueReadBuffer(s->call->stream, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

static struct block zeros(struct sequence *s, int64_t rows, int64_t cols)
{
    struct block block = sequence_workspace(s, s->call->c.type, rows, cols);
    sequence_clear(s, YOKE_ALL, true, block);
    return block;
}

static struct block with_weights_in_front(struct sequence *s, int64_t rows, int period, void *host)
{
    struct block block = zeros(s, rows, s->call->a.cols);
    for (int64_t i = 0; i < rows; i++)
        store(block.type, host, i, number_of(weight(i, period), 0));
    move(s, block, rows, host, true);
    return block;
}

static const char *try_product(const struct kernel_call *call, kernel *add_product)
{
    const int64_t m = call->c.rows, n = call->c.cols;
    struct sequence s = {.call = call};
    struct block c = zeros(&s, m, n);
    void *host = malloc(c.ld * n * element_bytes(c.type));
    if (!host) {
        sequence_end(&s);
        return kernel_out_of_memory;
    }
    struct block a = with_weights_in_front(&s, m, ROW_PERIOD, host);
    struct block b = with_weights_in_front(&s, n, COLUMN_PERIOD, host);
    sequence_run(&s, add_product, (struct blocks){a, block_transpose(b), .c = c},
                 (struct parameters){.alpha = 1});
    move(&s, c, c.ld * n, host, false);
    for (int64_t j = 0; j < n && !s.error; j++)
        for (int64_t i = 0; i < m; i++)
            if (load(c.type, host, i + j * c.ld).re !=
                weight(i, ROW_PERIOD) * weight(j, COLUMN_PERIOD))
                s.error = WRONG;
    free(host);
    return sequence_end(&s);
}

const char *opencl_try_product(const struct kernel_call *call, kernel *add_product)
{
    static double largest_right[MAX_GPUS][YOKE_CF64 + 1];
    double *known = &largest_right[call->gpu->index][call->c.type];
    double volume = (double)call->c.rows * (double)call->c.cols * (double)call->a.cols;
    if (volume < CLBLAST_SMALLEST_LARGE_VOLUME || volume <= *known)
        return NULL;
    if (*known < 0) /* it may also write beyond its buffers, so it is not tried again */
        return WRONG;
    struct kernel_call one = *call;
    one.count = 0;
    const char *error = try_product(&one, add_product);
    *known = error == WRONG ? -1 : error ? *known : volume;
    return error;
}

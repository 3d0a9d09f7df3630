/* A job on batches: the same job for each of many items, which lie one after another. */
#include "entries.h"

#include <stdlib.h>

static const double OPERAND_BYTES = 512 << 20;

static struct job item_of_order(const struct job *job, int64_t order)
{
    struct job item = {job->routine, job->type, .n = order, .precision = job->precision,
                       .row_major = job->row_major};
    job_describe(&item);
    return item;
}

static int64_t order_of(const struct job *job, int64_t i)
{
    double share = creal(noise(false, MATRICES, i, 2)) + 0.5;
    return job->smallest + (int64_t)(share * (double)(job->n + 1 - job->smallest));
}

static size_t largest_operand(const struct job *item)
{
    size_t bytes = 0;
    for (int which = 0; which < MATRICES; which++)
        bytes = matrix_size(item, which) > bytes ? matrix_size(item, which) : bytes;
    return bytes;
}

static const char *lay_out_mixed(struct job *job, int64_t count)
{
    int64_t items = 0;
    for (double bytes = 0; count ? items < count : bytes < OPERAND_BYTES; items++) {
        struct job item = item_of_order(job, order_of(job, items));
        bytes += (double)largest_operand(&item);
    }
    size_t(*offsets)[MATRICES] = calloc(items + 1, sizeof *offsets);
    if (!offsets)
        return "there is not enough memory for so many items";
    job->flops = 0;
    for (int64_t i = 0; i < items; i++) {
        struct job item = item_of_order(job, order_of(job, i));
        job->flops += item.flops;
        for (int which = 0; which < MATRICES; which++)
            offsets[i + 1][which] = offsets[i][which] + matrix_size(&item, which);
    }
    job->offsets = offsets;
    job->count = items;
    return NULL;
}

const char *job_make_batch(struct job *job, int64_t count)
{
    if (job->routine == CHAIN || job->routine == LANGE || job->routine == SPMM || is_mixed(job))
        return "--batch takes neither chain, lange, spmm nor a mixed solver";
    if (job->smallest)
        return job->smallest <= job->n ? lay_out_mixed(job, count) : "--smallest is more than N";
    job->count = count ? count : (int64_t)ceil(OPERAND_BYTES / (double)largest_operand(job));
    job->flops *= (double)job->count;
    return NULL;
}

struct job job_item(const struct job *job, int64_t i)
{
    struct job item = job->offsets ? item_of_order(job, order_of(job, i)) : *job;
    item.count = 0;
    for (int which = 0; which < MATRICES; which++) {
        struct matrix *matrix = &item.matrices[which];
        matrix->like += i * (MATRICES + 1);
        matrix->data = (char *)job->matrices[which].data +
                       (job->offsets ? job->offsets[i][which] : i * matrix_size(&item, which));
    }
    return item;
}

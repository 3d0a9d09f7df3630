/* Sparse times dense, on a work-sharing group of cores. Each slice computes some rows of the result
 * from multiples of b's rows, so b is first packed by rows. */
#include "memory_bound.h"

#include "codelets/common/elements.h"
#include "codelets/common/sequence.h"
#include "runtime/base/reserve.h"
#include "runtime/machine/huge_pages.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/chunks.h"

enum { SLICE_WORK = 1 << 18, ENTRIES_AHEAD = 6, LINE = 64 };

struct product {
    const struct kernel_call *call;
    struct block b; /* transposed, so that its rows are in one piece */
    int64_t slices;
    const char *_Atomic error;
};

static int64_t start_of(const struct sparse_rows *a, int64_t row)
{
    return index_at(a->index_type, a->row_starts, row) - a->first;
}

static int64_t column_of(const struct sparse_rows *a, int64_t entry)
{
    return index_at(a->index_type, a->columns, entry) - a->base;
}

ELEMENT_FUNCTION void add_multiple(yoke_type type, struct number factor, const void *from, void *to,
                                   int64_t width)
{
#pragma omp simd
    for (int64_t j = 0; j < width; j++) {
        struct number x = load(type, from, j), sum = load(type, to, j);
        sum.re += factor.re * x.re - (is_complex(type) ? factor.im * x.im : 0);
        sum.im += factor.re * x.im + factor.im * x.re;
        store(type, to, j, sum);
    }
}

/* Transposed, any entry may fall in the slice's rows of the result, so all are looked at. */
ELEMENT_FUNCTION void accumulate_as(yoke_type type, const struct product *p, struct span outputs,
                                    char *sums)
{
    const struct sparse_rows a = *p->call->sparse;
    const struct block b = p->b;
    const bool transposed = p->call->a.transposed, conjugated = p->call->a.conjugated;
    const int64_t size = element_bytes(type), row_bytes = b.cols * size;
    const struct span rows = transposed ? (struct span){0, b.rows} : outputs;
    const int64_t last = start_of(&a, rows.end) - 1;
    for (int64_t row = rows.first; row < rows.end; row++)
        for (int64_t k = start_of(&a, row), end = start_of(&a, row + 1); k < end; k++) {
            int64_t in = transposed ? row : column_of(&a, k);
            int64_t out = transposed ? column_of(&a, k) : row;
            if (out < outputs.first || out >= outputs.end)
                continue;
            int64_t later = transposed ? in : column_of(&a, smaller(k + ENTRIES_AHEAD, last));
            for (int64_t at = 0; at < smaller(row_bytes, 8L * LINE); at += LINE)
                __builtin_prefetch(b.data + later * b.ld * size + at);
            struct number entry = load(type, a.values, k);
            add_multiple(type, number_of(entry.re, conjugated ? -entry.im : entry.im),
                         b.data + in * b.ld * size, sums + (out - outputs.first) * row_bytes,
                         b.cols);
        }
}

static void accumulate(const struct product *p, struct span outputs, char *sums)
{
    if (p->b.type == YOKE_F32)
        accumulate_as(YOKE_F32, p, outputs, sums);
    else if (p->b.type == YOKE_F64)
        accumulate_as(YOKE_F64, p, outputs, sums);
    else if (p->b.type == YOKE_CF32)
        accumulate_as(YOKE_CF32, p, outputs, sums);
    else
        accumulate_as(YOKE_CF64, p, outputs, sums);
}

/* Balances the slices by nonzeros plus rows. */
static int64_t first_output(const struct product *p, int64_t slice)
{
    const struct sparse_rows *a = p->call->sparse;
    int64_t low = 0, high = p->call->c.rows;
    if (p->call->a.transposed || slice == p->slices)
        return slice * high / p->slices;
    int64_t before = slice * ((a->nonzeros + high) / p->slices);
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (start_of(a, middle) + middle < before)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void multiply_slice(void *context, int64_t slice)
{
    struct product *p = context;
    const struct kernel_call *call = p->call;
    struct span outputs = {first_output(p, slice), first_output(p, slice + 1)};
    struct block c = block_part(call->c, outputs.first, 0, length_of(outputs), call->c.cols);
    struct block sums = {reserve_calloc(larger(1, c.rows * c.cols), element_bytes(c.type)),
                         c.rows,
                         c.cols,
                         c.cols,
                         .type = c.type,
                         .transposed = true};
    struct sequence s = {.call = call, .error = sums.data ? NULL : kernel_out_of_memory};
    if (sums.data)
        accumulate(p, outputs, sums.data);
    sequence_add(&s, call->with, sums, c);
    reserve_free(sums.data);
    if (sequence_end(&s))
        p->error = s.error;
}

static void pack_slice(void *context, int64_t slice)
{
    const struct product *p = context;
    int64_t first = slice * p->b.rows / p->slices, end = (slice + 1) * p->b.rows / p->slices;
    struct sequence s = {.call = p->call};
    sequence_copy(&s, YOKE_ALL, block_part(p->call->b, first, 0, end - first, p->b.cols),
                  block_part(p->b, first, 0, end - first, p->b.cols));
}

const char *cpu_spmm(const struct kernel_call *call)
{
    struct product p = {call, .b = call->b};
    int64_t width = p.b.cols, packed_bytes = 0;
    if (!p.b.transposed) {
        packed_bytes = width > 1 ? p.b.rows * width * element_bytes(p.b.type) : 0;
        p.b.data = packed_bytes ? huge_pages_map(packed_bytes, 0) : p.b.data;
        p.b.ld = width;
        p.b.transposed = true;
        if (!p.b.data)
            return kernel_out_of_memory;
        p.slices = smaller(p.b.rows, divide_up(packed_bytes, 2 * MIB));
        work_group_run(call->op, call->cores, p.slices, pack_slice, &p);
    }
    int64_t work = (call->sparse->nonzeros + call->c.rows) * (width + 4);
    p.slices = smaller(call->c.rows, divide_up(work, SLICE_WORK));
    if (call->a.transposed)
        p.slices = smaller(p.slices, smaller(call->cores, 2 + width));
    work_group_run(call->op, call->cores, p.slices, multiply_slice, &p);
    if (packed_bytes)
        huge_pages_unmap(p.b.data, packed_bytes);
    return p.error;
}

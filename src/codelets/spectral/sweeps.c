/* Applies the chase's reflectors to vectors. Those of one step in consecutive sweeps overlap in all
 * but a row, so they go together. The last sweeps go first, each group from its first step down. */
#include "band.h"

#include "codelets/common/elements.h"
#include "codelets/common/sequence.h"
#include "codelets/spectral/simd/simd.h"
#include "runtime/base/reserve.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/chunks.h"

#include <string.h>

struct sweeps {
    struct block reflectors, x;
    int64_t width, steps, count;
};

static struct sweeps sweeps_of(const struct kernel_call *call)
{
    const int64_t steps = divide_up(call->c.rows, call->a.rows);
    return (struct sweeps){call->a, call->c, call->a.rows, steps, call->a.cols / steps};
}

/* ---- On the cores: narrow strips of the vectors, packed by rows. */

enum { LINE = 64, MOST_STRIPS = 4 };

struct slices {
    struct sweeps all;
    int64_t strip_bytes, strip_cols, strips; /* in a row; and in a slice */
    atomic_bool lacks_memory;
};

ELEMENT_FUNCTION void copy_as(yoke_type type, struct block x, char *strip, int64_t strip_cols,
                              bool packs)
{
    const yoke_type part = real_type(type);
    const int64_t parts = type == part ? 1 : 2, down = block_step_down(x),
                  across = block_step_across(x), few = 8;
    for (int64_t first = 0; first < x.cols; first += few)
        for (int64_t i = 0; i < x.rows; i++)
            for (int64_t j = first; j < smaller(first + few, x.cols); j++)
                for (int64_t k = 0; k < parts; k++) {
                    int64_t in_x = (i * down + j * across) * parts + k,
                            in_strip = (i * parts + k) * strip_cols + j;
                    if (packs)
                        store(part, strip, in_strip, load(part, x.data, in_x));
                    else
                        store(part, x.data, in_x, load(part, strip, in_strip));
                }
}

static void copy_strips(const struct slices *s, struct block x, char *strips, int64_t bytes_apart,
                        bool packs)
{
    for (int64_t col = 0; col < x.cols; col += s->strip_cols, strips += bytes_apart) {
        struct block part = block_part(x, 0, col, x.rows, smaller(s->strip_cols, x.cols - col));
        int64_t filled = part.cols == s->strip_cols ? x.rows * s->strip_bytes : 0;
        if (packs) {
            memset(strips + filled, 0, bytes_apart - filled);
            WITH_CONSTANT_TYPE(x.type, copy_as, part, strips, s->strip_cols, true);
        } else {
            WITH_CONSTANT_TYPE(x.type, copy_as, part, strips, s->strip_cols, false);
        }
    }
}

static void reflect_slice(void *context, int64_t slice)
{
    struct slices *s = context;
    const struct sweeps *all = &s->all;
    const int64_t most = s->strips * s->strip_cols, rows = all->x.rows;
    const struct block x =
        block_part(all->x, 0, slice * most, rows, smaller(most, all->x.cols - slice * most));
    const int64_t count = divide_up(x.cols, s->strip_cols);
    const int64_t bytes_apart = (rows + all->width + SWEEPS_AT_ONCE) * s->strip_bytes;
    char *memory = reserve_malloc(count * bytes_apart + LINE);
    if (!memory) {
        s->lacks_memory = true;
        return;
    }
    char *strips = memory + (-(uintptr_t)memory & (LINE - 1));
    copy_strips(s, x, strips, bytes_apart, true);
    for (int64_t first = round_up(all->count, MOST_SWEEPS); (first -= MOST_SWEEPS) >= 0;)
        for (int64_t t = 0, row = first; row < rows; t++, row += all->width) {
            int64_t sweeps = smaller(smaller(MOST_SWEEPS, all->count - first), rows - row);
            simd->reflect_strips[x.type - YOKE_F32](
                block_part(all->reflectors, 0, t * all->count + first, 1, 1).data, all->width,
                (int)round_up(sweeps, SWEEPS_AT_ONCE), strips + row * s->strip_bytes, count,
                bytes_apart);
        }
    copy_strips(s, x, strips, bytes_apart, false);
    reserve_free(memory);
}

static const char *run_on_cores(const struct kernel_call *call)
{
    const int64_t bytes = simd->strip_bytes[is_complex(call->c.type)];
    struct slices s = {sweeps_of(call), bytes, .strip_cols = bytes / element_bytes(call->c.type)};
    s.strips = larger(1, smaller(call->with.rows / (4 * s.strip_cols * call->cores), MOST_STRIPS));
    work_group_run(call->op, call->cores, divide_up(call->c.cols, s.strips * s.strip_cols),
                   reflect_slice, &s);
    return s.lacks_memory ? kernel_out_of_memory : NULL;
}

/* ---- On a GPU whose own kernel does not suit: as many sweeps as the band is wide make a block
 * reflector I - Y V^H, where V is a parallelogram in twice as many rows. The blocks are the items
 * of batched kernels. */

static struct block items_from(struct block block, int64_t first, int64_t step)
{
    block.data += first * block.stride * element_bytes(block.type);
    block.stride *= step;
    return block;
}

/* Each item's V and Y, from its square of reflectors. */
static const char *form_blocks(const struct kernel_call *batch, struct block packed, struct block v,
                               struct block y)
{
    struct sequence s = {.call = batch};
    const int64_t width = v.cols;
    struct block slanted = v;
    slanted.rows = width;
    slanted.ld++;
    struct block t = sequence_workspace(&s, v.type, width, width);
    sequence_clear(&s, YOKE_ALL, true, v);
    sequence_copy(&s, YOKE_ALL, packed, slanted);
    sequence_run(&s, kernels_of(batch)->fill,
                 (struct blocks){.c = block_part(slanted, 0, 0, 1, width)},
                 (struct parameters){.alpha = 1, .beta = 1, .part = YOKE_ALL});
    sequence_gemm(&s, 1, block_adjoint(v), v, 0, t);
    sequence_copy(&s, YOKE_ALL, block_transpose(block_part(packed, 0, 0, 1, width)),
                  block_diagonal(t));
    sequence_larft(&s, t);
    sequence_gemm(&s, 1, v, t, 0, y);
    return sequence_end(&s);
}

/* Step t of a group shares no row with step t + 1 of the next, so such blocks make a wave. */
static const char *reflect_in_waves(const struct kernel_call *call, const struct sweeps *all)
{
    const int64_t width = all->width, groups = all->count / width;
    struct kernel_call batch = *call;
    struct sequence s = {.call = &batch};
    const int64_t blocks = batch.count = all->steps * groups;
    struct block v = sequence_workspace(&s, all->x.type, 2 * width, width);
    struct block y = sequence_workspace(&s, all->x.type, 2 * width, width);
    struct block squares = block_part(all->reflectors, 0, 0, width, width);
    squares.stride = width * squares.ld;
    for (int64_t first = 0; first < blocks && !s.error; first += MAX_CHUNK_ITEMS) {
        batch.count = smaller(MAX_CHUNK_ITEMS, blocks - first); /* a grid holds only so many */
        s.error = form_blocks(&batch, items_from(squares, first, 1), items_from(v, first, 1),
                              items_from(y, first, 1));
    }
    batch.count = groups;
    struct block sums = sequence_workspace(&s, all->x.type, width, all->x.cols);
    for (int64_t lag = groups - 1; lag > -all->steps && !s.error; lag--) { /* group - step */
        const int64_t group = larger(0, lag), t = group - lag;
        batch.count = smaller(groups - group, (all->steps - group - t + 1) / 2);
        if (batch.count <= 0)
            continue;
        struct block x = block_part(all->x, (group + t) * width, 0, 2 * width, all->x.cols);
        x.stride = 2 * width;
        sequence_gemm(&s, 1, block_adjoint(items_from(v, t * groups + group, groups + 1)), x, 0,
                      sums);
        sequence_gemm(&s, -1, items_from(y, t * groups + group, groups + 1), sums, 1, x);
    }
    return sequence_end(&s);
}

/* That of a CUDA device is for FP64 tensor cores, which are as fast as its FP32 units. */
static bool suits_own_kernel(const struct gpu *gpu, yoke_type type, int64_t width)
{
    return !is_single(type) && real_rows_in(type, width) == REAL_ROWS_IN_BAND &&
           gpu->double_peak >= gpu->single_peak;
}

/* On a copy that has zeros below the vectors, where the last blocks reach. */
static const char *run_on_gpu(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct sweeps all = sweeps_of(call);
    const struct block c = call->c;
    const bool own = suits_own_kernel(call->gpu, c.type, all.width);
    all.reflectors = sequence_copy_of(&s, call->a);
    all.x = sequence_workspace(&s, c.type, (all.steps + 1) * all.width,
                               round_up(c.cols, own ? VECTORS_IN_BLOCK : 1));
    if (s.error)
        return sequence_end(&s);
    const struct block vectors = block_part(all.x, 0, 0, c.rows, c.cols);
    sequence_clear(&s, YOKE_ALL, true, block_part(all.x, c.rows, 0, all.x.rows - c.rows, c.cols));
    sequence_copy(&s, YOKE_ALL, c, vectors);
    if (own)
        sequence_run(&s, kernels_of(call)->sweeps, (struct blocks){all.reflectors, .c = all.x},
                     call->with);
    else if (!s.error)
        s.error = reflect_in_waves(call, &all);
    sequence_put_back(&s, vectors, c);
    return sequence_end(&s);
}

static const char *run_sweeps(struct kernel_call *call)
{
    return (call->processor == CPU ? run_on_cores : run_on_gpu)(call);
}

void submit_sweeps(struct dag *dag, struct view reflectors, int64_t vectors, struct view x)
{
    static const struct codelet codelet = {
        "sweeps",       run_sweeps,          HOST_DRIVEN,
        .workspace = 8, .shares_work = true, .needs = KERNEL(sweeps)};
    task_submit(
        dag, &codelet, &(struct arguments){.a = reflectors, .c = x, .with = {.rows = vectors}},
        flops_of(dag->request->type, 2 * element_count(reflectors) * (double)x.cols), false);
}

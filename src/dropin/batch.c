/* Answers batched products. Groups in a row that agree in their options and scalars are one batch
 * to the engine, and one call to the cost model. What the engine does not take goes to the
 * program's own batched routine, or else to its gemm. */
#include "batch.h"

#include "dispatch.h"
#include "groups.h"
#include "routines.h"

#include <stdio.h>
#include <stdlib.h>

struct lists {
    int array;
    int64_t *rows, *cols, *ld;
    void **data;
};

static void list_item(const struct call *item, int64_t i, void *context)
{
    const struct lists *lists = context;
    const struct array *x = &item->arrays[lists->array];
    lists->rows[i] = x->rows, lists->cols[i] = x->cols;
    lists->ld[i] = x->ld, lists->data[i] = x->data;
}

/* Without memory the engine refuses the call, and it is forwarded. */
static yoke_matrix *wrap(const struct api *yoke, const struct call *call, int array)
{
    const struct groups *groups = call->groups;
    const int64_t count = groups->items;
    if (groups->symbol->strided) {
        struct frame frame;
        struct array x = group_call(groups, 0, &frame).arrays[array];
        return yoke->wrap_batch(x.type, call->layout, x.rows, x.cols, strided_data(groups, array),
                                x.ld, stride_of(groups, array), count);
    }
    int64_t *sizes = calloc(count, 3 * sizeof *sizes);
    void **data = calloc(count, sizeof *data);
    yoke_matrix *batch = NULL;
    if (sizes && data) {
        struct lists lists = {array, sizes, sizes + count, sizes + 2 * count, data};
        groups_visit(groups, list_item, &lists);
        batch = yoke->wrap_pointers(call->type, call->layout, lists.rows, lists.cols, data,
                                    lists.ld, count);
    }
    free(sizes);
    free(data);
    return batch;
}

const struct routine gemm_batch_routine = {NULL, GEMM, .pace = {0.5, 0.5, 0}, .wrap = wrap};

static void call_blas_gemm(const struct call *item, int64_t number, void *blas)
{
    (void)number;
    call_with_frame((any_routine *)blas, item->frame);
}

/* dispatch_checked calls this as the program's routine, with the groups as its one argument. */
static void answer_without_engine(const struct groups *groups)
{
    struct frame frame = groups_frame(groups);
    if (groups->blas_batch)
        call_with_frame(groups->blas_batch, &frame);
    else
        groups_visit(groups, call_blas_gemm, (void *)groups->blas_gemm);
}

static bool agree(const struct call *a, const struct call *b)
{
    return a->options.transa == b->options.transa && a->options.transb == b->options.transb &&
           a->options.alpha == b->options.alpha && a->options.beta == b->options.beta;
}

/* Merges the next groups into one call, for as long as their options and scalars agree. For the
 * cost model, the call has their least sizes, and each array is one column as large as all its
 * items. */
static struct call take_groups(struct groups *groups)
{
    struct frame frame;
    groups->items_before += groups->items;
    groups->first = groups->end;
    groups->items = 0;
    struct call all = group_call(groups, groups->first, &frame);
    all.multiply_adds = 0;
    for (int i = 0; i < PRODUCT_ARRAYS; i++)
        all.arrays[i].rows = 0, all.arrays[i].cols = 1;
    for (; groups->end < group_count(groups); groups->end++) {
        struct call next = group_call(groups, groups->end, &frame);
        int64_t size = group_size(groups, groups->end);
        if (groups->end > groups->first && !agree(&all, &next))
            break;
        all.m = smaller(all.m, next.m), all.n = smaller(all.n, next.n);
        all.k = smaller(all.k, next.k);
        all.multiply_adds += (double)size * next.multiply_adds;
        for (int i = 0; i < PRODUCT_ARRAYS; i++)
            all.arrays[i].rows += size * next.arrays[i].rows * next.arrays[i].cols;
        groups->items += size;
    }
    all.symbol = &groups->symbol->batch;
    all.frame = NULL;
    all.groups = groups;
    return all;
}

struct origin {
    const struct batch_symbol *symbol;
    uintptr_t caller;
};

static void dispatch_item(const struct call *item, int64_t number, void *context)
{
    const struct origin *origin = context;
    (void)number;
    dispatch(&origin->symbol->gemm, origin->symbol->of_gemm, origin->caller, item->frame);
}

/* The engine cuts a large product into tiles, but never an item of a batch. */
static bool are_few_and_large(const struct call *call)
{
    const double large = 1024.0 * 1024 * 1024;
    return call->groups->items < 16 && call->multiply_adds > large * (double)call->groups->items;
}

void dispatch_batch(const struct batch_symbol *symbol, uintptr_t caller, const struct frame *frame)
{
    struct program_routine gemm = program_routine_for(&symbol->gemm, symbol->of_gemm, caller);
    struct program_routine batch = program_routine_for(&symbol->batch, symbol->of_batch, caller);
    int width = batch.ways[FORWARD] ? batch.width : gemm.width;
    struct groups groups = {symbol, frame, width, .blas_batch = batch.ways[FORWARD],
                            .blas_gemm = gemm.width == width ? gemm.ways[FORWARD] : NULL};
    int64_t bad_group;
    /* Its arrays of integers cannot be read without their width. */
    bool readable = width != UNKNOWN_WIDTH || !groups.blas_batch;
    int position = readable ? first_bad_argument(&groups, &bad_group) : 0;
    if (!readable || (position && groups.blas_batch)) {
        call_with_frame(groups.blas_batch, frame);
    } else if (position) {
        fprintf(stderr, "yoke: argument %d of cblas_%s has an illegal value, in group %lld\n",
                position, symbol->batch.stem, (long long)bad_group);
    }
    /* OpenBLAS's batched routines crash on small items if it was built for several processors, as
     * every distribution's is. */
    if (groups.blas_gemm && batch.is_openblas)
        groups.blas_batch = NULL;
    while (readable && !position && groups.end < group_count(&groups)) {
        struct call call = take_groups(&groups);
        call.frame = &(struct frame){.words = {&groups}};
        call.blas = groups.blas_batch ? &batch : &gemm;
        call.on_device = groups_have_device_memory(&groups);
        if (are_few_and_large(&call) || (call.on_device && !symbol->strided) ||
            !(groups.blas_batch || groups.blas_gemm))
            groups_visit(&groups, dispatch_item, &(struct origin){symbol, caller});
        else if (call.arrays[RESULT].rows > 0)
            dispatch_checked(&call, (any_routine *)(void *)answer_without_engine,
                             groups.blas_batch);
    }
}

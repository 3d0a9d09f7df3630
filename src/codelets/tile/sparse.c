/* Products with a sparse matrix, and the check of its indices that must come before them. */
#include "sparse.h"

#include "codelets/common/kernels.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/chunks.h"

#include <inttypes.h>

static const char *run_spmm(struct kernel_call *call)
{
    return kernels_of(call)->spmm(call);
}

void submit_spmm(struct dag *dag, yoke_scalar alpha, struct view a, struct view b, yoke_scalar beta,
                 struct view c)
{
    static const struct codelet spmm[] = {{"spmm", run_spmm, .workspace = 2, .shares_work = true},
                                          {"spmm", run_spmm, ON_CORES, .shares_work = true}};
    const struct storage *storage = a.storage;
    int64_t chunk = chunk_holding(storage->grid, a.stored_row);
    double nonzeros = (double)storage->grid->parts[SPARSE_ARRAYS * chunk + VALUES].rows /
                      (double)element_bytes(storage->type);
    /* Entries may repeat, but cuSPARSE takes no more of them than a dense matrix has. Nor does it
     * promise to add in the same order twice. */
    task_submit(dag, &spmm[nonzeros > element_count(a) || dag->request->settings.reproducible],
                &(struct arguments){a, b, c, .with = {.alpha = alpha, .beta = beta}},
                flops_of(storage->type, nonzeros * (double)c.cols), beta == 0);
}

static int64_t entry_of(const struct storage *a, int array, int64_t i)
{
    return index_at(a->index_type, a->items.list[array].data, i);
}

static bool lies_in_arrays(const struct storage *a, int64_t row)
{
    int64_t first = entry_of(a, ROW_STARTS, row), end = entry_of(a, ROW_STARTS, row + 1);
    return first >= a->base && end >= first && end - a->base <= a->nonzeros;
}

/* Where in `columns` the row has an index that is out of range, or -1. */
static int64_t bad_column_in(const struct storage *a, int64_t row)
{
    int64_t end = entry_of(a, ROW_STARTS, row + 1) - a->base;
    for (int64_t k = entry_of(a, ROW_STARTS, row) - a->base; k < end; k++)
        if ((uint64_t)entry_of(a, COLUMNS, k) - a->base >= (uint64_t)a->cols)
            return k;
    return -1;
}

struct check {
    const struct storage *a;
    int64_t slices;
    _Atomic int64_t first_bad;
};

static void check_slice(void *context, int64_t slice)
{
    struct check *check = context;
    const struct storage *a = check->a;
    int64_t row = slice * a->rows / check->slices, end = (slice + 1) * a->rows / check->slices;
    while (row < end && row < check->first_bad && lies_in_arrays(a, row) &&
           bad_column_in(a, row) < 0)
        row++;
    for (int64_t known = check->first_bad; row < end && row < known;)
        if (atomic_compare_exchange_weak(&check->first_bad, &known, row))
            return;
}

static const char *run_check(struct kernel_call *call)
{
    enum { SLICE = 1 << 17 };
    const struct storage *a = call->op->request.arguments.a.storage;
    struct check check = {a, smaller(a->rows, divide_up(a->rows + a->nonzeros, SLICE)), a->rows};
    work_group_run(call->op, call->cores, check.slices, check_slice, &check);
    call->info->code = check.first_bad < a->rows ? (int)check.first_bad + 1 : 0;
    return NULL;
}

static struct failure *explain(const struct request *request, const struct parameters *with,
                               struct kernel_info info)
{
    (void)with;
    const struct storage *a = request->arguments.a.storage;
    int64_t row = info.code - 1, argument = -request->operands[0].position;
    int64_t first = entry_of(a, ROW_STARTS, row), end = entry_of(a, ROW_STARTS, row + 1);
#define IN_ROW "row %" PRId64 " of A, counted from %d, "
    if (end < first)
        return failure_new(YOKE_INVALID_ARGUMENT, argument, request->function,
                           IN_ROW "starts at %" PRId64 " and the next at %" PRId64
                                  ", but row_starts cannot go backwards",
                           row + a->base, a->base, first, end);
    if (!lies_in_arrays(a, row))
        return failure_new(YOKE_INVALID_ARGUMENT, argument, request->function,
                           IN_ROW "runs from %" PRId64 " to %" PRId64
                                  ", but row_starts must be from %d to %" PRId64,
                           row + a->base, a->base, first, end, a->base, a->base + a->nonzeros);
    return failure_new(YOKE_INVALID_ARGUMENT, argument, request->function,
                       IN_ROW "has the column index %" PRId64
                              ", but those must be from %d to %" PRId64,
                       row + a->base, a->base, entry_of(a, COLUMNS, bad_column_in(a, row)), a->base,
                       a->base + a->cols - 1);
#undef IN_ROW
}

void submit_check_indices(struct dag *dag)
{
    static const struct codelet check = {
        "check", run_check, ON_CORES, .explain = explain, .halts = true, .shares_work = true};
    task_submit(dag, &check, &(struct arguments){0}, 0, false);
}

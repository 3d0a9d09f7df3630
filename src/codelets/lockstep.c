/* The cores make each step item by item. The GPU makes it with one batched kernel, and cannot stop
 * to look at the verdicts: it goes on with failed items too, and then undoes a solve's work on
 * them.
 */
#include "lockstep.h"

#include "runtime/gpu.h"
#include "runtime/scratch.h"
#include "sequence.h"

#include <stdlib.h>
#include <string.h>

struct scratch {
    struct scratch *next;
    struct storage storage;
};

/* The steps of a chunk on the GPU that have verdicts. */
struct unfinished {
    struct verdict *verdicts;
    int64_t verdicts_used, step_count;
    struct step *steps;
};

static struct grid one_tile = {.tile = {INT64_MAX / 4, INT64_MAX / 4}, .count = {1, 1}};

static void fail(struct run *run, const char *error)
{
    run->error = run->error ? run->error : error;
    run->stand_in.halted = run->stand_in.halted || error;
}

/* Of the run's first item. */
static struct block block_of(struct view view)
{
    const struct storage *storage = view.storage;
    if (!storage)
        return (struct block){0};
    int64_t offset = view.stored_row + view.stored_col * storage->ld;
    return (struct block){.data = storage->data + offset * storage->items.element_bytes,
                          .rows = view.rows,
                          .cols = view.cols,
                          .ld = storage->ld,
                          .stride = storage->items.stride,
                          .type = storage->type,
                          .transposed = view.transposed,
                          .conjugated = view.conjugated && is_complex(storage->type)};
}

static void move_to_item(struct block *block, const struct storage *storage, int64_t i)
{
    if (!storage)
        return;
    const struct items *items = &storage->items;
    block->data += items->list ? items->list[i].data - storage->data
                               : i * items->stride * items->element_bytes;
}

static void publish_finding(struct run *run)
{
    if (!run->finding.codelet)
        return;
    publish_verdicts(run->call->op, &run->finding);
    run->finding.codelet = NULL;
}

static void note_verdict(struct run *run, const struct codelet *codelet,
                         const struct parameters *with, int64_t i, struct verdict verdict)
{
    if (run->finding.codelet != codelet) {
        publish_finding(run);
        memset(run->verdicts, 0, length_of(run->items) * sizeof *run->verdicts);
        run->finding = (struct step){codelet, *with, run->items, run->verdicts};
    }
    run->verdicts[i] = verdict;
    run->states[i] = codelet->halts ? HALTED : FOUND_BAD;
}

static bool is_listed(struct view view)
{
    return view.storage && view.storage->items.list;
}

static bool step_at_once(const struct run *run, const struct codelet *codelet,
                         const struct arguments *views, struct kernel_call call)
{
    call.count = length_of(run->items);
    for (int64_t i = 0; i < call.count; i++)
        if (run->states[i] != GOOD)
            return false;
    bool strided = !is_listed(views->a) && !is_listed(views->b) && !is_listed(views->c);
    return (strided || call.count == 1) && codelet->run_many(&call);
}

static void step_on_cores(struct run *run, const struct codelet *codelet,
                          const struct arguments *views, const struct kernel_call *first)
{
    bool gated = run->stand_in.plan.gate.storage;
    if (codelet->run_many && step_at_once(run, codelet, views, *first))
        return;
    for (int64_t i = 0; i < length_of(run->items) && !run->error; i++) {
        if (run->states[i] == HALTED || (gated && run->states[i] != GOOD))
            continue;
        struct verdict verdict = {0};
        struct kernel_call call = *first;
        call.verdict = &verdict;
        move_to_item(&call.a, views->a.storage, i);
        move_to_item(&call.b, views->b.storage, i);
        move_to_item(&call.c, views->c.storage, i);
        move_to_item(&call.d, views->d.storage, i);
        move_to_item(&call.e, views->e.storage, i);
        const char *error = codelet->run(&call);
        if (error)
            fail(run, error);
        else if (verdict.info != 0 && run->states[i] == GOOD)
            note_verdict(run, codelet, &first->with, i, verdict);
    }
}

/* Zeroed, for the run's items; NULL without memory. A step with no codelet is not published. */
static struct verdict *verdicts_on_gpu(struct run *run, const struct codelet *codelet,
                                       struct parameters with)
{
    struct chunk *chunk = run->call->chunk;
    struct unfinished *all = chunk->unfinished;
    if (!all && (all = chunk->unfinished = calloc(1, sizeof *all)))
        all->verdicts = gpu_verdicts_borrow();
    int64_t count = length_of(run->items);
    struct step *steps = all && all->verdicts && all->verdicts_used + count <= GPU_VERDICTS
                             ? reallocarray(all->steps, all->step_count + 1, sizeof *steps)
                             : NULL;
    if (!steps) {
        fail(run, kernel_out_of_memory);
        return NULL;
    }
    struct verdict *verdicts = all->verdicts + all->verdicts_used;
    all->verdicts_used += count;
    all->steps = steps;
    steps[all->step_count++] = (struct step){codelet, with, run->items, verdicts};
    return memset(verdicts, 0, count * sizeof *verdicts);
}

void lockstep_conclude(struct operation *op, void *unfinished)
{
    struct unfinished *all = unfinished;
    for (int64_t i = 0; i < all->step_count; i++)
        if (all->steps[i].codelet)
            publish_verdicts(op, &all->steps[i]);
    if (all->verdicts)
        gpu_verdicts_give_back(all->verdicts);
    free(all->steps);
    free(all);
}

static struct kernel_call call_for(const struct run *run)
{
    const struct kernel_call *task = run->call;
    return (struct kernel_call){.count = task->processor == GPU ? length_of(run->items) : 0,
                                .processor = task->processor,
                                .cores = 1,
                                .lane = task->lane,
                                .stream = task->stream};
}

static void run_step(struct operation *op, const struct codelet *codelet,
                     const struct arguments *views)
{
    struct run *run = (struct run *)op;
    if (operation_stopped(op))
        return;
    struct kernel_call call = call_for(run);
    call.a = block_of(views->a);
    call.b = block_of(views->b);
    call.c = block_of(views->c);
    call.d = block_of(views->d);
    call.e = block_of(views->e);
    call.with = views->with;
    if (call.processor == CPU)
        step_on_cores(run, codelet, views, &call);
    else if (!codelet->explain || (call.verdict = verdicts_on_gpu(run, codelet, call.with)))
        fail(run, codelet->run(&call));
}

static struct view new_scratch(struct operation *op, yoke_type type, int64_t rows, int64_t cols)
{
    struct run *run = (struct run *)op;
    struct scratch *scratch = malloc(sizeof *scratch);
    /* The spare column is as in sequence_workspace. */
    int64_t elements = rows * (cols * length_of(run->items) + 1) + 1;
    struct item first = {NULL, rows, cols, .ld = rows};
    first.data =
        scratch ? kernels_of(run->call)->allocate(run->call, elements * element_bytes(type)) : NULL;
    if (!first.data) {
        free(scratch);
        fail(run, kernel_out_of_memory);
        return (struct view){.rows = rows, .cols = cols};
    }
    if (op->request.waits) /* it looks at what a halted item's steps have not written */
        memset(first.data, 0, elements * element_bytes(type));
    *scratch = (struct scratch){run->scratch, storage_strided(type, first, rows * cols, 1)};
    scratch->storage.grid = &one_tile;
    run->scratch = scratch;
    return whole(&scratch->storage);
}

static void release_scratch(struct run *run)
{
    for (struct scratch *scratch; (scratch = run->scratch); free(scratch)) {
        run->scratch = scratch->next;
        kernels_of(run->call)->release(run->call, scratch->storage.data);
    }
    scratch_release(run->stand_in.plan.held);
}

/* Only an algorithm that waits asks, so there is one item. */
static bool drop_finding(struct operation *op)
{
    struct run *run = (struct run *)op;
    bool had_one = run->finding.codelet;
    run->finding.codelet = NULL;
    run->states[0] = GOOD;
    return had_one;
}

void lockstep_begin(struct run *run, const struct kernel_call *call)
{
    run->stand_in = (struct operation){.request = call->op->request};
    run->call = call;
    run->error = NULL;
    run->scratch = NULL;
    run->finding.codelet = NULL;
}

void lockstep_end(struct run *run)
{
    if (run->stand_in.failure)
        operation_fail(run->call->op, run->stand_in.failure);
}

/* Sets just what algorithms and block_of read. */
static void stand_in_for_operand(struct run *run, int operand, int64_t first)
{
    const struct storage *batch = run->call->op->request.operands[operand].view.storage;
    const struct items *items = &run->call->chunk->operands[operand];
    struct item item = item_at(items, is_repeated(batch) ? 0 : first);
    struct storage *storage = &run->operands[operand];
    storage->type = batch->type;
    storage->data = item.data;
    storage->ld = item.ld;
    storage->grid = &one_tile;
    storage->items.element_bytes = items->element_bytes;
    storage->items.list = items->list && !items->image ? items->list + first : NULL;
    storage->items.stride = items->image && !is_repeated(batch) ? item.rows * item.cols
                            : items->list                       ? 0
                                                                : items->stride;
}

static struct view stand_in_for_view(struct run *run, struct view view)
{
    const struct request *request = &run->call->op->request;
    view = view_in_item(view, run->items.first);
    for (int i = 0; i < request->operand_count; i++)
        if (view.storage == request->operands[i].view.storage)
            view.storage = &run->operands[i];
    return view;
}

static struct arguments arguments_for(struct run *run)
{
    const struct request *request = &run->call->op->request;
    struct view first = view_in_item(request->operands[0].view, run->items.first);
    const struct arguments *all = request->mixture
                                      ? &request->mixture->arguments[first.rows < first.cols]
                                      : &request->arguments;
    return (struct arguments){stand_in_for_view(run, all->a), stand_in_for_view(run, all->b),
                              stand_in_for_view(run, all->c), stand_in_for_view(run, all->d),
                              stand_in_for_view(run, all->e), all->with};
}

static bool has_outputs(const struct run *run)
{
    const struct request *request = &run->call->op->request;
    for (int i = 0; i < request->operand_count; i++)
        if (request->operands[i].writes &&
            !is_empty(view_in_item(request->operands[i].view, run->items.first)))
            return true;
    return false;
}

static void run_on_cores(struct run *run, const struct arguments *arguments, bool any_failed)
{
    struct operation *op = run->call->op;
    bool any_good = false;
    for (int64_t i = 0; i < length_of(run->items); i++) {
        run->states[i] = any_failed && has_failed(op, run->items.first + i) ? HALTED : GOOD;
        any_good |= run->states[i] == GOOD;
    }
    if (any_good)
        op->request.for_each_item(&run->stand_in, arguments);
    publish_finding(run);
}

static void run_on_gpu(struct run *run, const struct arguments *arguments, bool any_failed)
{
    struct operation *op = run->call->op;
    struct kernel_call call = call_for(run);
    struct sequence s = {.call = &call};
    struct block c = block_of(as_stored(arguments->c)), before = {0};
    const struct unfinished *all = run->call->chunk->unfinished;
    int64_t first_step = all ? all->step_count : 0;
    if (op->request.solves && (op->request.factors || any_failed) && !is_empty(arguments->c))
        before = sequence_copy_of(&s, c);
    struct verdict *inherited =
        before.data && any_failed ? verdicts_on_gpu(run, NULL, arguments->with) : NULL;
    for (int64_t i = 0; inherited && i < call.count; i++)
        inherited[i].info = has_failed(op, run->items.first + i);
    fail(run, s.error);
    op->request.for_each_item(&run->stand_in, arguments);
    all = run->call->chunk->unfinished;
    for (int64_t i = first_step; before.data && all && i < all->step_count; i++) {
        call.verdict = all->steps[i].verdicts;
        sequence_run(&s, kernels_of(&call)->add, (struct blocks){.a = before, .c = c},
                     (struct parameters){.alpha = 1, .only_failed = true});
    }
    fail(run, sequence_end(&s));
}

void lockstep_run(struct run *run, struct span items)
{
    static const struct lockstep hooks = {run_step, new_scratch, drop_finding};
    struct operation *op = run->call->op;
    int64_t before = run->call->chunk->span.first;
    run->items = (struct span){before + items.first, before + items.end};
    bool any_failed = inherit_failures(op, run->items);
    if (!has_outputs(run))
        return;
    for (int i = 0; i < op->request.operand_count; i++)
        stand_in_for_operand(run, i, items.first);
    struct arguments arguments = arguments_for(run);
    run->stand_in.plan = (struct plan){.ways = 1, .lockstep = &hooks};
    (run->call->processor == CPU ? run_on_cores : run_on_gpu)(run, &arguments, any_failed);
    release_scratch(run);
}

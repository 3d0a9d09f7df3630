/* The GPU makes each step with one batched kernel, and cannot stop to look at the verdicts. It goes
 * on with failed items too, and then undoes a solve's work on them. */
#include "batched_parts.h"

#include "codelets/common/sequence.h"
#include "runtime/base/reserve.h"
#include "runtime/device/cuda_api.h"

#include <stdlib.h>
#include <string.h>

/* The steps of a chunk on the GPU that have verdicts. */
struct unfinished {
    struct verdict *verdicts;
    int64_t verdicts_used, step_count;
    struct step *steps;
};

/* Zeroed, for the run's items; NULL without memory. A step with no codelet is not published. */
static struct verdict *verdicts_on_gpu(struct run *run, const struct codelet *codelet,
                                       struct parameters with)
{
    struct chunk *chunk = run->call->chunk;
    struct unfinished *all = chunk->unfinished;
    if (!all && (all = chunk->unfinished = reserve_calloc(1, sizeof *all)))
        all->verdicts = cuda_verdicts_borrow();
    int64_t count = length_of(run->items);
    struct step *steps = all && all->verdicts && all->verdicts_used + count <= GPU_VERDICTS
                             ? reallocarray(all->steps, all->step_count + 1, sizeof *steps)
                             : NULL;
    if (!steps) {
        lockstep_fail(run, kernel_out_of_memory);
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
        cuda_verdicts_give_back(all->verdicts);
    free(all->steps);
    free(all);
}

void lockstep_step_on_gpu(struct run *run, const struct codelet *codelet, struct kernel_call *call)
{
    if (!codelet->explain || (call->verdict = verdicts_on_gpu(run, codelet, call->with)))
        lockstep_fail(run, codelet->run(call));
}

void lockstep_run_on_gpu(struct run *run, const struct arguments *arguments, bool any_failed)
{
    struct operation *op = run->call->op;
    struct kernel_call call = lockstep_call(run);
    struct sequence s = {.call = &call};
    struct block c = lockstep_block(as_stored(arguments->c)), before = {0};
    const struct unfinished *all = run->call->chunk->unfinished;
    int64_t first_step = all ? all->step_count : 0;
    if (op->request.solves && (op->request.factors || any_failed) && !is_empty(arguments->c))
        before = sequence_copy_of(&s, c);
    struct verdict *inherited =
        before.data && any_failed ? verdicts_on_gpu(run, NULL, arguments->with) : NULL;
    for (int64_t i = 0; inherited && i < call.count; i++)
        inherited[i].info = has_failed(op, run->items.first + i);
    lockstep_fail(run, s.error);
    op->request.for_each_item(&run->stand_in, arguments);
    all = run->call->chunk->unfinished;
    for (int64_t i = first_step; before.data && all && i < all->step_count; i++) {
        call.verdict = all->steps[i].verdicts;
        sequence_run(&s, kernels_of(&call)->add, (struct blocks){.a = before, .c = c},
                     (struct parameters){.alpha = 1, .only_failed = true});
    }
    lockstep_fail(run, sequence_end(&s));
}

/* The batched executor on a GPU: each step is one batched kernel. The host does not wait for the
 * infos, so failed items are computed too, and a solve then restores their right-hand sides. */
#include "batched_parts.h"

#include "codelets/common/sequence.h"
#include "runtime/base/reserve.h"
#include "runtime/device/cuda_api.h"
#include "runtime/operation/operation.h"

#include <stdlib.h>
#include <string.h>

/* A chunk's kernel infos, to be read once its kernels have ended. */
struct unfinished {
    struct kernel_info *infos;
    int64_t infos_used, step_count;
    struct item_infos *steps;
};

/* Zeroed, for the run's items; NULL without memory. A step with no codelet is not published. */
static struct kernel_info *infos_on_gpu(struct run *run, const struct codelet *codelet,
                                        struct parameters with)
{
    struct chunk *chunk = run->call->chunk;
    struct unfinished *all = chunk->unfinished;
    if (!all && (all = chunk->unfinished = reserve_calloc(1, sizeof *all)))
        all->infos = cuda_infos_borrow();
    int64_t count = length_of(run->items);
    struct item_infos *steps = all && all->infos && all->infos_used + count <= GPU_INFOS
                                   ? reallocarray(all->steps, all->step_count + 1, sizeof *steps)
                                   : NULL;
    if (!steps) {
        batched_fail(run, kernel_out_of_memory);
        return NULL;
    }
    struct kernel_info *infos = all->infos + all->infos_used;
    all->infos_used += count;
    all->steps = steps;
    steps[all->step_count++] = (struct item_infos){codelet, with, run->items, infos};
    return memset(infos, 0, count * sizeof *infos);
}

void batched_conclude(struct operation *op, void *unfinished)
{
    struct unfinished *all = unfinished;
    for (int64_t i = 0; i < all->step_count; i++)
        if (all->steps[i].codelet)
            publish_infos(op, &all->steps[i]);
    if (all->infos)
        cuda_infos_give_back(all->infos);
    free(all->steps);
    free(all);
}

void batched_step_on_gpu(struct run *run, const struct codelet *codelet, struct kernel_call *call)
{
    if (!codelet->explain || (call->info = infos_on_gpu(run, codelet, call->with)))
        batched_fail(run, codelet->run(call));
}

void batched_run_on_gpu(struct run *run, const struct arguments *arguments, bool any_failed)
{
    struct operation *op = run->call->op;
    struct kernel_call call = batched_call(run);
    struct sequence s = {.call = &call};
    struct block c = batched_block(as_stored(arguments->c)), before = {0};
    const struct unfinished *all = run->call->chunk->unfinished;
    int64_t first_step = all ? all->step_count : 0;
    if (op->request.solves && (op->request.factors || any_failed) && !is_empty(arguments->c))
        before = sequence_copy_of(&s, c);
    struct kernel_info *inherited =
        before.data && any_failed ? infos_on_gpu(run, NULL, arguments->with) : NULL;
    for (int64_t i = 0; inherited && i < call.count; i++)
        inherited[i].code = has_failed(op, run->items.first + i);
    batched_fail(run, s.error);
    op->request.for_each_item(&run->dag, arguments);
    all = run->call->chunk->unfinished;
    for (int64_t i = first_step; before.data && all && i < all->step_count; i++) {
        call.info = all->steps[i].infos;
        sequence_run(&s, kernels_of(&call)->add, (struct blocks){.a = before, .c = c},
                     (struct parameters){.alpha = 1, .only_failed = true});
    }
    batched_fail(run, sequence_end(&s));
}

/* The batched executor on the CPU: each step loops over the items, and skips those that failed. */
#include "batched_parts.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"

#include <string.h>

static void move_to_item(struct block *block, const struct storage *storage, int64_t i)
{
    if (!storage)
        return;
    const struct items *items = &storage->items;
    block->data += items->list ? items->list[i].data - storage->data
                               : i * items->stride * items->element_bytes;
}

static void publish_pending(struct run *run)
{
    if (!run->pending_error.codelet)
        return;
    publish_infos(run->call->op, &run->pending_error);
    run->pending_error.codelet = NULL;
}

static void note_info(struct run *run, const struct codelet *codelet, const struct parameters *with,
                      int64_t i, struct kernel_info info)
{
    if (run->pending_error.codelet != codelet) {
        publish_pending(run);
        memset(run->infos, 0, length_of(run->items) * sizeof *run->infos);
        run->pending_error = (struct item_infos){codelet, *with, run->items, run->infos};
    }
    run->infos[i] = info;
    run->states[i] = codelet->halts ? HALTED : ERROR_PENDING;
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

void batched_step_on_cores(struct run *run, const struct codelet *codelet,
                           const struct arguments *views, const struct kernel_call *first)
{
    bool gated = run->dag.gate.storage;
    if (codelet->run_many && step_at_once(run, codelet, views, *first))
        return;
    for (int64_t i = 0; i < length_of(run->items) && !run->error; i++) {
        if (run->states[i] == HALTED || (gated && run->states[i] != GOOD))
            continue;
        struct kernel_info info = {0};
        struct kernel_call call = *first;
        call.info = &info;
        move_to_item(&call.a, views->a.storage, i);
        move_to_item(&call.b, views->b.storage, i);
        move_to_item(&call.c, views->c.storage, i);
        move_to_item(&call.d, views->d.storage, i);
        move_to_item(&call.e, views->e.storage, i);
        const char *error = codelet->run(&call);
        if (error)
            batched_fail(run, error);
        else if (info.code != 0 && run->states[i] == GOOD)
            note_info(run, codelet, &first->with, i, info);
    }
}

/* Only an algorithm that waits asks, so there is one item. */
bool batched_drop_pending_error(struct dag *dag)
{
    struct run *run = dag->context;
    bool had_one = run->pending_error.codelet;
    run->pending_error.codelet = NULL;
    run->states[0] = GOOD;
    return had_one;
}

void batched_run_on_cores(struct run *run, const struct arguments *arguments, bool any_failed)
{
    struct operation *op = run->call->op;
    bool any_good = false;
    for (int64_t i = 0; i < length_of(run->items); i++) {
        run->states[i] = any_failed && has_failed(op, run->items.first + i) ? HALTED : GOOD;
        any_good |= run->states[i] == GOOD;
    }
    if (any_good)
        op->request.for_each_item(&run->dag, arguments);
    publish_pending(run);
}

/* Runs an algorithm on proxies for a run of items, and executes each of its tasks at once. */
#include "batched_parts.h"

#include "runtime/base/reserve.h"
#include "runtime/matrix/scratch_list.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/request.h"

#include <stdlib.h>
#include <string.h>

struct workspace {
    struct workspace *next;
    struct storage storage;
};

static struct grid one_tile = {.tile = {INT64_MAX / 4, INT64_MAX / 4}, .count = {1, 1}};

void batched_fail(struct run *run, const char *error)
{
    run->error = run->error ? run->error : error;
    run->dag.is_halted |= error != NULL;
}

struct block batched_block(struct view view)
{
    const struct storage *storage = view.storage;
    if (!storage)
        return (struct block){0};
    int64_t offset = view.stored_row + view.stored_col * storage->ld;
    struct block block = block_like(view);
    block.data = storage->data + offset * storage->items.element_bytes;
    block.stride = storage->items.stride;
    return block;
}

struct kernel_call batched_call(const struct run *run)
{
    const struct kernel_call *task = run->call;
    return (struct kernel_call){.count = task->processor == GPU ? length_of(run->items) : 0,
                                .in_batch = true,
                                .processor = task->processor,
                                .gpu = task->gpu,
                                .cores = 1,
                                .stream_index = task->stream_index,
                                .stream = task->stream};
}

static void note_write(const struct run *run, struct view view, struct parameters with)
{
    for (int i = 0; i < run->call->op->request.operand_count; i++)
        if (view.storage == &run->operands[i] && run->call->chunk->dirty[i])
            dirty_add(run->call->chunk->dirty[i], dirty_part(view, with));
}

static void run_task(struct dag *dag, const struct task_spec *spec)
{
    struct run *run = dag->context;
    const struct codelet *codelet = spec->codelet;
    const struct arguments *views = spec->arguments;
    struct kernel_call call = batched_call(run);
    call.a = batched_block(views->a);
    call.b = batched_block(views->b);
    call.c = batched_block(views->c);
    call.d = batched_block(views->d);
    call.e = batched_block(views->e);
    call.with = views->with;
    note_write(run, views->c, codelet->triangular ? views->with : (struct parameters){0});
    if (!codelet->writes_only_c) {
        note_write(run, views->d, (struct parameters){0});
        note_write(run, views->e, (struct parameters){0});
    }
    if (call.processor == CPU)
        batched_step_on_cores(run, codelet, views, &call);
    else
        batched_step_on_gpu(run, codelet, &call);
}

static struct view new_scratch(struct dag *dag, yoke_type type, struct shape size,
                               struct shape tile, struct view like)
{
    (void)tile, (void)like;
    const int64_t rows = size.rows, cols = size.cols;
    struct run *run = dag->context;
    struct workspace *workspace = reserve_malloc(sizeof *workspace);
    /* The spare column is as in sequence_workspace. */
    int64_t elements = rows * (cols * length_of(run->items) + 1) + 1;
    struct item first = {NULL, rows, cols, .ld = rows};
    first.data = workspace
                     ? kernels_of(run->call)->allocate(run->call, elements * element_bytes(type))
                     : NULL;
    if (!first.data) {
        free(workspace);
        batched_fail(run, kernel_out_of_memory);
        return (struct view){.rows = rows, .cols = cols};
    }
    if (dag->request->waits) /* the algorithm may read it even if the item has halted */
        memset(first.data, 0, elements * element_bytes(type));
    *workspace = (struct workspace){run->workspaces, storage_strided(type, first, rows * cols, 1)};
    workspace->storage.grid = &one_tile;
    run->workspaces = workspace;
    return whole(&workspace->storage);
}

static void release_scratch(struct run *run)
{
    for (struct workspace *workspace; (workspace = run->workspaces); free(workspace)) {
        run->workspaces = workspace->next;
        kernels_of(run->call)->release(run->call, workspace->storage.data);
    }
    scratch_release(run->dag.scratch);
}

void batched_begin(struct run *run, const struct kernel_call *call)
{
    run->call = call;
    run->error = NULL;
    run->workspaces = NULL;
    run->pending_error.codelet = NULL;
}

/* Sets just what algorithms and batched_block read. */
static void proxy_for_operand(struct run *run, int operand, int64_t first)
{
    const struct storage *batch = run->call->op->request.operands[operand].view.storage;
    const struct block *shared = &run->shared[operand];
    const struct items *items = batch->form == BATCH
                                    ? &run->call->chunk->operands[operand]
                                    : &(struct items){1, element_bytes(batch->type),
                                                      .first = {shared->data, .ld = shared->ld}};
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

static bool lies_within(struct view view, struct view all)
{
    view = as_stored(view), all = as_stored(all);
    return view.storage == all.storage && view.stored_row >= all.stored_row &&
           view.stored_row + view.rows <= all.stored_row + all.rows &&
           view.stored_col >= all.stored_col &&
           view.stored_col + view.cols <= all.stored_col + all.cols;
}

/* A shared matrix's proxy has only the operand's part of it. */
static struct view proxy_for_view(struct run *run, struct view view)
{
    const struct request *request = &run->call->op->request;
    view = view_in_item(view, run->items.first);
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        if (operand->entire ? !lies_within(view, operand->view)
                            : view.storage != operand->view.storage)
            continue;
        view.storage = &run->operands[i];
        view.stored_row -= operand->entire ? operand->view.stored_row : 0;
        view.stored_col -= operand->entire ? operand->view.stored_col : 0;
    }
    return view;
}

static struct arguments arguments_for(struct run *run)
{
    const struct request *request = &run->call->op->request;
    struct view first = view_in_item(request->operands[0].view, run->items.first);
    const struct arguments *all = request->mixture
                                      ? &request->mixture->arguments[first.rows < first.cols]
                                      : &request->arguments;
    return (struct arguments){proxy_for_view(run, all->a), proxy_for_view(run, all->b),
                              proxy_for_view(run, all->c), proxy_for_view(run, all->d),
                              proxy_for_view(run, all->e), all->with};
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

void batched_run(struct run *run, struct span items)
{
    static const struct executor batched = {run_task, new_scratch,
                                            .drop_pending_error = batched_drop_pending_error};
    struct operation *op = run->call->op;
    int64_t before = run->call->chunk->span.first;
    run->items = (struct span){before + items.first, before + items.end};
    bool any_failed = inherit_failures(op, run->items);
    if (!has_outputs(run))
        return;
    for (int i = 0; i < op->request.operand_count; i++)
        proxy_for_operand(run, i, items.first);
    struct arguments arguments = arguments_for(run);
    run->dag = dag_on_proxies(op, &batched, run);
    (run->call->processor == CPU ? batched_run_on_cores : batched_run_on_gpu)(run, &arguments,
                                                                              any_failed);
    release_scratch(run);
}

/* yoke_submit: checks the user's task, and makes it an operation. */
#include "algorithms/algorithms.h"
#include "call.h"
#include "routes.h"
#include "task_names.h"

#include <stdlib.h>
#include <string.h>

enum { SPLIT = 2, FUNCTIONS, ARGUMENT = 5, BYTES, COUNT, MATRICES, ACCESS };
enum { MOST_ARGUMENT_BYTES = 1 << 16 };

static void check_cut(struct request *call, yoke_split split, const struct operand *operand)
{
    const struct storage *storage = operand->view.storage;
    const struct operand *first = call->operands;
    const char *name = operand->name;
    call_require(call, storage->form != SPARSE, MATRICES, "%s is sparse, but must be dense", name);
    call_require(call, !operand->column.storage, MATRICES,
                 "%s is a batch that is seen as a column; give a task the batch itself", name);
    call_require(call,
                 !operand->sums ||
                     (split != YOKE_ONCE && split != YOKE_EACH_CHUNK && !is_integer(storage->type)),
                 ACCESS, "%s is YOKE_SUM, which is for floating-point numbers and tasks on tiles",
                 name);
    if (split == YOKE_ONCE) {
        call_require(call, !storage->items.list, MATRICES,
                     "the items of %s differ in size or spacing, so they need YOKE_EACH_CHUNK",
                     name);
    } else if (operand->entire) {
        call_require(call, operand != first, ACCESS,
                     "the 1st matrix is %s, but must be one that is cut",
                     operand->sums ? "YOKE_SUM" : "YOKE_READ_WHOLE");
        call_require(call, storage->count == 1, MATRICES,
                     "%s is a batch, so only a task that is called once can take it whole", name);
    } else if (split == YOKE_EACH_CHUNK) {
        call_require(call, storage->count == item_count(call), MATRICES,
                     "%s has a count of %" PRId64 " and %s of %" PRId64 ", but they must have as "
                     "many items; YOKE_READ_WHOLE gives every chunk one matrix",
                     first->name, item_count(call), name, storage->count);
    } else {
        call_require(call, storage->count == 1, MATRICES,
                     "%s is a batch, so it has chunks rather than tiles", name);
        call_require_one_size(call, MATRICES, first->name, first->view, name, operand->view);
    }
}

static void add_matrix(struct request *call, yoke_split split, int i, yoke_matrix *matrix,
                       yoke_access access)
{
    static const char *const names[MAX_OPERANDS] = {
        "the 1st matrix", "the 2nd matrix", "the 3rd matrix", "the 4th matrix",
        "the 5th matrix", "the 6th matrix", "the 7th matrix", "the 8th matrix"};
    call_require(call, access >= YOKE_READ && access <= YOKE_SUM, ACCESS,
                 "the access to %s is %d, but must be YOKE_READ, YOKE_WRITE, YOKE_READ_WRITE, "
                 "YOKE_READ_WHOLE or YOKE_SUM",
                 names[i], (int)access);
    /* A bad access may have been meant to write, so that matrix gets the error too. */
    bool writes = access != YOKE_READ && access != YOKE_READ_WHOLE;
    bool sums = access == YOKE_SUM;
    bool is_triangle = !sums && (split == YOKE_EACH_LOWER_TILE || split == YOKE_EACH_UPPER_TILE);
    struct operand *operand =
        call_any_matrix(call, MATRICES, names[i], matrix,
                        (access == YOKE_WRITE || sums ? 0 : READS) | (writes ? WRITES : 0) |
                            (is_triangle ? TRIANGLE : 0));
    if (!operand)
        return;
    operand->view = view_of_items(matrix);
    operand->sums = sums;
    operand->entire = split == YOKE_ONCE || access == YOKE_READ_WHOLE || sums;
    check_cut(call, split, operand);
    call_require_apart(call, operand, false);
}

static void keep_work(struct request *call, const struct user_task *work, size_t argument_bytes)
{
    call->user_task = malloc(sizeof *work + argument_bytes);
    if (!call->user_task) {
        call->refusal = failure_out_of_memory();
        return;
    }
    *call->user_task = *work;
    pthread_sigmask(SIG_SETMASK, NULL, &call->user_task->signals);
    if (work->argument && argument_bytes > 0)
        call->user_task->argument = memcpy(call->user_task->copy, work->argument, argument_bytes);
}

static void describe(struct request *call, yoke_split split)
{
    const struct operand *first = call->operands;
    call->type = call->operand_count > 0 ? first->view.storage->type : 0;
    call->factors = true;
    call->algorithm = user_tasks;
    if (split == YOKE_EACH_CHUNK && item_count(call) != 1)
        call->for_each_item = user_tasks;
    bool nothing_to_cut = split == YOKE_EACH_CHUNK ? item_count(call) == 0 : is_empty(first->view);
    call->scratch_bytes = bytes_summed(call) * (double)ways_to_sum(call);
    if (split != YOKE_ONCE && nothing_to_cut && call->scratch_bytes == 0)
        call->algorithm = NULL;
}

yoke_future *yoke_submit(const char *name, yoke_split split, yoke_task_function *on_cores,
                         yoke_cuda_function *on_gpu, void *argument, size_t argument_bytes,
                         int count, yoke_matrix *const *matrices, const yoke_access *access)
{
    const struct task_name *known = task_name_for(name);
    struct request call = call_begin_unlisted(known->function);
    call_require(&call, split >= YOKE_ONCE && split <= YOKE_EACH_CHUNK, SPLIT,
                 "split is %d, but must be YOKE_ONCE, YOKE_EACH_TILE, YOKE_EACH_LOWER_TILE, "
                 "YOKE_EACH_UPPER_TILE or YOKE_EACH_CHUNK",
                 (int)split);
    call_require(&call, on_cores || on_gpu, FUNCTIONS, "both of its functions are NULL");
    call_require(&call, argument || argument_bytes == 0, ARGUMENT,
                 "argument is NULL, but argument_bytes is %zu", argument_bytes);
    call_require(&call, argument_bytes <= MOST_ARGUMENT_BYTES, BYTES,
                 "argument_bytes is %zu, but can be no more than %d", argument_bytes,
                 MOST_ARGUMENT_BYTES);
    call_require(&call, count >= (split != YOKE_ONCE) && count <= MAX_OPERANDS, COUNT,
                 "count is %d, but must be from %d to %d", count, split != YOKE_ONCE, MAX_OPERANDS);
    call_require(&call, count <= 0 || (matrices && access), matrices ? ACCESS : MATRICES,
                 "%s is NULL", matrices ? "access" : "matrices");
    for (int i = 0; matrices && access && i < smaller(count, MAX_OPERANDS); i++)
        add_matrix(&call, split, i, matrices[i], access[i]);
    if (!call.refusal) {
        describe(&call, split);
        keep_work(&call,
                  &(struct user_task){known->plain, split, on_cores, on_gpu, .argument = argument},
                  argument_bytes);
    }
    routes_of_user_task(&call, on_cores, on_gpu);
    return call_submit_unlisted(&call);
}

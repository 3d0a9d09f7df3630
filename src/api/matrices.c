/* A matrix's handle: making it, views, and giving it up. */
#include "matrices.h"

#include "runtime/engine/planner.h"
#include "runtime/future/task_context.h"
#include "runtime/machine/device_pointer.h"

#include <stdlib.h>

static struct failure no_memory = {.references = 1,
                                   .status = YOKE_OUT_OF_MEMORY,
                                   .function = "its constructor",
                                   .reason = "there is not enough host memory"};
static yoke_matrix without_memory = {.defect = &no_memory};

/* Takes over the view's reference to its storage, or the defect. */
static yoke_matrix *finish(yoke_matrix *matrix, struct view view, struct failure *defect)
{
    if (!defect && !view.storage)
        defect = failure_ref(&no_memory);
    if (defect)
        report(defect->status, "%s: %s", defect->function, defect->reason);
    if (!matrix) {
        failure_unref(defect);
        return &without_memory;
    }
    *matrix = (yoke_matrix){.view = view, .defect = defect};
    return matrix;
}

yoke_matrix *matrix_on_ranks(yoke_matrix *matrix, struct communicator *communicator)
{
    if (communicator && matrix != &without_memory) {
        matrix->communicator = communicator;
        communicator->users++;
    }
    return matrix;
}

static void check_on_host(struct request *call, const struct storage *description)
{
    enum { DEVICE_PAGE = 2 << 20 }; /* none is part host memory */
    uintptr_t checked = 0;
    for (int64_t i = 0; i < description->items.count && !call->refusal; i++) {
        const struct item *item = &description->items.list[i];
        if (item->rows == 0 || item->cols == 0 || (uintptr_t)item->data / DEVICE_PAGE == checked)
            continue;
        checked = (uintptr_t)item->data / DEVICE_PAGE;
        call_require(
            call, device_holding(item->data) == ON_HOST, 0, "%s",
            description->form == SPARSE
                ? "an array is in device memory, but a sparse matrix must be in host memory"
                : "an item is in device memory, where all must have one size and spacing");
    }
}

static void find_memory(struct request *call, struct storage *description)
{
    if (description->items.list) {
        check_on_host(call, description);
        return;
    }
    char *data = description->data;
    int64_t bytes = storage_extent(description), alignment = description->items.element_bytes;
    int device = bytes > 0 ? device_holding(data) : ON_HOST;
    if (device == ON_HOST)
        return;
    call_require(call, device_holding(data + bytes - 1) == device, 5,
                 "data is in device memory, which ends before the matrix's %" PRId64 " bytes do",
                 bytes);
    call_require(call, (uintptr_t)data % alignment == 0, 5,
                 "data is at %p, but in device memory must be aligned to %" PRId64 " bytes",
                 (void *)data, alignment);
    description->on_device = data;
    description->device = device;
    follow_default_stream_of(device);
}

yoke_matrix *matrix_wrapped(struct request *call, struct storage *description, bool by_rows)
{
    if (!call->refusal)
        find_memory(call, description);
    yoke_matrix *matrix = malloc(sizeof *matrix);
    struct storage *storage = NULL;
    bool would_wait = false;
    if (matrix && !call->refusal)
        storage = storage_wrap(description, &would_wait);
    else
        free((void *)description->items.list);
    if (would_wait)
        user_task_refuse_wait(call->function);
    call_require(call, !would_wait, 0,
                 "an unfinished operation writes those elements, and a task must not wait");
    struct view view = storage ? whole(storage) : (struct view){0};
    return finish(matrix, by_rows ? transpose(view) : view, call->refusal);
}

yoke_matrix *matrix_of_zeros(struct request *call, yoke_type type, int64_t m, int64_t n,
                             int64_t count)
{
    yoke_matrix *matrix = malloc(sizeof *matrix);
    struct storage *storage = matrix && !call->refusal ? storage_of_zeros(type, m, n, count) : NULL;
    if (!storage && !call->refusal)
        call->refusal = failure_new(YOKE_OUT_OF_MEMORY, 0, call->function,
                                    "there is not enough host memory for a " SIZE " matrix%s", m, n,
                                    count == 1 ? "" : " in each item");
    return finish(matrix, storage ? whole(storage) : (struct view){0}, call->refusal);
}

yoke_matrix *yoke_invalid_matrix(const char *reason)
{
    return finish(
        malloc(sizeof(yoke_matrix)), (struct view){0},
        failure_new(YOKE_INVALID_ARGUMENT, 0, "its constructor", "%s", sentence_from(reason).text));
}

/* Clears the matrix's sticky error, or sets it to the refusal. It is ordered like an operation that
 * overwrites the whole matrix. */
static yoke_future *set_sticky_error(const char *function, struct storage *storage,
                                     struct failure *refusal)
{
    return planner_submit(&(struct request){
        .function = function,
        .operands = {{.name = "A", .position = 1, .view = whole(storage), .writes = true}},
        .operand_count = 1,
        .refusal = refusal});
}

static yoke_matrix *failed_view(yoke_matrix *matrix, const yoke_matrix *A, struct failure *defect)
{
    struct storage *storage = !A ? NULL : A->defect ? A->meant_for : A->view.storage;
    yoke_matrix *failed = finish(matrix, (struct view){0}, defect);
    if (storage && matrix)
        failed->meant_for = storage_ref(storage);
    else if (storage) /* with no handle to remember it by, a write to the view would be lost */
        yoke_release(set_sticky_error("yoke_view", storage, failure_out_of_memory()));
    return failed;
}

yoke_matrix *yoke_view(yoke_matrix *A, int64_t row, int64_t col, int64_t m, int64_t n)
{
    struct request call = {.function = __func__, .refusal = A ? failure_ref(A->defect) : NULL};
    struct view parent = A ? A->view : (struct view){0};
    call_require(&call, A, 1, "A is NULL");
    call_require(&call,
                 !parent.storage || (parent.storage->form != SPARSE && !parent.storage->mixed), 1,
                 "A is sparse, or its items differ in size, so it has no views");
    call_require(
        &call,
        row >= 0 && col >= 0 && m >= 0 && n >= 0 && m <= parent.rows - row &&
            n <= parent.cols - col,
        2, "a " SIZE " view at (%" PRId64 ", %" PRId64 ") does not lie within A, which is " SIZE, m,
        n, row, col, SIZE_OF(parent));
    yoke_matrix *matrix = malloc(sizeof *matrix);
    struct communicator *communicator = A ? A->communicator : NULL;
    if (!matrix || !A || call.refusal)
        return matrix_on_ranks(failed_view(matrix, A, call.refusal), communicator);
    storage_ref(parent.storage);
    *matrix = (yoke_matrix){
        .view = subview(parent, row, col, m, n), .is_view = true, .in_items = A->in_items};
    return matrix_on_ranks(matrix, communicator);
}

yoke_matrix *yoke_as_column(yoke_matrix *A)
{
    struct request call = {.function = __func__, .refusal = A ? failure_ref(A->defect) : NULL};
    const struct view each = A ? A->view : (struct view){0};
    call_require(&call, A, 1, "A is NULL");
    call_require(&call, !each.storage || !each.storage->mixed, 1,
                 "the items of A differ in size, but must all be 1 x 1");
    call_require(&call, each.rows == 1 && each.cols == 1, 1, "A is " SIZE ", but must be 1 x 1",
                 SIZE_OF(each));
    if (call.refusal)
        return matrix_on_ranks(failed_view(malloc(sizeof *A), A, call.refusal),
                               A ? A->communicator : NULL);
    yoke_matrix *column = yoke_view(A, 0, 0, 1, 1);
    if (!column->defect && each.storage && yoke_count(column) != 1) {
        column->in_items = as_stored(each);
        column->view = (struct view){each.storage, .rows = each.storage->count, .cols = 1};
    }
    return column;
}

static void free_handle(yoke_matrix *A)
{
    if (A == &without_memory)
        return;
    failure_unref(A->defect);
    if (!A->defect || A->meant_for)
        storage_unref(A->defect ? A->meant_for : A->view.storage);
    if (A->communicator)
        A->communicator->users--;
    free(A);
}

void yoke_drop(yoke_matrix *A)
{
    if (!A)
        return;
    if (!A->defect && !A->is_view)
        storage_drop(A->view.storage);
    free_handle(A);
}

yoke_status yoke_unwrap(yoke_matrix *A)
{
    if (!A)
        return YOKE_OK;
    struct failure *failure = failure_ref(A->defect);
    if (!failure && !storage_wait(A->view.storage, !A->is_view, &failure))
        return user_task_refuse_wait(__func__);
    yoke_status status =
        failure
            ? report(failure->status, "%s: the matrix is marked as failed, because %s failed: %s",
                     __func__, failure->function, failure->reason)
            : YOKE_OK;
    failure_unref(failure);
    free_handle(A);
    return status;
}

static yoke_status check_usable(const char *function, const yoke_matrix *A)
{
    if (!A)
        return report(YOKE_INVALID_ARGUMENT, "%s: A is NULL", function);
    if (A->defect)
        return report(A->defect->status, "%s: A is unusable, because %s failed: %s", function,
                      A->defect->function, A->defect->reason);
    if (storage_is_unwrapped(A->view.storage))
        return report(YOKE_INVALID_ARGUMENT, "%s: A is a view of a matrix that has been unwrapped",
                      function);
    return YOKE_OK;
}

yoke_status yoke_keep(yoke_matrix *A, bool keep)
{
    yoke_status status = check_usable(__func__, A);
    if (status != YOKE_OK)
        return status;
    if (A->is_view)
        return report(YOKE_INVALID_ARGUMENT, "%s: A is a view, but only a whole matrix can be kept",
                      __func__);
    storage_keep(A->view.storage, keep);
    return YOKE_OK;
}

yoke_status yoke_clear(yoke_matrix *A)
{
    yoke_status status = check_usable(__func__, A);
    if (status != YOKE_OK)
        return status;
    yoke_future *cleared = set_sticky_error(__func__, A->view.storage, NULL);
    if (yoke_test(cleared) && yoke_wait(cleared) != YOKE_OK)
        status = report(yoke_wait(cleared), "%s", yoke_message(cleared));
    yoke_release(cleared);
    return status;
}

int64_t yoke_rows(const yoke_matrix *A)
{
    return A ? A->view.rows : 0;
}

int64_t yoke_cols(const yoke_matrix *A)
{
    return A ? A->view.cols : 0;
}

int64_t yoke_count(const yoke_matrix *A)
{
    return !A || A->defect ? 0 : A->in_items.storage ? 1 : A->view.storage->count;
}

yoke_type yoke_type_of(const yoke_matrix *A)
{
    return A && !A->defect ? A->view.storage->type : 0;
}

/* Making matrices, and giving them up. */
#include "call.h"
#include "runtime/storage.h"

#include <stdlib.h>

/* More than any address space, and small enough that no offset into a matrix overflows. */
static const int64_t MAX_BYTES = INT64_C(1) << 56;

static struct failure no_memory = {.references = 1,
                                   .status = YOKE_OUT_OF_MEMORY,
                                   .function = "its constructor",
                                   .reason = "there is not enough host memory"};
static yoke_matrix without_memory = {.defect = &no_memory};

/* Takes over the view's reference to its storage, or the defect. */
static yoke_matrix *finish(yoke_matrix *matrix, struct view view, struct failure *defect)
{
    if (!defect && !view.storage)
        defect = failure_hold(&no_memory);
    if (defect)
        report(defect->status, "%s: %s", defect->function, defect->reason);
    if (!matrix) {
        failure_drop(defect);
        return &without_memory;
    }
    *matrix = (yoke_matrix){.view = view, .defect = defect};
    return matrix;
}

static void check_type_and_size(struct request *call, yoke_type type, int64_t m, int64_t n)
{
    call_require(call, type >= YOKE_F32 && type <= YOKE_I64, 1,
                 "type is %d, but must be one of YOKE_F32, YOKE_F64, YOKE_CF32, YOKE_CF64, "
                 "YOKE_I32 and YOKE_I64",
                 (int)type);
    call_require(call, m >= 0 && n >= 0, 0, "the size is " SIZE ", but cannot be negative", m, n);
}

static bool fits_in_memory(yoke_type type, int64_t ld, int64_t runs)
{
    return (double)ld * (double)larger(1, runs) * (double)element_bytes(type) < (double)MAX_BYTES;
}

yoke_matrix *yoke_wrap(yoke_type type, yoke_layout layout, int64_t m, int64_t n, void *data,
                       int64_t ld)
{
    struct request call = {.function = __func__};
    bool by_rows = layout == YOKE_ROW_MAJOR, empty = m == 0 || n == 0;
    int64_t run = by_rows ? n : m, runs = by_rows ? m : n;
    check_type_and_size(&call, type, m, n);
    call_require(&call, by_rows || layout == YOKE_COL_MAJOR, 2,
                 "layout is %d, but must be YOKE_COL_MAJOR or YOKE_ROW_MAJOR", (int)layout);
    call_require(&call, ld >= run, 6,
                 "the leading dimension ld is %" PRId64 ", but a %s " SIZE
                 " matrix needs at least %" PRId64,
                 ld, by_rows ? "row-major" : "column-major", m, n, run);
    call_require(&call, fits_in_memory(type, larger(1, ld), runs), 6,
                 "a " SIZE " matrix with ld = %" PRId64 " overflows the address space", m, n, ld);
    call_require(&call, data || empty, 5, "data is NULL, but the matrix is " SIZE, m, n);
    int64_t alignment = element_bytes(type) / (is_complex(type) ? 2 : 1);
    call_require(&call, (uintptr_t)data % alignment == 0, 5,
                 "data is at %p, but must be aligned to %" PRId64 " bytes", data, alignment);

    yoke_matrix *matrix = malloc(sizeof *matrix);
    struct storage *storage =
        matrix && !call.refusal ? storage_wrap(type, run, runs, data, larger(1, ld)) : NULL;
    struct view view = storage ? whole(storage) : (struct view){0};
    return finish(matrix, by_rows ? transpose(view) : view, call.refusal);
}

yoke_matrix *yoke_new(yoke_type type, int64_t m, int64_t n)
{
    struct request call = {.function = __func__};
    check_type_and_size(&call, type, m, n);
    call_require(&call, fits_in_memory(type, larger(1, m), n), 3,
                 "a " SIZE " matrix overflows the address space", m, n);
    yoke_matrix *matrix = malloc(sizeof *matrix);
    struct storage *storage = matrix && !call.refusal ? storage_of_zeros(type, m, n) : NULL;
    if (!storage && !call.refusal)
        call.refusal = failure_new(YOKE_OUT_OF_MEMORY, 0, __func__,
                                   "there is not enough host memory for a " SIZE " matrix", m, n);
    return finish(matrix, storage ? whole(storage) : (struct view){0}, call.refusal);
}

yoke_matrix *yoke_view(yoke_matrix *A, int64_t row, int64_t col, int64_t m, int64_t n)
{
    struct request call = {.function = __func__, .refusal = A ? failure_hold(A->defect) : NULL};
    struct view parent = A ? A->view : (struct view){0}, view = {0};
    call_require(&call, A, 1, "A is NULL");
    call_require(
        &call,
        row >= 0 && col >= 0 && m >= 0 && n >= 0 && m <= parent.rows - row &&
            n <= parent.cols - col,
        2, "a " SIZE " view at (%" PRId64 ", %" PRId64 ") does not lie within A, which is " SIZE, m,
        n, row, col, SIZE_OF(parent));
    yoke_matrix *matrix = malloc(sizeof *matrix);
    if (!matrix || call.refusal)
        return finish(matrix, view, call.refusal);
    storage_hold(parent.storage);
    *matrix = (yoke_matrix){.view = subview(parent, row, col, m, n), .is_view = true};
    return matrix;
}

yoke_status yoke_unwrap(yoke_matrix *A)
{
    if (!A)
        return YOKE_OK;
    struct failure *failure =
        A->defect ? failure_hold(A->defect) : storage_wait(A->view.storage, !A->is_view);
    yoke_status status =
        failure
            ? report(failure->status, "%s: the matrix is marked as failed, because %s failed: %s",
                     __func__, failure->function, failure->reason)
            : YOKE_OK;
    failure_drop(failure);
    if (A == &without_memory)
        return status;
    if (A->defect)
        failure_drop(A->defect);
    else
        storage_drop(A->view.storage);
    free(A);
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

/* To the order of operations, clearing looks like overwriting the whole matrix. */
yoke_status yoke_clear(yoke_matrix *A)
{
    yoke_status status = check_usable(__func__, A);
    if (status != YOKE_OK)
        return status;
    yoke_future *cleared = operation_submit(&(struct request){
        .function = __func__,
        .operands = {{.name = "A", .position = 1, .view = whole(A->view.storage), .writes = true}},
        .operand_count = 1});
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

yoke_type yoke_type_of(const yoke_matrix *A)
{
    return A && !A->defect ? A->view.storage->type : 0;
}

/* yoke_prefetch: an operation that only reads its matrix, on the GPU. */
#include "algorithms/algorithms.h"
#include "call.h"
#include "routes.h"

yoke_future *yoke_prefetch(yoke_matrix *A)
{
    struct request call = call_begin_unlisted(__func__);
    struct operand *operand = call_any_matrix(&call, 1, "A", A, READS);
    if (operand && !is_empty(A->view) && A->view.storage->count > 0) {
        const struct storage *storage = A->view.storage;
        operand->view = view_of_items(A);
        operand->column = (struct view){0};
        call.type = storage->type;
        call.wants_gpu = true;
        call.traffic = (double)items_packed_bytes(&storage->items);
        call.for_each_item = storage->form == BATCH ? prefetch : NULL;
        call.algorithm = prefetch;
        call.arguments.a = operand->view;
    }
    routes_of_copy(&call);
    return call_submit_unlisted(&call);
}

/* yoke_after. To the order of operations it looks like writing a part of the matrix. */
#include "call.h"

yoke_future *yoke_after(yoke_future *future, yoke_matrix *A)
{
    struct request call = {.function = __func__};
    call_require(&call, future, 1, "the future is NULL");
    call_any_matrix(&call, 2, "A", A, WRITES | TRIANGLE);
    call.communicator = NULL; /* it is each rank's own */
    call.awaited = call.refusal ? NULL : future_ref(future);
    return operation_submit(&call);
}

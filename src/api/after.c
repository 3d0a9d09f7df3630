/* yoke_after. It is ordered like an operation that writes a part of the matrix. */
#include "call.h"
#include "runtime/engine/planner.h"

yoke_future *yoke_after(yoke_future *future, yoke_matrix *A)
{
    struct request call = {.function = __func__};
    call_require(&call, future, 1, "the future is NULL");
    call_any_matrix(&call, 2, "A", A, WRITES | TRIANGLE);
    call.communicator = NULL; /* it is local to this rank, and not collective */
    call.awaited = call.refusal ? NULL : future_ref(future);
    return planner_submit(&call);
}

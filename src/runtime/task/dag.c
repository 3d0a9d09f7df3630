/* Passes an algorithm's requests to its executor. */
#include "dag.h"

#include "eviction.h"
#include "executors.h"
#include "runtime/base/failure.h"
#include "runtime/device/locks/lease.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/plan.h"

void dag_submit(struct operation *op)
{
    /* A collective operation submits its messages even if it got no plan. */
    const struct executor *executor = op->plan.executor ? op->plan.executor : &starpu_executor;
    struct dag dag = {executor, NULL, op, &op->request, &op->plan, .scratch = op->scratch};
    if (plans_evictions(&op->plan))
        eviction_open(&dag);
    dag.lease = lease_open(op);
    op->request.algorithm(&dag, &op->request.arguments);
    if (executor->finish)
        executor->finish(&dag);
    lease_close(dag.lease);
    op->scratch = dag.scratch;
}

struct dag dag_on_proxies(struct operation *op, const struct executor *executor, void *context)
{
    static const struct plan plain = {.ways = 1};
    return (struct dag){executor, context, op, &op->request, .plan = &plain};
}

bool dag_waits_for_locks(const struct dag *dag)
{
    return lease_has_gates(dag->lease);
}

bool dag_may_lock_later(const struct dag *dag)
{
    const struct estimate *estimate = &dag->plan->estimate;
    return dag->lease && estimate->kernel_seconds > cost_of_transfer(estimate->copied_bytes);
}

void dag_fail_for_memory(struct dag *dag)
{
    dag->is_out_of_memory = true;
    operation_fail(dag->op, failure_out_of_memory());
}

void dag_wait(struct dag *dag)
{
    if (dag->executor->wait)
        dag->executor->wait(dag);
}

bool dag_drop_pending_error(struct dag *dag)
{
    return dag->executor->drop_pending_error && dag->executor->drop_pending_error(dag);
}

static void submit(struct dag *dag, const struct task_spec *spec)
{
    if (spec->codelet->persists || !dag_stopped(dag))
        dag->executor->submit(dag, spec);
}

void task_submit(struct dag *dag, const struct codelet *codelet, const struct arguments *arguments,
                 double flops, bool replaces)
{
    submit(dag, &(struct task_spec){codelet, arguments, flops, .replaces = replaces});
}

void task_submit_parts(struct dag *dag, const struct codelet *codelet, const struct view parts[],
                       struct parameters with)
{
    submit(dag, &(struct task_spec){codelet, parts ? &(struct arguments){.with = with} : NULL,
                                    .parts = parts});
}

void task_submit_chunks(struct dag *dag, const struct codelet *codelet)
{
    for (int64_t i = 0; i < dag->plan->chunks.count && !dag_stopped(dag); i++)
        submit(dag, &(struct task_spec){codelet, .items = span_at(dag->plan->chunks, i)});
}

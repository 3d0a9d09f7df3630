/* The threads of the second copy of OpenBLAS, which live for one call. The Makefile sends its
 * pthread_create here. Each is an event on a core's lane, with the processor time that it took. */
#include "openblas_copy.h"

#include "runtime/base/fork.h"
#include "runtime/machine/resources.h"
#include "runtime/machine/threads.h"
#include "runtime/sched/scheduler.h"
#include "runtime/task/executors.h"
#include "runtime/trace/event.h"

#include <stdlib.h>

/* Of the thread that leads the call, which is the one that starts the others. */
static _Thread_local const struct operation *led;
static _Thread_local int last_core;

struct helper {
    void *(*body)(void *);
    void *argument;
    struct event event;
};

void openblas_lead_threads(const struct operation *op)
{
    led = op;
    last_core = process_is_forked() ? forked_worker_index() : scheduler_worker_index();
}

static void *help(void *argument)
{
    struct helper helper = *(struct helper *)argument;
    free(argument);
    const int64_t start = nanoseconds_now();
    void *result = helper.body(helper.argument);
    struct timespec taken;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &taken);
    helper.event.busy = larger(1, taken.tv_sec * 1000000000 + taken.tv_nsec);
    event_ended(&helper.event, start, nanoseconds_now());
    return result;
}

/* They get a stack that is large enough, and count as the engine's. They are not bound, so they
 * take the lanes after the leader's. */
int openblas_create_thread(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*body)(void *), void *argument)
{
    struct thread_work work = {.body = body, argument};
    struct helper *helper = led && events_are_wanted() ? malloc(sizeof *helper) : NULL;
    if (helper) {
        last_core = (last_core + 1) % resources.cpu_workers;
        *helper = (struct helper){body,
                                  argument,
                                  {.name = "help",
                                   .category = led->request.function,
                                   .lane = CORE_LANES + last_core,
                                   .operation = led->order,
                                   .region = led->request.region}};
        work = (struct thread_work){.body = help, helper};
    }
    int error = thread_create(pthread_create, thread, attributes, work);
    if (error)
        free(helper);
    return error;
}

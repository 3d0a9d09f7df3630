/* Lets idle cores help with a task. A work group lives on the stack of the worker that runs its
 * task, which waits for its helpers. */
#include "work_group.h"

#include "runtime/trace/event.h"
#include "scheduler.h"

struct work_group {
    struct work_group *next;
    const struct operation *op;
    slice_runner *run;
    void *context;
    int64_t slices;
    int owner;
    _Atomic int64_t next_slice;
    atomic_int helpers;
};

static struct work_group *_Atomic groups; /* oldest first, under scheduler_lock */

static bool run_one_slice(struct work_group *group)
{
    int64_t slice = group->next_slice++;
    if (slice < group->slices)
        group->run(group->context, slice);
    return slice < group->slices;
}

static struct work_group *join_any_of(const struct operation *op, int least_owner)
{
    for (struct work_group *group = groups; group; group = group->next)
        if (group->next_slice < group->slices && group->owner >= least_owner &&
            (!op || group->op == op)) {
            group->helpers++;
            return group;
        }
    return NULL;
}

struct work_group *work_group_join(int least_owner)
{
    return join_any_of(NULL, least_owner);
}

bool work_group_may_want_help(void)
{
    return groups;
}

void work_group_help(struct work_group *group)
{
    int64_t start = events_are_wanted() ? nanoseconds_now() : 0;
    while (run_one_slice(group) && !scheduler_has_task_for(NULL)) {
    }
    if (start)
        event_ended(&(struct event){.name = "help",
                                    .category = group->op->request.function,
                                    .lane = CORE_LANES + scheduler_worker_index(),
                                    .operation = group->op->order,
                                    .region = group->op->request.region},
                    start, nanoseconds_now());
    group->helpers--;
}

static void open_to_helpers(struct work_group *group)
{
    group->owner = scheduler_worker_index();
    pthread_mutex_lock(&scheduler_lock);
    struct work_group *last = groups;
    while (last && last->next)
        last = last->next;
    if (last)
        last->next = group;
    else
        groups = group;
    pthread_mutex_unlock(&scheduler_lock);
    scheduler_wake_cores(group->slices - 1);
}

static void close_to_helpers(const struct work_group *group)
{
    pthread_mutex_lock(&scheduler_lock);
    if (groups == group)
        groups = group->next;
    for (struct work_group *other = groups; other; other = other->next)
        if (other->next == group)
            other->next = group->next;
    pthread_mutex_unlock(&scheduler_lock);
}

/* Meanwhile it helps with the same operation, which can be held up by that anyway. */
static void wait_for_helpers(const struct work_group *group)
{
    for (int64_t start = nanoseconds_now(); group->helpers > 0;) {
        pthread_mutex_lock(&scheduler_lock);
        struct work_group *other = join_any_of(group->op, 0);
        pthread_mutex_unlock(&scheduler_lock);
        if (other) {
            run_one_slice(other);
            other->helpers--;
        } else if (nanoseconds_now() - start > 200000) {
            nap(20);
        } else {
            for (int i = 0; i < 100 && group->helpers > 0; i++)
                spin_pause();
        }
    }
}

void work_group_run(const struct operation *op, int cores, int64_t slices, slice_runner *run,
                    void *context)
{
    struct work_group group = {.op = op, .run = run, .context = context, .slices = slices};
    bool with_helpers = slices > 1 && cores > 1;
    if (with_helpers)
        open_to_helpers(&group);
    while (run_one_slice(&group)) {
    }
    if (with_helpers) {
        close_to_helpers(&group);
        wait_for_helpers(&group);
    }
}

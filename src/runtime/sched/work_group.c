/* Lets idle cores help with a task. A team lives on the stack of the worker that runs its task,
 * which waits for its helpers. */
#include "work_group.h"

#include "runtime/trace/event.h"
#include "scheduler.h"

struct team {
    struct team *next;
    const struct operation *op;
    slice_runner *run;
    void *context;
    int64_t slices;
    int owner;
    _Atomic int64_t next_slice;
    atomic_int helpers;
};

static struct team *_Atomic teams; /* oldest first, under scheduler_lock */

static bool run_one_slice(struct team *team)
{
    int64_t slice = team->next_slice++;
    if (slice < team->slices)
        team->run(team->context, slice);
    return slice < team->slices;
}

static struct team *join_any_of(const struct operation *op, int least_owner)
{
    for (struct team *team = teams; team; team = team->next)
        if (team->next_slice < team->slices && team->owner >= least_owner &&
            (!op || team->op == op)) {
            team->helpers++;
            return team;
        }
    return NULL;
}

struct team *team_join(int least_owner)
{
    return join_any_of(NULL, least_owner);
}

bool team_may_want_help(void)
{
    return teams;
}

void team_help(struct team *team)
{
    int64_t start = events_are_wanted() ? nanoseconds_now() : 0;
    while (run_one_slice(team) && !scheduler_has_task_for_cores()) {
    }
    if (start)
        event_ended(&(struct event){.name = "help",
                                    .category = team->op->request.function,
                                    .lane = CORE_LANES + scheduler_worker_index(),
                                    .operation = team->op->order,
                                    .region = team->op->request.region},
                    start, nanoseconds_now());
    team->helpers--;
}

static void open_to_helpers(struct team *team)
{
    team->owner = scheduler_worker_index();
    pthread_mutex_lock(&scheduler_lock);
    struct team *last = teams;
    while (last && last->next)
        last = last->next;
    if (last)
        last->next = team;
    else
        teams = team;
    pthread_mutex_unlock(&scheduler_lock);
    scheduler_wake_cores(team->slices - 1);
}

static void close_to_helpers(const struct team *team)
{
    pthread_mutex_lock(&scheduler_lock);
    if (teams == team)
        teams = team->next;
    for (struct team *other = teams; other; other = other->next)
        if (other->next == team)
            other->next = team->next;
    pthread_mutex_unlock(&scheduler_lock);
}

/* Meanwhile it helps with the same operation, which can be held up by that anyway. */
static void wait_for_helpers(const struct team *team)
{
    for (int64_t start = nanoseconds_now(); team->helpers > 0;) {
        pthread_mutex_lock(&scheduler_lock);
        struct team *other = join_any_of(team->op, 0);
        pthread_mutex_unlock(&scheduler_lock);
        if (other) {
            run_one_slice(other);
            other->helpers--;
        } else if (nanoseconds_now() - start > 200000) {
            nap(20);
        } else {
            for (int i = 0; i < 100 && team->helpers > 0; i++)
                spin_pause();
        }
    }
}

void team_run(const struct kernel_call *call, int64_t slices, slice_runner *run, void *context)
{
    struct team team = {.op = call->op, .run = run, .context = context, .slices = slices};
    bool with_helpers = slices > 1 && call->cores > 1;
    if (with_helpers)
        open_to_helpers(&team);
    while (run_one_slice(&team)) {
    }
    if (with_helpers) {
        close_to_helpers(&team);
        wait_for_helpers(&team);
    }
}

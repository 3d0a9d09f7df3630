/* Binds the workers to their cores, or lets them go. Workers that keep to their cores are about a
 * tenth faster. But one that shares its core with a busy thread stalls for milliseconds while
 * others idle, so they are let go while the program computes. */
#include "binding.h"

#include "resources.h"
#include "runtime/base/base.h"
#include "topology.h"

#include <stdatomic.h>

enum {
    BUSY_AFTER = 1000000,  /* nanoseconds in which the program neither waits nor submits */
    LOOSE_FOR = 100000000, /* which outlasts the short waits between its own steps */
};

static atomic_int waiters;
static _Atomic int64_t last_seen, loose_until;
static _Thread_local bool is_bound;

void binding_note_caller(int change_in_waiters)
{
    last_seen = nanoseconds_now();
    waiters += change_in_waiters;
}

bool binding_program_computes(void)
{
    return waiters == 0 && nanoseconds_now() - last_seen > BUSY_AFTER;
}

void binding_loosen(void)
{
    topology_unbind_thread();
    is_bound = false;
}

void binding_follow_program(int index)
{
    int64_t now = nanoseconds_now();
    if (binding_program_computes() && loose_until - now < LOOSE_FOR / 2)
        loose_until = now + LOOSE_FOR;
    /* Under a limit, every process would crowd onto the first cores. */
    bool should_be_bound = now >= loose_until && allowed_workers() == resources.cpu_workers;
    if (should_be_bound == is_bound)
        return;
    if (should_be_bound)
        topology_bind_thread(index);
    else
        topology_unbind_thread();
    is_bound = should_be_bound;
}

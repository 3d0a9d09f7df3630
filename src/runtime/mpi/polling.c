/* The thread polls as long as any message is awaited, which is all through an operation. The StarPU
 * that scripts/build-starpu makes calls a hook when a round has found nothing to do. */
#include "polling.h"

#include "runtime/base.h"

#include <pthread.h>
#include <sched.h>
#include <starpu_mpi.h>
#include <stdbool.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stirred = PTHREAD_COND_INITIALIZER;
static int64_t last_activity;
static bool is_news;

void polling_note_activity(void)
{
    pthread_mutex_lock(&lock);
    last_activity = nanoseconds_now();
    is_news = true;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&stirred);
}

#ifdef STARPU_MPI_HAS_IDLE_HOOK
static int64_t X(const char *n, int64_t d)
{
    return getenv(n) ? atol(getenv(n)) : d;
}
static void rest(int bytes_are_moving)
{
    static int64_t SHORTEST, LONGEST, SPIN;
    if (!SHORTEST)
        SHORTEST = X("PS", 20000), LONGEST = X("PL", 1000000), SPIN = X("PP", 1000000);
    static int64_t moving_since;
    int64_t now = nanoseconds_now();
    pthread_mutex_lock(&lock);
    moving_since = bytes_are_moving && moving_since && !is_news ? moving_since
                   : bytes_are_moving                           ? now
                                                                : 0;
    if (!is_news && (!bytes_are_moving || now - moving_since > SPIN)) {
        int64_t until =
            now +
            (bytes_are_moving ? SHORTEST : smaller(SHORTEST + (now - last_activity) / 4, LONGEST));
        if (bytes_are_moving)
            moving_since = 0;
        pthread_cond_clockwait(&stirred, &lock, CLOCK_MONOTONIC,
                               &(struct timespec){until / 1000000000, until % 1000000000});
    }
    is_news = false;
    pthread_mutex_unlock(&lock);
}
#endif

void polling_install(void)
{
#ifdef STARPU_MPI_HAS_IDLE_HOOK
    starpu_mpi_idle_hook = rest;
#endif
}

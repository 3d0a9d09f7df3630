/* Paces StarPU-MPI's thread. The thread polls as long as any message is awaited, which is all
 * through an operation. The StarPU that scripts/build-starpu makes calls a hook when a round has
 * found nothing to do. */
#include "transport.h"

#include "runtime/base/base.h"

#include <pthread.h>
#include <starpu_mpi.h>
#include <stdbool.h>

enum { SHORTEST_PAUSE = 20000, LONGEST_PAUSE = 1000000, LONGEST_SPIN = 100000 }; /* nanoseconds */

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

int64_t polling_pause_after(int64_t quiet)
{
    return smaller(SHORTEST_PAUSE + quiet / 4, LONGEST_PAUSE);
}

#ifdef STARPU_MPI_HAS_IDLE_HOOK
/* MPI may need both ends to keep polling while bytes move. But the other end may not be running, so
 * even then this one leaves its core for a moment now and then. */
static void rest(int bytes_are_moving)
{
    static int64_t last_rest;
    int64_t now = nanoseconds_now();
    pthread_mutex_lock(&lock);
    if (!is_news && (!bytes_are_moving || now - last_rest > LONGEST_SPIN)) {
        int64_t until = now + polling_pause_after(bytes_are_moving ? 0 : now - last_activity);
        pthread_cond_clockwait(&stirred, &lock, CLOCK_MONOTONIC,
                               &(struct timespec){until / 1000000000, until % 1000000000});
        last_rest = nanoseconds_now();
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

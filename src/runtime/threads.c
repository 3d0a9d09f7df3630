/* Starts threads as a guest in the program should. */
#include "threads.h"

#include "topology.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

struct launch {
    const char *name;
    void *(*body)(void *);
    void *argument;
};

static void *begin(void *handed_over)
{
    struct launch launch = *(struct launch *)handed_over;
    free(handed_over);
    pthread_setname_np(pthread_self(), launch.name);
    fesetenv(FE_DFL_ENV); /* not the rounding or the traps of whoever called first */
    topology_unbind_thread();
    return launch.body(launch.argument);
}

bool thread_start(const char *name, void *(*body)(void *), void *argument)
{
    struct launch *launch = malloc(sizeof *launch);
    if (!launch)
        return false;
    *launch = (struct launch){name, body, argument};

    /* Faults stay deliverable, so that debuggers and sanitizers still see them. */
    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, begin, launch) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);

    if (started)
        pthread_detach(thread);
    else
        free(launch);
    return started;
}

static void *pass_lock(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

static int try_threads(int wanted, size_t bytes_each, pthread_mutex_t *lock)
{
    pthread_t thread;
    void *memory =
        wanted ? mmap(NULL, bytes_each, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
               : MAP_FAILED;
    bool started = memory != MAP_FAILED && pthread_create(&thread, NULL, pass_lock, lock) == 0;
    int count = started ? 1 + try_threads(wanted - 1, bytes_each, lock) : 0;
    if (started)
        pthread_join(thread, NULL);
    else
        pthread_mutex_unlock(lock); /* all that could start are there at once */
    if (memory != MAP_FAILED)
        munmap(memory, bytes_each);
    return count;
}

int threads_available(int wanted, size_t bytes_each)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    return try_threads(wanted, bytes_each, &lock);
}

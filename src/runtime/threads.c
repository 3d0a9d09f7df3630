/* Starts threads as a guest in the program should. */
#include "threads.h"

#include "topology.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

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

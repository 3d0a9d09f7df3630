/* Waits for a child, for a time. */
#include "children.h"

#include "runtime/base/base.h"

#include <signal.h>
#include <sys/wait.h>

int status_within(pid_t child, double seconds)
{
    int status;
    for (int64_t until = nanoseconds_now() + (int64_t)(1e9 * seconds); nanoseconds_now() < until;
         nap(2000))
        if (waitpid(child, &status, WNOHANG) == child)
            return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return STILL_RUNNING;
}

/* Places the hooks that stop the engine at exit. */
#include "exit_state.h"

#include "base.h"
#include "exit_hook.h"
#include "fork.h"

#include <stdlib.h>

struct exit_state exit_state;
_Thread_local bool has_called_exit;
static _Thread_local bool is_watched;

/* A child makes do with its parent's handler. Any thread there may have held the lock on the list.
 */
void exit_go_first(void)
{
    static bool has_handler;
    if (exit_state.has_begun || exit_state.has_ended || (process_is_forked() && has_handler))
        return;
    fork_hold();
    has_handler |= on_exit(exit_state.as_handler, NULL) == 0;
    fork_allow();
}

static void stop_if_watched(void *unused)
{
    if (is_watched)
        exit_state.as_thread_destructor(unused);
}

void exit_watch_thread(void)
{
    is_watched = true;
    as_this_thread_ends(stop_if_watched);
}

void exit_unwatch_thread(void)
{
    is_watched = false;
}

void exit_hold_back(void)
{
    while (exit_state.holds_back_until && !has_called_exit &&
           nanoseconds_now() < exit_state.holds_back_until)
        nap(1000);
}

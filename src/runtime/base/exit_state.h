/* What every layer may need to know of the process's exit. engine/exit.c does the stopping. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

extern struct exit_state {
    atomic_bool has_begun;     /* operations from then on have only the cores */
    atomic_bool has_left_work; /* that could not be waited for: keep out of the GPUs' libraries */
    atomic_bool has_ended;     /* the exit handlers have run */
    _Atomic int64_t holds_back_until;

    /* Set by engine/exit.c. Either stops the engine. */
    void (*as_handler)(int status, void *unused);
    void (*as_thread_destructor)(void *unused);
} exit_state;

extern _Thread_local bool has_called_exit;

/* Makes the engine stop before the exit handlers that have been registered so far. */
void exit_go_first(void);

/* Around all that a thread of Yoke's does, if the program's code may call exit on it. */
void exit_watch_thread(void);
void exit_unwatch_thread(void);

/* Before a thread learns of a cancel. If exit has caused that, the thread might end the process
 * with a status of its own. So it waits, but not for long, since an exit handler may be joining it.
 */
void exit_hold_back(void);

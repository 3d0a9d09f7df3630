/* What becomes of the calls that the engine has when the program exits. */
#pragma once

#include <stdbool.h>

/* Around a call that goes to the engine. */
void ending_enter_call(void);
void ending_leave_call(void);
bool ending_is_inside_call(void);

/* Exit hooks run latest first, so this is called after the engine has added its own. */
void ending_watch(void);

/* During a long call, to come before the exit handlers that the program has added since. */
void ending_go_first(void);

/* On the thread that exits: gives other threads' calls a moment to finish. */
void ending_begin(void);
bool ending_has_begun(void);

/* Whether another thread is exiting, and has stopped waiting for calls to finish. */
bool ending_drops_call(void);

/* For a call that exit has left without a result. It returns only to the thread that exits. */
void ending_stop_thread(void);

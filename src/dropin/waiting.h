/* Waiting for the engine on a thread whose signal handlers may return, exit or jump away. They are
 * blocked while it runs the engine's code, and run between its waits, when it holds no lock. */
#pragma once

#include "loader.h"

/* If a handler jumps away, `abandon` is called in place of waiting_end, once the engine is idle. */
void waiting_begin(void (*abandon)(void *context), void *context);
void waiting_end(void);

/* Like yoke_wait. It does not return if another thread's exit cancels the operation. */
yoke_status wait_for_result(const struct api *yoke, yoke_future *future);

/* Like yoke_wait_for, and it never cancels. It gives up when the process exits. */
yoke_status wait_for_start(const struct api *yoke, yoke_future *trial, double seconds);

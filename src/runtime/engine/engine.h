/* Starting and stopping the engine. What it finds is in machine/resources.h. */
#pragma once

#include "runtime/base/exit_state.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"

/* On the program's thread, before anything that may start it. */
void engine_prepare(void);

/* Two of the reasons why it cannot start, which both come of limits on the process. */
extern const char NO_ROOM[], NO_THREAD[];

/* Starts it if need be, and waits for that. Returns NULL, or why it cannot start now. */
const char *engine_start(void);

/* The same for a thread of Yoke's, which must not read the environment. */
const char *engine_start_as_prepared(void);

bool engine_has_started(void);

/* At exit, under order_lock. False if a start is still under way at the deadline. */
bool engine_await_start(int64_t deadline);

/* Before the engine starts: readies exit.c to stop it. */
void exit_watch(void);

/* The watchdog ends the process where the engine's presence would keep it alive. The thread that
 * exits tells it so, which it can do in a signal handler. */
void watchdog_start(void);
void watchdog_note_exit(void);
void watchdog_note_status(int status);

/* Starts StarPU so that it behaves as a guest. Returns NULL, or why it could not. */
const char *starpu_setup_and_start(const struct resources *planned);

/* Waits for a start that the program has begun, and keeps its starpu_shutdown from stopping the
 * workers under Yoke's tasks and tiles. */
bool starpu_setup_join(const struct resources *planned);

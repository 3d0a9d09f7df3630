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

/* Exit and fork, in a process that is not Yoke's. */
#ifndef YOKE_PROCESS_H
#define YOKE_PROCESS_H

#include <stdbool.h>

/* Called before Yoke starts any thread. Until then a fork needs no care. */
void process_watch(void);

/* Around all that a thread of Yoke's does, if the program's code may call exit on it. */
void process_watch_thread(void);
void process_unwatch_thread(void);

/* True in the child of a later fork, which has none of the engine's threads. */
bool process_is_forked(void);

#endif

/* Exit and fork, in a process that is not Yoke's. */
#ifndef YOKE_PROCESS_H
#define YOKE_PROCESS_H

#include <stdbool.h>

/* Called before Yoke starts any thread. Until then a fork needs no care. */
void process_watch(void);

/* True in the child of a later fork, which has none of the engine's threads. */
bool process_is_forked(void);

#endif

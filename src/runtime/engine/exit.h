/* The end of a process that is not Yoke's. */
#ifndef YOKE_EXIT_H
#define YOKE_EXIT_H

#include <stdbool.h>

/* Before the engine starts. */
void exit_watch(void);

#endif

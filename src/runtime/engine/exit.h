/* Stopping the engine when the program exits. */
#ifndef YOKE_EXIT_H
#define YOKE_EXIT_H

#include <stdbool.h>

/* Before the engine starts. */
void exit_watch(void);

#endif

/* The end of a process that is not Yoke's. */
#ifndef YOKE_EXIT_H
#define YOKE_EXIT_H

#include <stdbool.h>

/* Before the engine starts. */
void exit_watch(void);

/* Makes the engine stop before the exit handlers that have been registered so far. */
void exit_go_first(void);

/* Around all that a thread of Yoke's does, if the program's code may call exit on it. */
void exit_watch_thread(void);
void exit_unwatch_thread(void);

/* Before a thread learns of a cancel. If exit has caused that, the thread might end the process
 * with a status of its own. So it waits, but not for long, since an exit handler may be joining it.
 */
void exit_hold_back(void);

/* Operations from then on have only the cores. */
bool engine_is_exiting(void);

/* Some work could not be waited for. Whoever can should keep out of the GPUs' libraries. */
bool exit_has_left_work(void);

#endif

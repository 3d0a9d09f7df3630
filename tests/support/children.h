/* Child processes, for tests of how a process begins and ends. */
#ifndef YOKE_TESTS_CHILDREN_H
#define YOKE_TESTS_CHILDREN_H

#include <sys/types.h>

/* Its exit status; minus the signal that ended it; or STILL_RUNNING, and then it is killed. */
enum { STILL_RUNNING = -100 };
int status_within(pid_t child, double seconds);

#endif

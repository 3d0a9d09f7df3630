/* StarPU, hwloc and the GPUs' libraries expect to own the process. So Yoke steps into a few of
 * their calls, and changes what those do on its own threads only. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Covers those that are loaded now. Call it again after loading more. */
void interpose_on_libraries(void);

/* setenv frees the array that getenv walks, and a driver runs code before it can be covered. So the
 * start holds this lock for writing, and the program's setenv and putenv are made to wait for it.
 * So is fork: a library's constructor takes the C library's lock on the exit handlers, and a child
 * that inherits that would hang in exit. */
extern pthread_rwlock_t environ_lock;
void interpose_on_program(void);

/* Before glibc 2.36, pthread_atfork and dlclose wait for a fork's handlers, and the start calls
 * both. */
bool fork_may_wait_for_start(void);

/* For libyoke_mpi: runs StarPU-MPI's start on the calling thread, as if that were one of Yoke's. */
__attribute__((visibility("default"))) int yoke_private_as_engine(int (*body)(void));

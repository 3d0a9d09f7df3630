/* Yoke's own threads. */
#ifndef YOKE_THREADS_H
#define YOKE_THREADS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts a detached thread that takes none of the program's signals and may run on any of the
 * process's processors, whatever its parent is bound to. */
bool thread_start(const char *name, void *(*body)(void *), void *argument);

/* How many threads, up to `wanted`, could start just now and each map that much memory. */
int threads_available(int wanted, size_t bytes_each);

enum { OPENBLAS_THREAD_BYTES = 200 << 20 }; /* its buffer, and malloc's arena */

#endif

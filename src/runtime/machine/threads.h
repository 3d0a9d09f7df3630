/* The engine's threads: Yoke's own, and those that its libraries start from them. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts a detached thread that takes none of the program's signals and may run on any of the
 * process's processors, whatever its parent is bound to. */
bool thread_start(const char *name, void *(*body)(void *), void *argument);

/* Waits for such a thread, so that the caller's CUDA device, capture and errors are not involved.
 * If none can start, the caller does the work. */
void thread_run(const char *name, void *(*body)(void *), void *argument);

struct thread_work {
    void (*prologue)(void); /* or NULL */
    void *(*body)(void *);
    void *argument;
    const char *name; /* NULL for a library's */
};

/* Whatever ulimit -s says, OpenBLAS and the GPUs' compilers need that much. */
enum { LEAST_STACK_BYTES = 8 << 20 };

/* Like the pthread_create that it is given, for a thread that counts as the engine's. */
int thread_create(__typeof__(pthread_create) *create, pthread_t *thread,
                  const pthread_attr_t *attributes, struct thread_work work);

bool is_engine_thread(void);

/* A thread that a driver starts as it loads is known only by this name, which it inherits. */
#define DRIVER_THREAD "yoke-driver"
bool has_drivers_name(void); /* the calling thread */

/* For a thread that wakes often and briefly, so that it need not wait for a busy one's turn to end.
 */
void thread_ask_for_short_turns(void);

/* The caller passes for one of them while it runs the body. */
int thread_lend(int (*body)(void));

/* Whether the program's own threads have all ended, after pthread_exit from main. */
bool only_engine_threads_remain(void);

/* How many threads, up to `wanted`, could start just now and each map that much memory. */
int threads_available(int wanted, size_t bytes_each);

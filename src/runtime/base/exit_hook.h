/* A hook that runs at exit, before every exit handler. */
#pragma once

#include "old_glibc.h"

#include <stddef.h>
#include <unistd.h>

/* glibc's hook for the destructors of thread-local objects. */
extern void *__dso_handle; // NOLINT(bugprone-reserved-identifier)
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);

/* cuBLAS registers exit handlers whenever it first uses a part of itself, and those would run
 * before any of Yoke's. The destructors of the thread that calls exit run before all of them,
 * latest first. They also run if it just ends. */
static inline void as_this_thread_ends(void (*hook)(void *unused))
{
    __cxa_thread_atexit_impl(hook, NULL, &__dso_handle);
}

/* The main thread ends only by exit. On another thread this does nothing. */
static inline void before_exit_handlers(void (*hook)(void *unused))
{
    if (gettid() == getpid())
        as_this_thread_ends(hook);
}

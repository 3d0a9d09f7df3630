/* The child of a fork has none of the engine's threads, and cannot use its StarPU or its GPUs. So
 * each part forgets what was under way, and the child computes with workers of its own. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Call it before the engine starts. A child that was forked earlier can start a full engine. */
void fork_note_engine(void);

/* True in a child that was forked after that. */
bool process_is_forked(void);

/* Grows with each fork. What was made in an earlier generation is inherited. */
unsigned fork_generation(void);

/* Around a short call that takes one of the C library's locks, such as atexit. */
void fork_hold(void);
void fork_allow(void);

/* Defines a function that runs in the child, while that has one thread. */
#define IN_FORKED_CHILD(name)                                                                      \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        pthread_atfork(NULL, NULL, name);                                                          \
    }                                                                                              \
    static void name(void)

/* A fork takes this mutex, so the child finds what it guards whole. They are taken in any order, so
 * none may be held while another is taken. They are registered first, and so taken after the other
 * handlers have done their waiting. */
#define HELD_ACROSS_FORK(mutex)                                                                    \
    static void lock_for_fork(void)                                                                \
    {                                                                                              \
        pthread_mutex_lock(&(mutex));                                                              \
    }                                                                                              \
    static void unlock_after_fork(void)                                                            \
    {                                                                                              \
        pthread_mutex_unlock(&(mutex));                                                            \
    }                                                                                              \
    __attribute__((constructor(101))) static void register_lock(void)                              \
    {                                                                                              \
        pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);                       \
    }                                                                                              \
    extern int ends_with_a_semicolon

/* For a mutex whose data the child can use in any state. */
#define FREED_BY_FORK(mutex)                                                                       \
    IN_FORKED_CHILD(free_##mutex)                                                                  \
    {                                                                                              \
        (mutex) = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;                                      \
    }                                                                                              \
    extern int ends_with_a_semicolon

/* Stands in for the functions that glibc 2.28, as on Rocky 8, lacks. */
#pragma once

#include <features.h>

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

#if !__GLIBC_PREREQ(2, 30)
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline pid_t gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* These waits can only follow the wall clock, so setting it back lengthens one that is under way.
 */
static inline struct timespec on_wall_clock(clockid_t clock, const struct timespec *until)
{
    enum { SECOND = 1000000000 };
    struct timespec now, wall;
    clock_gettime(clock, &now);
    clock_gettime(CLOCK_REALTIME, &wall);
    long nanoseconds = SECOND + wall.tv_nsec + until->tv_nsec - now.tv_nsec; /* a second borrowed */
    return (struct timespec){wall.tv_sec + (until->tv_sec - now.tv_sec) - 1 + nanoseconds / SECOND,
                             nanoseconds % SECOND};
}

static inline int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                                         clockid_t clock, const struct timespec *until)
{
    struct timespec deadline = on_wall_clock(clock, until);
    return pthread_cond_timedwait(condition, lock, &deadline);
}

static inline int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *until)
{
    struct timespec deadline = on_wall_clock(clock, until);
    return sem_timedwait(semaphore, &deadline);
}
#endif

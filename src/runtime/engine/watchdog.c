/* A thread that sleeps until one of two things happens.
 *
 * The main thread calls pthread_exit. The C library would end the process with its last thread, but
 * the engine's never end. So this one calls exit, once they are idle and no other is left.
 *
 * A signal handler that has interrupted malloc calls exit. The engine's threads make malloc take
 * its lock, and CUDA's destructors call it, so exit would wait for ever. This one then finishes it.
 */
#include "engine.h"

#include "runtime/base/base.h"
#include "runtime/base/fork.h"
#include "runtime/base/geometry.h"
#include "runtime/future/callbacks.h"
#include "runtime/future/order.h"
#include "runtime/machine/interpose.h"
#include "runtime/machine/threads.h"
#include "runtime/operation/backlog.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct watchdog {
    sem_t called;
    atomic_bool main_is_watched, main_has_ended;
    sigset_t mask_of_main;
    atomic_int exiting_thread, status;
} watchdog;

static struct span c_library; /* its addresses */

/* ---- After pthread_exit ---- */

static pthread_key_t on_main_thread;

/* Only pthread_exit runs a key's destructor on the main thread. */
static void note_end_of_main(void *unused)
{
    (void)unused;
    pthread_sigmask(SIG_BLOCK, NULL, &watchdog.mask_of_main);
    watchdog.main_has_ended = true;
    sem_post(&watchdog.called);
}

static void watch_if_main(void)
{
    if (gettid() == getpid())
        watchdog.main_is_watched = pthread_setspecific(on_main_thread, &watchdog) == 0;
}

static bool is_all_done(void)
{
    if (pthread_mutex_trylock(&order_lock) != 0)
        return false;
    bool is_idle = backlog_length() == 0 && callbacks_are_idle();
    pthread_mutex_unlock(&order_lock);
    return is_idle;
}

/* Not during the engine's start, whose thread would count as a driver's too. It looks twice, since
 * the program's last thread may submit work, and a callback start a thread. */
static bool program_has_ended(void)
{
    if (pthread_rwlock_tryrdlock(&environ_lock) != 0)
        return false;
    bool has_ended = only_engine_threads_remain() && is_all_done() && only_engine_threads_remain();
    pthread_rwlock_unlock(&environ_lock);
    return has_ended && !watchdog.exiting_thread;
}

/* If the library was loaded by another thread, only looking can tell whether main has ended. */
static void wait_for_exit(void)
{
    while (!watchdog.exiting_thread) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec++;
        if (watchdog.main_has_ended) /* or no thread might take the program's signals */
            pthread_sigmask(SIG_SETMASK, &watchdog.mask_of_main, NULL);
        if (watchdog.main_has_ended || !watchdog.main_is_watched)
            sem_clockwait(&watchdog.called, CLOCK_MONOTONIC, &until);
        else
            sem_wait(&watchdog.called);
        /* Looking allocates, and the exiting thread may hold malloc's lock. */
        if (!watchdog.exiting_thread && program_has_ended())
            exit(0);
    }
}

/* ---- During exit ---- */

/* The address of the futex that the thread waits on, or 0. It allocates nothing. */
static uintptr_t awaited_by(pid_t thread)
{
    char text[128] = "", *rest;
    snprintf(text, sizeof text, "/proc/self/task/%d/syscall", thread);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, sizeof text - 1);
    if (file >= 0)
        close(file);
    text[larger(0, length)] = '\0';
    return length > 0 && strtol(text, &rest, 10) == SYS_futex ? strtoull(rest, NULL, 16) : 0;
}

/* The main arena's is in the C library's data, and any other's at the start of its first heap. A
 * flag follows it, where a stream's lock has the address of its owner. */
static bool is_lock_of_malloc(uintptr_t address)
{
    const uintptr_t heap_bytes = 64 * MIB, header_bytes = 64;
    bool is_in_c_library = (int64_t)address >= c_library.first && (int64_t)address < c_library.end;
    return address && (is_in_c_library || address % heap_bytes < header_bytes) &&
           ((const volatile uintptr_t *)address)[1] <= 1; // NOLINT(performance-no-int-to-ptr)
}

static int find_c_library(struct dl_phdr_info *library, size_t size, void *argument)
{
    (void)size;
    struct span *all = argument;
    *all = (struct span){(int64_t)library->dlpi_addr, 0};
    for (const ElfW(Phdr) *part = library->dlpi_phdr;
         part < library->dlpi_phdr + library->dlpi_phnum; part++)
        all->end = larger(all->end, (int64_t)(library->dlpi_addr + part->p_vaddr + part->p_memsz));
    int64_t within = (intptr_t)gnu_get_libc_version();
    return within >= all->first && within < all->end;
}

static void *watch(void *unused)
{
    enum { MICROSECONDS_BETWEEN = 20000, TIMES_IN_A_ROW = 8 };
    wait_for_exit();
    for (int times = 0; times < TIMES_IN_A_ROW; nap(MICROSECONDS_BETWEEN))
        times = is_lock_of_malloc(awaited_by(watchdog.exiting_thread)) ? times + 1 : 0;
    fcloseall(); /* which flushes the streams as exit does */
    _exit(watchdog.status);
    return unused;
}

__attribute__((constructor)) static void prepare(void)
{
    sem_init(&watchdog.called, 0, 0);
    watchdog.status = EXIT_FAILURE;
    dl_iterate_phdr(find_c_library, &c_library);
    if (pthread_key_create(&on_main_thread, note_end_of_main) == 0)
        watch_if_main();
}

IN_FORKED_CHILD(forget_watchdog)
{
    watchdog = (struct watchdog){.status = EXIT_FAILURE};
    sem_init(&watchdog.called, 0, 0);
    watch_if_main();
}

void watchdog_start(void)
{
    thread_start("yoke-watchdog", watch, NULL);
}

void watchdog_note_exit(void)
{
    watchdog.exiting_thread = gettid();
    sem_post(&watchdog.called);
}

void watchdog_note_status(int status)
{
    watchdog.status = status;
}

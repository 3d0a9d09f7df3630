/* Compares the limits on memory and on the stack with what is in use. */
#include "room.h"

#include "runtime/base/base.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The columns of /proc/self/statm that the limits apply to. */
enum { ADDRESS_SPACE = 0, DATA = 5 };

static int64_t bytes_in_use(int column)
{
    char text[128] = "", *next = text;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    (void)!read(file, text, sizeof text - 1);
    close(file);
    int64_t pages = 0;
    for (int i = 0; i <= column; i++)
        pages = strtoll(next, &next, 10);
    return pages * getpagesize();
}

static bool is_left(int resource, int column, int64_t bytes)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
           limit.rlim_cur >= (rlim_t)(bytes_in_use(column) + bytes);
}

bool room_to_start(bool with_gpu)
{
    /* A thread has a stack, an arena of malloc's and a buffer of OpenBLAS's. CUDA mostly reserves
     * addresses. */
    const int64_t each_thread = 200 * MIB, other_threads = 2, cuda = 16384 * MIB, times = 10;
    cpu_set_t set;
    int cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : CPU_SETSIZE;
    int64_t bytes = (cores + other_threads) * each_thread;
    return is_left(RLIMIT_AS, ADDRESS_SPACE, times * (bytes + (with_gpu ? cuda : 0))) &&
           is_left(RLIMIT_DATA, DATA, times * bytes);
}

/* A stack that is not the thread's own, such as a coroutine's, is taken to be large enough. */
static bool stack_has(int64_t bytes)
{
    static _Thread_local bool asked;
    static _Thread_local void *lowest;
    pthread_attr_t attributes;
    size_t size;
    if (!asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    asked = true;
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest >= (uintptr_t)bytes;
}

/* glibc ends the process if it has no memory for a thread's share of the engine's variables. */
bool room_for_call(int64_t operand_bytes)
{
    int64_t bytes = operand_bytes + MIB;
    return is_left(RLIMIT_AS, ADDRESS_SPACE, bytes) && is_left(RLIMIT_DATA, DATA, bytes) &&
           stack_has(64 * KIB);
}

/* Compares the limits on memory and on the stack with what is in use. */
#include "room.h"

#include "runtime/base/base.h"
#include "runtime/base/memory_in_use.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

static bool is_left(int resource, enum memory_measure measure, int64_t bytes)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
           limit.rlim_cur >= (rlim_t)(memory_in_use(measure) + bytes);
}

bool room_to_start(bool with_gpu)
{
    /* A thread has a stack, an arena of malloc's and a buffer of OpenBLAS's. CUDA mostly reserves
     * addresses. */
    const int64_t each_thread = 200 * MIB, other_threads = 2, cuda = 16384 * MIB, times = 10;
    cpu_set_t set;
    int cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : CPU_SETSIZE;
    int64_t bytes = (cores + other_threads) * each_thread;
    return is_left(RLIMIT_AS, MEMORY_MAPPED, times * (bytes + (with_gpu ? cuda : 0))) &&
           is_left(RLIMIT_DATA, MEMORY_DATA, times * bytes);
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
    return is_left(RLIMIT_AS, MEMORY_MAPPED, bytes) && is_left(RLIMIT_DATA, MEMORY_DATA, bytes) &&
           stack_has(64 * KIB);
}

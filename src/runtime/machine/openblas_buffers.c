/* Most routines of OpenBLAS borrow a buffer from a table behind one lock, and with small matrices
 * the cores do little but wait for it. It also tries for ever if it cannot map one, and overruns
 * the table with more threads than it was built for. So the linker sends those calls here (--wrap,
 * in the Makefile), to a pool that is filled only while that is safe. */
#include "openblas_buffers.h"

#include "gpu.h"
#include "runtime/base/base.h"
#include "runtime/base/fork.h"

#include <cblas.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names

void *__real_blas_memory_alloc(int position);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for growing */
HELD_ACROSS_FORK(lock);

static struct buffer {
    _Alignas(64) void *memory;
    atomic_bool is_taken;
} pool[2 * MAX_CPU_WORKERS];
static atomic_int pool_size;

static _Thread_local int favourite; /* which is still in this core's cache, and near it */

IN_FORKED_CHILD(free_buffers)
{
    for (int i = 0; i < pool_size; i++)
        pool[i].is_taken = false;
}

int openblas_most_threads(const char *configuration)
{
    const char *figure = strstr(configuration, "MAX_THREADS=");
    return figure ? (int)larger(1, strtol(figure + strlen("MAX_THREADS="), NULL, 10)) : 1;
}

static bool can_map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory != MAP_FAILED && munmap(memory, bytes) == 0;
}

/* Further buffers only add speed, so they leave the program several times their size. */
int openblas_buffers_ensure(int wanted)
{
    enum { LEAST_TABLE = 50 }; /* NUM_BUFFERS, in OpenBLAS's common.h */
    static int most;
    pthread_mutex_lock(&lock);
    if (!most)
        most = (int)smaller(COUNT_OF(pool),
                            larger(LEAST_TABLE, 2L * openblas_most_threads(openblas_get_config())));
    while (pool_size < smaller(wanted, most) &&
           can_map((pool_size ? 3UL : 1UL) * OPENBLAS_THREAD_BYTES)) {
        pool[pool_size].memory = __real_blas_memory_alloc(0);
        pool_size++;
    }
    int size = pool_size;
    pthread_mutex_unlock(&lock);
    return size;
}

void *__wrap_blas_memory_alloc(int position)
{
    (void)position;
    for (;;) {
        const int size = pool_size;
        for (int i = 0; i < size; i++, favourite = (favourite + 1) % size)
            if (!pool[favourite].is_taken && !atomic_exchange(&pool[favourite].is_taken, true))
                return pool[favourite].memory;
        if (openblas_buffers_ensure(size + 1) == size)
            nap(100);
    }
}

void __wrap_blas_memory_free(void *memory)
{
    struct buffer *buffer = pool[favourite].memory == memory ? &pool[favourite] : pool;
    while (buffer->memory != memory)
        buffer++;
    atomic_store_explicit(&buffer->is_taken, false, memory_order_release);
}

/* Its handler would end its threads in the middle of a call. */
int openblas_ignore_forks(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    (void)prepare, (void)parent, (void)child;
    return 0;
}

// NOLINTEND(bugprone-reserved-identifier)

/* It stands in for OpenBLAS's destructor (--defsym), which runs before the engine's and would free
 * the buffers under the tasks of an exit handler or of another thread. */
void openblas_keep_buffers(void)
{
}

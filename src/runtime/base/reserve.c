/* The reserve is one mapping, which grows and shrinks at its end. */
#include "reserve.h"

#include "base.h"
#include "fork.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    FOR_TASKS = 8 << 20, /* for the records of tasks in flight, with the short window */
    LEAST = 16 << 20,    /* it stays, so that small operations make no system call */
    STEP = 1 << 20,
};

static struct reserve {
    pthread_mutex_t lock;
    char *start;
    int64_t bytes;
    struct claim claimed;
    atomic_bool is_drawn_on;
} reserve = {.lock = PTHREAD_MUTEX_INITIALIZER};

IN_FORKED_CHILD(forget_reserve)
{
    reserve = (struct reserve){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static int64_t bytes_for(struct claim claim)
{
    return round_up(larger(LEAST, FOR_TASKS + claim.submission + claim.kernels), STEP);
}

/* It is writable, since ulimit -d counts only that. */
static bool grow_to(int64_t bytes)
{
    if (bytes <= reserve.bytes)
        return true;
    char *start = reserve.bytes ? mremap(reserve.start, reserve.bytes, bytes, MREMAP_MAYMOVE)
                                : mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return false;
    if (reserve.bytes == 0)
        madvise(start, bytes, MADV_DONTFORK);
    reserve.start = start;
    reserve.bytes = bytes;
    return true;
}

static void shrink_to(int64_t bytes)
{
    if (bytes < reserve.bytes && munmap(reserve.start + bytes, reserve.bytes - bytes) == 0)
        reserve.bytes = bytes;
}

bool reserve_claim(struct claim claim)
{
    pthread_mutex_lock(&reserve.lock);
    struct claim all = {reserve.claimed.submission + claim.submission,
                        larger(reserve.claimed.kernels, claim.kernels)};
    bool is_granted = grow_to(bytes_for(all));
    reserve.claimed = is_granted ? all : reserve.claimed;
    pthread_mutex_unlock(&reserve.lock);
    return is_granted;
}

void reserve_note_submitted(struct claim claim)
{
    pthread_mutex_lock(&reserve.lock);
    reserve.claimed.submission -= claim.submission;
    pthread_mutex_unlock(&reserve.lock);
}

void reserve_relax(void)
{
    pthread_mutex_lock(&reserve.lock);
    reserve.claimed.kernels = 0;
    reserve.is_drawn_on = false;
    shrink_to(bytes_for(reserve.claimed));
    pthread_mutex_unlock(&reserve.lock);
}

bool reserve_give_way(size_t bytes)
{
    pthread_mutex_lock(&reserve.lock);
    const int64_t before = reserve.bytes;
    shrink_to(bytes < (size_t)before ? (before - (int64_t)bytes - 1) / STEP * STEP : 0);
    reserve.is_drawn_on = true;
    bool has_shrunk = reserve.bytes < before;
    pthread_mutex_unlock(&reserve.lock);
    return has_shrunk;
}

bool reserve_is_drawn_on(void)
{
    return reserve.is_drawn_on;
}

void *reserve_malloc(size_t bytes)
{
    void *memory;
    while (!(memory = malloc(bytes)) && reserve_give_way(bytes))
        continue;
    return memory;
}

void *reserve_calloc(size_t count, size_t each)
{
    void *memory;
    while (!(memory = calloc(count, each)) && reserve_give_way(count * each))
        continue;
    return memory;
}

void reserve_free(void *memory)
{
    int64_t bytes = reserve.is_drawn_on ? (int64_t)malloc_usable_size(memory) / STEP * STEP : 0;
    free(memory);
    if (bytes == 0)
        return;
    pthread_mutex_lock(&reserve.lock);
    grow_to(smaller(reserve.bytes + bytes, bytes_for(reserve.claimed)));
    pthread_mutex_unlock(&reserve.lock);
}

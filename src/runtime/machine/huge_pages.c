/* Maps memory for page-locking. Huge pages, touched from many cores, lock several times as fast as
 * cudaMallocHost's do. */
#include "huge_pages.h"

#include "runtime/base/base.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, STRETCH = 8 << 20, MAX_HELPERS = 32 };

struct touching {
    volatile char *memory;
    int64_t bytes;
    _Atomic int64_t next;
};

static void *touch(void *shared)
{
    struct touching *work = shared;
    const int64_t page = getpagesize();
    for (int64_t start; (start = atomic_fetch_add(&work->next, STRETCH)) < work->bytes;)
        for (int64_t at = start; at < smaller(start + STRETCH, work->bytes); at += page)
            work->memory[at] = 0;
    return NULL;
}

static void touch_in_parallel(struct touching *work, int threads)
{
    pthread_t helpers[MAX_HELPERS];
    int wanted = (int)smaller(smaller(threads - 1, MAX_HELPERS), work->bytes / STRETCH), count = 0;
    while (count < wanted && pthread_create(&helpers[count], NULL, touch, work) == 0)
        count++;
    touch(work);
    while (count > 0)
        pthread_join(helpers[--count], NULL);
}

void *huge_pages_map(size_t bytes, int threads)
{
    if (bytes > INT64_MAX / 2)
        return NULL;
    size_t length = round_up((int64_t)bytes, getpagesize());
    size_t slack = bytes >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *mapped =
        mmap(NULL, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    size_t head = slack ? -(uintptr_t)mapped % HUGE_PAGE : 0;
    char *memory = mapped + head;
    if (head > 0)
        munmap(mapped, head);
    if (slack > head)
        munmap(memory + length, slack - head);
    madvise(memory, length, MADV_HUGEPAGE);
    if (threads > 0)
        touch_in_parallel(&(struct touching){.memory = memory, .bytes = (int64_t)length}, threads);
    return memory;
}

void huge_pages_unmap(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

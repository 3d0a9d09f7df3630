/* gpu.h for a build without CUDA: there is never a GPU, so nothing is ever routed to one. */
#include "gpu.h"

static const char NO_CUDA[] = "this build of Yoke has no CUDA";

void gpu_open(struct gpu *gpu, int staging_threads)
{
    (void)staging_threads;
    *gpu = (struct gpu){.why_not = NO_CUDA};
}

const char *gpu_fault(void)
{
    return NULL;
}

const char *gpu_take_error(void)
{
    return NULL;
}

int64_t gpu_memory_room(void)
{
    return 0;
}

int64_t gpu_memory_peak(void)
{
    return 0;
}

void gpu_memory_set_limit(int64_t bytes, bool may_lower)
{
    (void)bytes, (void)may_lower;
}

void *gpu_tile_allocate(int64_t bytes)
{
    (void)bytes;
    return NULL;
}

void gpu_tile_free(void *tile, int64_t bytes)
{
    (void)tile, (void)bytes;
}

bool gpu_lock_pages(void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
    return false;
}

void gpu_unlock_pages(void *memory)
{
    (void)memory;
}

bool gpu_is_page_locked(const void *address)
{
    (void)address;
    return false;
}

struct verdict *gpu_verdicts_borrow(void)
{
    return NULL;
}

void gpu_verdicts_give_back(struct verdict *borrowed)
{
    (void)borrowed;
}

const char *gpu_mark_stream(void *stream, struct gpu_mark **mark)
{
    (void)stream;
    *mark = NULL;
    return NO_CUDA;
}

const char *gpu_mark_default_stream(struct gpu_mark **mark)
{
    return gpu_mark_stream(NULL, mark);
}

const char *gpu_await_mark(struct gpu_mark *mark)
{
    (void)mark;
    return NO_CUDA;
}

void gpu_spans_flush(void)
{
}

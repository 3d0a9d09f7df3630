/* The headers of CUDA's parts, for a build without it: nothing is ever routed to such a device. */
#include "cuda_api.h"
#include "runtime/task/direct.h"

static const char NO_CUDA[] = "this build of Yoke has no CUDA";

const char *cuda_take_error(void)
{
    return NULL;
}

int64_t cuda_memory_peak(const struct gpu *gpu)
{
    (void)gpu;
    return 0;
}

bool cuda_lock_pages(void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
    return false;
}

void cuda_unlock_pages(void *memory)
{
    (void)memory;
}

bool cuda_is_page_locked(const void *address)
{
    (void)address;
    return false;
}

struct verdict *cuda_verdicts_borrow(void)
{
    return NULL;
}

void cuda_verdicts_give_back(struct verdict *borrowed)
{
    (void)borrowed;
}

struct express *express_open(const struct gpu *gpu, const struct request *request, int64_t bytes)
{
    (void)gpu, (void)request, (void)bytes;
    return NULL;
}

void express_queue(struct express *express, struct task *task, const struct buffers *buffers)
{
    (void)express, (void)task, (void)buffers;
}

void express_close(struct express *express, struct operation *op)
{
    (void)express, (void)op;
}

const char *cuda_mark_stream(void *stream, struct cuda_mark *mark)
{
    (void)stream;
    *mark = (struct cuda_mark){0};
    return NO_CUDA;
}

const char *cuda_mark_default_stream(struct cuda_mark *mark)
{
    return cuda_mark_stream(NULL, mark);
}

const char *cuda_await_mark(struct cuda_mark mark)
{
    (void)mark;
    return NO_CUDA;
}

/* The headers of CUDA's parts, for a build without it: nothing is ever routed to such a device. */
#include "cuda_api.h"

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

void cuda_grow_pool(const struct gpu *gpu, int64_t bytes)
{
    (void)gpu, (void)bytes;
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

void cuda_open_lock_context(void)
{
}

bool cuda_lock_piece(const struct lock_piece *piece)
{
    (void)piece;
    return false;
}

void cuda_unlock_piece(struct lock_piece *piece)
{
    (void)piece;
}

bool cuda_is_page_locked(const void *address)
{
    (void)address;
    return false;
}

struct kernel_info *cuda_infos_borrow(void)
{
    return NULL;
}

void cuda_infos_give_back(struct kernel_info *borrowed)
{
    (void)borrowed;
}

double cuda_measure_rate(const struct gpu *gpu, bool single, double patience)
{
    (void)gpu, (void)single, (void)patience;
    return 0;
}

const char *cuda_point_in_stream(void *stream, struct cuda_point *point)
{
    (void)stream;
    *point = (struct cuda_point){0};
    return NO_CUDA;
}

const char *cuda_point_in_default_stream(int device, struct cuda_point *point)
{
    (void)device;
    return cuda_point_in_stream(NULL, point);
}

const char *cuda_await_point(struct cuda_point point)
{
    (void)point;
    return NO_CUDA;
}

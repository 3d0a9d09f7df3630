/* Page-locks memory for the program. Its thread may have any device current, where CUDA would make
 * a context, and may be capturing a graph. So another thread does it. */
#include "parts.h"

#include "runtime/base/fork.h"
#include "runtime/machine/threads.h"

struct locking {
    void *memory;
    size_t bytes; /* 0 to unlock it */
    cudaError_t error;
};

static void *change_lock(void *argument)
{
    struct locking *locking = argument;
    const struct gpu *gpu = gpus_next(gpus_of(CUDA_BACK_END), NULL);
    int previous = device_enter(gpu);
    locking->error =
        locking->bytes ? cudaHostRegister(locking->memory, locking->bytes, cudaHostRegisterPortable)
                       : cudaHostUnregister(locking->memory);
    if (locking->error != cudaSuccess)
        cudaGetLastError();
    device_leave(gpu, previous);
    return NULL;
}

bool cuda_lock_pages(void *memory, size_t bytes)
{
    struct locking locking = {memory, bytes, cudaSuccess};
    thread_run("yoke-lock", change_lock, &locking);
    return locking.error == cudaSuccess;
}

void cuda_unlock_pages(void *memory)
{
    if (!process_is_forked())
        thread_run("yoke-lock", change_lock, &(struct locking){.memory = memory});
}

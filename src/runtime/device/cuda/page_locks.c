/* Page-locks host memory. */
#include "parts.h"

#include "runtime/base/fork.h"
#include "runtime/device/locks/table.h"
#include "runtime/machine/threads.h"

#include <cudaTypedefs.h>

/* ---- For the program ----
 *
 * Its thread may have any device current, where CUDA would make a context, and may be capturing a
 * graph. So another thread does it. */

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

/* ---- In place, on the locker's thread ----
 *
 * In the context that runs the kernels, a lock holds up every launch while it is taken, and
 * unlocking waits for all queued work. In another context neither happens, and the first still
 * copies from those pages at the full rate. */

static struct {
    PFN_cuCtxCreate_v11040 create;
    PFN_cuCtxSetLimit_v3010 set_limit;
    PFN_cuMemHostRegister_v6050 lock;
    PFN_cuMemHostUnregister_v4000 unlock;
} driver;

/* A GPU in exclusive mode or short of memory refuses the context, and then the first must do. */
void cuda_open_lock_context(void)
{
    const struct gpu *gpu = gpus_next(gpus_of(CUDA_BACK_END), NULL);
    cudaSetDevice(gpu->number);
    ignore_captures();
    if (!driver_function("cuMemHostUnregister", (void **)&driver.unlock) ||
        !driver_function("cuMemHostRegister", (void **)&driver.lock))
        return;
    CUcontext context; /* it is current on this thread from here on */
    if (device_memory_available(gpu) < gpu->memory / 16 ||
        !driver_function("cuCtxCreate", (void **)&driver.create) ||
        !driver_function("cuCtxSetLimit", (void **)&driver.set_limit) ||
        driver.create(&context, NULL, 0, 0, gpu->number) != CUDA_SUCCESS)
        return;
    /* It runs no kernel, and this halves its memory. */
    driver.set_limit(CU_LIMIT_STACK_SIZE, 0);
    driver.set_limit(CU_LIMIT_MALLOC_HEAP_SIZE, 0);
    driver.set_limit(CU_LIMIT_PRINTF_FIFO_SIZE, 0);
}

/* Not read-only, even for an input: on a private mapping of a file, that request has hung. */
bool cuda_lock_piece(const struct lock_piece *piece)
{
    return driver.lock && driver.lock(piece->start, piece->bytes, 0) == CUDA_SUCCESS;
}

void cuda_unlock_piece(struct lock_piece *piece)
{
    for (int gpu = 0; gpu < MAX_GPUS; gpu++)
        for (int way = 0; way < DIRECTIONS; way++) {
            cudaEvent_t copy = piece->last_copy[gpu][way];
            if (!copy)
                continue;
            note_fault(cuda_await_event(copy));
            cudaEventDestroy(copy);
            piece->last_copy[gpu][way] = NULL;
        }
    driver.unlock(piece->start);
}

/* Gives OpenCL's buffers addresses. An address is a slot's number, above an offset. */
#include "parts.h"

#include "runtime/trace/profile.h"

#include <pthread.h>

enum { OFFSET_BITS = 40, MAX_BUFFERS = 1 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static union slot {
    cl_mem buffer;
    uintptr_t next_free;
} slots[MAX_BUFFERS]; /* the first stands for NULL */
static uintptr_t first_free, slots_made;

static uintptr_t take_slot(void)
{
    pthread_mutex_lock(&lock);
    uintptr_t slot = first_free;
    if (slot)
        first_free = slots[slot].next_free;
    else if (slots_made + 1 < MAX_BUFFERS)
        slot = ++slots_made;
    pthread_mutex_unlock(&lock);
    return slot;
}

void *opencl_allocate(const struct gpu *gpu, int64_t bytes)
{
    int64_t start = profile_clock();
    cl_mem buffer = clCreateBuffer(opencl_context(gpu), CL_MEM_READ_WRITE, bytes, NULL, NULL);
    uintptr_t slot = buffer && opencl_bus_place(gpu, buffer) ? take_slot() : 0;
    if (slot)
        slots[slot].buffer = buffer;
    else if (buffer)
        clReleaseMemObject(buffer);
    profile_add_cost(ALLOCATION, start, slot ? (double)bytes : 0);
    return (void *)(slot << OFFSET_BITS); // NOLINT(performance-no-int-to-ptr)
}

void opencl_free(const struct gpu *gpu, void *address)
{
    (void)gpu;
    uintptr_t slot = (uintptr_t)address >> OFFSET_BITS;
    clReleaseMemObject(slots[slot].buffer);
    pthread_mutex_lock(&lock);
    slots[slot].next_free = first_free;
    first_free = slot;
    pthread_mutex_unlock(&lock);
}

struct opencl_place opencl_place_of(const void *address)
{
    uintptr_t number = (uintptr_t)address;
    return (struct opencl_place){slots[number >> OFFSET_BITS].buffer,
                                 (int64_t)(number % (UINT64_C(1) << OFFSET_BITS))};
}

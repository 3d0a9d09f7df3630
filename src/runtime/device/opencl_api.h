/* What only OpenCL has, as the rest of Yoke sees it. */
#pragma once

#include "runtime/trace/event.h"
#include "staging.h"

#include <CL/cl.h>

/* Words for an error, or NULL for success. They last until this thread's next call. */
const char *opencl_error(int status);

/* CLBlast's function of that name, or NULL. It is loaded if any device is in use. */
void *opencl_find_in_clblast(const char *name);

/* OpenCL has buffers and no addresses, but blocks are cut by adding to an address. So each buffer
 * gets a range of numbers that are used as addresses, and never followed. NULL without memory.
 * Work that has been queued may still be using what is freed. */
void *opencl_allocate(const struct gpu *gpu, int64_t bytes);
void opencl_free(const struct gpu *gpu, void *address);

struct opencl_place {
    cl_mem buffer; /* NULL for NULL */
    int64_t offset;
};
struct opencl_place opencl_place_of(const void *address);

/* True if it is under way, until the event that is put at `end`. Without one, it waits. */
bool opencl_transfer(const struct gpu *gpu, const struct transfer *transfer, cl_event *end);

/* Times the work queued in between, for the trace and the profile. The timer is NULL if both are
 * off. */
struct opencl_timer *opencl_timer_begin(cl_command_queue queue);
void opencl_timer_end(struct opencl_timer *timer, cl_command_queue queue, struct event event);

/* The model is filled as the engine starts, so counting the GPUs comes first. */
#include "cost_support.h"

#include "../cuda_stand_in/control.h"
#include "runtime/cost/rates.h"
#include "runtime/device/locks/lease.h"
#include "runtime/engine/admission.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void require_gpu(void)
{
    if (yoke_gpu_count() == 0) {
        fputs("This test needs a GPU.\n", stderr);
        abort();
    }
}

void disable_direct_dispatch(void)
{
    require_gpu();
    most_direct_bytes = 0;
}

void level_the_devices(void)
{
    require_gpu();
    cost_model.cores = 1;
    cost_model.of[GPU] = cost_model.of[CPU];
    cost_model.bus_rate = 1e15;
    cost_model.bus_latency = 0;
}

void favour_the_gpus(void)
{
    level_the_devices();
    cost_model.of[CPU].memory_rate = 1;
    cost_model.page_locked_rate = cost_model.bus_rate;
}

void lock_in_place(void)
{
    favour_the_gpus();
    disable_direct_dispatch();
    /* The stand-in can lock less than a page, which takes in the matrices of random programs. */
    lock_limits = (struct lock_limits){.smallest_piece = stand_in() ? 256 : getpagesize(),
                                       .staging_rate = 1e3};
}

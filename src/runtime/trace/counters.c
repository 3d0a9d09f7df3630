/* Totals of work done and bytes moved. */
#include "counters.h"

#include "runtime/base/parse.h"

#include <stdatomic.h>
#include <yoke.h>

static const char *const names[COUNTER_COUNT + 1] = {
    [CPU_FLOPS] = "cpu_flops",           [GPU_FLOPS] = "gpu_flops",
    [CPU_TASKS] = "cpu_tasks",           [GPU_TASKS] = "gpu_tasks",
    [UPLOADED_BYTES] = "uploaded_bytes", [DOWNLOADED_BYTES] = "downloaded_bytes",
    [STAGED_BYTES] = "staged_bytes",     [LOCKED_BYTES] = "locked_bytes",
    [PEER_BYTES] = "peer_bytes",         [EVICTED_BYTES] = "evicted_bytes",
    [SENT_BYTES] = "sent_bytes",         [INT8_FLOPS] = "int8_flops",
};

/* Doubles, because four days of flops overflow 64 bits. */
static _Atomic double totals[COUNTER_COUNT];

void counter_add(enum counter counter, double amount)
{
    double seen = totals[counter];
    while (!atomic_compare_exchange_weak(&totals[counter], &seen, seen + amount))
        continue;
}

double yoke_counter(const char *name)
{
    int64_t index;
    return name && parse_choice(name, names, &index) ? totals[index] : -1;
}

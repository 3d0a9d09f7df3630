/* The totals that yoke_counter reads. */
#pragma once

enum counter {
    CPU_FLOPS,
    GPU_FLOPS,
    CPU_TASKS,
    GPU_TASKS,
    UPLOADED_BYTES,
    DOWNLOADED_BYTES,
    STAGED_BYTES,
    LOCKED_BYTES,
    PEER_BYTES,
    EVICTED_BYTES,
    SENT_BYTES,
    INT8_FLOPS,
    COUNTER_COUNT
};

void counter_add(enum counter counter, double amount);

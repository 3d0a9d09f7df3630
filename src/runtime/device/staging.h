/* The cores' half of a copy between the host and a device.
 *
 * A pageable tile's packed image passes in chunks through a ring of page-locked slots, one ring for
 * each direction. The cores and the bus each count the chunks that they are done with, and wait
 * only on the other's count. Neither ever calls the other, so neither can hold a lock that the
 * other needs.
 */
#pragma once

#include "transfer.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Smaller slots lose bus time between chunks; fewer stall whenever a thread is descheduled. */
enum { SLOT_BYTES = 4 << 20, SLOTS = 16 };

/* In page-locked memory. Chunks are numbered on for ever, modulo 2^32. */
struct ring {
    char slots[SLOTS][SLOT_BYTES];
    _Alignas(64) _Atomic uint32_t cores_done;
    _Alignas(64) _Atomic uint32_t bus_done;
};

static inline char *ring_slot(struct ring *ring, uint32_t chunk)
{
    return ring->slots[chunk % SLOTS];
}

static inline bool has_reached(uint32_t count, uint32_t target)
{
    return (int32_t)(count - target) >= 0;
}

/* What the other side's count must reach before this side may touch a chunk. The side that fills
 * the ring needs the slot's previous chunk gone; the side that drains it needs this one there. */
static inline uint32_t count_needed(bool filling, uint32_t chunk)
{
    return chunk + 1 - (filling ? SLOTS : 0);
}

/* One GPU's. The rings are zeroed and last for ever. The threads keep near that PCI address, unless
 * it is NULL. Returns NULL if none could start. */
struct staging *staging_start(struct ring rings[DIRECTIONS], int threads, const char *near);

/* At most that many threads work from now on, among all GPUs, which leaves the other cores to
 * arithmetic. */
void staging_limit_threads(int most);

/* Likewise, for the setting cores. The lower of the two holds. */
void staging_allow_threads(int most);

/* While it holds, the threads work in short bursts, and rest for most of the time. */
void staging_yield_to_program(bool yields);

/* In bytes a second, as last measured. The first two are what all GPUs' threads together can do. */
struct staging_rates {
    double of_all, of_all_yielding, of_a_core;
    double share_of_cores; /* of the time that a thread has work, how much it has a core */
};
struct staging_rates staging_rates(void);

/* Queues the cores' work, and gives the number of its first chunk. False without memory. The bus
 * must be given its half in the same order. */
bool staging_add(struct staging *s, const struct transfer *transfer, uint32_t *first_chunk);

/* For a copy that is not staged: the threads empty the caches of its host side, ahead of the bus.
 * That changes only its speed, so the bus does not wait for them. */
void staging_flush(struct staging *s, const struct transfer *transfer);

/* Abandons all flushes. Once it returns, their memory may be unmapped. */
void staging_end_flushes(void);

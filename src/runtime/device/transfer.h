/* One copy between the host and a device. */
#pragma once

#include "runtime/machine/gpu.h"
#include "runtime/matrix/dirty.h"
#include "runtime/matrix/items.h"

/* `runs` runs of `run_bytes` bytes on each side. The device's side is called its image. */
struct transfer {
    enum direction direction;
    char *host, *device;
    int64_t host_pitch, device_pitch, run_bytes, runs;
    /* Staged even if page-locked: the bus moves packed chunks faster than strided columns. */
    bool wants_packing;
    /* The bus reaches what is in the cores' own caches at a sixth of its rate. */
    bool may_be_cached; /* the host's side */
    bool is_brief; /* of a call so small that its staged bytes would all stay in those caches */
    const struct items *scattered; /* if not NULL, the host's side of the one run is these */
    bool has_gaps; /* what lies between the device's runs is not Yoke's, so it cannot be staged */
    /* Then only `part` of the target is written. A run, or one of an item, is a column. */
    bool is_partial;
    struct dirty part;
    int64_t element_bytes;
};

/* Between items and their packed image. They must outlast the copy. */
struct transfer transfer_of_items(enum direction direction, const struct items *items, char *image);

static inline int64_t transfer_image_bytes(const struct transfer *transfer)
{
    return transfer->device_pitch * transfer->runs;
}

/* From its first byte on the host to its last. It is not scattered. */
static inline int64_t transfer_host_extent(const struct transfer *transfer)
{
    return (transfer->runs - 1) * transfer->host_pitch + transfer->run_bytes;
}

/* The largest rectangle that follows the first `done` bytes, and has at most that extent. It is
 * whole runs, or a part of one. The transfer is neither scattered nor partial. */
struct transfer transfer_part(const struct transfer *transfer, int64_t done, int64_t extent);

/* Whether it takes a copy for each stretch. If not, transfer_rectangle describes it. */
bool transfer_is_ragged(const struct transfer *transfer);

/* What is copied, as a transfer that is not partial. */
struct transfer transfer_rectangle(const struct transfer *transfer);

/* Calls `visit` for each stretch of host memory that is copied, within those bytes of the image. */
typedef void stretch_visitor(char *host, int64_t image_at, int64_t bytes, const void *context);
void transfer_visit(const struct transfer *transfer, struct span image, stretch_visitor *visit,
                    const void *context);

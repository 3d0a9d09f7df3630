/* The pageable matrices that may be page-locked in place just now, by address. Each is cut into
 * pieces, since a copy can begin only when its lock is complete. */
#pragma once

#include "runtime/machine/gpu.h"

#include <pthread.h>
#include <sys/queue.h>

struct lock_piece {
    char *start;
    int64_t bytes;
    bool is_locked;                        /* changed under both locks */
    void *last_copy[MAX_GPUS][DIRECTIONS]; /* CUDA's events, while it is locked */

    /* Under the locker's lock. */
    bool is_refused;
    int copies;                     /* of tiles that meet it, submitted and not yet done */
    int64_t traffic;                /* their bytes within it */
    int64_t needed_at, last_upload; /* the numbers of the first of them, and of the last going up */
};

struct lock_region {
    LIST_ENTRY(lock_region) in_table;
    char *start, *end;
    int64_t piece_bytes, piece_count;

    /* Under the locker's lock. */
    int leases, open_leases; /* an open one may add copies */
    double expected_density; /* traffic for each byte, by the open ones' plans */
    bool is_written;         /* results come back to it */
    bool is_blank;           /* an output whose pages may not exist yet */

    bool is_examined, is_anonymous; /* the locker's own */

    struct lock_piece pieces[];
};

/* The table changes under locker.lock and this one. A copy holds this one from its look at the
 * table until it is queued. Otherwise it could mistake a piece that has just been locked for the
 * program's own page-locked memory. */
extern pthread_rwlock_t lock_table_lock;
extern LIST_HEAD(lock_regions, lock_region) lock_regions;

#define FOR_EACH_PIECE(name, region)                                                               \
    for (struct lock_piece * (name) = (region)->pieces;                                            \
         (name) < (region)->pieces + (region)->piece_count; (name)++)

/* Finds or adds the region for that memory. NULL without memory, or if it overlaps another. */
struct lock_region *lock_region_for(char *data, int64_t bytes, int64_t smallest_piece);
void lock_region_remove(struct lock_region *region);

void lock_piece_mark(struct lock_piece *piece, bool is_locked);

/* Whether it is private and writable, and belongs to no file. */
bool lock_region_is_anonymous(const struct lock_region *region);

/* False if locking it would make the kernel allocate pages. */
bool lock_piece_has_own_pages(const struct lock_piece *piece);

bool lock_table_meets(const char *start, int64_t bytes);

/* The locked piece at that address, or NULL. The answer holds for that many bytes. */
struct lock_piece *lock_table_find(const char *address, int64_t *bytes);

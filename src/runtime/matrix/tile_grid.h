/* A matrix's tiles while it is lent to the engine. They are used under submit_lock. */
#pragma once

#include "access_queue.h"
#include "dirty.h"
#include "items.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

/* StarPU spends several KiB on each. */
enum { MAX_TILES = 1 << 20 };

/* One copy of a tile, column-major. */
struct tile_data {
    char *data;
    int64_t rows, cols, ld, element_bytes;
    bool wants_packing, may_be_cached; /* see struct transfer */
    struct items items; /* of a chunk. On a device the tile is a column of bytes: their image. */
    char *on_device;    /* its home, if that is there. Then no copy is packed. */
    struct tile *tile;
    bool is_home;
    bool is_absent; /* its GPU had no memory for it, so its values are in the host's copy */
};

struct tile {
    const struct storage *storage;     /* this and the next two are set on first use */
    struct _starpu_data_state *handle; /* NULL in the child of a fork */
    struct tile_data on_host;
    struct dirty dirty;           /* it only grows, and only under a task that writes the tile */
    atomic_bool is_zeros_at_home; /* and so on a GPU too, unless it is dirty */
    bool is_saved;                /* see task_fallback.c */
    struct access_counts issued, passed; /* see executor_forked.c */
    struct fetch *uploads;               /* that are on their way; see transfers.c */
    struct sharers *sharers;             /* owned, or NULL; see tile_sharing.h */
    bool at_home_on_gpu;
    uint8_t expected_on; /* the GPUs, once the tasks submitted so far have run */
    uint8_t owner;       /* the GPU that writes it, for the operation numbered below */
    uint64_t owned_for;
    struct resident *residents;           /* its entries in an eviction plan */
    atomic_ulong writes;                  /* tasks submitted so far that write it */
    uint64_t last_task;                   /* the number of the last one that uses it */
    int buffer;                           /* its place among that task's tiles */
    uint64_t used_in_job, written_in_job; /* see fusion.c */
    int place_in_job;
    uint64_t last_writer;      /* the number of the operation that last wrote it */
    struct tile *next_written; /* by that operation */
};

struct grid {
    struct storage *storage; /* a reference, since the tiles point into it */
    struct shape tile, count;
    bool is_block_cyclic; /* a proxy, with only the tile edges of its storage's distribution */
    struct cuts chunks;   /* of a batch or a sparse matrix; see chunks.h */
    struct item *parts;   /* of a sparse matrix's arrays, for each chunk */
    atomic_bool checked;  /* its indices have been found good */
    struct grid *next_to_retire;
    LIST_ENTRY(grid) among_residents;
    bool blank;          /* what has not been written is never used, so need not be uploaded */
    bool began_as_zeros; /* so a GPU need not upload what has not been written */
    bool wants_packing;  /* for the tiles registered from now on; see struct transfer */

    /* What the operations planned so far will have led to. */
    bool has_met_gpu, mostly_on_gpu, mostly_not_on_host;
    double written_until, used_until; /* deadlines */

    struct tile tiles[];
};

int64_t grid_tile_count(const struct storage *storage, struct shape tile);

/* NULL without memory. */
struct grid *grid_new(struct storage *storage, struct shape tile);

/* Under order_lock. The planner frees it, since that calls StarPU. */
void grid_retire(struct grid *grid);
extern struct grid *retired_grids;
extern pthread_cond_t work_for_planner;

/* Of one that was at rest when this process was forked. */
bool grid_is_on_host(const struct grid *grid);

/* The shape of a whole tile, as seen through the view's flags. */
struct shape grid_tile_seen(struct view view);

/* How many tiles the view meets, down and across the storage; and in all, which for a batch is
 * all its chunks. */
struct shape grid_extent(struct view view);
int64_t grid_tiles_under(struct view view);

/* How many rows of the view, from `row` on, lie in one tile if the view is long enough. */
int64_t grid_rows_to_edge(struct view view, int64_t row);

/* How many tiles are above it in the storage, and how many to its left. */
static inline struct shape grid_position(const struct grid *grid, const struct tile *tile)
{
    int64_t index = tile - grid->tiles;
    return (struct shape){index % grid->count.rows, index / grid->count.rows};
}

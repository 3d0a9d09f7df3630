/* A proxy for a distributed matrix, which tracks the copies of its tiles on every rank. */
#pragma once

#include "runtime/matrix/cyclic_tiles.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/request.h"
#include "runtime/task/scratch.h"

enum { PACK_BUFFERS = 3 };

struct proxy {
    struct storage whole;  /* what the algorithm sees; first, for proxy_of */
    struct storage *local; /* this rank's part */
    struct swaps *swaps;   /* if its rows are swapped */

    /* NULL unless it is narrow scratch, which every rank has room for, and whose tiles migrate to
     * the tasks that write them. For each tile: 1 + the last such rank, or 0. */
    int *writers;

    /* Each rank has an LRU cache of remote tiles. Every rank simulates all the caches, so a sender
     * knows what to send without being asked. */
    struct view slots;
    struct copy **copies;     /* of each tile */
    struct copies *lru_lists; /* each rank's slots, least recently used first */

    /* See regroup.c. An output is regrouped in place, but an input's array must not be written. */
    bool is_in_blocks;
    struct view pack_buffers;
    int64_t packs;
};

/* NULL for a local matrix, which counts as replicated, and for a view without storage. */
static inline struct proxy *proxy_of(struct view view)
{
    return view.storage && view.storage->grid->is_block_cyclic ? (struct proxy *)view.storage
                                                               : NULL;
}

/* Each of its tiles has a fixed owner. */
static inline bool is_shared_out(struct view view)
{
    return proxy_of(view) && !proxy_of(view)->writers;
}

static inline const struct distribution *distribution_of(struct view view)
{
    return &view.storage->distribution;
}

static inline const struct axis *axis_of_rows(struct view view)
{
    return view.transposed ? &distribution_of(view)->cols : &distribution_of(view)->rows;
}

static inline bool is_me(const struct dag *dag, int rank)
{
    return rank == dag->request->communicator->rank;
}

/* Both last as long as the operation. Out of memory, they fail it and return NULL. */
struct proxy *proxy_new(struct dag *dag, struct storage *local, const struct distribution *layout);
struct proxy *proxy_new_migrating(struct dag *dag, yoke_type type, struct axis rows,
                                  struct axis cols);

struct view proxy_tile(struct proxy *proxy, struct shape tile);

/* The tile rows of its storage that the view overlaps. */
struct span proxy_tile_rows(struct view view);

/* The owner of the view's first element; if it is replicated, the one in `near`'s grid column. */
int proxy_owner(struct view view, int near);

/* The owner of the tile that many below the view's first. */
int proxy_owner_below(struct view view, int64_t tiles);

/* This rank's part of the view, in the tiled layout. A view of no proxy passes through. */
struct view proxy_local(struct view view);

/* Sends a view that lies within a tile to that rank, and returns its place there. The slot stays
 * valid through at least one more call. */
struct view proxy_fetch(struct dag *dag, struct view view, int rank);

/* Before that rank writes the view: if it is of migrating scratch, brings its tiles there. With
 * `replaces`, one that it covers need not be sent. */
void proxy_migrate(struct dag *dag, struct view view, int rank, bool replaces);

/* Invalidates the cached copies of the view's tiles. */
void proxy_note_write(struct view view);

/* regroup.c: assembles a tile that spans several ranks' blocks on that rank, in `to`. */
void regroup_tile(struct dag *dag, struct view tile, int rank, struct view to);

/* Overwrites each rank's blocks with its tiles, or with `back` the reverse, in every round of tiles
 * that overlaps that part of the view. */
void regroup_in_place(struct dag *dag, struct view view, yoke_uplo part, bool back);

/* A stand-in for a distributed matrix, and the copies of its tiles that each rank holds. */
#ifndef YOKE_SPREAD_H
#define YOKE_SPREAD_H

#include "runtime/matrix/cyclic_tiles.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/request.h"
#include "runtime/task/scratch.h"

enum { CRATES = 3 };

struct spread {
    struct storage whole;  /* what the algorithm sees; first, so that its views lead back here */
    struct storage *share; /* this rank's */
    int *writers; /* of scratch, which any rank has room for: the one that last wrote each tile */

    /* Each rank has a window of slots, and gives a tile that arrives the one that it used longest
     * ago. All ranks play all the windows through, so that a sender knows what is needed. */
    struct view slots;
    struct copy **copies;  /* of each tile */
    struct copies *orders; /* each rank's slots, in the order of use */

    /* See regroup.h. An output is regrouped in place, but an input's array must not be written. */
    bool is_in_pieces;
    struct view crates;
    int64_t crates_used;
};

static inline struct spread *spread_of(struct view view)
{
    return (struct spread *)view.storage;
}

static inline const struct distribution *distribution_of(struct view view)
{
    return &view.storage->distribution;
}

static inline bool is_me(const struct dag *dag, int rank)
{
    return rank == dag->request->communicator->rank;
}

/* Both last as long as the operation. Without memory they fail it, and give NULL. */
struct spread *spread_new(struct dag *dag, struct storage *share, int64_t slots);
struct spread *spread_new_scratch(struct dag *dag, yoke_type type, struct axis rows,
                                  struct axis cols);

struct view spread_tile(struct spread *spread, struct shape tile);

/* The tiles down the view's storage that it meets. */
struct span spread_tiles_down(struct view view);

/* The rank that has the view's first element. Of several, the one in line with `near`. */
int spread_holder(struct view view, int near);

/* This rank's elements of the view, when it holds its tiles. It passes on one that is not used. */
struct view spread_share(struct view view);

/* Brings a view that lies within a tile to that rank, and says where it is there. Its slot lasts
 * through at least one more call. */
struct view spread_fetch(struct dag *dag, struct view view, int rank);

/* The view is one tile wide. The copies of its tiles are stale from here on. */
void spread_note_write(struct view view, int rank);

#endif

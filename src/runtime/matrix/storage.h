/* The memory behind a matrix and its views, and what Yoke knows about it. */
#pragma once

#include "access_queue.h"
#include "distribution.h"
#include "footprint.h"
#include "runtime/base/failure.h"
#include "runtime/future/item_errors.h"
#include "view.h"

enum form { DENSE, BATCH, SPARSE };

/* The arrays of a sparse matrix, in the order of its items. */
enum { ROW_STARTS, COLUMNS, VALUES, SPARSE_ARRAYS };

struct storage {
    struct address_range range; /* first, so that the index leads back here */
    atomic_long references;
    enum form form;
    yoke_type type;
    int64_t rows, cols; /* in a batch, the most that an item has */
    int64_t ld;
    char *data;
    bool owned;      /* by Yoke: never copied back, and freed with the storage */
    bool is_scratch; /* an operation's own */
    bool is_zeros;   /* as yoke_new has made it, until its first tiles take that over */

    /* The caller's device memory. `data` and `items` are then a shadow of it for the cores, with
     * the same layout, whose pages exist only once they are used. */
    char *on_device;
    int device; /* CUDA's number for the GPU that has it */

    /* A dense matrix is one item, and so is a batch of stride 0. A sparse one's are bytes. */
    struct items items; /* it owns their list */
    int64_t count;      /* 1 unless it is a batch */
    bool mixed;         /* the items differ in size */
    struct footprint footprint;
    struct clash clash;

    /* If it has a communicator, this is a rank's share. Handles and a call's arguments then have
     * views of the whole matrix, and operands and tasks have views of the share. */
    struct distribution distribution;

    yoke_type index_type; /* these three are a sparse matrix's */
    int base;
    int64_t nonzeros;

    /* The rest is under order_lock. */
    bool kept, unwrapped;
    bool counts_as_dropped; /* in storage_dropped_bytes */
    bool is_abandoned;      /* at exit, to operations that would not end in time */
    bool freed;             /* by yoke_free, in part at least */
    bool known_unshared;    /* no other wrap has elements in common with it */
    int borrowers;          /* unfinished operations that use the elements, not just the error */
    int waiters;
    unsigned generation;          /* of its tiles, if it has any; see fork.h */
    struct address_range **index; /* the one of wraps.c that it is in, or NULL */
    struct access_queue accesses;
    struct failure *error;           /* the sticky error, as of the last writer that committed */
    struct failure *item_error;      /* likewise, of the first item that has failed by itself */
    struct item_errors *item_errors; /* for the tasks of the operations that have begun */
    bool may_have_failed; /* it has an error, or may well get one from a pending writer */

    /* From calls that could not be queued. Only later operations see it, and the first of those
     * that writes makes it the sticky error. */
    struct failure *error_to_come;
    uint64_t comes_at, clearable_from; /* the orders of the first and the last such call */

    /* Set by the planner during an operation, and taken away only between operations. */
    struct grid *grid;
};

struct yoke_matrix {
    struct view view;
    struct failure *defect; /* why its constructor failed; then there is no storage */
    struct storage
        *meant_for; /* a reference, in a view with a defect: writing that gives this an error */
    bool is_view;
    struct view
        in_items; /* from yoke_as_column: the 1 x 1 of each item. `view` has a row for each. */
    struct communicator *communicator; /* if it is distributed, or was meant to be */
};

/* With all its items, if it is a batch or was made from one. */
static inline struct view view_of_items(const yoke_matrix *matrix)
{
    return matrix->in_items.storage ? matrix->in_items : matrix->view;
}

/* Describes `count` items, the stride apart. With a count of 1 it is a dense matrix. */
struct storage storage_strided(yoke_type type, struct item first, int64_t stride, int64_t count);

/* From the first element of a dense matrix or a strided batch to the end of the last. */
int64_t storage_extent(const struct storage *storage);

/* All give NULL without memory. The first takes over the description's list of items. In a task it
 * also gives NULL, and sets `would_wait`, if it would have to wait. For device memory, the
 * description has the device address in `data` too. */
struct storage *storage_wrap(const struct storage *description, bool *would_wait);
struct storage *storage_of_zeros(yoke_type type, int64_t rows, int64_t cols, int64_t count);
struct storage *storage_for_scratch(yoke_type type, int64_t rows, int64_t cols, bool zeroed);

struct storage *storage_ref(struct storage *storage);
void storage_unref(struct storage *storage);

/* Waits for the operations on it, and gives a reference to its sticky error. With `unwrap`, no more
 * may follow. False, with nothing done, where a task would have to wait. */
bool storage_wait(struct storage *storage, bool unwrap, struct failure **error);

/* No more operations may follow. It stays among the wraps until those so far have finished. */
void storage_drop(struct storage *storage);

/* Under order_lock: of Yoke's own matrices that have been dropped, but still have operations. */
int64_t storage_dropped_bytes(void);

/* Likewise: it is left out of those from now on. */
void storage_uncount_dropped(struct storage *storage);

/* Waits until no wrap of that memory is lent, and has later operations on them refused. False, with
 * nothing done, where a task would have to wait. */
bool storage_reclaim(void *memory, int64_t bytes);

bool storage_is_unwrapped(const struct storage *storage);
bool storage_is_lent(const struct storage *storage);
/* Whether it still has those tiles, and no operation has it. */
bool storage_is_resting(const struct storage *storage, const struct grid *grid);

void storage_keep(struct storage *storage, bool keep);

/* Under order_lock, after an operation: the caller may be getting the memory back. */
void storage_after_use(struct storage *storage);

/* Likewise, before an operation: tiles from before a fork are the parent's StarPU's. */
void storage_drop_inherited_tiles(struct storage *storage);

/* Likewise, though later operations have been submitted: none of those has begun. */
void storage_forget_tiles(struct storage *storage, bool was_kept);

/* The sticky error that the operation with that number sees. */
static inline struct failure *storage_error(const struct storage *storage, uint64_t order)
{
    return storage->error || order < storage->comes_at ? storage->error : storage->error_to_come;
}

/* Where the device has what the shadow has at that address. NULL for host memory. */
static inline char *address_on_device(const struct storage *storage, const char *in_shadow)
{
    return storage->on_device ? storage->on_device + (in_shadow - storage->data) : NULL;
}

/* A batch of stride 0: all its items are one. */
static inline bool is_repeated(const struct storage *storage)
{
    return storage->items.count < storage->count;
}

static inline struct view whole(struct storage *storage)
{
    return (struct view){.storage = storage, .rows = storage->rows, .cols = storage->cols};
}

/* Of a dense matrix, on the host. */
struct address_range range_under(struct view view);

/* A view of a batch, with the size that it has in that item. */
static inline struct view view_in_item(struct view view, int64_t item)
{
    if (view.storage && view.storage->mixed) { /* such a batch has no views but the whole */
        const struct item *size = &view.storage->items.list[item];
        view.rows = view.transposed ? size->cols : size->rows;
        view.cols = view.transposed ? size->rows : size->cols;
    }
    return view;
}

bool views_overlap(struct view a, struct view b);

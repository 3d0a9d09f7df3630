/* The memory behind a matrix and its views, and what Yoke knows about it. */
#ifndef YOKE_STORAGE_H
#define YOKE_STORAGE_H

#include "failure.h"
#include "region.h"
#include "turns.h"
#include "view.h"

struct storage {
    struct region region; /* first, so that the index leads back here */
    atomic_long references;
    yoke_type type;
    int64_t rows, cols, ld;
    char *data;
    bool owned; /* by Yoke: never copied back, and freed with the storage */

    /* The rest is under order_lock. */
    bool kept, unwrapped;
    int sharers;   /* other wraps with elements in common */
    int borrowers; /* unfinished operations that use the elements, not just the mark */
    int waiters;
    struct turns turns;
    struct failure *mark;    /* as of the last writer that settled */
    bool doubtful;           /* marked, or likely enough to be once its writers have settled */
    uint64_t clearable_from; /* operations submitted earlier than this leave the mark alone */

    /* Set by a submitter during an operation, and taken away only between operations. */
    struct grid *grid;
};

struct yoke_matrix {
    struct view view;
    struct failure *defect; /* why its constructor failed; then there is no storage */
    bool is_view;
};

/* Both give NULL without memory. */
struct storage *storage_wrap(yoke_type type, int64_t rows, int64_t cols, void *data, int64_t ld);
struct storage *storage_of_zeros(yoke_type type, int64_t rows, int64_t cols);

struct storage *storage_hold(struct storage *storage);
void storage_drop(struct storage *storage);

/* Waits for the operations on it, and returns its mark, held. With `unwrap`, no more may follow. */
struct failure *storage_wait(struct storage *storage, bool unwrap);

bool storage_is_unwrapped(const struct storage *storage);
void storage_keep(struct storage *storage, bool keep);

/* Under order_lock, after an operation: the caller may be getting the memory back. */
void storage_after_use(struct storage *storage);

static inline struct view whole(struct storage *storage)
{
    return (struct view){.storage = storage, .rows = storage->rows, .cols = storage->cols};
}

bool views_overlap(struct view a, struct view b);

#endif

/* Lending memory to the engine and taking it back. */
#include "storage.h"

#include "future.h"
#include "submitter.h"
#include "types.h"

#include <stdlib.h>

/* Every live wrap that is not empty, under order_lock. */
static struct region *wraps;

static struct storage *storage_new(yoke_type type, int64_t rows, int64_t cols, void *data,
                                   int64_t ld)
{
    struct storage *storage = malloc(sizeof *storage);
    if (!storage)
        return NULL;
    int64_t bytes = element_bytes(type);
    *storage = (struct storage){.region = {.start = (intptr_t)data,
                                           .run_bytes = rows * bytes,
                                           .runs = cols,
                                           .pitch = ld * bytes},
                                .references = 1,
                                .type = type,
                                .rows = rows,
                                .cols = cols,
                                .ld = ld,
                                .data = data};
    return storage;
}

struct storage *storage_of_zeros(yoke_type type, int64_t rows, int64_t cols)
{
    /* The pages of a large calloc cost nothing until a core or a copy writes them. */
    void *data = calloc(larger(1, rows * cols), element_bytes(type));
    struct storage *storage = data ? storage_new(type, rows, cols, data, larger(1, rows)) : NULL;
    if (storage)
        storage->owned = true;
    else
        free(data);
    return storage;
}

struct storage *storage_hold(struct storage *storage)
{
    storage->references++;
    return storage;
}

void storage_drop(struct storage *storage)
{
    if (--storage->references > 0)
        return;
    failure_drop(storage->mark);
    if (storage->owned)
        free(storage->data);
    free(storage);
}

static bool is_indexed(struct storage *storage)
{
    return !storage->owned && !is_empty(whole(storage));
}

static void wait_for_change(struct storage *storage)
{
    storage->waiters++;
    order_wait(&order_progress, FOREVER);
    storage->waiters--;
}

static void find_written(struct region *region, void *found)
{
    struct storage *other = (struct storage *)region;
    if (writes_pending(&other->turns, FINISHED))
        *(struct storage **)found = other;
}

static void add_sharer(struct region *region, void *newcomer)
{
    struct storage *storage = newcomer, *other = (struct storage *)region;
    storage->sharers++;
    other->sharers++;
    if (other->mark && !storage->mark) {
        storage->mark = failure_hold(other->mark);
        storage->doubtful = true;
    }
}

static void remove_sharer(struct region *region, void *unused)
{
    (void)unused;
    ((struct storage *)region)->sharers--;
}

struct storage *storage_wrap(yoke_type type, int64_t rows, int64_t cols, void *data, int64_t ld)
{
    struct storage *storage = storage_new(type, rows, cols, data, ld);
    if (!storage || !is_indexed(storage))
        return storage;
    pthread_mutex_lock(&order_lock);
    /* Writes are refused once elements are shared, so only those already submitted can race. */
    for (;;) {
        struct storage *written = NULL;
        region_visit_overlaps(wraps, &storage->region, find_written, &written);
        if (!written)
            break;
        wait_for_change(storage_hold(written));
        storage_drop(written);
    }
    region_visit_overlaps(wraps, &storage->region, add_sharer, storage);
    region_insert(&wraps, &storage->region);
    pthread_mutex_unlock(&order_lock);
    return storage;
}

void storage_after_use(struct storage *storage)
{
    if (storage->waiters)
        pthread_cond_broadcast(&order_progress);
    /* The caller may now change the memory, so no copy of a tile may outlive this moment. */
    bool resident = (storage->kept || storage->owned) && !storage->unwrapped;
    if (!resident && storage->borrowers == 0 && storage->grid) {
        submitter_retire(storage->grid);
        storage->grid = NULL;
    }
}

struct failure *storage_wait(struct storage *storage, bool unwrap)
{
    pthread_mutex_lock(&order_lock);
    storage->unwrapped |= unwrap;
    while (in_use(&storage->turns))
        wait_for_change(storage);
    storage_after_use(storage);
    if (unwrap && is_indexed(storage)) {
        region_remove(&wraps, &storage->region);
        region_visit_overlaps(wraps, &storage->region, remove_sharer, NULL);
    }
    struct failure *mark = failure_hold(storage->mark);
    pthread_mutex_unlock(&order_lock);
    return mark;
}

bool storage_is_unwrapped(const struct storage *storage)
{
    pthread_mutex_lock(&order_lock);
    bool unwrapped = storage->unwrapped;
    pthread_mutex_unlock(&order_lock);
    return unwrapped;
}

void storage_keep(struct storage *storage, bool keep)
{
    pthread_mutex_lock(&order_lock);
    storage->kept = keep;
    storage_after_use(storage);
    pthread_mutex_unlock(&order_lock);
}

bool views_overlap(struct view a, struct view b)
{
    if (a.storage != b.storage || is_empty(a) || is_empty(b))
        return false;
    a = as_stored(a);
    b = as_stored(b);
    return a.stored_row < b.stored_row + b.rows && b.stored_row < a.stored_row + a.rows &&
           a.stored_col < b.stored_col + b.cols && b.stored_col < a.stored_col + a.cols;
}

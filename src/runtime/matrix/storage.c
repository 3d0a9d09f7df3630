/* Lending memory to the engine and taking it back. */
#include "storage.h"

#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"
#include "runtime/base/reserve.h"
#include "runtime/base/types.h"
#include "runtime/future/order.h"
#include "tile_grid.h"
#include "wraps.h"

#include <stdlib.h>
#include <sys/mman.h>

static int64_t dropped_bytes; /* under order_lock */

struct storage storage_strided(yoke_type type, struct item first, int64_t stride, int64_t count)
{
    first.ld = larger(1, first.ld);
    return (struct storage){.form = count == 1 ? DENSE : BATCH,
                            .type = type,
                            .rows = first.rows,
                            .cols = first.cols,
                            .ld = first.ld,
                            .data = first.data,
                            .items = {.count = stride == 0 ? smaller(1, count) : count,
                                      .element_bytes = element_bytes(type),
                                      .first = first,
                                      .stride = stride},
                            .count = count};
}

int64_t storage_extent(const struct storage *storage)
{
    const struct items *items = &storage->items;
    if (items->count == 0 || storage->rows == 0 || storage->cols == 0)
        return 0;
    return ((items->count - 1) * items->stride + (storage->cols - 1) * storage->ld +
            storage->rows) *
           items->element_bytes;
}

static bool add_shadow(struct storage *storage)
{
    char *shadow = mmap(NULL, storage_extent(storage), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    storage->data = storage->items.first.data = shadow == MAP_FAILED ? NULL : shadow;
    return storage->data;
}

static struct storage *storage_new(const struct storage *description)
{
    struct storage *storage = (description->is_scratch ? reserve_malloc : malloc)(sizeof *storage);
    if (storage) {
        *storage = *description;
        storage->references = 1;
        storage->generation = fork_generation();
    }
    return storage;
}

/* It takes over the memory, which may be NULL. */
static struct storage *storage_owning(yoke_type type, struct item first, int64_t count,
                                      bool is_scratch)
{
    first.ld = first.rows;
    struct storage description =
        storage_strided(type, first, larger(1, first.rows * first.cols), count);
    description.owned = true;
    description.is_scratch = is_scratch;
    struct storage *storage = first.data ? storage_new(&description) : NULL;
    if (!storage)
        free(first.data);
    return storage;
}

struct storage *storage_of_zeros(yoke_type type, int64_t rows, int64_t cols, int64_t count)
{
    /* The pages of a large calloc cost nothing until a core or a copy writes them. */
    char *data = calloc(larger(1, rows * cols * count), element_bytes(type));
    struct storage *storage =
        storage_owning(type, (struct item){.data = data, .rows = rows, .cols = cols}, count, false);
    if (storage)
        storage->is_zeros = true;
    return storage;
}

struct storage *storage_for_scratch(yoke_type type, int64_t rows, int64_t cols, bool zeroed)
{
    int64_t elements = larger(1, rows * cols);
    char *data = zeroed ? reserve_calloc(elements, element_bytes(type))
                        : reserve_malloc(elements * element_bytes(type));
    return storage_owning(type, (struct item){.data = data, .rows = rows, .cols = cols}, 1, true);
}

struct storage *storage_ref(struct storage *storage)
{
    storage->references++;
    return storage;
}

static void storage_free(struct storage *storage)
{
    failure_unref(storage->error);
    failure_unref(storage->error_to_come);
    failure_unref(storage->item_error);
    item_errors_unref(storage->item_errors);
    free((void *)storage->items.list);
    free(storage->footprint.list);
    if (storage->owned)
        free(storage->data);
    else if (storage->on_device && storage->data)
        munmap(storage->data, storage_extent(storage));
    free(storage);
}

void storage_unref(struct storage *storage)
{
    if (--storage->references == 0)
        storage_free(storage);
}

static void wait_for_change(struct storage *storage)
{
    storage->waiters++;
    order_wait_as_caller(&order_progress, FOREVER);
    storage->waiters--;
}

struct storage *storage_wrap(const struct storage *description, bool *would_wait)
{
    struct storage *storage = order_is_stuck ? NULL : storage_new(description);
    if (!storage || !footprint_of(&storage->items, &storage->footprint, &storage->clash)) {
        free((void *)description->items.list);
        free(storage);
        return NULL;
    }
    if (storage->on_device && !add_shadow(storage)) { /* the footprint is the device's */
        storage_free(storage);
        return NULL;
    }
    if (storage->footprint.count == 0)
        return storage;
    pthread_mutex_lock(&order_lock);
    *would_wait = yoke_in_task() && wraps_find_written(storage);
    if (*would_wait) {
        pthread_mutex_unlock(&order_lock);
        storage_free(storage);
        return NULL;
    }
    /* Writes are refused once elements are shared, so only those already submitted can race. */
    for (struct storage *written;
         (written = wraps_find_written(storage)) && !written->is_abandoned;) {
        wait_for_change(storage_ref(written));
        storage_unref(written);
    }
    wraps_add(storage);
    pthread_mutex_unlock(&order_lock);
    return storage;
}

void storage_drop_inherited_tiles(struct storage *storage)
{
    /* Within a generation the planner may be making or freeing the tiles, without the lock. */
    if (storage->generation == fork_generation())
        return;
    storage->generation = fork_generation();
    const struct grid *grid = storage->grid;
    if (!grid)
        return;
    if (storage->owned && !storage->error && !grid_is_on_host(grid)) {
        storage->error = failure_by_fork();
        storage->may_have_failed = true;
    }
    storage->grid = NULL;
    storage->references--; /* the grid's, which is not the last */
}

static void retire_tiles(struct storage *storage)
{
    storage_drop_inherited_tiles(storage);
    if (storage->grid)
        grid_retire(storage->grid);
    storage->grid = NULL;
}

void storage_forget_tiles(struct storage *storage, bool was_kept)
{
    if (!(was_kept && storage->kept) && !storage->owned)
        retire_tiles(storage);
}

void storage_after_use(struct storage *storage)
{
    if (storage->waiters)
        wake_all(&order_progress);
    /* The caller may now change the memory, so no copy of a tile may outlive this moment. */
    bool resident = (storage->kept || storage->owned) && !storage->unwrapped;
    if (!resident && storage->borrowers == 0)
        retire_tiles(storage);
    if (!storage->unwrapped || in_use(&storage->accesses))
        return;
    wraps_remove(storage);
    storage_uncount_dropped(storage);
}

void storage_uncount_dropped(struct storage *storage)
{
    dropped_bytes -= storage->counts_as_dropped ? storage_extent(storage) : 0;
    storage->counts_as_dropped = false;
}

int64_t storage_dropped_bytes(void)
{
    return dropped_bytes;
}

void storage_drop(struct storage *storage)
{
    if (order_is_stuck) {
        storage_ref(storage); /* it stays among the wraps */
        return;
    }
    pthread_mutex_lock(&order_lock);
    storage->unwrapped = true;
    storage->counts_as_dropped = storage->owned;
    dropped_bytes += storage->owned ? storage_extent(storage) : 0;
    storage_after_use(storage);
    pthread_mutex_unlock(&order_lock);
}

bool storage_wait(struct storage *storage, bool unwrap, struct failure **error)
{
    if (order_is_stuck) {
        storage_ref(storage); /* it stays among the wraps */
        *error = failure_by_exit();
        exit_hold_back();
        return true;
    }
    pthread_mutex_lock(&order_lock);
    if (yoke_in_task() && in_use(&storage->accesses)) {
        pthread_mutex_unlock(&order_lock);
        return false;
    }
    storage->unwrapped |= unwrap;
    while (in_use(&storage->accesses) && !storage->is_abandoned)
        wait_for_change(storage);
    storage_after_use(storage);
    if (unwrap)
        wraps_remove(storage);
    *error = storage_error(storage, UINT64_MAX);
    *error = in_use(&storage->accesses) ? failure_by_exit()
                                        : failure_ref(*error ? *error : storage->item_error);
    pthread_mutex_unlock(&order_lock);
    if (*error && (*error)->status == YOKE_CANCELLED)
        exit_hold_back();
    return true;
}

bool storage_reclaim(void *memory, int64_t bytes)
{
    const struct footprint all =
        footprint_of_item((struct item){.data = memory, .rows = bytes, .cols = 1, .ld = bytes}, 1);
    if (order_is_stuck)
        return true;
    pthread_mutex_lock(&order_lock);
    bool may = !yoke_in_task() || !wraps_find_over(&all, true);
    for (struct storage *storage; may && (storage = wraps_find_over(&all, false));) {
        storage_ref(storage)->freed = true;
        while (storage->borrowers > 0 && !storage->is_abandoned)
            wait_for_change(storage);
        storage->kept = false;
        storage_after_use(storage);
        wraps_remove(storage); /* a later allocation may get the same addresses */
        storage_unref(storage);
    }
    pthread_mutex_unlock(&order_lock);
    return may;
}

bool storage_is_unwrapped(const struct storage *storage)
{
    pthread_mutex_lock(&order_lock);
    bool unwrapped = storage->unwrapped;
    pthread_mutex_unlock(&order_lock);
    return unwrapped;
}

bool storage_is_lent(const struct storage *storage)
{
    pthread_mutex_lock(&order_lock);
    bool lent = storage->borrowers > 0;
    pthread_mutex_unlock(&order_lock);
    return lent;
}

bool storage_is_resting(const struct storage *storage, const struct grid *grid)
{
    pthread_mutex_lock(&order_lock);
    bool resting = storage->borrowers == 0 && storage->grid == grid;
    pthread_mutex_unlock(&order_lock);
    return resting;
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

struct address_range range_under(struct view view)
{
    const struct storage *storage = view.storage;
    int64_t bytes = element_bytes(storage->type);
    view = as_stored(view);
    return (struct address_range){.start =
                                      (intptr_t)storage->data +
                                      (view.stored_row + view.stored_col * storage->ld) * bytes,
                                  .run_bytes = view.rows * bytes,
                                  .runs = view.cols,
                                  .pitch = storage->ld * bytes};
}

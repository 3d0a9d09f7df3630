/* Finds the wraps that share elements. An index finds candidates by their bounds, and their
 * footprints then decide.
 *
 * Thousands may share one array, so nothing may visit them all. A wrap is therefore in one of three
 * indexes. It is ACTIVE from when it is made or written until another is wrapped over it. Then it
 * is FAILED if it has a sticky error, or else QUIET, until it is written again. */
#include "wraps.h"

enum { ACTIVE, FAILED, QUIET, INDEXES };
static struct address_range *indexes[INDEXES];

typedef bool wrap_test(const struct storage *other, const struct footprint *bytes);

struct search {
    const struct footprint *bytes;
    const struct storage *except;
    wrap_test *test; /* or NULL */
};

static bool matches(const struct address_range *range, const void *context)
{
    const struct search *search = context;
    const struct storage *other = (const struct storage *)range;
    return other != search->except && footprints_overlap(search->bytes, &other->footprint) &&
           (!search->test || search->test(other, search->bytes));
}

static struct storage *find_in(int index, struct search search)
{
    if (search.bytes->count == 0)
        return NULL;
    struct address_range bounds = footprint_bounds(search.bytes);
    return (struct storage *)range_find(indexes[index], &bounds, matches, &search);
}

static struct storage *find(struct search search)
{
    struct storage *found = NULL;
    for (int index = 0; index < INDEXES && !found; index++)
        found = find_in(index, search);
    return found;
}

void wraps_remove(struct storage *storage)
{
    if (storage->index)
        range_remove(storage->index, &storage->range);
    storage->index = NULL;
}

static void move_to(int index, struct storage *storage)
{
    wraps_remove(storage);
    storage->index = &indexes[index];
    range_insert(storage->index, &storage->range);
}

static struct footprint footprint_at(const struct storage *storage, int64_t item)
{
    return footprint_of_item(item_at(&storage->items, item), storage->items.element_bytes);
}

/* A reference to the sticky error on any of those bytes, or NULL. */
static struct failure *error_within(const struct storage *storage, const struct footprint *bytes)
{
    struct failure *of_all = storage_error(storage, UINT64_MAX);
    if (of_all || !storage->item_error)
        return failure_ref(of_all);
    for (int64_t i = storage->item_error->item; i < storage->count; i++) {
        struct item_error error = item_error_at(storage->item_errors, i);
        if (error.info == 0)
            continue;
        struct footprint failed = footprint_at(storage, i);
        if (!footprints_overlap(&failed, bytes))
            continue;
        if (i == storage->item_error->item)
            return failure_ref(storage->item_error);
        struct failure *cause = failure_new(error.status, error.info, "an operation on a batch",
                                            "its info is %d", (int)error.info);
        if (cause->status == error.status)
            cause->order = error.order;
        return failure_in_item(cause, i);
    }
    return NULL;
}

/* One that has been dropped may be gone at any moment, so its error counts for nothing. */
static bool has_error_within(const struct storage *other, const struct footprint *bytes)
{
    struct failure *error = other->unwrapped ? NULL : error_within(other, bytes);
    bool has_error = error;
    failure_unref(error);
    return has_error;
}

static bool is_being_written(const struct storage *other, const struct footprint *bytes)
{
    (void)bytes;
    return writes_pending(&other->accesses, FINISHED);
}

struct storage *wraps_find_written(const struct storage *newcomer)
{
    return find_in(ACTIVE, (struct search){&newcomer->footprint, .test = is_being_written});
}

static bool is_leaving(const struct storage *other, const struct footprint *bytes)
{
    (void)bytes;
    return other->unwrapped && in_use(&other->accesses);
}

/* The operations on an abandoned one may never finish. */
static bool is_staying(const struct storage *other, const struct footprint *bytes)
{
    (void)bytes;
    return !other->unwrapped || other->is_abandoned;
}

struct storage *wraps_find_leaving(const struct storage *storage)
{
    return storage->index && !storage->known_unshared
               ? find((struct search){&storage->footprint, storage, is_leaving})
               : NULL;
}

static bool is_lent(const struct storage *other, const struct footprint *bytes)
{
    (void)bytes;
    return other->borrowers > 0;
}

struct storage *wraps_find_over(const struct footprint *bytes, bool only_if_lent)
{
    return find((struct search){bytes, .test = only_if_lent ? is_lent : NULL});
}

void wraps_add(struct storage *storage)
{
    const struct footprint *bytes = &storage->footprint;
    for (struct storage *other; (other = find_in(ACTIVE, (struct search){.bytes = bytes}));) {
        other->known_unshared = false;
        move_to(storage_error(other, UINT64_MAX) || other->item_error ? FAILED : QUIET, other);
    }
    struct storage *failed = find_in(FAILED, (struct search){bytes, .test = has_error_within});
    storage->error = failed ? error_within(failed, bytes) : NULL;
    storage->may_have_failed = storage->error;
    storage->range = footprint_bounds(bytes);
    move_to(ACTIVE, storage);
}

void wraps_note_write(struct storage *storage)
{
    if (storage->index && storage->index != &indexes[ACTIVE])
        move_to(ACTIVE, storage);
}

bool wraps_is_shared(struct storage *storage)
{
    if (!storage->index || storage->known_unshared)
        return false;
    wraps_note_write(storage); /* only there does a newcomer find it, to correct the answer */
    storage->known_unshared = !find((struct search){&storage->footprint, .except = storage});
    return !storage->known_unshared &&
           find((struct search){&storage->footprint, storage, is_staying});
}

int64_t wraps_first_shared_item(const struct storage *storage)
{
    int64_t item = 0;
    for (; item < storage->items.count - 1; item++) {
        struct footprint bytes = footprint_at(storage, item);
        if (find((struct search){&bytes, storage, is_staying}))
            break;
    }
    return item;
}

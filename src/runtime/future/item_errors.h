/* Which items of a batch have failed. The array is allocated when the first does. An item's error
 * is used only by the task that has its chunk, or once the operations on it have committed their
 * status. */
#pragma once

#include <stdatomic.h>
#include <yoke.h>

struct item_error {
    int32_t info; /* 0 if the item is good */
    yoke_status status;
    uint64_t order; /* of the operation that it failed in */
};

struct item_errors {
    atomic_long references;
    int64_t count;
    struct item_error *_Atomic of;
};

/* NULL without memory. */
struct item_errors *item_errors_new(int64_t count);

/* These three take NULL. */
struct item_errors *item_errors_ref(struct item_errors *errors);
void item_errors_unref(struct item_errors *errors);

static inline struct item_error item_error_at(const struct item_errors *errors, int64_t item)
{
    const struct item_error *all = errors ? errors->of : 0;
    return all ? all[item] : (struct item_error){0};
}

/* The earlier cause stands, as in failure_first. False without memory. */
bool item_errors_add(struct item_errors *errors, int64_t item, struct item_error error);

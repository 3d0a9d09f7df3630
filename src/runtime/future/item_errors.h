/* Which items of a batch have failed. They take no memory until one does. An item's mark is used
 * only by the task that holds its chunk, or once the operations on it have settled. */
#ifndef YOKE_ITEM_ERRORS_H
#define YOKE_ITEM_ERRORS_H

#include <stdatomic.h>
#include <yoke.h>

struct item_mark {
    int32_t info; /* 0 if the item is good */
    yoke_status status;
    uint64_t order; /* of the operation that it failed in */
};

struct item_marks {
    atomic_long references;
    int64_t count;
    struct item_mark *_Atomic of;
};

/* NULL without memory. */
struct item_marks *item_marks_new(int64_t count);

/* These three take NULL. */
struct item_marks *item_marks_hold(struct item_marks *marks);
void item_marks_drop(struct item_marks *marks);

static inline struct item_mark item_mark_at(const struct item_marks *marks, int64_t item)
{
    const struct item_mark *all = marks ? marks->of : 0;
    return all ? all[item] : (struct item_mark){0};
}

/* The earlier cause stands, as in failure_first. False without memory. */
bool item_marks_add(struct item_marks *marks, int64_t item, struct item_mark mark);

#endif

/* Where the items of a batch lie. Like all storage they are column-major. */
#pragma once

#include "view.h"

struct item {
    char *data;
    int64_t rows, cols, ld;
    int64_t packed_at; /* the elements before it, when all lie one after another with no gap */
};

struct items {
    int64_t count, element_bytes;
    const struct item *list; /* if NULL, each is `first`, moved on by the stride */
    struct item first;
    int64_t stride; /* in elements */
    char *image;    /* if not NULL, they have been packed there instead */
};

static inline struct item item_at(const struct items *items, int64_t i)
{
    struct item item = items->list ? items->list[i] : items->first;
    item.packed_at =
        items->list ? item.packed_at - items->list->packed_at : i * item.rows * item.cols;
    if (items->image) {
        item.data = items->image + item.packed_at * items->element_bytes;
        item.ld = item.rows > 0 ? item.rows : 1;
    } else if (!items->list) {
        item.data += i * items->stride * items->element_bytes;
    }
    return item;
}

struct items items_in(struct items items, struct span span);

int64_t items_packed_bytes(const struct items *items);

/* How many of the first items end within that many bytes of the packed image. */
int64_t items_within(const struct items *items, int64_t bytes);

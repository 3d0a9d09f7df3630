/* Finding items in memory, and in their packed image. */
#include "items.h"

struct items items_in(struct items items, struct span span)
{
    items.count = length_of(span);
    if (items.count == 0)
        return items;
    char *start = item_at(&items, span.first).data;
    if (items.image)
        items.image = start;
    if (items.list)
        items.list += span.first;
    else
        items.first.data = start;
    return items;
}

static int64_t packed_end_of(const struct items *items, int64_t i)
{
    struct item item = item_at(items, i);
    return (item.packed_at + item.rows * item.cols) * items->element_bytes;
}

int64_t items_packed_bytes(const struct items *items)
{
    return items->count > 0 ? packed_end_of(items, items->count - 1) : 0;
}

int64_t items_within(const struct items *items, int64_t bytes)
{
    int64_t low = 0, high = items->count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (packed_end_of(items, middle) <= bytes)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

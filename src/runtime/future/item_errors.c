/* The marks of a batch's items. */
#include "item_errors.h"

#include "runtime/base/reserve.h"

#include <stdlib.h>

struct item_marks *item_marks_new(int64_t count)
{
    struct item_marks *marks = malloc(sizeof *marks);
    if (marks)
        *marks = (struct item_marks){.references = 1, .count = count};
    return marks;
}

struct item_marks *item_marks_hold(struct item_marks *marks)
{
    if (marks)
        marks->references++;
    return marks;
}

void item_marks_drop(struct item_marks *marks)
{
    if (!marks || --marks->references > 0)
        return;
    free(marks->of);
    free(marks);
}

bool item_marks_add(struct item_marks *marks, int64_t item, struct item_mark mark)
{
    if (!marks->of) {
        struct item_mark *none = NULL, *fresh = reserve_calloc(marks->count, sizeof *fresh);
        if (!fresh)
            return false;
        if (!atomic_compare_exchange_strong(&marks->of, &none, fresh))
            free(fresh);
    }
    struct item_mark *all = marks->of; /* GCC's load for a subscript is not atomic */
    if (all[item].info == 0 || mark.order < all[item].order)
        all[item] = mark;
    return true;
}

/* The marks of a batch's items. */
#include "item_errors.h"

#include "runtime/base/reserve.h"

#include <stdlib.h>

struct item_errors *item_errors_new(int64_t count)
{
    struct item_errors *marks = malloc(sizeof *marks);
    if (marks)
        *marks = (struct item_errors){.references = 1, .count = count};
    return marks;
}

struct item_errors *item_errors_ref(struct item_errors *marks)
{
    if (marks)
        marks->references++;
    return marks;
}

void item_errors_unref(struct item_errors *marks)
{
    if (!marks || --marks->references > 0)
        return;
    free(marks->of);
    free(marks);
}

bool item_errors_add(struct item_errors *marks, int64_t item, struct item_error mark)
{
    if (!marks->of) {
        struct item_error *none = NULL, *fresh = reserve_calloc(marks->count, sizeof *fresh);
        if (!fresh)
            return false;
        if (!atomic_compare_exchange_strong(&marks->of, &none, fresh))
            free(fresh);
    }
    struct item_error *all = marks->of; /* GCC's load for a subscript is not atomic */
    if (all[item].info == 0 || mark.order < all[item].order)
        all[item] = mark;
    return true;
}

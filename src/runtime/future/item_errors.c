/* The sticky errors of a batch's items. */
#include "item_errors.h"

#include "runtime/base/reserve.h"

#include <stdlib.h>

struct item_errors *item_errors_new(int64_t count)
{
    struct item_errors *errors = malloc(sizeof *errors);
    if (errors)
        *errors = (struct item_errors){.references = 1, .count = count};
    return errors;
}

struct item_errors *item_errors_ref(struct item_errors *errors)
{
    if (errors)
        errors->references++;
    return errors;
}

void item_errors_unref(struct item_errors *errors)
{
    if (!errors || --errors->references > 0)
        return;
    free(errors->of);
    free(errors);
}

bool item_errors_add(struct item_errors *errors, int64_t item, struct item_error error)
{
    if (!errors->of) {
        struct item_error *none = NULL, *fresh = reserve_calloc(errors->count, sizeof *fresh);
        if (!fresh)
            return false;
        if (!atomic_compare_exchange_strong(&errors->of, &none, fresh))
            free(fresh);
    }
    struct item_error *all = errors->of; /* GCC's load for a subscript is not atomic */
    if (all[item].info == 0 || error.order < all[item].order)
        all[item] = error;
    return true;
}

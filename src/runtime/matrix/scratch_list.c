/* Scratch comes from the reserve, since a call may not fail for memory once it has written. */
#include "scratch_list.h"

#include "runtime/base/reserve.h"
#include "storage.h"
#include "tile_grid.h"

#include <stdlib.h>

struct scratch *scratch_add(struct scratch **list, size_t bytes)
{
    struct scratch *scratch = reserve_calloc(1, sizeof *scratch + bytes);
    if (scratch) {
        scratch->next = *list;
        *list = scratch;
    }
    return scratch;
}

void scratch_release(struct scratch *list)
{
    while (list) {
        struct scratch *next = list->next;
        if (list->matrix && list->matrix->grid)
            grid_retire(list->matrix->grid);
        if (list->matrix)
            storage_unref(list->matrix);
        free(list);
        list = next;
    }
}

/* Keeps the parts of a tile that its sharers use, to tell whether the next task can join them. */
#include "tile_sharing.h"

#include "runtime/matrix/tile_grid.h"
#include "transfers.h"

#include <stdlib.h>

enum { MOST_PARTS = 128 };

struct sharers {
    int count;
    struct part_in_use {
        struct view view;
        bool writes;
    } parts[MOST_PARTS];
};

/* Of the task, in that matrix. */
static int parts_of(const struct dag *dag, const struct task_spec *spec,
                    const struct storage *storage, struct part_in_use parts[MAX_OPERANDS])
{
    int count = 0;
    for (int i = 0; i < dag->request->operand_count; i++) {
        const struct operand *operand = &dag->request->operands[i];
        const struct view view = spec->parts ? spec->parts[i] : operand->view;
        if (view.storage == storage)
            parts[count++] = (struct part_in_use){view, operand->writes};
    }
    return count;
}

static bool can_join(const struct sharers *sharers, const struct part_in_use parts[], int count)
{
    for (const struct part_in_use *other = sharers->parts; other < sharers->parts + sharers->count;
         other++)
        for (int i = 0; i < count; i++)
            if ((other->writes || parts[i].writes) && views_overlap(other->view, parts[i].view))
                return false;
    return sharers->count + count <= MOST_PARTS;
}

static bool may_share(const struct dag *dag, const struct task_spec *spec,
                      const struct buffer *buffer)
{
    const struct storage *storage = buffer->grid->storage;
    return dag->request->user_task && is_on_operands(spec) && dag->plan->route == ON_CPU &&
           buffer->is_partial && storage->form == DENSE && !storage->on_device &&
           !storage->is_scratch;
}

bool tile_sharing_admit(struct dag *dag, const struct task_spec *spec, const struct buffer *buffer)
{
    struct tile *tile = buffer->tile;
    struct part_in_use parts[MAX_OPERANDS];
    const int count =
        may_share(dag, spec, buffer) ? parts_of(dag, spec, buffer->grid->storage, parts) : 0;
    if (count == 0 || !tile->sharers || !can_join(tile->sharers, parts, count)) {
        struct sharers *fresh =
            count > 0 && (buffer->mode & STARPU_W) ? malloc(sizeof *fresh) : NULL;
        if ((fresh || tile->sharers) && !transfers_barrier(dag, tile)) {
            free(fresh);
            return false; /* the operation has failed, so its task is dropped */
        }
        free(tile->sharers);
        if (!(tile->sharers = fresh))
            return false;
        fresh->count = 0;
    }
    for (int i = 0; i < count; i++)
        tile->sharers->parts[tile->sharers->count++] = parts[i];
    return true;
}

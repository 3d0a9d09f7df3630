/* A slot is a tile like any other, so a message into it waits for the tasks that read its last
 * occupant. That alone bounds the memory, and how far ahead the messages run. */
#include "spread.h"

#include "runtime/messages.h"

struct copy {
    int rank;
    int64_t slot;
    struct copy **list, *next; /* its tile's copies; NULL while it holds none */
    TAILQ_ENTRY(copy) in_order;
};
TAILQ_HEAD(copies, copy);

static bool open_windows(struct operation *op, struct spread *spread, int64_t slots)
{
    const struct grid *grid = spread->whole.grid;
    int ranks = op->request.communicator->size;
    struct copy *all = scratch_memory(op, ranks * slots * sizeof *all);
    spread->copies =
        scratch_memory(op, grid->count.rows * grid->count.cols * sizeof(struct copy *));
    spread->orders = scratch_memory(op, ranks * sizeof *spread->orders);
    spread->slots =
        scratch_matrix(op, spread->whole.type,
                       (struct shape){grid->tile.rows, slots * grid->tile.cols}, grid->tile);
    if (!all || !spread->copies || !spread->orders || !spread->slots.storage)
        return false;
    for (int rank = 0; rank < ranks; rank++) {
        TAILQ_INIT(&spread->orders[rank]);
        for (int64_t slot = 0; slot < slots; slot++, all++) {
            *all = (struct copy){.rank = rank, .slot = slot};
            TAILQ_INSERT_TAIL(&spread->orders[rank], all, in_order);
        }
    }
    return true;
}

static struct spread *spread_with(struct operation *op, struct storage *share,
                                  const struct distribution *layout, int64_t slots)
{
    struct spread *spread = scratch_memory(op, sizeof *spread);
    struct grid *grid = scratch_memory(op, sizeof *grid); /* just its edges */
    if (!spread || !grid)
        return NULL;
    const struct axis *rows = &layout->rows, *cols = &layout->cols;
    grid->tile = (struct shape){rows->block, cols->block};
    grid->count =
        (struct shape){divide_up(rows->length, rows->block), divide_up(cols->length, cols->block)};
    spread->whole = (struct storage){.type = share->type,
                                     .rows = rows->length,
                                     .cols = cols->length,
                                     .distribution = *layout,
                                     .grid = grid};
    spread->share = share;
    return open_windows(op, spread, slots) ? spread : NULL;
}

struct spread *spread_new(struct operation *op, struct storage *share, int64_t slots)
{
    return spread_with(op, share, &share->distribution, slots);
}

struct spread *spread_new_scratch(struct operation *op, yoke_type type, struct shape size,
                                  struct shape tile)
{
    enum { SLOTS = 8 };
    struct storage *share = scratch_matrix(op, type, size, tile).storage;
    if (!share)
        return NULL;
    const struct distribution layout = {
        op->request.communicator,
        .rows = {size.rows, share->grid->tile.rows, 1, 1, .everywhere = true},
        .cols = {size.cols, share->grid->tile.cols, 1, 1, .everywhere = true}};
    struct spread *spread = spread_with(op, share, &layout, SLOTS);
    if (spread)
        spread->writers = scratch_memory(op, grid_tiles_under(whole(share)) * sizeof(int));
    return spread && spread->writers ? spread : NULL;
}

static int64_t first_tile_of(struct view view)
{
    const struct grid *grid = view.storage->grid;
    return view.stored_row / grid->tile.rows + view.stored_col / grid->tile.cols * grid->count.rows;
}

static int part_of_rank(const struct axis *axis, int64_t index, int near)
{
    return axis->rank_step *
           (axis->everywhere ? line_of_rank(axis, near) : line_holding(axis, index));
}

int spread_holder(struct view view, int near)
{
    const struct distribution *layout = distribution_of(view);
    if (spread_of(view)->writers)
        return spread_of(view)->writers[first_tile_of(view)];
    return part_of_rank(&layout->rows, view.stored_row, near) +
           part_of_rank(&layout->cols, view.stored_col, near);
}

struct view spread_share(struct view view)
{
    if (!view.storage)
        return view;
    struct view share = share_of(distribution_of(view), view);
    share.storage = spread_of(view)->share;
    return share;
}

static struct view whole_tile_of(struct view view)
{
    struct shape tile = view.storage->grid->tile;
    int64_t top = view.stored_row - view.stored_row % tile.rows;
    int64_t left = view.stored_col - view.stored_col % tile.cols;
    return subview(whole(view.storage), top, left, smaller(tile.rows, view.storage->rows - top),
                   smaller(tile.cols, view.storage->cols - left));
}

static struct view in_slot(struct view view, int64_t slot)
{
    struct shape tile = view.storage->grid->tile;
    view.stored_row %= tile.rows;
    view.stored_col = view.stored_col % tile.cols + slot * tile.cols;
    view.storage = spread_of(view)->slots.storage;
    return view;
}

static void move_to_list(struct copy *copy, struct copy **list)
{
    if (copy->list) {
        struct copy **place = copy->list;
        while (*place != copy)
            place = &(*place)->next;
        *place = copy->next;
    }
    copy->list = list;
    copy->next = *list;
    *list = copy;
}

struct view spread_fetch(struct operation *op, struct view view, int rank)
{
    int holder = view.storage ? spread_holder(view, rank) : rank;
    if (holder == rank)
        return spread_share(view);
    struct spread *spread = spread_of(view);
    struct copies *order = &spread->orders[rank];
    struct copy **list = &spread->copies[first_tile_of(view)], *copy = *list;
    while (copy && copy->rank != rank)
        copy = copy->next;
    if (!copy) {
        struct view tile = whole_tile_of(view);
        copy = TAILQ_FIRST(order);
        move_to_list(copy, list);
        message_pass(op, holder, spread_share(tile), rank, in_slot(tile, copy->slot));
    }
    TAILQ_REMOVE(order, copy, in_order);
    TAILQ_INSERT_TAIL(order, copy, in_order);
    return in_slot(view, copy->slot);
}

void spread_note_write(struct view view, int rank)
{
    if (!view.storage)
        return;
    struct spread *spread = spread_of(view);
    int64_t first = first_tile_of(view), end = first + grid_extent(view).rows;
    for (int64_t tile = first; tile < end; tile++) {
        for (struct copy *copy = spread->copies[tile]; copy; copy = copy->next)
            copy->list = NULL;
        spread->copies[tile] = NULL;
        if (spread->writers)
            spread->writers[tile] = rank;
    }
}

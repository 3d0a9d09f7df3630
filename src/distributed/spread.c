/* Brings tiles to the ranks that need them, into the slots of a window. A slot is a tile like any
 * other, so a message into it waits for the tasks that read its last occupant. That alone bounds
 * the memory, and how far ahead the messages run. */
#include "spread.h"

#include "regroup.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/request.h"
#include "runtime/task/messages.h"

struct copy {
    int rank, passed_on;
    int64_t slot;
    struct copy **list, *next; /* its tile's copies; NULL while it holds none */
    TAILQ_ENTRY(copy) in_order;
};
TAILQ_HEAD(copies, copy);

static struct view row_of_tiles(struct dag *dag, const struct spread *spread, int64_t count)
{
    struct shape tile = spread->whole.grid->tile;
    return scratch_matrix(dag, spread->whole.type, (struct shape){tile.rows, count * tile.cols},
                          tile);
}

static bool open_windows(struct dag *dag, struct spread *spread, int64_t slots)
{
    const struct grid *grid = spread->whole.grid;
    int ranks = dag->request->communicator->size;
    struct copy *all = scratch_memory(dag, ranks * slots * sizeof *all);
    spread->copies =
        scratch_memory(dag, grid->count.rows * grid->count.cols * sizeof(struct copy *));
    spread->orders = scratch_memory(dag, ranks * sizeof *spread->orders);
    spread->slots = row_of_tiles(dag, spread, slots);
    spread->crates = row_of_tiles(dag, spread, spread->is_in_pieces ? CRATES : 0);
    if (!all || !spread->copies || !spread->orders || !spread->slots.storage ||
        !spread->crates.storage)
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

static struct spread *spread_with(struct dag *dag, struct storage *share,
                                  const struct distribution *layout, int64_t slots)
{
    struct spread *spread = scratch_memory(dag, sizeof *spread);
    struct grid *grid = scratch_memory(dag, sizeof *grid); /* just its edges */
    if (!spread || !grid)
        return NULL;
    const struct axis *rows = &layout->rows, *cols = &layout->cols;
    grid->is_block_cyclic = true;
    grid->tile = (struct shape){rows->tile, cols->tile};
    grid->count = (struct shape){tile_count(rows), tile_count(cols)};
    spread->is_in_pieces = is_regrouped(layout);
    spread->whole = (struct storage){.type = share->type,
                                     .rows = rows->length,
                                     .cols = cols->length,
                                     .distribution = *layout,
                                     .grid = grid};
    spread->share = share;
    return open_windows(dag, spread, slots) ? spread : NULL;
}

struct spread *spread_new(struct dag *dag, struct storage *share, int64_t slots)
{
    return spread_with(dag, share, &share->distribution, slots);
}

struct spread *spread_new_scratch(struct dag *dag, yoke_type type, struct axis rows,
                                  struct axis cols)
{
    enum { SLOTS = 8 };
    const struct shape count = {tile_count(&rows), tile_count(&cols)};
    struct storage *share =
        scratch_matrix(dag, type, (struct shape){count.rows * rows.tile, count.cols * cols.tile},
                       (struct shape){rows.tile, cols.tile})
            .storage;
    if (!share)
        return NULL;
    rows.everywhere = cols.everywhere = true;
    struct spread *spread = spread_with(
        dag, share, &(struct distribution){dag->request->communicator, .rows = rows, .cols = cols},
        SLOTS);
    if (spread)
        spread->writers = scratch_memory(dag, count.rows * count.cols * sizeof(int));
    return spread && spread->writers ? spread : NULL;
}

struct view spread_tile(struct spread *spread, struct shape tile)
{
    const struct distribution *layout = &spread->whole.distribution;
    return rows_in(cols_in(whole(&spread->whole), tile_span(&layout->cols, tile.cols)),
                   tile_span(&layout->rows, tile.rows));
}

struct span spread_tiles_down(struct view view)
{
    const struct axis *axis = &distribution_of(view)->rows;
    view = as_stored(view);
    return (struct span){tile_holding(axis, view.stored_row),
                         tile_holding(axis, view.stored_row + view.rows - 1) + 1};
}

static struct shape first_tile_of(struct view view)
{
    const struct distribution *layout = distribution_of(view);
    return (struct shape){tile_holding(&layout->rows, view.stored_row),
                          tile_holding(&layout->cols, view.stored_col)};
}

static int64_t number_of_tile(const struct spread *spread, struct shape tile)
{
    return tile.rows + tile.cols * spread->whole.grid->count.rows;
}

int spread_holder(struct view view, int near)
{
    const struct spread *spread = spread_of(view);
    const struct axis *rows = &spread->whole.distribution.rows,
                      *cols = &spread->whole.distribution.cols;
    struct shape tile = first_tile_of(view);
    if (spread->writers)
        return spread->writers[number_of_tile(spread, tile)];
    return rank_part(rows, tile.rows) +
           rank_part(cols, cols->everywhere ? turn_of_rank(cols, near) : tile.cols);
}

/* Scratch has gaps after its uneven tiles, but is only ever used within one. */
struct view spread_share(struct view view)
{
    if (!view.storage)
        return view;
    const struct distribution *layout = distribution_of(view);
    struct view share = share_by(in_tiles_before, layout, layout->communicator->rank, view);
    share.storage = spread_of(view)->share;
    return spread_of(view)->writers ? subview(share, 0, 0, view.rows, view.cols) : share;
}

static struct view in_slot(struct view view, struct view tile, int64_t slot)
{
    view.stored_row -= tile.stored_row;
    view.stored_col += slot * view.storage->grid->tile.cols - tile.stored_col;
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
    copy->passed_on = 0;
    copy->list = list;
    copy->next = *list;
    *list = copy;
}

/* Copies are passed on in a binary tree, or a panel's few holders would send it to everyone. Among
 * few ranks, pieces are less to send. */
static struct copy *source_among(struct copy *newest, const struct spread *spread)
{
    enum { FEW_RANKS = 4 };
    if (spread->is_in_pieces && spread->whole.distribution.communicator->size <= FEW_RANKS)
        return NULL;
    struct copy *oldest = NULL;
    for (struct copy *copy = newest; copy; copy = copy->next)
        oldest = copy->passed_on < 2 ? copy : oldest;
    return oldest;
}

static void deliver(struct dag *dag, struct view tile, const struct copy *copy)
{
    struct spread *spread = spread_of(tile);
    struct view slot = in_slot(tile, tile, copy->slot);
    struct copy *source = source_among(copy->next, spread);
    if (source) {
        source->passed_on++;
        message_pass(dag, source->rank, in_slot(tile, tile, source->slot), copy->rank, slot);
    } else if (spread->is_in_pieces) {
        regroup_tile(dag, tile, copy->rank, slot);
    } else {
        message_pass(dag, spread_holder(tile, copy->rank), spread_share(tile), copy->rank, slot);
    }
}

struct view spread_fetch(struct dag *dag, struct view view, int rank)
{
    struct spread *spread = spread_of(view);
    if (!spread || (!spread->is_in_pieces && spread_holder(view, rank) == rank))
        return spread_share(view);
    const struct shape place = first_tile_of(view);
    const struct view tile = spread_tile(spread, place);
    struct copies *order = &spread->orders[rank];
    struct copy **list = &spread->copies[number_of_tile(spread, place)], *copy = *list;
    while (copy && copy->rank != rank)
        copy = copy->next;
    if (!copy) {
        copy = TAILQ_FIRST(order);
        move_to_list(copy, list);
        deliver(dag, tile, copy);
    }
    TAILQ_REMOVE(order, copy, in_order);
    TAILQ_INSERT_TAIL(order, copy, in_order);
    return in_slot(view, tile, copy->slot);
}

void spread_note_write(struct view view, int rank)
{
    struct spread *spread = spread_of(view);
    if (!spread)
        return;
    int64_t first = number_of_tile(spread, first_tile_of(view));
    for (int64_t tile = first, end = first + length_of(spread_tiles_down(view)); tile < end;
         tile++) {
        for (struct copy *copy = spread->copies[tile]; copy; copy = copy->next)
            copy->list = NULL;
        spread->copies[tile] = NULL;
        if (spread->writers)
            spread->writers[tile] = rank;
    }
}

/* Sends tiles into the cache slots of the ranks that need them. A slot is an ordinary tile, so a
 * receive waits for the readers of its previous contents. That bounds both the memory and how far
 * messages run ahead. */
#include "proxy.h"

#include "runtime/task/messages.h"

#include <math.h>

struct copy {
    int rank, forwards;
    int64_t slot;
    struct copy **list, *next; /* of the same tile; NULL if the slot is empty */
    TAILQ_ENTRY(copy) in_lru;
};
TAILQ_HEAD(copies, copy);

static struct view row_of_tiles(struct dag *dag, const struct proxy *proxy, int64_t count)
{
    struct shape tile = proxy->whole.grid->tile;
    return scratch_matrix(dag, proxy->whole.type, (struct shape){tile.rows, count * tile.cols},
                          tile);
}

static bool open_caches(struct dag *dag, struct proxy *proxy, int64_t slots)
{
    const struct grid *grid = proxy->whole.grid;
    int ranks = dag->request->communicator->size;
    struct copy *all = scratch_memory(dag, ranks * slots * sizeof *all);
    proxy->copies =
        scratch_memory(dag, grid->count.rows * grid->count.cols * sizeof(struct copy *));
    proxy->lru_lists = scratch_memory(dag, ranks * sizeof *proxy->lru_lists);
    proxy->slots = row_of_tiles(dag, proxy, slots);
    proxy->pack_buffers = row_of_tiles(dag, proxy, proxy->is_in_blocks ? PACK_BUFFERS : 0);
    if (!all || !proxy->copies || !proxy->lru_lists || !proxy->slots.storage ||
        !proxy->pack_buffers.storage)
        return false;
    for (int rank = 0; rank < ranks; rank++) {
        TAILQ_INIT(&proxy->lru_lists[rank]);
        for (int64_t slot = 0; slot < slots; slot++, all++) {
            *all = (struct copy){.rank = rank, .slot = slot};
            TAILQ_INSERT_TAIL(&proxy->lru_lists[rank], all, in_lru);
        }
    }
    return true;
}

static struct proxy *proxy_with(struct dag *dag, struct storage *local,
                                const struct distribution *layout, int64_t slots)
{
    struct proxy *proxy = scratch_memory(dag, sizeof *proxy);
    struct grid *grid = scratch_memory(dag, sizeof *grid); /* geometry only, with no handles */
    if (!proxy || !grid)
        return NULL;
    const struct axis *rows = &layout->rows, *cols = &layout->cols;
    grid->is_block_cyclic = true;
    grid->tile = (struct shape){rows->tile, cols->tile};
    grid->count = (struct shape){tile_count(rows), tile_count(cols)};
    proxy->is_in_blocks = is_regrouped(layout);
    proxy->whole = (struct storage){.type = local->type,
                                    .rows = rows->length,
                                    .cols = cols->length,
                                    .distribution = *layout,
                                    .grid = grid};
    proxy->local = local;
    return open_caches(dag, proxy, slots) ? proxy : NULL;
}

/* The size of a matrix's cache of remote tiles: a row or column of tiles for each of three steps,
 * but with all the caches limited to a third of the average rank's data. */
static int64_t slots_for(const struct request *request, const struct distribution *layout)
{
    enum { STEPS = 3, FEWEST = 6 };
    const struct axis *rows = &layout->rows, *cols = &layout->cols;
    double elements = 0, matrices = 0;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        if (request->operands[i].is_replicated || is_integer(storage->type))
            continue;
        elements +=
            (double)storage->distribution.rows.length * (double)storage->distribution.cols.length;
        matrices++;
    }
    double allowed =
        elements / request->communicator->size / 3 / matrices / (double)(rows->tile * cols->tile);
    int64_t side = larger(tile_count(rows), tile_count(cols));
    int64_t line = divide_up(side, smaller(rows->lines, cols->lines));
    return larger(FEWEST, (int64_t)fmin((double)(STEPS * line), allowed));
}

struct proxy *proxy_new(struct dag *dag, struct storage *local, const struct distribution *layout)
{
    return proxy_with(dag, local, layout, slots_for(dag->request, layout));
}

struct proxy *proxy_new_migrating(struct dag *dag, yoke_type type, struct axis rows,
                                  struct axis cols)
{
    enum { SLOTS = 8 };
    const struct shape count = {tile_count(&rows), tile_count(&cols)};
    struct storage *local =
        scratch_matrix(dag, type, (struct shape){count.rows * rows.tile, count.cols * cols.tile},
                       (struct shape){rows.tile, cols.tile})
            .storage;
    if (!local)
        return NULL;
    rows.everywhere = cols.everywhere = true;
    struct proxy *proxy = proxy_with(
        dag, local, &(struct distribution){dag->request->communicator, .rows = rows, .cols = cols},
        SLOTS);
    if (!proxy)
        return NULL;
    proxy->whole.data = local->data; /* for bring_to_host */
    proxy->writers = scratch_memory(dag, count.rows * count.cols * sizeof(int));
    return proxy->writers ? proxy : NULL;
}

struct view proxy_tile(struct proxy *proxy, struct shape tile)
{
    const struct distribution *layout = &proxy->whole.distribution;
    return rows_in(cols_in(whole(&proxy->whole), tile_span(&layout->cols, tile.cols)),
                   tile_span(&layout->rows, tile.rows));
}

static struct span tiles_holding(const struct axis *axis, int64_t first, int64_t count)
{
    return (struct span){tile_holding(axis, first), tile_holding(axis, first + count - 1) + 1};
}

struct span proxy_tile_rows(struct view view)
{
    return tiles_holding(&distribution_of(view)->rows, view.stored_row, as_stored(view).rows);
}

static struct span tile_cols(struct view view)
{
    return tiles_holding(&distribution_of(view)->cols, view.stored_col, as_stored(view).cols);
}

#define FOR_EACH_TILE(tile, view)                                                                  \
    for (struct shape first = first_tile_of(view),                                                 \
                      end = {proxy_tile_rows(view).end, tile_cols(view).end}, (tile) = first;      \
         (tile).cols < end.cols; (tile).cols++)                                                    \
        for ((tile).rows = first.rows; (tile).rows < end.rows; (tile).rows++)

static struct shape first_tile_of(struct view view)
{
    const struct distribution *layout = distribution_of(view);
    return (struct shape){tile_holding(&layout->rows, view.stored_row),
                          tile_holding(&layout->cols, view.stored_col)};
}

static int64_t number_of_tile(const struct proxy *proxy, struct shape tile)
{
    return tile.rows + tile.cols * proxy->whole.grid->count.rows;
}

int proxy_owner(struct view view, int near)
{
    const struct proxy *proxy = proxy_of(view);
    const struct axis *rows = &proxy->whole.distribution.rows,
                      *cols = &proxy->whole.distribution.cols;
    struct shape tile = first_tile_of(view);
    const int64_t number = number_of_tile(proxy, tile);
    if (proxy->writers)
        return proxy->writers[number]
                   ? proxy->writers[number] - 1
                   : (int)(number % proxy->whole.distribution.communicator->size);
    return rank_part(rows, tile.rows) +
           rank_part(cols, cols->everywhere ? turn_of_rank(cols, near) : tile.cols);
}

int proxy_owner_below(struct view view, int64_t tiles)
{
    view.stored_row =
        tile_span(&distribution_of(view)->rows, first_tile_of(view).rows + tiles).first;
    return proxy_owner(view, 0);
}

/* Scratch has gaps after its short tiles, but no view of it crosses a tile's edge. */
struct view proxy_local(struct view view)
{
    if (!proxy_of(view))
        return view;
    const struct distribution *layout = distribution_of(view);
    struct view local = share_by(in_tiles_before, layout, layout->communicator->rank, view);
    local.storage = proxy_of(view)->local;
    return proxy_of(view)->writers ? subview(local, 0, 0, view.rows, view.cols) : local;
}

static struct view in_slot(struct view view, struct view tile, int64_t slot)
{
    view.stored_row -= tile.stored_row;
    view.stored_col += slot * view.storage->grid->tile.cols - tile.stored_col;
    view.storage = proxy_of(view)->slots.storage;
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
    copy->forwards = 0;
    copy->list = list;
    copy->next = *list;
    *list = copy;
}

/* Broadcasts by a binary tree, so that a panel's few owners need not send to everyone. With few
 * ranks, assembling a tile from its blocks sends less. */
static struct copy *source_among(struct copy *newest, const struct proxy *proxy)
{
    enum { FEW_RANKS = 4 };
    if (proxy->is_in_blocks && proxy->whole.distribution.communicator->size <= FEW_RANKS)
        return NULL;
    struct copy *oldest = NULL;
    for (struct copy *copy = newest; copy; copy = copy->next)
        oldest = copy->forwards < 2 ? copy : oldest;
    return oldest;
}

static void deliver(struct dag *dag, struct view tile, const struct copy *copy)
{
    struct proxy *proxy = proxy_of(tile);
    struct view slot = in_slot(tile, tile, copy->slot);
    struct copy *source = source_among(copy->next, proxy);
    if (source) {
        source->forwards++;
        message_pass(dag, source->rank, in_slot(tile, tile, source->slot), copy->rank, slot);
    } else if (proxy->is_in_blocks) {
        regroup_tile(dag, tile, copy->rank, slot);
    } else {
        message_pass(dag, proxy_owner(tile, copy->rank), proxy_local(tile), copy->rank, slot);
    }
}

struct view proxy_fetch(struct dag *dag, struct view view, int rank)
{
    struct proxy *proxy = proxy_of(view);
    if (!proxy || (!proxy->is_in_blocks && proxy_owner(view, rank) == rank))
        return proxy_local(view);
    const struct shape place = first_tile_of(view);
    const struct view tile = proxy_tile(proxy, place);
    struct copies *lru = &proxy->lru_lists[rank];
    struct copy **list = &proxy->copies[number_of_tile(proxy, place)], *copy = *list;
    while (copy && copy->rank != rank)
        copy = copy->next;
    if (!copy) {
        copy = TAILQ_FIRST(lru);
        move_to_list(copy, list);
        deliver(dag, tile, copy);
    }
    TAILQ_REMOVE(lru, copy, in_lru);
    TAILQ_INSERT_TAIL(lru, copy, in_lru);
    return in_slot(view, tile, copy->slot);
}

void proxy_migrate(struct dag *dag, struct view view, int rank, bool replaces)
{
    struct proxy *proxy = proxy_of(view);
    if (!proxy || !proxy->writers)
        return;
    FOR_EACH_TILE (place, view) {
        int *writer = &proxy->writers[number_of_tile(proxy, place)];
        const struct view tile = proxy_local(proxy_tile(proxy, place));
        const bool is_replaced = replaces && element_count(view) == element_count(tile) &&
                                 length_of(proxy_tile_rows(view)) * length_of(tile_cols(view)) == 1;
        if (*writer && *writer - 1 != rank && !is_replaced)
            message_pass(dag, *writer - 1, tile, rank, tile);
        *writer = rank + 1;
    }
}

void proxy_note_write(struct view view)
{
    struct proxy *proxy = proxy_of(view);
    if (!proxy)
        return;
    FOR_EACH_TILE (place, view) {
        struct copy **list = &proxy->copies[number_of_tile(proxy, place)];
        for (struct copy *copy = *list; copy; copy = copy->next)
            copy->list = NULL;
        *list = NULL;
    }
}

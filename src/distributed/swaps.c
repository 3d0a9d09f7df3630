/* LU's row swaps across ranks. Which messages there are cannot depend on the pivots, which are not
 * known yet. So for each tile of pivots, the rank that has their own rows is the hub. Each other
 * rank of the column swaps those of its rows that they name into a tray, and sends it there. The
 * hub makes all the swaps, among its tiles and the trays. Those go back, and the same swap as
 * before puts their rows in place. */
#include "swaps.h"

#include "codelets/common/elements.h"
#include "codelets/tile/panels.h"
#include "runtime/task/codelet.h"
#include "runtime/task/messages.h"
#include "runtime/task/tiling.h"

#include <stdlib.h>
#include <string.h>

enum { IN_FLIGHT = 4 };

/* A column of tiles. Its ranks have a seat each, from that of its first tile on. */
struct column {
    const struct axis *axis;
    int64_t first_tile, seats, hub;
};

static int64_t seat_of_row(const struct column *column, int64_t row)
{
    return (tile_holding(column->axis, row) - column->first_tile) % column->axis->lines;
}

static int64_t seat_of_rank(const struct column *column, int rank)
{
    int lines = column->axis->lines;
    return (turn_of_rank(column->axis, rank) + lines - column->first_tile % lines) % lines;
}

/* with.col is its first row in the whole matrix, and with.row counts from there. */
static struct column column_for(const struct parameters *with)
{
    const struct axis *axis = &with->layout->rows;
    struct column column = {axis, .first_tile = tile_holding(axis, with->col)};
    column.seats = smaller(axis->lines,
                           tile_holding(axis, with->col + with->rows - 1) + 1 - column.first_tile);
    column.hub = seat_of_row(&column, with->col + with->row);
    return column;
}

/* Among the hub's trays. */
static int64_t top_of_tray(const struct column *column, int64_t seat)
{
    return (seat - (seat > column->hub)) * column->axis->tile;
}

static int64_t top_of_first_tile(const struct column *column)
{
    return tile_span(column->axis, column->first_tile).first;
}

static int64_t rows_in_trays(const struct column *column, int rank)
{
    return (seat_of_rank(column, rank) == column->hub ? column->seats - 1 : 1) * column->axis->tile;
}

/* Where the rank has that row, in the stack of its trays and then its tiles. */
static int64_t place_of(const struct column *column, int rank, int64_t row)
{
    return rows_in_trays(column, rank) + in_tiles_before(column->axis, rank, row) -
           in_tiles_before(column->axis, rank, top_of_first_tile(column));
}

struct naming {
    int64_t row, swap;
};

static int compare_namings(const void *one, const void *other)
{
    const struct naming *a = one, *b = other;
    return (a->row > b->row) - (a->row < b->row);
}

/* Each row that is named gets the next place in its rank's tray. */
static void fill_list(const struct column *column, int rank, const struct naming *namings,
                      int64_t count, int64_t *rows_in_tray, int32_t *list)
{
    const int64_t mine = seat_of_rank(column, rank);
    for (int64_t i = 0; i < count; i++)
        list[i] = (int32_t)(i + 1);
    for (const struct naming *each = namings; each < namings + count; each++) {
        int64_t seat = seat_of_row(column, each->row);
        rows_in_tray[seat] += each == namings || each->row != each[-1].row;
        int64_t in_tray = rows_in_tray[seat] - 1;
        if (seat == mine)
            list[mine == column->hub ? each->swap : in_tray] =
                (int32_t)(1 + place_of(column, rank, each->row));
        else if (mine == column->hub)
            list[each->swap] = (int32_t)(1 + top_of_tray(column, seat) + in_tray);
    }
}

static const char *run_list(struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    const struct column column = column_for(with);
    const struct elementwise pivots = elementwise_over_a(call);
    struct naming *namings = malloc(pivots.rows * sizeof *namings);
    if (!namings)
        messages_give_up(call->op);
    for (int64_t i = 0; i < pivots.rows; i++) {
        int64_t partner = swap_partner(&pivots, i);
        if (partner < 0 || partner >= with->rows) /* from a rank that has failed */
            partner = with->row + i;
        namings[i] = (struct naming){with->col + partner, i};
    }
    qsort(namings, pivots.rows, sizeof *namings, compare_namings);
    fill_list(&column, call->op->request.communicator->rank, namings, pivots.rows, with->counts,
              (int32_t *)call->c.data);
    free(namings);
    return NULL;
}

void swaps_open(struct dag *dag, struct swaps *swaps, struct spread *matrix)
{
    struct shape tile = matrix->whole.grid->tile;
    int64_t others =
        smaller(matrix->whole.distribution.rows.lines, matrix->whole.grid->count.rows) - 1;
    swaps->trays =
        scratch_matrix(dag, matrix->whole.type,
                       (struct shape){larger(0, others) * tile.rows, IN_FLIGHT * tile.cols}, tile);
    swaps->lists = scratch_matrix(dag, YOKE_I32, (struct shape){tile.rows, IN_FLIGHT},
                                  (struct shape){tile.rows, 1});
}

/* One serves for all the columns of a step. `here` is where this rank has the pivots. */
static struct view list_for(struct dag *dag, struct swaps *swaps, const struct arguments *step,
                            struct view here)
{
    static const struct codelet codelet = {
        .name = "pivots", .run = run_list, .kind = ON_CORES, .persists = true};
    const struct view a = step->a;
    struct parameters with = step->with;
    const struct listed listed = {a.storage, a.stored_row, a.stored_col, a.rows,
                                  with.row,  with.top,     with.col,     with.rows};
    bool is_new = memcmp(&listed, &swaps->listed, sizeof listed) != 0;
    swaps->listed = listed;
    swaps->lists_used += is_new;
    struct view list = subview(swaps->lists, 0, swaps->lists_used % IN_FLIGHT, a.rows, 1);
    if (!is_new)
        return list;
    with.counts = swaps->rows_in_tray =
        scratch_memory(dag, with.layout->rows.lines * sizeof(int64_t));
    if (!with.counts)
        messages_give_up(dag->op);
    task_submit(dag, &codelet, &(struct arguments){.a = here, .c = list, .with = with}, 0, true);
    return list;
}

static const char *run_nothing(struct kernel_call *call)
{
    (void)call;
    return NULL;
}

/* The sizes of the messages on those trays are known only once the list is made. */
static void wait_for_list(struct dag *dag, struct view list, struct view trays)
{
    static const struct codelet codelet = {
        .name = "pivots", .run = run_nothing, .kind = ON_CORES, .persists = true};
    if (!is_empty(trays))
        task_submit(dag, &codelet, &(struct arguments){.a = list, .c = trays}, 0, true);
}

static int rank_in_seat(const struct column *column, struct view c, int64_t seat)
{
    c.stored_row = tile_span(column->axis, column->first_tile + seat).first;
    return spread_holder(c, 0);
}

/* Between the hub and each other rank of the column. */
static void pass_trays(struct dag *dag, const struct column *column, const struct arguments *step,
                       struct view trays, const int64_t *rows, bool to_hub)
{
    int hub = rank_in_seat(column, step->c, column->hub);
    for (int64_t seat = 0; seat < column->seats; seat++) {
        int rank = rank_in_seat(column, step->c, seat);
        struct view own = top_rows(trays, step->a.rows);
        struct view at_hub = top_rows(rows_from(trays, top_of_tray(column, seat)), step->a.rows);
        if (rank != hub && to_hub)
            message_pass_rows(dag, rank, own, hub, at_hub, rows ? rows + seat : NULL);
        else if (rank != hub)
            message_pass_rows(dag, hub, at_hub, rank, own, rows ? rows + seat : NULL);
    }
}

/* The rows of the pivots themselves lie within one tile. */
static void swap_from_tile(struct dag *dag, struct swaps *swaps, const struct arguments *step)
{
    const int me = dag->request->communicator->rank;
    const struct view c = step->c;
    const struct column column = column_for(&step->with);
    struct view list = {0};
    for (int64_t seat = 0; seat < column.seats; seat++) {
        int rank = rank_in_seat(&column, c, seat);
        struct view pivots = spread_fetch(dag, step->a, rank);
        if (rank == me)
            list = list_for(dag, swaps, step, pivots);
    }
    bool is_hub = list.storage && seat_of_rank(&column, me) == column.hub;
    struct view mine = spread_share(rows_from(c, top_of_first_tile(&column) - c.stored_row));
    int64_t width = c.storage->grid->tile.cols;
    swaps->trays_used += list.storage != NULL;
    struct view trays =
        subview(swaps->trays, 0, swaps->trays_used % IN_FLIGHT * width + mine.stored_col % width,
                rows_in_trays(&column, me), c.cols);

    if (is_hub) /* the others' first swap reads it */
        wait_for_list(dag, list, trays);
    if (list.storage && !is_hub)
        submit_stacked_laswp(dag, (struct parameters){0}, list, trays, mine);
    pass_trays(dag, &column, step, trays, swaps->rows_in_tray, true);
    if (is_hub)
        submit_stacked_laswp(
            dag,
            (struct parameters){.row = place_of(&column, me, c.stored_row + step->with.row),
                                .backward = step->with.backward},
            list, trays, mine);
    pass_trays(dag, &column, step, trays, swaps->rows_in_tray, false);
    if (list.storage && !is_hub)
        submit_stacked_laswp(dag, (struct parameters){0}, list, trays, mine);
}

void swaps_make(struct dag *dag, struct swaps *swaps, const struct arguments *step)
{
    /* They are short, and other ranks wait for them. */
    set_priority(dag, (struct priority){-1, -1, dag->priority.critical});
    const struct distribution *layout = &spread_of(step->c)->share->distribution;
    const struct view swapped = top_rows(rows_from(step->c, step->with.row), step->a.rows);
    const struct span tiles = spread_tiles_down(swapped);
    for (int64_t i = 0; i < length_of(tiles); i++) {
        struct span tile =
            tile_span(&layout->rows, step->with.backward ? tiles.end - 1 - i : tiles.first + i);
        struct span part = {larger(0, tile.first - swapped.stored_row),
                            smaller(swapped.rows, tile.end - swapped.stored_row)};
        struct arguments within = *step;
        within.a = rows_in(step->a, part);
        within.with.row += part.first;
        within.with.col = step->c.stored_row;
        within.with.rows = step->c.rows;
        within.with.layout = layout;
        swap_from_tile(dag, swaps, &within);
    }
    spread_note_write(step->c, 0);
}

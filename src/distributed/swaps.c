/* The messages cannot depend on the pivots, which are not known yet. So for each tile of pivots,
 * the rank that has their own rows is the hub. Each other rank of the column swaps those of its
 * rows that they name into a tray, and sends it there. The hub makes all the swaps, among its tiles
 * and the trays. Those go back, and the same swap as before puts their rows in place. */
#include "swaps.h"

#include "codelets/elements.h"
#include "codelets/panels.h"
#include "runtime/messages.h"
#include "runtime/task.h"
#include "runtime/tiling.h"

#include <stdlib.h>
#include <string.h>

enum { IN_FLIGHT = 4 };

/* A column of tiles, and the row in it whose swap comes first. Rows count in the whole matrix. */
struct column {
    const struct axis *axis;
    struct span rows;
    int64_t first_swapped;
};

/* The lines that have a part of it take turns from its top. */
static int64_t turn_of(const struct column *column, int line)
{
    const struct axis *axis = column->axis;
    return (line - line_holding(axis, column->rows.first) + axis->lines) % axis->lines;
}

static int64_t turns_in(const struct column *column)
{
    int64_t block = column->axis->block;
    return smaller(column->axis->lines,
                   divide_up(column->rows.end, block) - column->rows.first / block);
}

static int hub_line(const struct column *column)
{
    return line_holding(column->axis, column->first_swapped);
}

/* Among the hub's. */
static int64_t tray_of(const struct column *column, int line)
{
    int64_t turn = turn_of(column, line);
    return turn - (turn > turn_of(column, hub_line(column)));
}

static int64_t top_of_first_tile(const struct column *column)
{
    return column->rows.first - column->rows.first % column->axis->block;
}

static int64_t rows_in_trays(const struct column *column, int rank)
{
    bool is_hub = line_of_rank(column->axis, rank) == hub_line(column);
    return (is_hub ? turns_in(column) - 1 : 1) * column->axis->block;
}

/* Where the rank has that row, in the stack of its trays and then its tiles. */
static int64_t place_of(const struct column *column, int rank, int64_t row)
{
    return rows_in_trays(column, rank) + held_before(column->axis, rank, row) -
           held_before(column->axis, rank, top_of_first_tile(column));
}

struct naming {
    int64_t row, swap;
};

static int compare_namings(const void *one, const void *other)
{
    const struct naming *a = one, *b = other;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a->swap > b->swap) - (a->swap < b->swap);
}

/* A row has the place in a tray of the first swap that names it. */
static int64_t partner_in_stack(const struct column *column, int rank, struct naming naming,
                                int64_t first_swap)
{
    int mine = line_of_rank(column->axis, rank), line = line_holding(column->axis, naming.row);
    if (mine != hub_line(column))
        return line == mine && naming.swap == first_swap ? place_of(column, rank, naming.row)
                                                         : naming.swap;
    return line == mine ? place_of(column, rank, naming.row)
                        : tray_of(column, line) * column->axis->block + first_swap;
}

static const char *run_list(struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    const struct column column = {
        with->axis, {with->col, with->col + with->rows}, with->col + with->row};
    const struct elementwise pivots = elementwise_over_a(call);
    struct naming *namings = malloc(pivots.rows * sizeof *namings);
    if (!namings)
        return kernel_out_of_memory;
    for (int64_t i = 0; i < pivots.rows; i++) {
        int64_t partner = swap_partner(&pivots, i);
        if (partner < 0 || partner >= with->rows) /* from a rank that has failed */
            partner = with->row + i;
        namings[i] = (struct naming){column.rows.first + partner, i};
    }
    qsort(namings, pivots.rows, sizeof *namings, compare_namings);
    int32_t *list = (int32_t *)call->c.data;
    for (int64_t i = 0, first = 0; i < pivots.rows; i++) {
        first = namings[i].row == namings[first].row ? first : i;
        list[namings[i].swap] =
            (int32_t)(1 + partner_in_stack(&column, call->op->request.communicator->rank,
                                           namings[i], namings[first].swap));
    }
    free(namings);
    return NULL;
}

void swaps_open(struct operation *op, struct swaps *swaps, struct spread *matrix)
{
    struct shape tile = matrix->whole.grid->tile;
    int64_t others =
        smaller(matrix->whole.distribution.rows.lines, matrix->whole.grid->count.rows) - 1;
    swaps->trays =
        scratch_matrix(op, matrix->whole.type,
                       (struct shape){larger(0, others) * tile.rows, IN_FLIGHT * tile.cols}, tile);
    swaps->lists = scratch_matrix(op, YOKE_I32, (struct shape){tile.rows, IN_FLIGHT},
                                  (struct shape){tile.rows, 1});
}

/* One serves for all the columns of a step. `pivots` is where this rank has them. */
static struct view list_for(struct operation *op, struct swaps *swaps, const struct arguments *step,
                            struct view pivots)
{
    static const struct codelet codelet = {.name = "pivots", .run = run_list, .manner = ON_CORES};
    const struct view a = step->a, c = step->c;
    const struct listed listed = {a.storage,      a.stored_row,   a.stored_col, a.rows,
                                  step->with.row, step->with.top, c.stored_row, c.rows};
    bool is_new = memcmp(&listed, &swaps->listed, sizeof listed) != 0;
    swaps->listed = listed;
    swaps->lists_used += is_new;
    struct view list = subview(swaps->lists, 0, swaps->lists_used % IN_FLIGHT, a.rows, 1);
    const struct parameters with = {.row = step->with.row,
                                    .top = step->with.top,
                                    .col = c.stored_row,
                                    .rows = c.rows,
                                    .axis = &distribution_of(c)->rows};
    if (is_new)
        task_submit(op, &codelet, &(struct arguments){.a = pivots, .c = list, .with = with}, 0,
                    true);
    return list;
}

static int rank_in_turn(const struct column *column, struct view c, int64_t turn)
{
    c.stored_row = top_of_first_tile(column) + turn * column->axis->block;
    return spread_holder(c, 0);
}

/* Between the hub and each other rank of the column. */
static void pass_trays(struct operation *op, const struct column *column,
                       const struct arguments *step, struct view trays, bool to_hub)
{
    int hub = rank_in_turn(column, step->c, turn_of(column, hub_line(column)));
    for (int64_t turn = 0; turn < turns_in(column); turn++) {
        int rank = rank_in_turn(column, step->c, turn);
        int64_t top = tray_of(column, line_of_rank(column->axis, rank)) * column->axis->block;
        struct view own = top_rows(trays, step->a.rows);
        struct view at_hub = rows_in(trays, (struct span){top, top + step->a.rows});
        if (rank != hub && to_hub)
            message_pass(op, rank, own, hub, at_hub);
        else if (rank != hub)
            message_pass(op, hub, at_hub, rank, own);
    }
}

/* The rows of the pivots themselves lie within one tile. */
static void swap_from_tile(struct operation *op, struct swaps *swaps, const struct arguments *step)
{
    const int me = op->request.communicator->rank;
    const struct view c = step->c;
    const struct column column = {&distribution_of(c)->rows,
                                  {c.stored_row, c.stored_row + c.rows},
                                  c.stored_row + step->with.row};
    struct view list = {0};
    for (int64_t turn = 0; turn < turns_in(&column); turn++) {
        int rank = rank_in_turn(&column, c, turn);
        struct view pivots = spread_fetch(op, step->a, rank);
        if (rank == me)
            list = list_for(op, swaps, step, pivots);
    }
    bool is_hub = list.storage && line_of_rank(column.axis, me) == hub_line(&column);
    int64_t width = c.storage->grid->tile.cols, skipped = c.stored_row - top_of_first_tile(&column);
    swaps->trays_used += list.storage != NULL;
    struct view trays =
        subview(swaps->trays, 0, swaps->trays_used % IN_FLIGHT * width + c.stored_col % width,
                rows_in_trays(&column, me), c.cols);
    struct view mine = spread_share(rows_from(c, -skipped));

    if (list.storage && !is_hub)
        submit_stacked_laswp(op, (struct parameters){0}, list, trays, mine);
    pass_trays(op, &column, step, trays, true);
    if (is_hub)
        submit_stacked_laswp(op,
                             (struct parameters){.row = place_of(&column, me, column.first_swapped),
                                                 .backward = step->with.backward},
                             list, trays, mine);
    pass_trays(op, &column, step, trays, false);
    if (list.storage && !is_hub)
        submit_stacked_laswp(op, (struct parameters){0}, list, trays, mine);
}

void swaps_make(struct operation *op, struct swaps *swaps, const struct arguments *step)
{
    /* They are short, and other ranks wait for them. */
    rank_tasks(op, (struct rank){-1, -1, op->plan.rank.critical});
    const int64_t block = distribution_of(step->c)->rows.block;
    const int64_t first = step->c.stored_row + step->with.row, end = first + step->a.rows;
    const struct span tiles = {first / block, divide_up(end, block)};
    for (int64_t i = 0; i < length_of(tiles); i++) {
        int64_t tile = step->with.backward ? tiles.end - 1 - i : tiles.first + i;
        struct span part = {larger(first, tile * block) - first,
                            smaller(end, (tile + 1) * block) - first};
        struct arguments within = *step;
        within.a = rows_in(step->a, part);
        within.with.row += part.first;
        swap_from_tile(op, swaps, &within);
    }
    spread_note_write(step->c, 0);
}

/* LU's row swaps across ranks. Messages are submitted before the pivots are known, so their pattern
 * is fixed. For each tile of pivots, the owner of the matching rows is the root. Every other rank
 * of the column swaps its pivot rows into a buffer, and sends it to the root. The root makes all
 * the swaps among its tiles and the buffers, and sends those back. Repeating the first swap then
 * puts the rows in place. */
#include "swaps.h"

#include "codelets/common/elements.h"
#include "codelets/tile/panels.h"
#include "runtime/task/codelet.h"
#include "runtime/task/messages.h"
#include "runtime/task/tiling.h"

#include <stdlib.h>
#include <string.h>

enum { IN_FLIGHT = 4 };

/* A rank's workspace for the swaps in one matrix. */
struct swaps {
    struct view
        buffers;       /* for rows in transit: a tile for each other grid row, in several columns */
    struct view lists; /* columns of pivots, as local row indices */
    int64_t buffers_used, lists_used;
    int64_t *rows_in_buffer; /* for each rank of the column, once the latest list's task has run */
    struct listed {          /* what the latest list was made from */
        const struct storage *pivots;
        int64_t row, col, count, first, top, start, rows;
    } listed;
};

/* A column of tiles. Its ranks are its members, numbered from the owner of its first tile. */
struct column {
    const struct axis *axis;
    int64_t first_tile, members, root;
};

static int64_t member_of_row(const struct column *column, int64_t row)
{
    return (tile_holding(column->axis, row) - column->first_tile) % column->axis->lines;
}

static int64_t member_of_rank(const struct column *column, int rank)
{
    int lines = column->axis->lines;
    return (turn_of_rank(column->axis, rank) + lines - column->first_tile % lines) % lines;
}

/* with.col is the column's first row in the whole matrix, and with.row counts from there. */
static struct column column_for(const struct parameters *with)
{
    const struct axis *axis = &with->layout->rows;
    struct column column = {axis, .first_tile = tile_holding(axis, with->col)};
    column.members = smaller(axis->lines, tile_holding(axis, with->col + with->rows - 1) + 1 -
                                              column.first_tile);
    column.root = member_of_row(&column, with->col + with->row);
    return column;
}

/* Where that member's buffer begins among the root's. */
static int64_t top_of_buffer(const struct column *column, int64_t member)
{
    return (member - (member > column->root)) * column->axis->tile;
}

static int64_t top_of_first_tile(const struct column *column)
{
    return tile_span(column->axis, column->first_tile).first;
}

static int64_t buffered_rows(const struct column *column, int rank)
{
    return (member_of_rank(column, rank) == column->root ? column->members - 1 : 1) *
           column->axis->tile;
}

/* The row's local index on that rank, whose buffers are stacked above its tiles. */
static int64_t place_of(const struct column *column, int rank, int64_t row)
{
    return buffered_rows(column, rank) + in_tiles_before(column->axis, rank, row) -
           in_tiles_before(column->axis, rank, top_of_first_tile(column));
}

struct pivot_row {
    int64_t row, swap;
};

static int compare_rows(const void *one, const void *other)
{
    const struct pivot_row *a = one, *b = other;
    return (a->row > b->row) - (a->row < b->row);
}

/* Makes this rank's local pivots. Each distinct pivot row gets the next row of its owner's
 * buffer. */
static void fill_list(const struct column *column, int rank, const struct pivot_row *targets,
                      int64_t count, int64_t *rows_in_buffer, int32_t *list)
{
    const int64_t mine = member_of_rank(column, rank);
    for (int64_t i = 0; i < count; i++)
        list[i] = (int32_t)(i + 1);
    for (const struct pivot_row *each = targets; each < targets + count; each++) {
        int64_t member = member_of_row(column, each->row);
        rows_in_buffer[member] += each == targets || each->row != each[-1].row;
        int64_t in_buffer = rows_in_buffer[member] - 1;
        if (member == mine)
            list[mine == column->root ? each->swap : in_buffer] =
                (int32_t)(1 + place_of(column, rank, each->row));
        else if (mine == column->root)
            list[each->swap] = (int32_t)(1 + top_of_buffer(column, member) + in_buffer);
    }
}

static const char *run_list(struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    const struct column column = column_for(with);
    const struct elementwise pivots = elementwise_over_a(call);
    struct pivot_row *targets = malloc(pivots.rows * sizeof *targets);
    if (!targets)
        messages_give_up(call->op);
    for (int64_t i = 0; i < pivots.rows; i++) {
        int64_t partner = swap_partner(&pivots, i);
        if (partner < 0 || partner >= with->rows) /* from a rank that has failed */
            partner = with->row + i;
        targets[i] = (struct pivot_row){with->col + partner, i};
    }
    qsort(targets, pivots.rows, sizeof *targets, compare_rows);
    fill_list(&column, call->op->request.communicator->rank, targets, pivots.rows, with->counts,
              (int32_t *)call->c.data);
    free(targets);
    return NULL;
}

void swaps_open(struct dag *dag, struct proxy *matrix)
{
    struct swaps *swaps = matrix->swaps = scratch_memory(dag, sizeof *swaps);
    if (!swaps)
        return;
    struct shape tile = matrix->whole.grid->tile;
    int64_t others =
        smaller(matrix->whole.distribution.rows.lines, matrix->whole.grid->count.rows) - 1;
    swaps->buffers =
        scratch_matrix(dag, matrix->whole.type,
                       (struct shape){larger(0, others) * tile.rows, IN_FLIGHT * tile.cols}, tile);
    swaps->lists = scratch_matrix(dag, YOKE_I32, (struct shape){tile.rows, IN_FLIGHT},
                                  (struct shape){tile.rows, 1});
}

/* The local pivots, which all columns of a step share. `here` is this rank's copy of the pivots. */
static struct view list_for(struct dag *dag, struct swaps *swaps, const struct arguments *args,
                            struct view here)
{
    static const struct codelet codelet = {
        .name = "pivots", .run = run_list, .kind = ON_CORES, .persists = true};
    const struct view a = args->a;
    struct parameters with = args->with;
    const struct listed listed = {a.storage, a.stored_row, a.stored_col, a.rows,
                                  with.row,  with.top,     with.col,     with.rows};
    bool is_new = memcmp(&listed, &swaps->listed, sizeof listed) != 0;
    swaps->listed = listed;
    swaps->lists_used += is_new;
    struct view list = subview(swaps->lists, 0, swaps->lists_used % IN_FLIGHT, a.rows, 1);
    if (!is_new)
        return list;
    with.counts = swaps->rows_in_buffer =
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

/* An empty task that makes the buffers' messages wait for the list, which gives their sizes. */
static void wait_for_list(struct dag *dag, struct view list, struct view buffers)
{
    static const struct codelet codelet = {
        .name = "pivots", .run = run_nothing, .kind = ON_CORES, .persists = true};
    if (!is_empty(buffers))
        task_submit(dag, &codelet, &(struct arguments){.a = list, .c = buffers}, 0, true);
}

/* Gathers the buffers on the root, or scatters them. */
static void pass_buffers(struct dag *dag, const struct column *column, const struct arguments *args,
                         struct view buffers, const int64_t *rows, bool to_root)
{
    int root = proxy_owner_below(args->c, column->root);
    for (int64_t member = 0; member < column->members; member++) {
        int rank = proxy_owner_below(args->c, member);
        struct view at_member = top_rows(buffers, args->a.rows);
        struct view at_root =
            top_rows(rows_from(buffers, top_of_buffer(column, member)), args->a.rows);
        if (rank != root && to_root)
            message_pass_rows(dag, rank, at_member, root, at_root, rows ? rows + member : NULL);
        else if (rank != root)
            message_pass_rows(dag, root, at_root, rank, at_member, rows ? rows + member : NULL);
    }
}

/* For pivots whose own rows lie within one tile. */
static void swap_from_tile(struct dag *dag, struct swaps *swaps, const struct arguments *args)
{
    const int me = dag->request->communicator->rank;
    const struct view c = args->c;
    const struct column column = column_for(&args->with);
    struct view list = {0};
    for (int64_t member = 0; member < column.members; member++) {
        int rank = proxy_owner_below(c, member);
        struct view pivots = proxy_fetch(dag, args->a, rank);
        if (rank == me)
            list = list_for(dag, swaps, args, pivots);
    }
    bool is_root = list.storage && member_of_rank(&column, me) == column.root;
    struct view mine = proxy_local(rows_from(c, top_of_first_tile(&column) - c.stored_row));
    int64_t width = c.storage->grid->tile.cols;
    swaps->buffers_used += list.storage != NULL;
    struct view buffers = subview(swaps->buffers, 0,
                                  swaps->buffers_used % IN_FLIGHT * width + mine.stored_col % width,
                                  buffered_rows(&column, me), c.cols);

    if (is_root) /* the others' first swap reads it */
        wait_for_list(dag, list, buffers);
    if (list.storage && !is_root)
        submit_stacked_laswp(dag, (struct parameters){0}, list, buffers, mine);
    pass_buffers(dag, &column, args, buffers, swaps->rows_in_buffer, true);
    if (is_root)
        submit_stacked_laswp(
            dag,
            (struct parameters){.row = place_of(&column, me, c.stored_row + args->with.row),
                                .backward = args->with.backward},
            list, buffers, mine);
    pass_buffers(dag, &column, args, buffers, swaps->rows_in_buffer, false);
    if (list.storage && !is_root)
        submit_stacked_laswp(dag, (struct parameters){0}, list, buffers, mine);
}

void swaps_make(struct dag *dag, const struct arguments *args)
{
    /* At top priority: these tasks are short, and other ranks wait for them. */
    set_priority(dag, (struct priority){-1, -1, dag->priority.critical});
    const struct distribution *layout = distribution_of(args->c);
    const struct view swapped = top_rows(rows_from(args->c, args->with.row), args->a.rows);
    const struct span tiles = proxy_tile_rows(swapped);
    for (int64_t i = 0; i < length_of(tiles); i++) {
        struct span tile =
            tile_span(&layout->rows, args->with.backward ? tiles.end - 1 - i : tiles.first + i);
        struct span part = {larger(0, tile.first - swapped.stored_row),
                            smaller(swapped.rows, tile.end - swapped.stored_row)};
        struct arguments within = *args;
        within.a = rows_in(args->a, part);
        within.with.row += part.first;
        within.with.col = args->c.stored_row;
        within.with.rows = args->c.rows;
        within.with.layout = layout;
        swap_from_tile(dag, proxy_of(args->c)->swaps, &within);
    }
    proxy_note_write(args->c);
}

/* Moves elements between the ranks' blocks and their tiles. A tile's pieces lie side by side in a
 * scratch tile, its crate, in the order of the turns, and a task interleaves them. The tasks only
 * copy bits, and outlast a failure, so an array always gets its layout back. */
#include "regroup.h"

#include "runtime/matrix/storage.h"
#include "runtime/operation/request.h"
#include "runtime/task/codelet.h"
#include "runtime/task/messages.h"

#include <string.h>

static void copy_bits(struct block from, struct block to)
{
    int64_t bytes = element_bytes(to.type);
    for (int64_t j = 0; j < to.cols; j++)
        memcpy(to.data + j * to.ld * bytes, from.data + j * from.ld * bytes, to.rows * bytes);
}

static const char *run_copy(struct kernel_call *call)
{
    copy_bits(call->a, call->c);
    return NULL;
}

/* Where that turn's piece of the span begins in a crate. */
static int64_t piece_start(const struct axis *axis, struct span span, int64_t turn)
{
    return axis->everywhere ? 0
                            : cyclic_count_before(axis, turn, span.end) -
                                  cyclic_count_before(axis, turn, span.first);
}

static int64_t place_in_crate(const struct axis *axis, struct span span, int64_t index)
{
    int64_t turn = index / axis->block % axis->lines;
    int rank = rank_part(axis, turn);
    return piece_start(axis, span, turn) + held_before(axis, rank, index) -
           held_before(axis, rank, span.first);
}

/* An axis with one line is one run. A tile of the last round may begin within a block. */
static int64_t run_at(const struct axis *axis, struct span span, int64_t index)
{
    int64_t rest = span.end - index;
    return axis->lines == 1 ? rest : smaller(rest, axis->block - index % axis->block);
}

static const char *run_interleave(struct kernel_call *call)
{
    const struct axis *down = &call->with.layout->rows, *across = &call->with.layout->cols;
    const bool back = call->with.backward;
    const struct block crate = back ? call->c : call->a, tile = back ? call->a : call->c;
    const struct span rows = {call->with.row, call->with.row + tile.rows};
    const struct span cols = {call->with.col, call->with.col + tile.cols};
    for (int64_t j = cols.first, width; j < cols.end; j += width) {
        width = run_at(across, cols, j);
        int64_t left = place_in_crate(across, cols, j);
        for (int64_t i = rows.first, height; i < rows.end; i += height) {
            height = run_at(down, rows, i);
            struct block packed =
                block_part(crate, place_in_crate(down, rows, i), left, height, width);
            struct block placed = block_part(tile, i - rows.first, j - cols.first, height, width);
            copy_bits(back ? placed : packed, back ? packed : placed);
        }
    }
    return NULL;
}

static const struct codelet copying = {"regroup", run_copy, ON_CORES, .persists = true};
static const struct codelet interleaving = {"regroup", run_interleave, ON_CORES, .persists = true};

/* They are short, and other ranks wait for them. */
static void submit(struct dag *dag, const struct codelet *codelet, struct arguments arguments)
{
    const struct priority before = dag->priority;
    dag->priority = (struct priority){.step = -1, .result = -1};
    task_submit(dag, codelet, &arguments, 0, true);
    dag->priority = before;
}

static struct view crate_for(const struct spread *spread, struct view tile)
{
    return subview(spread->crates, 0, spread->crates_used % CRATES * spread->whole.grid->tile.cols,
                   tile.rows, tile.cols);
}

/* Between this rank's crate and where it keeps the tile. */
static void interleave(struct dag *dag, struct view tile, struct view kept, bool back)
{
    struct view crate = crate_for(spread_of(tile), tile);
    const struct parameters with = {.layout = &spread_of(tile)->share->distribution,
                                    .row = tile.stored_row,
                                    .col = tile.stored_col,
                                    .backward = back};
    submit(dag, &interleaving,
           (struct arguments){.a = back ? kept : crate, .c = back ? crate : kept, .with = with});
}

/* Between the blocks of one rank and the crate of the one that keeps the tile. */
static void move_piece(struct dag *dag, struct view tile, int holder, int keeper, bool back)
{
    const struct distribution *layout = distribution_of(tile);
    struct view piece = share_by(held_before, layout, holder, tile);
    bool is_other_copy = layout->cols.everywhere &&
                         line_of_rank(&layout->cols, holder) != line_of_rank(&layout->cols, keeper);
    if (is_empty(piece) || is_other_copy)
        return;
    piece.storage = spread_of(tile)->share;
    struct span rows = {tile.stored_row, tile.stored_row + tile.rows};
    struct span cols = {tile.stored_col, tile.stored_col + tile.cols};
    struct view packed =
        subview(crate_for(spread_of(tile), tile),
                piece_start(&layout->rows, rows, turn_of_rank(&layout->rows, holder)),
                piece_start(&layout->cols, cols, turn_of_rank(&layout->cols, holder)), piece.rows,
                piece.cols);
    struct view from = back ? packed : piece, to = back ? piece : packed;
    if (holder != keeper)
        message_pass(dag, back ? keeper : holder, from, back ? holder : keeper, to);
    else if (is_me(dag, holder))
        submit(dag, &copying, (struct arguments){.a = from, .c = to});
}

void regroup_tile(struct dag *dag, struct view tile, int rank, struct view to)
{
    const int ranks = dag->request->communicator->size;
    spread_of(tile)->crates_used += is_me(dag, rank);
    for (int shift = 0; shift < ranks; shift++)
        move_piece(dag, tile, (rank + shift) % ranks, rank, false);
    if (is_me(dag, rank))
        interleave(dag, tile, to, false);
}

static struct view tile_in_round(struct spread *spread, struct shape round, int rank)
{
    const struct axis *rows = &spread->whole.distribution.rows,
                      *cols = &spread->whole.distribution.cols;
    return spread_tile(
        spread,
        (struct shape){round.rows * rows->lines + turn_of_rank(rows, rank),
                       cols->everywhere ? 0 : round.cols * cols->lines + turn_of_rank(cols, rank)});
}

/* Each rank has one tile of the round. They exchange in shifts, so that none is asked by all at
 * once. */
static void regroup_round(struct dag *dag, struct spread *spread, struct shape round, bool back)
{
    const struct communicator *ranks = dag->request->communicator;
    struct view mine = tile_in_round(spread, round, ranks->rank);
    spread->crates_used++;
    if (back && !is_empty(mine))
        interleave(dag, mine, spread_share(mine), true);
    for (int shift = 0; shift < ranks->size; shift++)
        for (int keeper = 0; keeper < ranks->size; keeper++)
            move_piece(dag, tile_in_round(spread, round, keeper), (keeper + shift) % ranks->size,
                       keeper, back);
    if (!back && !is_empty(mine))
        interleave(dag, mine, spread_share(mine), false);
}

void regroup_in_place(struct dag *dag, struct view view, yoke_uplo part, bool back)
{
    const struct distribution *layout = distribution_of(view);
    const struct shape round = {layout->rows.tile * layout->rows.lines,
                                layout->cols.tile * layout->cols.lines};
    for (int64_t j = view.stored_col / round.cols; j * round.cols < view.stored_col + view.cols;
         j++)
        for (int64_t i = view.stored_row / round.rows; i * round.rows < view.stored_row + view.rows;
             i++) {
            int64_t top = i * round.rows - view.stored_row, left = j * round.cols - view.stored_col;
            if (meets_part(part, (struct span){top, top + round.rows},
                           (struct span){left, left + round.cols}))
                regroup_round(dag, spread_of(view), (struct shape){i, j}, back);
        }
}

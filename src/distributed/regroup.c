/* Redistributes between the caller's blocks and Yoke's larger tiles. Each rank's piece of a tile
 * lands in a pack buffer, in block-cyclic order, and a task interleaves the pieces. The tasks run
 * even after a failure, so the caller's array always gets its layout back. */
#include "proxy.h"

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

/* Where that process row's or column's piece of the span begins in a pack buffer. */
static int64_t piece_start(const struct axis *axis, struct span span, int64_t turn)
{
    return axis->everywhere ? 0
                            : cyclic_count_before(axis, turn, span.end) -
                                  cyclic_count_before(axis, turn, span.first);
}

static int64_t packed_index(const struct axis *axis, struct span span, int64_t index)
{
    int64_t turn = index / axis->block % axis->lines;
    int rank = rank_part(axis, turn);
    return piece_start(axis, span, turn) + held_before(axis, rank, index) -
           held_before(axis, rank, span.first);
}

/* The length of the contiguous run from `index`. A tile of the last round may begin mid-block. */
static int64_t run_at(const struct axis *axis, struct span span, int64_t index)
{
    int64_t rest = span.end - index;
    return axis->lines == 1 ? rest : smaller(rest, axis->block - index % axis->block);
}

static const char *run_interleave(struct kernel_call *call)
{
    const struct axis *down = &call->with.layout->rows, *across = &call->with.layout->cols;
    const bool back = call->with.backward;
    const struct block buffer = back ? call->c : call->a, tile = back ? call->a : call->c;
    const struct span rows = {call->with.row, call->with.row + tile.rows};
    const struct span cols = {call->with.col, call->with.col + tile.cols};
    for (int64_t j = cols.first, width; j < cols.end; j += width) {
        width = run_at(across, cols, j);
        int64_t left = packed_index(across, cols, j);
        for (int64_t i = rows.first, height; i < rows.end; i += height) {
            height = run_at(down, rows, i);
            struct block packed =
                block_part(buffer, packed_index(down, rows, i), left, height, width);
            struct block placed = block_part(tile, i - rows.first, j - cols.first, height, width);
            copy_bits(back ? placed : packed, back ? packed : placed);
        }
    }
    return NULL;
}

static const struct codelet copying = {"regroup", run_copy, ON_CORES, .persists = true};
static const struct codelet interleaving = {"regroup", run_interleave, ON_CORES, .persists = true};

/* At top priority: these tasks are short, and other ranks wait for them. */
static void submit(struct dag *dag, const struct codelet *codelet, struct arguments arguments)
{
    const struct priority before = dag->priority;
    dag->priority = (struct priority){.step = -1, .result = -1};
    task_submit(dag, codelet, &arguments, 0, true);
    dag->priority = before;
}

static struct view pack_buffer_for(const struct proxy *proxy, struct view tile)
{
    return subview(proxy->pack_buffers, 0,
                   proxy->packs % PACK_BUFFERS * proxy->whole.grid->tile.cols, tile.rows,
                   tile.cols);
}

/* Unpacks this rank's buffer into `kept`, or with `back` packs it. */
static void interleave(struct dag *dag, struct view tile, struct view kept, bool back)
{
    struct view buffer = pack_buffer_for(proxy_of(tile), tile);
    const struct parameters with = {.layout = distribution_of(tile),
                                    .row = tile.stored_row,
                                    .col = tile.stored_col,
                                    .backward = back};
    submit(dag, &interleaving,
           (struct arguments){.a = back ? kept : buffer, .c = back ? buffer : kept, .with = with});
}

/* Moves one rank's piece of the tile to the tile owner's pack buffer, or back. */
static void move_piece(struct dag *dag, struct view tile, int block_owner, int tile_owner,
                       bool back)
{
    const struct distribution *layout = distribution_of(tile);
    struct view piece = share_by(held_before, layout, block_owner, tile);
    bool is_other_copy = layout->cols.everywhere && line_of_rank(&layout->cols, block_owner) !=
                                                        line_of_rank(&layout->cols, tile_owner);
    if (is_empty(piece) || is_other_copy)
        return;
    piece.storage = proxy_of(tile)->local;
    struct span rows = {tile.stored_row, tile.stored_row + tile.rows};
    struct span cols = {tile.stored_col, tile.stored_col + tile.cols};
    struct view packed =
        subview(pack_buffer_for(proxy_of(tile), tile),
                piece_start(&layout->rows, rows, turn_of_rank(&layout->rows, block_owner)),
                piece_start(&layout->cols, cols, turn_of_rank(&layout->cols, block_owner)),
                piece.rows, piece.cols);
    struct view from = back ? packed : piece, to = back ? piece : packed;
    if (block_owner != tile_owner)
        message_pass(dag, back ? tile_owner : block_owner, from, back ? block_owner : tile_owner,
                     to);
    else if (is_me(dag, block_owner))
        submit(dag, &copying, (struct arguments){.a = from, .c = to});
}

void regroup_tile(struct dag *dag, struct view tile, int rank, struct view to)
{
    const int ranks = dag->request->communicator->size;
    proxy_of(tile)->packs += is_me(dag, rank);
    for (int shift = 0; shift < ranks; shift++)
        move_piece(dag, tile, (rank + shift) % ranks, rank, false);
    if (is_me(dag, rank))
        interleave(dag, tile, to, false);
}

static struct view tile_in_round(struct proxy *proxy, struct shape round, int rank)
{
    const struct axis *rows = &proxy->whole.distribution.rows,
                      *cols = &proxy->whole.distribution.cols;
    return proxy_tile(
        proxy,
        (struct shape){round.rows * rows->lines + turn_of_rank(rows, rank),
                       cols->everywhere ? 0 : round.cols * cols->lines + turn_of_rank(cols, rank)});
}

/* A round is one tile for each rank. The all-to-all goes in shifts, so that no rank serves all the
 * others at once. */
static void regroup_round(struct dag *dag, struct proxy *proxy, struct shape round, bool back)
{
    const struct communicator *ranks = dag->request->communicator;
    struct view mine = tile_in_round(proxy, round, ranks->rank);
    proxy->packs++;
    if (back && !is_empty(mine))
        interleave(dag, mine, proxy_local(mine), true);
    for (int shift = 0; shift < ranks->size; shift++)
        for (int tile_owner = 0; tile_owner < ranks->size; tile_owner++)
            move_piece(dag, tile_in_round(proxy, round, tile_owner),
                       (tile_owner + shift) % ranks->size, tile_owner, back);
    if (!back && !is_empty(mine))
        interleave(dag, mine, proxy_local(mine), false);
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
                regroup_round(dag, proxy_of(view), (struct shape){i, j}, back);
        }
}

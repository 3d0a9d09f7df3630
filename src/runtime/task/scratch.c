/* An operation's workspace. What an operation holds is a list, freed when it finishes. */
#include "scratch.h"

#include "runtime/base/reserve.h"
#include "runtime/matrix/storage.h"
#include "submit.h"

#include <stdlib.h>

struct scratch_block {
    struct scratch_block *next;
    struct storage *matrix;
    max_align_t memory[];
};

static struct scratch_block *add_block(struct operation *op, size_t bytes)
{
    struct scratch_block *block = reserve_calloc(1, sizeof *block + bytes);
    if (!block) {
        operation_fail(op, failure_out_of_memory());
        return NULL;
    }
    block->next = op->plan.scratch;
    op->plan.scratch = block;
    return block;
}

void *scratch_memory(struct operation *op, size_t bytes)
{
    struct scratch_block *block = add_block(op, bytes);
    return block ? block->memory : NULL;
}

struct view scratch_matrix(struct operation *op, yoke_type type, struct shape size,
                           struct shape tile)
{
    if (op->plan.lockstep)
        return op->plan.lockstep->scratch(op, type, size, tile);
    struct scratch_block *block = add_block(op, 0);
    /* An express one never uses it on the host, where zeros can take a millisecond. */
    struct storage *matrix =
        block ? storage_for_scratch(type, size.rows, size.cols, !op->plan.direct) : NULL;
    if (matrix) {
        block->matrix = matrix;
        matrix->grid = grid_new(matrix, (struct shape){larger(1, tile.rows), larger(1, tile.cols)});
    }
    if (!matrix || !matrix->grid) {
        operation_fail(op, failure_out_of_memory());
        return (struct view){.rows = size.rows, .cols = size.cols};
    }
    matrix->grid->has_met_gpu = op->plan.route != ON_CPU && !op->plan.direct;
    matrix->grid->blank = true;
    return whole(matrix);
}

/* How far the view's first row lies below the edge of its tile. */
static int64_t rows_skipped(struct view view)
{
    return grid_tile_seen(view).rows - grid_rows_to_edge(view, 0);
}

struct view scratch_like(struct operation *op, yoke_type type, struct view like)
{
    struct view stored = as_stored(like);
    int64_t row = rows_skipped(stored), col = rows_skipped(transpose(stored));
    struct shape size = {row + stored.rows, col + stored.cols};
    struct view matrix = subview(scratch_matrix(op, type, size, grid_tile_seen(stored)), row, col,
                                 stored.rows, stored.cols);
    return like.transposed ? transpose(matrix) : matrix;
}

struct view scratch_beside(struct operation *op, yoke_type type, struct view like, int64_t height,
                           int64_t count)
{
    if (!like.storage) /* scratch itself, so the operation has failed already */
        return (struct view){.rows = height * count, .cols = like.cols};
    if (op->plan.lockstep && op->plan.lockstep->scratch_beside)
        return op->plan.lockstep->scratch_beside(op, type, like, height, count);
    int64_t col = rows_skipped(transpose(like));
    return cols_from(scratch_matrix(op, type, (struct shape){height * count, col + like.cols},
                                    (struct shape){height, grid_tile_seen(like).cols}),
                     col);
}

void scratch_release(struct scratch_block *block)
{
    while (block) {
        struct scratch_block *next = block->next;
        if (block->matrix && block->matrix->grid)
            grid_retire(block->matrix->grid);
        if (block->matrix)
            storage_unref(block->matrix);
        free(block);
        block = next;
    }
}

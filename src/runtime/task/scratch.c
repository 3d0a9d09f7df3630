/* A task graph's workspace. */
#include "scratch.h"

#include "runtime/matrix/scratch_list.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/plan.h"

void *scratch_memory(struct dag *dag, size_t bytes)
{
    struct scratch *scratch = scratch_add(&dag->scratch, bytes);
    if (!scratch)
        dag_fail_for_memory(dag);
    return scratch ? scratch->memory : NULL;
}

struct view scratch_in_tiles(struct dag *dag, yoke_type type, struct shape size, struct shape tile,
                             struct view like)
{
    (void)like;
    struct scratch *scratch = scratch_add(&dag->scratch, 0);
    /* Direct dispatch never uses it on the host, where zeros can take a millisecond. */
    struct storage *matrix =
        scratch ? storage_for_scratch(type, size.rows, size.cols, !dag->plan->is_direct) : NULL;
    if (matrix) {
        scratch->matrix = matrix;
        matrix->grid = grid_new(matrix, (struct shape){larger(1, tile.rows), larger(1, tile.cols)});
    }
    if (!matrix || !matrix->grid) {
        dag_fail_for_memory(dag);
        return (struct view){.rows = size.rows, .cols = size.cols};
    }
    matrix->grid->has_met_gpu = dag->plan->route != ON_CPU && !dag->plan->is_direct;
    matrix->grid->blank = true;
    return whole(matrix);
}

struct view scratch_matrix(struct dag *dag, yoke_type type, struct shape size, struct shape tile)
{
    return dag->executor->scratch(dag, type, size, tile, (struct view){0});
}

/* How far the view's first row lies below the edge of its tile. */
static int64_t rows_skipped(struct view view)
{
    return grid_tile_seen(view).rows - grid_rows_to_edge(view, 0);
}

struct view scratch_like(struct dag *dag, yoke_type type, struct view like)
{
    struct view stored = as_stored(like);
    int64_t row = rows_skipped(stored), col = rows_skipped(transpose(stored));
    struct shape size = {row + stored.rows, col + stored.cols};
    struct view matrix = subview(scratch_matrix(dag, type, size, grid_tile_seen(stored)), row, col,
                                 stored.rows, stored.cols);
    return like.transposed ? transpose(matrix) : matrix;
}

struct view scratch_with_rows(struct dag *dag, yoke_type type, struct view like, struct shape size,
                              int64_t width)
{
    const int64_t height = like.storage ? grid_tile_seen(like).rows : 1;
    const int64_t row = like.storage ? rows_skipped(like) : 0;
    size.rows += row;
    return rows_from(scratch_matrix(dag, type, size, (struct shape){height, width}), row);
}

struct view scratch_beside(struct dag *dag, yoke_type type, struct view like, int64_t height,
                           int64_t count)
{
    if (!like.storage) /* scratch itself, so the operation has failed already */
        return (struct view){.rows = height * count, .cols = like.cols};
    int64_t col = rows_skipped(transpose(like));
    struct shape size = {height * count, col + like.cols},
                 tile = {height, grid_tile_seen(like).cols};
    return cols_from(dag->executor->scratch(dag, type, size, tile, like), col);
}

/* Memory and matrices that last as long as an operation. Without memory, each of these fails the
 * operation, so that nothing more of it is submitted, and gives NULL or a view without storage. */
#pragma once

#include "dag.h"
#include "runtime/matrix/tile_grid.h"

/* Zeroed. */
void *scratch_memory(struct dag *dag, size_t bytes);

/* Its entries are unspecified until they are written, but a task on the cores that is the first to
 * use a tile finds zeros, outside a batch. It takes memory only where it is used. */
struct view scratch_matrix(struct dag *dag, yoke_type type, struct shape size, struct shape tile);

/* With the size, the layout and the tile edges of `like`. */
struct view scratch_like(struct dag *dag, yoke_type type, struct view like);

/* `count` rows of tiles that are `height` high, with the columns and the tile edges of `like`. */
struct view scratch_beside(struct dag *dag, yoke_type type, struct view like, int64_t height,
                           int64_t count);

/* Column-major, with the rows of `like`'s tiles, and columns of tiles that are `width` wide. */
struct view scratch_with_rows(struct dag *dag, yoke_type type, struct view like, struct shape size,
                              int64_t width);

/* As in struct executor, for those that run tasks on tiles. */
struct view scratch_in_tiles(struct dag *dag, yoke_type type, struct shape size, struct shape tile,
                             struct view like);

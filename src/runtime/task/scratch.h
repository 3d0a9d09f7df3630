/* Memory and matrices that last as long as an operation. Without memory, each of these fails the
 * operation, so that nothing more of it is submitted, and gives NULL or a view without storage. */
#ifndef YOKE_SCRATCH_H
#define YOKE_SCRATCH_H

#include "runtime/matrix/tile_grid.h"
#include "runtime/operation/operation.h"

/* Zeroed. */
void *scratch_memory(struct operation *op, size_t bytes);

/* Its entries are unspecified until they are written. It takes memory only where it is used. */
struct view scratch_matrix(struct operation *op, yoke_type type, struct shape size,
                           struct shape tile);

/* With the size, the layout and the tile edges of `like`. */
struct view scratch_like(struct operation *op, yoke_type type, struct view like);

/* `count` rows of tiles that are `height` high, with the columns and the tile edges of `like`. */
struct view scratch_beside(struct operation *op, yoke_type type, struct view like, int64_t height,
                           int64_t count);

/* Under order_lock, when the operation has finished. */
void scratch_release(struct scratch_block *block);

#endif

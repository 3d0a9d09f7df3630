/* The tiles of a batch are chunks of its items. Those of a sparse matrix are chunks of its rows. */
#pragma once

#include "runtime/matrix/tile_grid.h"
#include "runtime/operation/operation.h"

enum { MAX_CHUNK_ITEMS = 16384 };

/* Each gives tiles to what has none. The first returns the cuts that the operation's tasks follow.
 * `available` is the device memory allowed: 0 for the cores alone. Without memory they give 0. */
struct cuts chunks_for_batches(struct operation *op, int64_t available);
bool chunks_for_entire(struct operation *op, const struct operand *batch, int64_t available);
bool chunks_for_sparse(const struct request *request, struct storage *storage, int64_t available);

/* The chunk that holds an item or a row. */
int64_t chunk_holding(const struct grid *grid, int64_t place);

struct placement chunk_place(const struct storage *storage, int64_t chunk);

/* Entry i of a sparse matrix's ROW_STARTS or COLUMNS, as it stands. */
static inline int64_t index_at(yoke_type index_type, const void *indices, int64_t i)
{
    return index_type == YOKE_I32 ? ((const int32_t *)indices)[i] : ((const int64_t *)indices)[i];
}

/* Finding the parts of a block. */
#include "block.h"

#include "runtime/base/base.h"
#include "runtime/base/types.h"
#include "runtime/matrix/storage.h"
#include "runtime/matrix/tile_grid.h"

const struct tile_data *copy_for(enum processor where, const struct tile_data *buffer)
{
    return where == CPU ? &buffer->tile->on_host : buffer;
}

struct items multi_tile_items(const struct multi_tile *multi, int64_t tile, enum processor where)
{
    const struct tile_data *chunk = copy_for(where, multi->buffers[multi->buffer_of[tile]]);
    struct items items = chunk->items;
    items.image = where == GPU && !chunk->on_device ? chunk->data : NULL;
    return items;
}

struct block block_part(struct block block, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    int64_t offset = block.transposed ? col + row * block.ld : row + col * block.ld;
    block.data += offset * element_bytes(block.type);
    block.rows = rows;
    block.cols = cols;
    return block;
}

struct block block_window(struct block block, int64_t row, int64_t col, int64_t rows, int64_t cols,
                          struct multi_tile *room)
{
    if (!block.multi)
        return block_part(block, row, col, rows, cols);
    *room = *block.multi;
    room->row += block.transposed ? col : row;
    room->col += block.transposed ? row : col;
    block.multi = room;
    return block_part(block, 0, 0, rows, cols);
}

struct block block_diagonal(struct block block)
{
    block.rows = smaller(block.rows, block.cols);
    block.cols = 1;
    block.ld++;
    block.transposed = true;
    return block;
}

struct block block_piece(struct block block, int64_t row, int64_t col)
{
    const struct multi_tile *multi = block.multi;
    if (!multi)
        return block_part(block, row, col, block.rows - row, block.cols - col);
    struct block stored = block_as_stored(block);
    int64_t down = block.transposed ? col : row, across = block.transposed ? row : col;
    int64_t i = multi->row + down, j = multi->col + across;
    int64_t index = i / multi->tile.rows + j / multi->tile.cols * multi->tiles_down;
    const struct tile_data *tile = copy_for(multi->where, multi->buffers[multi->buffer_of[index]]);
    i %= multi->tile.rows;
    j %= multi->tile.cols;
    stored.multi = NULL;
    stored.data = tile->data;
    stored.ld = tile->ld;
    stored = block_part(stored, i, j, smaller(stored.rows - down, tile->rows - i),
                        smaller(stored.cols - across, tile->cols - j));
    return block.transposed ? block_transpose(stored) : stored;
}

struct block block_like(struct view view)
{
    return (struct block){.rows = view.rows,
                          .cols = view.cols,
                          .ld = view.storage->ld,
                          .type = view.storage->type,
                          .transposed = view.transposed,
                          .conjugated = view.conjugated && is_complex(view.storage->type)};
}

/* Blocks: views, resolved to memory on the processor that runs a kernel. */
#pragma once

#include "runtime/base/types.h"
#include "runtime/device/tile_data.h"
#include "runtime/matrix/items.h"
#include "runtime/matrix/tile_grid.h"
#include "runtime/model/estimate.h"

struct tile_data;

/* An operand over several tiles, which on a device are not contiguous. All of this is as stored. */
struct multi_tile {
    void **buffers;       /* the task's, each a struct tile_data */
    const int *buffer_of; /* each tile, column by column */
    int64_t tiles_down;
    struct shape tile;
    int64_t row, col;     /* of the block within its first tile */
    enum processor where; /* the cores use the host's copies, whichever the buffers are */
};

/* The copy of a task's tile that a kernel there works on. */
const struct tile_data *copy_for(enum processor where, const struct tile_data *buffer);

/* Where that processor has the items of one of the operand's chunks. */
struct items multi_tile_items(const struct multi_tile *multi, int64_t tile, enum processor where);

struct block {
    char *data;         /* of the first element; NULL for an operand that is not used */
    int64_t rows, cols; /* as seen through the flags */
    int64_t ld;
    int64_t stride; /* in elements, where a kernel takes many items at once */
    yoke_type type;
    bool transposed, conjugated;    /* never conjugated if real, or if it is an output */
    const struct multi_tile *multi; /* NULL if it is in one piece */
};

static inline struct block block_transpose(struct block block)
{
    int64_t rows = block.rows;
    block.rows = block.cols;
    block.cols = rows;
    block.transposed = !block.transposed;
    return block;
}

static inline struct block block_as_stored(struct block block)
{
    return block.transposed ? block_transpose(block) : block;
}

static inline struct block block_adjoint(struct block block)
{
    block.conjugated ^= is_complex(block.type);
    return block_transpose(block);
}

/* In elements: from one to that below it, and to that beside it. */
static inline int64_t block_step_down(struct block block)
{
    return block.transposed ? block.ld : 1;
}

static inline int64_t block_step_across(struct block block)
{
    return block.transposed ? 1 : block.ld;
}

/* With a view's shape, type and flags, but not yet its memory. */
struct block block_like(struct view view);

/* The largest piece that starts at (row, col). */
struct block block_piece(struct block block, int64_t row, int64_t col);

/* A part of any block. It lasts until the end of the enclosing braces. */
#define WINDOW(block, row, col, rows, cols)                                                        \
    block_window(block, row, col, rows, cols, &(struct multi_tile){0})
struct block block_window(struct block block, int64_t row, int64_t col, int64_t rows, int64_t cols,
                          struct multi_tile *room);

/* These two are for a block in one piece. The diagonal comes as a column. */
struct block block_part(struct block block, int64_t row, int64_t col, int64_t rows, int64_t cols);
struct block block_diagonal(struct block block);

/* On the cores a matrix is in one piece already. On a GPU it is copied to workspace and back. */
#include "user_operands.h"

#include "runtime/machine/gpu.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/request.h"

struct block block_in_item(struct view view, const struct items *items, int64_t item)
{
    bool repeated = is_repeated(view.storage);
    struct item all = item_at(items, repeated ? 0 : item);
    int64_t offset = (view.stored_row + view.stored_col * all.ld) * items->element_bytes;
    struct block block = block_like(view);
    block.data = all.data ? all.data + offset : NULL;
    block.ld = all.ld;
    block.stride = repeated ? 0 : items->list || items->image ? all.ld * all.cols : items->stride;
    return block;
}

static void copy_piece(struct sequence *s, struct part piece, struct block gathered, bool back)
{
    struct kernel_call call = *s->call;
    call.a = block_as_stored(back ? gathered : piece.block);
    call.c = block_as_stored(back ? piece.block : gathered);
    call.count = piece.count;
    if (!s->error)
        s->error = back_end_of(&call)->kernels->copy(&call);
}

static void copy_tiles(struct sequence *s, struct block tiled, struct block gathered, bool back)
{
    struct block piece = {0};
    for (int64_t col = 0; col < tiled.cols; col += piece.cols)
        for (int64_t row = 0; row < tiled.rows; row += piece.rows) {
            piece = block_piece(tiled, row, col);
            copy_piece(s, (struct part){piece, 1},
                       block_part(gathered, row, col, piece.rows, piece.cols), back);
        }
}

static void copy_chunks(struct sequence *s, int i, struct block gathered, bool back)
{
    struct view view = s->call->op->request.operands[i].view;
    for (int64_t chunk = 0; chunk < view.storage->grid->chunks.count; chunk++) {
        struct items items = multi_tile_items(s->call->parts[i].multi, chunk, GPU);
        copy_piece(s, (struct part){block_in_item(view, &items, 0), items.count}, gathered, back);
        gathered.data += items.count * gathered.stride * items.element_bytes;
    }
}

static void copy_all(struct sequence *s, int i, struct block gathered, bool back)
{
    if (s->call->op->request.operands[i].view.storage->form == DENSE)
        copy_tiles(s, s->call->parts[i], gathered, back);
    else
        copy_chunks(s, i, gathered, back);
}

static bool is_in_pieces(const struct kernel_call *call, int i)
{
    const struct storage *storage = call->op->request.operands[i].view.storage;
    const struct block *block = &call->parts[i];
    return call->processor == GPU && block->multi && block->rows > 0 && block->cols > 0 &&
           (storage->form == DENSE || storage->grid->chunks.count > 1);
}

struct part part_in_one_piece(struct sequence *s, int i)
{
    const struct kernel_call *call = s->call;
    const struct operand *operand = &call->op->request.operands[i];
    const struct storage *storage = operand->view.storage;
    struct part part = {call->parts[i], storage->count};
    struct block *block = &part.block, size = block_as_stored(*block);
    if (is_in_pieces(call, i)) {
        block->ld = storage->form == DENSE ? gpu_leading_dimension(size.rows) : size.rows;
        block->stride = block->ld * size.cols;
        block->data = sequence_memory(s, part.count * block->stride * element_bytes(block->type));
        block->multi = NULL;
        if (block->data && operand->reads)
            copy_all(s, i, *block, false);
    } else if (storage->form == DENSE) {
        block->stride = block->ld * size.cols;
    } else if (part.count > 0) {
        struct items items =
            call->processor == GPU ? multi_tile_items(block->multi, 0, GPU) : storage->items;
        *block = block_in_item(operand->view, &items, 0);
    }
    return part;
}

void part_put_back(struct sequence *s, int i, struct part part)
{
    if (part.block.data && s->call->op->request.operands[i].writes && is_in_pieces(s->call, i))
        copy_all(s, i, part.block, true);
}

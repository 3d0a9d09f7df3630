/* Cuts batches by their bytes, and sparse matrices by their nonzeros. */
#include "chunks.h"

#include "runtime/base/types.h"
#include "runtime/device/tile_data.h"
#include "runtime/machine/gpu.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A GPU's task costs about what 4 MiB take on the bus. The cores work on a chunk together. */
    LEAST_BYTES = 1 << 20,
    MOST_BYTES = 8 << 20,
    CHUNKS_WANTED = 32,
    MOST_CHUNKS_BY_SETTING = 4096,
    MOST_NONZEROS = 1 << 24,               /* each chunk's task packs the dense operand again */
    CHUNKS_THAT_FIT = 3 * GPU_STREAMS + 2, /* see memory_beside_tiles */
    ALIGNMENT = 256,
};

int64_t chunk_holding(const struct grid *grid, int64_t place)
{
    int64_t low = 0, high = grid->chunks.count - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (grid->chunks.at[middle + 1] <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct items contents_of(const struct storage *storage, const struct grid *grid,
                                int64_t chunk)
{
    if (storage->form == SPARSE)
        return (struct items){SPARSE_ARRAYS, 1, .list = grid->parts + SPARSE_ARRAYS * chunk};
    return is_repeated(storage) ? storage->items
                                : items_in(storage->items, span_at(grid->chunks, chunk));
}

struct placement chunk_place(const struct storage *storage, int64_t chunk)
{
    struct tile *tile = &storage->grid->tiles[chunk];
    struct items items = contents_of(storage, storage->grid, chunk);
    int64_t bytes = larger(1, items_packed_bytes(&items));
    if (!tile->storage)
        tile_data_register(
            tile, storage,
            &(struct tile_data){.rows = bytes,
                                .cols = 1,
                                .ld = bytes,
                                .element_bytes = 1,
                                .items = items,
                                .on_device = address_on_device(storage, items.first.data)},
            chunk, 0);
    return (struct placement){tile, bytes, .covers_tile = true};
}

static struct grid *grid_of_chunks(struct storage *storage, struct cuts cuts)
{
    size_t tiles = cuts.count * sizeof(struct tile), edges = (cuts.count + 1) * sizeof *cuts.at;
    size_t parts = storage->form == SPARSE ? SPARSE_ARRAYS * cuts.count * sizeof(struct item) : 0;
    struct grid *grid = calloc(1, sizeof *grid + tiles + edges + parts);
    if (!grid)
        return NULL;
    grid->storage = storage_ref(storage);
    grid->count = (struct shape){cuts.count, 1};
    grid->chunks = (struct cuts){cuts.count, memcpy(grid->tiles + cuts.count, cuts.at, edges)};
    grid->parts = (struct item *)(grid->chunks.at + cuts.count + 1);
    return grid;
}

/* For what must fit on a device, a tile is a column as long as the largest chunk. */
static void give_grid(struct storage *storage, struct grid *grid)
{
    grid->tile = (struct shape){1, 1};
    for (int64_t i = 0; i < grid->chunks.count; i++) {
        struct items items = contents_of(storage, grid, i);
        grid->tile.rows = larger(
            grid->tile.rows, divide_up(items_packed_bytes(&items), element_bytes(storage->type)));
    }
    storage->grid = grid;
}

/* The tile setting, as a number of elements. */
static int64_t elements_by_setting(const struct request *request, int64_t total)
{
    int64_t order = smaller(request->settings.tile, INT32_MAX / 16);
    return larger(order * order, total / MOST_CHUNKS_BY_SETTING);
}

static int64_t chunk_bytes(const struct request *request, int64_t available)
{
    int64_t total = 0, size = element_bytes(request->type);
    bool follows = false;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        total = larger(total, items_packed_bytes(&storage->items));
        follows |= storage->grid && !is_repeated(storage);
    }
    int64_t bytes = request->settings.tile
                        ? elements_by_setting(request, total / size) * size
                        : larger(LEAST_BYTES, smaller(total / CHUNKS_WANTED, MOST_BYTES));
    /* Tasks that share an output's chunk run one after another, so existing cuts are preferred. */
    bytes *= follows ? 8 : 1;
    return available > 0 ? smaller(bytes, available / CHUNKS_THAT_FIT) : bytes;
}

static int64_t next_cut(const struct request *request, int64_t first, int64_t bytes)
{
    int64_t end = smaller(first + MAX_CHUNK_ITEMS, item_count(request));
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        if (storage->grid) {
            end = smaller(end, storage->grid->chunks.at[chunk_holding(storage->grid, first) + 1]);
        } else if (!is_repeated(storage)) {
            struct items rest = items_in(storage->items, (struct span){first, end});
            end = first + larger(1, items_within(&rest, bytes));
        }
    }
    return end;
}

/* All of the request's operands are batches of one count. */
static struct cuts cut_alike(struct operation *op, const struct request *request, int64_t available)
{
    int64_t bytes = chunk_bytes(request, available), all[] = {0, item_count(request)};
    struct cuts cuts = {0};
    for (int64_t item = 0; item < all[1]; item = next_cut(request, item, bytes))
        cuts.count++;
    struct scratch *scratch = scratch_add(&op->scratch, (cuts.count + 1) * sizeof *cuts.at);
    if (!scratch)
        return (struct cuts){0};
    cuts.at = (int64_t *)scratch->memory;
    for (int64_t i = 0; i < cuts.count; i++)
        cuts.at[i + 1] = next_cut(request, cuts.at[i], bytes);
    for (int i = 0; i < request->operand_count; i++) {
        struct storage *storage = request->operands[i].view.storage;
        if (storage->grid)
            continue;
        struct grid *grid =
            grid_of_chunks(storage, is_repeated(storage) ? (struct cuts){1, all} : cuts);
        if (!grid)
            return (struct cuts){0};
        give_grid(storage, grid);
    }
    return cuts;
}

struct cuts chunks_for_batches(struct operation *op, int64_t available)
{
    struct request cut = {.type = op->request.type, .settings = op->request.settings};
    for (int i = 0; i < op->request.operand_count; i++)
        if (!op->request.operands[i].entire)
            cut.operands[cut.operand_count++] = op->request.operands[i];
    return cut_alike(op, &cut, available);
}

bool chunks_for_entire(struct operation *op, const struct operand *batch, int64_t available)
{
    struct request alone = {.type = batch->view.storage->type, .settings = op->request.settings};
    alone.operands[alone.operand_count++] = (struct operand){.view = batch->view};
    return cut_alike(op, &alone, available).at;
}

/* The indices have not been checked yet, so this stays within the arrays whatever they hold. */
static int64_t nonzeros_before(const struct storage *storage, int64_t row)
{
    int64_t start = index_at(storage->index_type, storage->items.list[ROW_STARTS].data, row);
    return smaller(larger(start, storage->base) - storage->base, storage->nonzeros);
}

/* A row counts as a nonzero too, so that a chunk of empty ones is bounded. */
static int64_t end_of_chunk(const struct storage *storage, int64_t first, int64_t weight)
{
    int64_t low = first + 1, high = smaller(storage->rows, first + weight);
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (nonzeros_before(storage, middle) - nonzeros_before(storage, first) + middle - first <=
            weight)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static void find_parts(const struct storage *storage, struct span rows, struct item *parts)
{
    int64_t first = nonzeros_before(storage, rows.first), packed_at = 0;
    struct span nonzeros = {first, larger(first, nonzeros_before(storage, rows.end))};
    for (int i = 0; i < SPARSE_ARRAYS; i++) {
        struct span span = i == ROW_STARTS ? (struct span){rows.first, rows.end + 1} : nonzeros;
        int64_t size = element_bytes(i == VALUES ? storage->type : storage->index_type);
        int64_t bytes = length_of(span) * size;
        parts[i] = (struct item){storage->items.list[i].data + span.first * size, bytes, 1, bytes,
                                 packed_at};
        packed_at += round_up(bytes, ALIGNMENT);
    }
}

bool chunks_for_sparse(const struct request *request, struct storage *storage, int64_t available)
{
    int64_t total = storage->nonzeros + storage->rows;
    int64_t weight = request->settings.tile ? elements_by_setting(request, total) : MOST_NONZEROS;
    int64_t each = element_bytes(storage->type) + element_bytes(storage->index_type);
    if (available > 0)
        weight = smaller(weight, available / CHUNKS_THAT_FIT / each);
    /* Rows that go backwards could make more chunks than this; the last then takes the rest. */
    weight = larger(weight, divide_up(4 * total, MAX_TILES) + 1);
    int64_t most = 2 * total / weight + 2;
    struct cuts cuts = {.at = calloc(most + 1, sizeof *cuts.at)};
    for (; cuts.at && cuts.at[cuts.count] < storage->rows; cuts.count++)
        cuts.at[cuts.count + 1] = cuts.count + 1 == most
                                      ? storage->rows
                                      : end_of_chunk(storage, cuts.at[cuts.count], weight);
    struct grid *grid = cuts.at ? grid_of_chunks(storage, cuts) : NULL;
    for (int64_t i = 0; grid && i < cuts.count; i++)
        find_parts(storage, span_at(cuts, i), grid->parts + SPARSE_ARRAYS * i);
    if (grid)
        give_grid(storage, grid);
    free(cuts.at);
    return grid;
}

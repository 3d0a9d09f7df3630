/* Cuts a distributed matrix into tiles. Tiles are as large as the processors want, but few enough
 * to be shared out evenly. */
#include "cyclic_tiles.h"

#include <math.h>

enum { FOR_CORES = 512, FOR_GPUS = 2048, TILES_A_LINE = 8 };

/* Powers of two keep the tiles of different matrices aligned. Regrouping costs two more passes
 * over the network, which a block of half the best size does not repay. */
static int64_t tile_for(const struct axis *axis, const struct communicator *ranks, int64_t wanted)
{
    int64_t most = wanted, tile = axis->block;
    if (!wanted) {
        int64_t best = ranks->has_gpu ? FOR_GPUS : FOR_CORES;
        int64_t even = (int64_t)((double)axis->length / sqrt(ranks->size) / TILES_A_LINE);
        most = 2 * tile >= best ? tile : smaller(best, larger(best / 4, even));
    }
    while (2 * tile <= smaller(most, axis->length))
        tile *= 2;
    return tile;
}

void choose_tiles(struct distribution *layout, int64_t wanted)
{
    layout->rows.tile = tile_for(&layout->rows, layout->communicator, wanted);
    layout->cols.tile = tile_for(&layout->cols, layout->communicator, wanted);
}

static bool moves(const struct axis *axis)
{
    return axis->tile > axis->block && axis->lines > 1 && !axis->everywhere;
}

bool is_regrouped(const struct distribution *layout)
{
    return moves(&layout->rows) || moves(&layout->cols);
}

/* In the rounds that are whole. */
static int64_t even_tiles(const struct axis *axis)
{
    return axis->length / axis->tile / axis->lines * axis->lines;
}

static int64_t start_of(const struct axis *axis, int64_t tile)
{
    int64_t even = even_tiles(axis), rest = axis->length - even * axis->tile;
    return tile <= even ? tile * axis->tile
                        : even * axis->tile +
                              cyclic_count_before(axis, smaller(tile - even, axis->lines), rest);
}

struct span tile_span(const struct axis *axis, int64_t tile)
{
    return (struct span){start_of(axis, tile), start_of(axis, tile + 1)};
}

int64_t tile_holding(const struct axis *axis, int64_t index)
{
    int64_t even = even_tiles(axis), tile = smaller(index / axis->tile, even);
    while (tile >= even && start_of(axis, tile + 1) <= index && start_of(axis, tile) < axis->length)
        tile++;
    return tile;
}

int64_t tile_count(const struct axis *axis)
{
    return tile_holding(axis, axis->length);
}

int64_t in_tiles_before(const struct axis *axis, int rank, int64_t index)
{
    int64_t tile = tile_holding(axis, index), within = index - start_of(axis, tile);
    if (axis->everywhere)
        return tile * axis->tile + within;
    int64_t turn = turn_of_rank(axis, rank),
            earlier = (tile + axis->lines - 1 - turn) / axis->lines;
    return smaller(earlier * axis->tile + (tile % axis->lines == turn ? within : 0),
                   held_before(axis, rank, axis->length));
}

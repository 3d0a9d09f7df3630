/* Row swaps on the GPU. They are defined one after another, but are made all at once. */
#include "common.cuh"

enum { FINDERS = 128, MOVERS = 1024 };

static __device__ void locate(const struct pieces &pieces, int64_t row, struct row_address *address)
{
    for (int i = 0; i < pieces.count; i++) {
        const auto &piece = pieces.of[i];
        if (row >= piece.first_row && row < piece.end_row)
            *address = {piece.top.first + (row - piece.first_row) * piece.down, piece.top.step};
    }
}

/* Each thread takes a row that some swap touches, and follows it back through them all to find
 * where its values come from. A row that is named twice just gets them twice. */
static __global__ void find_moves(struct elementwise pivots, bool backward, struct pieces pieces,
                                  struct move *moves)
{
    __shared__ int partners[FINDERS];
    const int count = (int)pivots.rows, first = (int)pivots.row;
    const int64_t move = (int64_t)blockIdx.x * FINDERS + threadIdx.x;
    const int to = move < count ? first + (int)move : (int)swap_partner(&pivots, move % count);
    auto undone_at = [&](int step) { return backward ? step : count - 1 - step; };
    int from = to;
    for (int done = 0; done < count; done += FINDERS) {
        __syncthreads();
        if (done + (int)threadIdx.x < count)
            partners[threadIdx.x] = (int)swap_partner(&pivots, undone_at(done + (int)threadIdx.x));
        __syncthreads();
        const int steps = min(FINDERS, count - done);
#pragma unroll 8
        for (int step = 0; step < steps; step++) {
            int one = first + undone_at(done + step), other = partners[step];
            from = from == one ? other : from == other ? one : from;
        }
    }
    if (move >= 2 * (int64_t)count)
        return;
    locate(pieces, from, &moves[move].from);
    locate(pieces, to, &moves[move].to);
}

const char *launch_find_moves(struct elementwise pivots, bool backward, const struct pieces *pieces,
                              struct move *moves, void *stream)
{
    find_moves<<<blocks_for(2 * pivots.rows, FINDERS), FINDERS, 0, (cudaStream_t)stream>>>(
        pivots, backward, *pieces, moves);
    return launch_error();
}

/* The band is a power of two. Neighbouring threads take its columns, and then the next moves. */
template <typename Element>
static __global__ void __launch_bounds__(MOVERS) make(struct moves moves)
{
    Element *held = (Element *)moves.held + blockIdx.x * moves.count * moves.band;
    const int within = (int)threadIdx.x % moves.band, stride = MOVERS / moves.band;
    for (int64_t left = (int64_t)blockIdx.x * moves.band; left < moves.cols;
         left += (int64_t)gridDim.x * moves.band) {
        const int64_t j = left + within;
        for (int phase = 0; phase < 2; phase++) {
            for (int64_t i = threadIdx.x / moves.band; j < moves.cols && i < moves.count;
                 i += stride) {
                const struct move move = moves.list[i];
                if (move.from.first == move.to.first)
                    continue;
                if (phase == 0)
                    held[i * moves.band + within] =
                        ((Element *)move.from.first)[j * move.from.step];
                else
                    ((Element *)move.to.first)[j * move.to.step] = held[i * moves.band + within];
            }
            if (phase == 0)
                __syncthreads();
        }
    }
}

const char *launch_moves(struct moves moves, void *stream)
{
    auto kernel = moves.element_bytes == 4   ? make<float>
                  : moves.element_bytes == 8 ? make<double>
                                             : make<double2>;
    kernel<<<moves.teams, MOVERS, 0, (cudaStream_t)stream>>>(moves);
    return launch_error();
}

/* What the LU and QR strips share. One grid factors a strip in its registers: each warp has a
 * square of it, and any further rows spill to memory. Each column needs one all-reduce across the
 * warps. No wait depends on the values, so no matrix can make them hang. */
#pragma once

#include "numbers.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

enum { LEAST_THREADS = 128, MAX_BLOCKS = 256, READS_AT_ONCE = 4 };
static_assert(int(STRIP) == int(WARP), "a lane stands for a row or a column of a square");

/* Their squares take at most half of a multiprocessor's registers, and leave a thread 64 others. */
template <typename Value> constexpr int MOST_THREADS = sizeof(Value) > sizeof(double) ? 256 : 512;
template <typename Value> constexpr int MOST_WARPS = MOST_THREADS<Value> / WARP;

INLINE int warps_in_block()
{
    return (int)blockDim.x / WARP;
}

INLINE int my_thread_in_grid()
{
    return (int)(blockIdx.x * blockDim.x + threadIdx.x);
}

INLINE int threads_in_grid()
{
    return (int)(gridDim.x * blockDim.x);
}

INLINE cooperative_groups::thread_block_tile<WARP> this_warp()
{
    return cooperative_groups::tiled_partition<WARP>(cooperative_groups::this_thread_block());
}

template <typename Integer> INLINE Integer warp_max(Integer x)
{
    return cooperative_groups::reduce(this_warp(), x, cooperative_groups::greater<Integer>());
}

/* ---- The strip in memory. Rows and columns count from its first diagonal entry. ---- */

template <typename Value> struct in_memory {
    Value *data;
    int64_t ld;
    int rows, width;

    __device__ explicit in_memory(const struct strip &strip)
        : data((Value *)strip.panel + strip.first + strip.first * strip.ld), ld(strip.ld),
          rows(strip.rows - strip.first), width(strip.width)
    {
    }

    __device__ Value &at(int64_t i, int k) const { return data[i + k * ld]; }

    __device__ Value or_zero(int i, int k) const
    {
        return i < rows && k < width ? at(i, k) : Value{};
    }

    /* a(i, j) = factor, and a(i, j+1:) -= factor row(1:) */
    __device__ void eliminate(int i, int j, Value factor, const Value *row) const
    {
        enum { AT_ONCE = 4 }; /* loads, so that they overlap */
        at(i, j) = factor;
        for (int k = j + 1; k < width; k += AT_ONCE) {
            Value old[AT_ONCE];
#pragma unroll
            for (int each = 0; each < AT_ONCE; each++)
                old[each] = at(i, min(k + each, width - 1));
#pragma unroll
            for (int each = 0; each < AT_ONCE; each++)
                if (k + each < width)
                    at(i, k + each) = old[each] - factor * row[k + each - j];
        }
    }
};

/* This thread's share of the rows that no registers hold. Kernels are also compiled without this,
 * since it takes registers that the squares need. */
template <bool SPILLS, typename Visit> INLINE void for_each_spilled(int rows, Visit visit)
{
    for (int64_t i = my_thread_in_grid() + threads_in_grid(); SPILLS && i < rows;
         i += threads_in_grid())
        visit((int)i);
}

/* ---- The all-reduce. A partial result is a row of numbers and a note. Each type of note defines
 * `merged`, for two partials, and `reduced`, for a block's. Zero is the identity. ---- */

template <typename Value, typename Note> struct alignas(16) partial {
    Value row[STRIP];
    Note note;
};

/* One lane's share of a partial result. */
template <typename Value, typename Note> struct lane_partial {
    Value entry;
    Note note;
};

/* Passes values between blocks. Each word is stamped with its column, so a reader can tell that it
 * has arrived without a fence or a grid barrier. */
template <typename Posted, int COUNT> struct mailbox {
    enum { WORDS = sizeof(Posted) / sizeof(uint32_t) };
    volatile uint64_t words[WORDS][COUNT];

    __device__ void post(int place, Posted value, uint32_t stamp)
    {
        uint32_t parts[WORDS];
        memcpy(parts, &value, sizeof value);
#pragma unroll
        for (int i = 0; i < WORDS; i++)
            words[i][place] = (uint64_t)stamp << 32 | parts[i];
    }

    __device__ bool read(int place, Posted *value, uint32_t stamp) const
    {
        uint32_t parts[WORDS], stale = 0;
#pragma unroll
        for (int i = 0; i < WORDS; i++) {
            const uint64_t word = words[i][place];
            parts[i] = (uint32_t)word;
            stale |= (uint32_t)(word >> 32) ^ stamp;
        }
        memcpy(value, parts, sizeof *value);
        return !stale;
    }
};

template <typename Value, typename Note> struct board {
    mailbox<Value, STRIP> diagonal_row, rows[MAX_BLOCKS];
    struct alignas(128) : mailbox<Note, 1> {
    } notes[MAX_BLOCKS];
};

/* The all-reduce for one column. Boards and tables are double-buffered, since a fast warp may write
 * for one column while a slow one still reads for the previous. */
template <typename Value, typename Note> struct reduction {
    using table = partial<Value, Note>[MOST_WARPS<Value>];
    board<Value, Note> *shared_board;
    partial<Value, Note> *of_warps, *of_blocks;
    uint32_t stamp;
    static_assert(2 * sizeof *shared_board <= STRIP_BOARD_BYTES, "both boards fit");

    __device__ reduction(const struct strip &strip, int j)
    {
        __shared__ table tables[3];
        stamp = strip.first + j + 1;
        shared_board = (board<Value, Note> *)strip.board + j % 2;
        of_warps = tables[j % 2];
        of_blocks = tables[2];
    }

    __device__ partial<Value, Note> &mine() const { return of_warps[my_warp()]; }

    /* Posts the block's result, once each warp has filled in mine(). */
    __device__ void open() const
    {
        __syncthreads();
        if (gridDim.x == 1 || my_warp() > 0)
            return;
        const lane_partial<Value, Note> of_block = reduced(of_warps);
        shared_board->rows[blockIdx.x].post(my_lane(), of_block.entry, stamp);
        if (my_lane() == 0)
            shared_board->notes[blockIdx.x].post(0, of_block.note, stamp);
    }

    /* Waits for the other blocks. Reducing the returned table gives the whole grid's result. */
    __device__ const partial<Value, Note> *close() const
    {
        if (gridDim.x == 1)
            return of_warps;
        lane_partial<Value, Note> total = {};
#pragma unroll 1
        for (int block = my_warp(); block < (int)gridDim.x;
             block += READS_AT_ONCE * warps_in_block())
            total = with_blocks_from(block, total);
        of_blocks[my_warp()].row[my_lane()] = total.entry;
        if (my_lane() == 0)
            of_blocks[my_warp()].note = total.note;
        __syncthreads();
        return of_blocks;
    }

    __device__ lane_partial<Value, Note> with_blocks_from(int first,
                                                          lane_partial<Value, Note> total) const
    {
        auto exists = [&](int each) { return first + each * warps_in_block() < (int)gridDim.x; };
        auto block = [&](int each) {
            return exists(each) ? first + each * warps_in_block() : first;
        };
        Value entries[READS_AT_ONCE];
        Note note; /* each lane reads one */
        for (bool arrived = false; !__all_sync(ALL_LANES, arrived);) {
            arrived = shared_board->notes[block(my_lane() % READS_AT_ONCE)].read(0, &note, stamp);
#pragma unroll
            for (int each = 0; each < READS_AT_ONCE; each++)
                arrived &= shared_board->rows[block(each)].read(my_lane(), &entries[each], stamp);
        }
#pragma unroll
        for (int each = 0; each < READS_AT_ONCE; each++) {
            const lane_partial<Value, Note> posted = {entries[each], this_warp().shfl(note, each)};
            total = exists(each) ? merged(total, posted) : total;
        }
        return total;
    }
};

/* ---- The launch ---- */

typedef void strip_kernel(struct strip);

/* Small blocks finish a column sooner, but every block must read every other's result. */
template <typename Value>
static const char *launch_strip(strip_kernel *whole, strip_kernel *spilling, struct strip strip,
                                void *stream)
{
    enum { MOST_ROWS_ALONE = 256 };
    const int rows = strip.rows - strip.first;
    int threads = LEAST_THREADS, device = 0, multiprocessors = 0;
    while (threads < MOST_THREADS<Value> && threads < rows &&
           (rows <= MOST_ROWS_ALONE ||
            (int)blocks_for(rows, threads) > READS_AT_ONCE * threads / WARP))
        threads *= 2;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    const int blocks = min((int)blocks_for(rows, threads), min(multiprocessors, (int)MAX_BLOCKS));
    if (strip.first == 0 && blocks > 1) /* later strips of the panel have no more blocks */
        cudaMemsetAsync(strip.board, 0, STRIP_BOARD_BYTES, (cudaStream_t)stream);
    void *arguments[] = {&strip};
    cudaLaunchCooperativeKernel((const void *)(rows > blocks * threads ? spilling : whole), blocks,
                                threads, arguments, 0, (cudaStream_t)stream);
    return launch_error();
}

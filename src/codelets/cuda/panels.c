/* LU and QR panels on the GPU: halved until they are strips, with cuBLAS between the halves.
 *
 * cuSOLVER's would be as fast, but cannot be trusted with every matrix. In CUDA 13.0 its getrf
 * turns NaN into 0 and never returns from a subnormal pivot, and its geqrf gives a Q that is far
 * from orthogonal for a matrix of ones with 20,000 rows. */
#include "table.h"

#include "codelets/common/sequence.h"
#include "codelets/cuda/kernels/launches.h"
#include "runtime/device/cuda/waits.h"

struct panel {
    struct sequence steps;
    struct strip strip;
    struct block a, t, products[2];
};

static struct panel panel_of(const struct kernel_call *call)
{
    struct panel panel = {.steps = {.call = call}, .a = call->c};
    panel.strip = (struct strip){
        call->c.type,      call->c.data,
        call->c.ld,        (int)call->c.rows,
        (int)call->c.cols, .board = sequence_memory(&panel.steps, STRIP_BOARD_BYTES)};
    return panel;
}

static void run_strip(struct panel *p, strip_launch *launch, struct span cols)
{
    p->strip.first = (int)cols.first;
    p->strip.width = (int)length_of(cols);
    if (!p->steps.error)
        p->steps.error = launch(p->strip, p->steps.call->stream);
}

static int64_t left_half(int64_t width)
{
    return round_up(divide_up(width, 2), STRIP);
}

static struct block part(struct block block, struct span rows, struct span cols)
{
    return block_part(block, rows.first, cols.first, length_of(rows), length_of(cols));
}

static struct block from_row(struct block block, int64_t row, struct span cols)
{
    return part(block, (struct span){row, block.rows}, cols);
}

static void subtract_product(struct panel *p, struct span left, struct span right)
{
    sequence_gemm(&p->steps, -1, from_row(p->a, left.end, left), part(p->a, left, right), 1,
                  from_row(p->a, left.end, right));
}

/* Columns that stay in the GPU's cache are updated after each strip, which spares them cuBLAS's
 * slow trsm. */
static void factor_lu(struct panel *p, struct span cols)
{
    const int64_t cached = 32 * MIB;
    int64_t width = length_of(cols), height = p->a.rows - cols.first;
    if (width <= 2L * STRIP || width * height * element_bytes(p->a.type) <= cached) {
        p->strip.solved_end = (int)cols.end;
        for (int64_t first = cols.first; first < cols.end; first += STRIP) {
            struct span strip = {first, smaller(first + STRIP, cols.end)};
            run_strip(p, launch_lu_strip, strip);
            if (strip.end < cols.end)
                subtract_product(p, strip, (struct span){strip.end, cols.end});
        }
        return;
    }
    struct span left = {cols.first, cols.first + left_half(width)}, right = {left.end, cols.end};
    factor_lu(p, left);
    sequence_run(&p->steps, cuda_kernels.trsm,
                 (struct blocks){.a = part(p->a, left, left), .c = part(p->a, left, right)},
                 (struct parameters){.alpha = 1, .part = YOKE_LOWER, .unit = true});
    subtract_product(p, left, right);
    factor_lu(p, right);
}

const char *cuda_getrf(const struct kernel_call *call)
{
    struct panel p = panel_of(call);
    p.strip.pivots = (int *)call->d.data;
    factor_lu(&p, (struct span){0, p.a.cols});
    return sequence_end(&p.steps);
}

/* V and T have explicit zeros here, so that every product is one gemm. */
static void factor_qr(struct panel *p, struct span cols, bool only_tau)
{
    if (length_of(cols) <= STRIP) {
        run_strip(p, launch_qr_strip, cols);
        return;
    }
    struct sequence *s = &p->steps;
    struct span left = {cols.first, cols.first + left_half(length_of(cols))};
    struct span right = {left.end, cols.end};
    struct block v = from_row(p->a, left.first, left), rest = from_row(p->a, left.first, right);
    struct block t = part(p->t, left, left);
    struct block x = block_part(p->products[0], 0, 0, v.cols, rest.cols);
    struct block y = block_part(p->products[1], 0, 0, v.cols, rest.cols);
    factor_qr(p, left, false);
    sequence_gemm(s, 1, block_adjoint(v), rest, 0, x);
    sequence_gemm(s, 1, block_adjoint(t), x, 0, y);
    sequence_gemm(s, -1, v, y, 1, rest);
    factor_qr(p, right, only_tau);
    if (only_tau)
        return;
    sequence_gemm(s, 1, block_adjoint(v), rest, 0, x);
    sequence_gemm(s, 1, t, x, 0, y);
    sequence_gemm(s, -1, y, part(p->t, right, right), 0, part(p->t, left, right));
}

const char *cuda_geqrt(const struct kernel_call *call)
{
    struct panel p = panel_of(call);
    int64_t width = p.a.cols, half = left_half(width);
    struct block r = sequence_workspace(&p.steps, p.a.type, width, width);
    for (int i = 0; i < COUNT_OF(p.products); i++)
        p.products[i] = sequence_workspace(&p.steps, p.a.type, half, half);
    p.t = call->d;
    p.strip.r = r.data;
    p.strip.ldr = r.ld;
    p.strip.t = p.t.data;
    p.strip.ldt = p.t.ld;
    sequence_clear(&p.steps, YOKE_ALL, true, p.t);
    factor_qr(&p, (struct span){0, width}, call->with.only_tau);
    sequence_copy(&p.steps, YOKE_UPPER, r, block_part(p.a, 0, 0, width, width));
    return sequence_end(&p.steps);
}

static void find_moves(struct sequence *s, struct move *list)
{
    const struct kernel_call *call = s->call;
    struct pieces pieces = {0};
    for (int64_t row = 0; row < call->c.rows && !s->error;) {
        struct block piece = block_piece(call->c, row, 0);
        pieces.of[pieces.count++] =
            (struct piece){{piece.data, block_step_across(piece)},
                           block_step_down(piece) * element_bytes(piece.type),
                           row,
                           row + piece.rows};
        row += piece.rows;
        if (pieces.count < PIECES_AT_ONCE && row < call->c.rows)
            continue;
        s->error = launch_find_moves(elementwise_over_a(call), call->with.backward, &pieces, list,
                                     call->stream);
        pieces.count = 0;
    }
}

const char *cuda_laswp(const struct kernel_call *call)
{
    enum { MOST_TEAMS = 256, ROW_MAJOR_BAND = 8 };
    struct sequence s = {.call = call};
    struct moves moves = {.count = 2 * call->a.rows,
                          .cols = call->c.cols,
                          .element_bytes = element_bytes(call->c.type),
                          .band = call->c.transposed ? ROW_MAJOR_BAND : 1};
    moves.teams = (int)smaller(divide_up(moves.cols, moves.band), MOST_TEAMS);
    struct move *list = sequence_memory(&s, moves.count * sizeof *list);
    moves.list = list;
    moves.held = sequence_memory(&s, moves.count * moves.teams * moves.band * moves.element_bytes);
    find_moves(&s, list);
    if (!s.error)
        s.error = launch_moves(moves, call->stream);
    return sequence_end(&s);
}

const char *cuda_eliminate(const struct kernel_call *call)
{
    struct elimination *e = call->with.state;
    const char *not_launched = launch_eliminate(*e, call->stream);
    if (not_launched)
        return not_launched;
    cudaError_t error = cuda_await_stream(call->stream); /* the copy would spin */
    if (error == cudaSuccess)
        error = cudaMemcpyAsync(&e->progress, &e->board->progress, sizeof e->progress,
                                cudaMemcpyDeviceToHost, call->stream);
    if (error == cudaSuccess)
        error = cuda_await_stream(call->stream);
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

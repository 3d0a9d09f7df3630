/* Workspace, copies and kernel calls: the building blocks of codelets and composite kernels. */
#include "sequence.h"

#include "runtime/base/types.h"
#include "runtime/machine/gpu.h"

#include <limits.h>

const char *sequence_end(struct sequence *s)
{
    while (s->workspace_count > 0)
        kernels_of(s->call)->release(s->call, s->workspaces[--s->workspace_count]);
    return s->error && s->has_put_back ? kernel_failed_midway : s->error;
}

void sequence_run(struct sequence *s, kernel *run, struct blocks blocks, struct parameters with)
{
    if (s->error)
        return;
    struct kernel_call call = *s->call;
    call.a = blocks.a;
    call.b = blocks.b;
    call.c = blocks.c;
    call.d = blocks.d;
    call.e = blocks.e;
    call.with = with;
    s->error = run(&call);
}

void *sequence_memory(struct sequence *s, size_t bytes)
{
    void *memory = s->error || s->workspace_count == MAX_WORKSPACES
                       ? NULL
                       : kernels_of(s->call)->allocate(s->call, bytes ? bytes : 1);
    if (memory)
        s->workspaces[s->workspace_count++] = memory;
    else if (!s->error)
        s->error = kernel_out_of_memory;
    return memory;
}

struct block sequence_workspace(struct sequence *s, yoke_type type, int64_t rows, int64_t cols)
{
    int64_t count = s->call->count;
    if (count > 0) /* with no gaps, as cuSOLVER's batches want */
        return (struct block){sequence_memory(s, count * rows * cols * element_bytes(type)),
                              rows,
                              cols,
                              rows,
                              rows * cols,
                              .type = type};
    int64_t ld = smaller(gpu_leading_dimension(rows), larger(rows, INT_MAX));
    return (struct block){sequence_memory(s, ld * (cols + 1) * element_bytes(type)), rows, cols, ld,
                          .type = type};
}

static void add_piece(struct sequence *s, struct parameters with, struct block from,
                      struct block to)
{
    if (to.transposed) {
        from = block_transpose(from);
        to = block_transpose(to);
        with = transposed_place(with);
    }
    sequence_run(s, kernels_of(s->call)->add, (struct blocks){.a = from, .c = to}, with);
}

void sequence_add(struct sequence *s, struct parameters with, struct block from, struct block to)
{
    int64_t rows = 0, cols = 0;
    for (with.col = 0; with.col < to.cols && to.rows > 0 && !s->error; with.col += cols)
        for (with.row = 0; with.row < to.rows; with.row += rows) {
            struct block source = block_piece(from, with.row, with.col);
            struct block target = block_piece(to, with.row, with.col);
            rows = smaller(source.rows, target.rows);
            cols = smaller(source.cols, target.cols);
            add_piece(s, with, block_part(source, 0, 0, rows, cols),
                      block_part(target, 0, 0, rows, cols));
        }
}

void sequence_copy(struct sequence *s, yoke_uplo part, struct block from, struct block to)
{
    sequence_add(s, (struct parameters){.alpha = 1, .part = part}, from, to);
}

struct block sequence_copy_of(struct sequence *s, struct block block)
{
    struct block copy = sequence_workspace(s, block.type, block.rows, block.cols);
    sequence_copy(s, YOKE_ALL, block, copy);
    return copy;
}

struct block sequence_in_one_piece(struct sequence *s, struct block block, bool is_read)
{
    if (!block.data || (is_plain(block) && !block.multi && block.ld <= INT_MAX))
        return block;
    return is_read ? sequence_copy_of(s, block)
                   : sequence_workspace(s, block.type, block.rows, block.cols);
}

void sequence_put_back(struct sequence *s, struct block piece, struct block block)
{
    if (!block.data || piece.data == block.data || s->error)
        return;
    sequence_copy(s, YOKE_ALL, piece, block);
    s->has_put_back |= !s->error || block.multi;
}

void sequence_clear(struct sequence *s, yoke_uplo part, bool diagonal_too, struct block block)
{
    struct parameters with = {.part = part};
    with.row = part == YOKE_UPPER && !diagonal_too;
    with.col = part == YOKE_LOWER && !diagonal_too;
    if (block.rows > 0 && block.cols > 0)
        sequence_run(s, kernels_of(s->call)->fill, (struct blocks){.c = block}, with);
}

void sequence_gemm(struct sequence *s, yoke_scalar alpha, struct block a, struct block b,
                   yoke_scalar beta, struct block c)
{
    sequence_run(s, kernels_of(s->call)->gemm, (struct blocks){a, b, .c = c},
                 (struct parameters){.alpha = alpha, .beta = beta});
}

/* With tau in D and the products in S, T = D inverse(I + S D), even where tau is 0. */
void sequence_larft(struct sequence *s, struct block t)
{
    struct block scaled = sequence_workspace(s, t.type, t.rows, t.cols);
    sequence_run(s, kernels_of(s->call)->map, (struct blocks){.a = t, .c = scaled},
                 (struct parameters){.map = MAP_TIMES_DIAGONAL, .part = YOKE_UPPER});
    sequence_clear(s, YOKE_UPPER, false, t);
    sequence_clear(s, YOKE_LOWER, false, t);
    sequence_run(s, kernels_of(s->call)->trsm, (struct blocks){.a = scaled, .c = t},
                 (struct parameters){.alpha = 1, .part = YOKE_UPPER, .unit = true, .right = true});
}

void sequence_scan(struct sequence *s, enum flaw flaw, struct block column)
{
    sequence_run(s, kernels_of(s->call)->scan, (struct blocks){.a = column},
                 (struct parameters){.flaw = flaw});
}

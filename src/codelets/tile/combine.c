/* Brings each step to the form that its kernel is fastest in. */
#include "combine.h"

#include "codelets/common/sequence.h"

static void transpose_inputs(struct kernel_call *call)
{
    call->a = block_transpose(call->a);
    call->b = block_transpose(call->b);
}

static const char *run_combine(struct kernel_call *call)
{
    if (call->with.on_diagonal) {
        call->c = block_diagonal(call->c);
    } else if (call->c.transposed) {
        transpose_inputs(call);
        call->c = block_transpose(call->c);
    }
    return kernels_of(call)->combine(call);
}

void submit_combine(struct dag *dag, const struct arguments *all)
{
    static const struct codelet codelet = {"combine", run_combine, .writes_only_c = true,
                                           .needs = KERNEL(combine)};
    task_submit(dag, &codelet, all, 0, all->with.beta == 0 && !all->with.on_diagonal);
}

static const char *run_gather(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct parameters with = {.alpha = 1,
                              .join = call->c.transposed ? JOIN_PICK_COLS : JOIN_PICK_ROWS};
    for (struct block piece; with.top < call->a.rows; with.top += piece.rows) {
        piece = block_piece(call->a, with.top, 0);
        sequence_run(&s, kernels_of(call)->combine,
                     call->c.transposed
                         ? (struct blocks){block_transpose(piece), block_transpose(call->b),
                                           .c = block_transpose(call->c)}
                         : (struct blocks){piece, call->b, .c = call->c},
                     with);
    }
    return sequence_end(&s);
}

void submit_gather(struct dag *dag, struct view a, struct view indices, struct view c)
{
    static const struct codelet codelet = {"gather", run_gather, .needs = KERNEL(combine)};
    task_submit(dag, &codelet, &(struct arguments){a, indices, .c = c}, 0, false);
}

static const char *run_sum(struct kernel_call *call)
{
    kernel *const sum = kernels_of(call)->sum;
    const bool by_column = call->with.by_column;
    if (!by_column && call->a.cols > 1 && (call->a.rows == 1 || call->a.transposed))
        transpose_inputs(call);
    if (by_column || call->a.cols == 1)
        return sum(call);
    struct sequence s = {.call = call};
    const struct block totals =
        sequence_workspace(&s, is_complex(call->a.type) ? YOKE_CF64 : YOKE_F64, call->a.cols, 1);
    sequence_run(&s, sum, (struct blocks){call->a, call->b, .c = totals},
                 (struct parameters){.join = call->with.join});
    sequence_run(&s, sum, (struct blocks){.a = totals, .c = call->c},
                 (struct parameters){.beta = call->with.beta});
    return sequence_end(&s);
}

void submit_sum(struct dag *dag, bool by_column, struct view a, struct view b, double beta,
                struct view c)
{
    static const struct codelet codelet = {"sum", run_sum, .needs = KERNEL(sum)};
    const struct parameters with = {
        .beta = beta, .join = b.storage ? JOIN_TIMES : JOIN_NONE, .by_column = by_column};
    task_submit(dag, &codelet, &(struct arguments){a, b, c, .with = with}, 0, beta == 0);
}

/* The kernel `map` takes indices, and `add` complex numbers. */
static void copy_column(struct sequence *s, struct block from, struct block to)
{
    if (!is_integer(to.type)) {
        sequence_copy(s, YOKE_ALL, from, to);
        return;
    }
    for (int64_t row = 0, rows; row < to.rows; row += rows) {
        struct block source = block_piece(from, row, 0), target = block_piece(to, row, 0);
        source.rows = target.rows = rows = smaller(source.rows, target.rows);
        sequence_run(s, kernels_of(s->call)->map,
                     (struct blocks){.a = target.transposed ? block_transpose(source) : source,
                                     .c = block_as_stored(target)},
                     (struct parameters){.map = MAP_ADD_ROW});
    }
}

/* The element at that place in items that are evenly spaced. */
static struct block column_through(const struct items *items, const struct multi_tile *place,
                                   yoke_type type, struct span which)
{
    const struct item item = item_at(items, which.first);
    const int64_t stride = items->image ? item.rows * item.cols : items->stride;
    return (struct block){item.data + (place->row + place->col * item.ld) * items->element_bytes,
                          length_of(which),
                          1,
                          stride,
                          .type = type,
                          .transposed = true};
}

static const char *run_copy_items(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const bool back = call->with.backward;
    const struct block batch = back ? call->c : call->b, column = back ? call->b : call->c;
    const struct span wanted = {call->with.row, call->with.row + column.rows};
    for (int64_t chunk = 0, item = 0; item < wanted.end; chunk++) {
        const struct items items = multi_tile_items(batch.multi, chunk, call->processor);
        const int64_t first = item, end = call->with.repeated ? wanted.end : first + items.count;
        for (item = larger(first, wanted.first); item < smaller(end, wanted.end);) {
            const int64_t count = items.list && !items.image ? 1 : smaller(end, wanted.end) - item;
            const int64_t at = call->with.repeated ? 0 : item - first;
            struct block part =
                column_through(&items, batch.multi, batch.type, (struct span){at, at + count});
            part.ld = call->with.repeated ? 0 : part.ld;
            const struct block rows = WINDOW(column, item - wanted.first, 0, count, 1);
            copy_column(&s, back ? rows : part, back ? part : rows);
            item += count;
        }
        item = end;
    }
    return sequence_end(&s);
}

void submit_copy_items(struct dag *dag, struct view batch, int64_t first, struct view column,
                       bool back)
{
    static const struct codelet codelet = {"items", run_copy_items, .needs = KERNEL(map)};
    const struct parameters with = {
        .backward = back, .repeated = is_repeated(batch.storage), .row = first};
    task_submit(
        dag, &codelet,
        &(struct arguments){.b = back ? column : batch, back ? batch : column, .with = with}, 0,
        false);
}

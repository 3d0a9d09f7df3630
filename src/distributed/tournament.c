/* Tournament pivoting (Grigori, Demmel and Xiang, SIMAX 2011). Partial pivoting across ranks would
 * take a reduction for every column. Instead each rank of the grid column factors a copy of its own
 * rows, and sends those that it took for pivots to the root, which owns the diagonal block. The
 * root factors them all. The winners are swapped to the top, and every rank divides its rows by U.
 *
 * A zero pivot keeps the row that is in its place, and takes it out of the elimination. If that
 * were a candidate, U might no longer span the other rows. So the root puts spare rows on top. */
#include "algorithms/parts.h"
#include "codelets/common/elements.h"
#include "codelets/tile/panels.h"
#include "codelets/tile/tile_blas.h"
#include "runtime/task/messages.h"
#include "spmd.h"

/* With two, each would do as many flops as the root does on the whole panel. */
enum { FEWEST_MEMBERS = 3 };

void tournament_open(struct run *run, struct view a)
{
    const int64_t members = axis_of_rows(a)->lines, width = widest_panel(a);
    if (members < FEWEST_MEMBERS)
        return;
    run->tournament = (struct tournament){
        scratch_matrix(run->local, type_of(a), (struct shape){(members + 1) * width, width},
                       (struct shape){width, width}),
        scratch_matrix(run->local, YOKE_I32, (struct shape){width, members + 1},
                       (struct shape){width, 1})};
}

/* c gets the rows of a that partial pivoting takes, and then any spare ones. d gets its swaps. */
static const char *run_nominate(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block rows = sequence_copy_of(&s, call->a);
    sequence_run(&s, kernels_of(call)->getrf, (struct blocks){.c = rows, .d = call->d},
                 (struct parameters){0});
    sequence_copy(&s, YOKE_ALL, call->a, rows);
    sequence_run(&s, kernels_of(call)->laswp, (struct blocks){.a = call->d, .c = rows},
                 (struct parameters){0});
    sequence_copy(&s, YOKE_ALL, block_part(rows, 0, 0, call->c.rows, rows.cols), call->c);
    return sequence_end(&s);
}

/* A rank that has failed may have sent anything. */
static void make_swaps(struct block pivots, int64_t column, int32_t *rows, int64_t count)
{
    for (int64_t i = 0; i < pivots.rows; i++) {
        const int64_t other = ((const int32_t *)pivots.data)[i + column * pivots.ld] - 1;
        const int32_t row = rows[i];
        if (other < i || other >= count)
            continue;
        rows[i] = rows[other];
        rows[other] = row;
    }
}

/* Lists a member's rows of the panel, which has with.rows from with.row on. */
static int64_t list_rows(const struct parameters *with, int64_t member, int32_t *rows)
{
    const struct axis *axis = &with->layout->rows;
    int64_t count = 0;
    for (int64_t tile = tile_holding(axis, with->row) + member; tile < tile_count(axis);
         tile += axis->lines) {
        const struct span span = tile_span(axis, tile);
        for (int64_t i = larger(0, span.first - with->row);
             i < smaller(with->rows, span.end - with->row); i++)
            rows[count++] = (int32_t)i;
    }
    return count;
}

/* From the members' swaps and the root's, in a, to those that bring the winners to the top. */
static const char *run_announce(struct kernel_call *call)
{
    const int64_t width = call->a.rows, members = call->a.cols - 1, height = call->with.rows;
    struct sequence s = {.call = call};
    int32_t *row_at = sequence_memory(&s, (2 * height + (members + 1) * width) * sizeof *row_at);
    if (!row_at)
        return sequence_end(&s);
    int32_t *place_of = row_at + height, *candidates = place_of + height;
    for (int64_t member = 0; member < members; member++) {
        make_swaps(call->a, member, row_at, list_rows(&call->with, member, row_at));
        memcpy(candidates + (member + 1) * width, row_at, width * sizeof *row_at);
        if (member == 0)
            memcpy(candidates, row_at + width, width * sizeof *row_at);
    }
    make_swaps(call->a, members, candidates, (members + 1) * width);
    for (int32_t i = 0; i < height; i++)
        row_at[i] = place_of[i] = i;
    for (int64_t i = 0; i < width; i++) {
        const int32_t place = place_of[candidates[i]];
        ((int32_t *)call->c.data)[i] = place + 1;
        row_at[place] = row_at[i];
        place_of[row_at[i]] = place;
    }
    return sequence_end(&s);
}

/* Below a zero pivot LAPACK divides by nothing. */
static const char *run_replace_zeros(struct kernel_call *call)
{
    const struct block u = call->c;
    for (int64_t at = 0; at < u.cols * (u.ld + 1); at += u.ld + 1) {
        const struct number pivot = load(u.type, u.data, at);
        if (pivot.re == 0 && pivot.im == 0)
            store(u.type, u.data, at, number_of(1, 0));
    }
    return NULL;
}

/* Each member has twice the rows that it nominates. */
static bool is_tall_enough(struct view panel)
{
    const int members = axis_of_rows(panel)->lines;
    bool is_tall = members >= FEWEST_MEMBERS && length_of(proxy_tile_rows(panel)) >= members;
    for (int member = 0; member < members && is_tall; member++)
        is_tall = share_by(in_tiles_before, distribution_of(panel),
                           proxy_owner_below(panel, member), panel)
                      .rows >= 2 * panel.cols;
    return is_tall;
}

static void nominate(struct run *run, struct view panel, int64_t member, struct view stack)
{
    static const struct codelet codelet = {"getrf", run_nominate, HOST_DRIVEN, .workspace = 1,
                                           .needs = KERNEL(getrf) | KERNEL(laswp)};
    const struct tournament *t = &run->tournament;
    const int64_t width = panel.cols;
    const int rank = proxy_owner_below(panel, member), root = proxy_owner(panel, 0);
    const struct view rows = member == 0 ? subview(t->candidates, 0, 0, 2 * width, width)
                                         : subview(t->candidates, (member + 1) * t->candidates.cols,
                                                   0, width, width),
                      swaps = subview(t->pivots, 0, member, width, 1), mine = proxy_local(panel);
    if (is_me(run->local, rank))
        task_submit(run->local, &codelet, &(struct arguments){.a = mine, .c = rows, .d = swaps},
                    flops_of(type_of(panel), element_count(mine) * (double)width / 2), true);
    if (rank != root) {
        message_pass(run->local, rank, rows, root, rows);
        message_pass(run->local, rank, swaps, root, swaps);
    }
    if (!is_me(run->local, root))
        return;
    copy_part(run->local, YOKE_ALL, top_rows(rows, width),
              subview(stack, (member + 1) * width, 0, width, width));
    if (member == 0)
        copy_part(run->local, YOKE_ALL, rows_from(rows, width), top_rows(stack, width));
}

/* Writes the root's factors to the diagonal block, where the other ranks can fetch them. */
static void publish(struct run *run, struct view stack, struct view block, bool for_dividing)
{
    static const struct codelet replacing = {
        .name = "pivots", .run = run_replace_zeros, .kind = ON_CORES};
    if (is_me(run->local, proxy_owner(block, 0))) {
        copy_part(run->local, YOKE_ALL, leading_square(stack), proxy_local(block));
        if (for_dividing)
            task_submit(run->local, &replacing, &(struct arguments){.c = proxy_local(block)}, 0,
                        false);
    }
    proxy_note_write(block);
}

bool tournament_factor(struct run *run, const struct arguments *args)
{
    static const struct codelet announcing = {
        .name = "pivots", .run = run_announce, .kind = ON_CORES};
    const struct view panel = args->c;
    if (!is_tall_enough(panel))
        return false;
    const int64_t width = panel.cols, members = axis_of_rows(panel)->lines;
    const int root = proxy_owner(panel, 0);
    const struct view stack = subview(run->panel, 0, 0, (members + 1) * width, width),
                      swaps = top_rows(run->tournament.pivots, width);
    for (int64_t member = 0; member < members; member++)
        nominate(run, panel, member, stack);
    if (is_me(run->local, root))
        submit_getrf(run->local, args->with.row, stack, cols_from(swaps, members));
    const struct arguments winners = {
        .a = swaps,
        .c = args->d,
        .with = {.layout = distribution_of(panel), .row = panel.stored_row, .rows = panel.rows}};
    spmd_submit_on(run, root, &(struct task_spec){&announcing, &winners, .replaces = true});
    submit_laswp(&run->global, (struct parameters){0}, args->d, panel);

    const struct view block = leading_square(panel), below = rows_from(panel, width);
    publish(run, stack, block, true);
    FOR_EACH_SPAN (rows, &run->global, below)
        submit_trsm(&run->global, YOKE_LOWER, false, 1, transpose(block),
                    transpose(rows_in(below, rows)));
    publish(run, stack, block, false);
    return true;
}

/* The stand-in is stopped only by what all ranks have agreed. A rank that fails by itself drops its
 * tasks, but keeps sending and receiving. */
#include "collective.h"

#include "agreement.h"
#include "codelets/tile_blas.h"
#include "runtime/messages.h"
#include "runtime/task.h"
#include "runtime/tiling.h"
#include "swaps.h"

#include <math.h>

struct run {
    struct operation stand_in; /* what the algorithm is given; first, so that it leads back here */
    struct operation *op;
    struct spread *spreads[MAX_OPERANDS]; /* for each operand */
    struct swaps swaps[MAX_OPERANDS];
    struct view panel; /* with the rows of LU's matrix, and one tile wide */
};

static int first_operand_in(const struct request *request, const struct storage *storage)
{
    int i = 0;
    while (request->operands[i].view.storage != storage)
        i++;
    return i;
}

/* Copies each tile of the panel to where that rank factors it, or back. */
static void move_panel(struct run *run, struct view panel, struct view gathered, int rank,
                       bool back)
{
    const struct parameters copy = {.alpha = 1, .part = YOKE_ALL};
    FOR_EACH_SPAN (rows, &run->stand_in, panel) {
        int holder = spread_holder(rows_in(panel, rows), rank);
        struct view home = spread_share(rows_in(panel, rows)), away = rows_in(gathered, rows);
        struct view from = back ? away : home, to = back ? home : away;
        if (holder != rank)
            message_pass(run->op, back ? rank : holder, from, back ? holder : rank, to);
        else if (rank == run->op->request.communicator->rank)
            submit_add(run->op, copy, from, to);
    }
}

static void run_on_rank(struct run *run, int rank, const struct codelet *codelet,
                        const struct arguments *step, double flops, bool replaces)
{
    const struct view c = step->c;
    bool gathers = grid_extent(c).rows > 1 && distribution_of(c)->rows.lines > 1;
    struct arguments local = {.c = gathers ? subview(run->panel, c.stored_row, 0, c.rows, c.cols)
                                           : spread_share(c),
                              .d = spread_share(step->d),
                              .with = step->with};
    local.a = spread_fetch(run->op, step->a, rank); /* in this order on every rank */
    local.b = spread_fetch(run->op, step->b, rank);
    if (gathers)
        move_panel(run, c, local.c, rank, false);
    if (rank == run->op->request.communicator->rank)
        task_submit(run->op, codelet, &local, flops, replaces);
    if (gathers)
        move_panel(run, c, local.c, rank, true);
    spread_note_write(c, rank);
    spread_note_write(step->d, rank);
}

/* What is behind a gate must not begin on any rank if one of them has a finding. */
static bool pass_gate(struct run *run)
{
    struct operation *stand_in = &run->stand_in;
    if (stand_in->plan.gate.storage && !stand_in->halted)
        stand_in->halted = !agree_so_far(run->op);
    stand_in->plan.gate = (struct view){0};
    return !stand_in->halted;
}

static void run_step(struct operation *stand_in, const struct codelet *codelet,
                     const struct arguments *step, double flops, bool replaces)
{
    struct run *run = (struct run *)stand_in;
    if (!pass_gate(run))
        return;
    rank_tasks(run->op, stand_in->plan.rank);
    if (codelet->swaps) {
        int operand = first_operand_in(&run->op->request, spread_of(step->c)->share);
        swaps_make(run->op, &run->swaps[operand], step);
        return;
    }
    /* A check writes only scratch, and runs where its input is. Pivots are in several places. */
    struct view anchor = spread_of(step->c)->writers ? step->a : step->c;
    const struct axis *cols = &distribution_of(anchor)->cols;
    for (int line = 0; line < (cols->everywhere ? cols->lines : 1); line++)
        run_on_rank(run, spread_holder(anchor, line * cols->rank_step), codelet, step, flops,
                    replaces);
}

static struct view new_scratch(struct operation *stand_in, yoke_type type, struct shape size,
                               struct shape tile)
{
    struct operation *op = ((struct run *)stand_in)->op;
    struct spread *spread = spread_new_scratch(op, type, size, tile);
    if (!spread)
        messages_give_up(op);
    return whole(&spread->whole);
}

/* A step needs a row or a column of tiles, and there is room for three steps; but the windows take
 * no more than a third of what the average rank holds. */
static int64_t slots_for(const struct request *request, const struct storage *share)
{
    enum { STEPS = 3, FEWEST = 6 };
    const struct axis *rows = &share->distribution.rows, *cols = &share->distribution.cols;
    double elements = 0, matrices = 0;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        if (first_operand_in(request, storage) < i || is_integer(storage->type))
            continue;
        elements +=
            (double)storage->distribution.rows.length * (double)storage->distribution.cols.length;
        matrices++;
    }
    double allowed =
        elements / request->communicator->size / 3 / matrices / (double)(rows->block * cols->block);
    int64_t side =
        larger(divide_up(rows->length, rows->block), divide_up(cols->length, cols->block));
    int64_t line = divide_up(side, smaller(rows->lines, cols->lines));
    return larger(FEWEST, (int64_t)fmin((double)(STEPS * line), allowed));
}

/* All that is large is taken here, where a lack of memory can still be agreed on. */
static void prepare(struct run *run)
{
    struct operation *op = run->op;
    const struct request *request = &op->request;
    bool has_pivots = request->arguments.d.storage;
    for (int i = 0; i < request->operand_count && !op->failed; i++) {
        struct storage *share = request->operands[i].view.storage;
        int first = first_operand_in(request, share);
        run->spreads[i] =
            first < i ? run->spreads[first] : spread_new(op, share, slots_for(request, share));
        if (run->spreads[i] && first == i && has_pivots && !is_integer(share->type))
            swaps_open(op, &run->swaps[i], run->spreads[i]);
    }
    if (request->backbone == LU_PANELS && !op->failed) {
        const struct storage *a = &run->spreads[0]->whole;
        run->panel =
            scratch_matrix(op, a->type, (struct shape){a->rows, a->grid->tile.cols}, a->grid->tile);
    }
}

static struct view stand_in_for(const struct run *run, struct view view)
{
    if (view.storage)
        view.storage = &run->spreads[first_operand_in(&run->op->request, view.storage)]->whole;
    return view;
}

void collectively(struct operation *op, const struct arguments *all)
{
    static const struct lockstep hooks = {run_step, new_scratch, NULL};
    struct run run = {.stand_in = {.request = op->request, .plan = {.ways = 1, .lockstep = &hooks}},
                      .op = op};
    if (op->request.across_ranks && !op->failed)
        prepare(&run);
    if (!agree_to_begin(op) || !op->request.across_ranks)
        return;
    op->request.across_ranks(
        &run.stand_in, &(struct arguments){stand_in_for(&run, all->a), stand_in_for(&run, all->b),
                                           stand_in_for(&run, all->c), stand_in_for(&run, all->d),
                                           .with = all->with});
    if (run.stand_in.failure)
        messages_give_up(op);
    scratch_release(run.stand_in.plan.held);
    if (!run.stand_in.halted)
        agree_so_far(op);
}

void take_leave(struct operation *op, const struct arguments *unused)
{
    (void)unused;
    while (!agree_to_leave(op->request.communicator))
        continue;
}

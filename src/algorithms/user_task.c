/* The user's function: once, on each tile, or on each chunk. */
#include "algorithms.h"

#include "codelets/tile/user_task.h"
#include "parts.h"
#include "runtime/base/types.h"

static yoke_uplo part_wanted(yoke_split split)
{
    return split == YOKE_EACH_LOWER_TILE   ? YOKE_LOWER
           : split == YOKE_EACH_UPPER_TILE ? YOKE_UPPER
                                           : YOKE_ALL;
}

/* The calls add to these in turn, so that they can go in parallel and still have a fixed order. */
struct totals {
    struct view of[MAX_OPERANDS]; /* side by side, as their matrices are stored */
    int64_t ways, calls;
};

static struct totals totals_for(struct dag *dag)
{
    const struct request *request = dag->request;
    struct totals totals = {.ways = ways_to_sum(request)};
    for (int i = 0; i < request->operand_count; i++) {
        const struct view sum = as_stored(request->operands[i].view);
        if (request->operands[i].sums)
            totals.of[i] =
                scratch_matrix(dag, type_of(sum), (struct shape){sum.rows, sum.cols * totals.ways},
                               (struct shape){sum.rows, sum.cols});
    }
    return totals;
}

static struct view total_at(const struct dag *dag, const struct totals *totals, int operand,
                            int64_t call)
{
    const struct view all = totals->of[operand];
    const int64_t cols = all.cols / totals->ways;
    const struct view total = subview(all, 0, call % totals->ways * cols, all.rows, cols);
    return dag->request->operands[operand].view.transposed ? transpose(total) : total;
}

static void add_totals(struct dag *dag, const struct totals *totals, int operand)
{
    const struct view sum = dag->request->operands[operand].view;
    set_to_identity_times(dag, 0, sum);
    for (int64_t way = 0; way < smaller(totals->calls, totals->ways); way++)
        add_multiple(dag, 1, total_at(dag, totals, operand, way), sum);
}

static void on_tile(struct dag *dag, const struct codelet *codelet, struct totals *totals,
                    struct span rows, struct span cols)
{
    struct view parts[MAX_OPERANDS];
    for (int i = 0; i < dag->request->operand_count; i++) {
        const struct operand *operand = &dag->request->operands[i];
        parts[i] = operand->sums     ? total_at(dag, totals, i, totals->calls)
                   : operand->entire ? operand->view
                                     : rows_in(cols_in(operand->view, cols), rows);
        if (operand->sums && totals->calls < totals->ways)
            set_to_identity_times(dag, 0, parts[i]);
    }
    totals->calls++;
    task_submit_parts(dag, codelet, parts,
                      (struct parameters){.row = rows.first, .col = cols.first});
}

static void on_each_tile(struct dag *dag, const struct codelet *codelet)
{
    const struct request *request = dag->request;
    struct view cut[MAX_OPERANDS], transposed[MAX_OPERANDS];
    int count = request->operand_count;
    for (int i = 0; i < count; i++) {
        cut[i] = request->operands[i].entire ? (struct view){0} : request->operands[i].view;
        transposed[i] = transpose(cut[i]);
    }
    struct totals totals = totals_for(dag);
    for (struct span cols = {0}; next_span(dag, &cols, transposed, count);)
        for (struct span rows = {0}; next_span(dag, &rows, cut, count);)
            if (meets_part(part_wanted(request->user_task->split), rows, cols))
                on_tile(dag, codelet, &totals, rows, cols);
    for (int i = 0; i < count; i++)
        if (request->operands[i].sums)
            add_totals(dag, &totals, i);
}

void user_tasks(struct dag *dag, const struct arguments *args)
{
    (void)args;
    const struct codelet *codelet = user_codelet(dag);
    yoke_split split = dag->request->user_task->split;
    if (!codelet)
        return;
    if (dag->request->for_each_item)
        task_submit_chunks(dag, codelet);
    else if (split == YOKE_ONCE || split == YOKE_EACH_CHUNK)
        task_submit_parts(dag, codelet, NULL, (struct parameters){0});
    else
        on_each_tile(dag, codelet);
}

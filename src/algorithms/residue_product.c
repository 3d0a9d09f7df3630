/* A product on the INT8 units. Each pass takes a long run of k. It converts a panel of rows of a,
 * or of columns of b, and uses it for a whole row or column of blocks of c. */
#include "algorithms.h"

#include "codelets/tile/residues.h"
#include "parts.h"
#include "runtime/cost/residue_cost.h"
#include "runtime/task/residue_room.h"

#include <complex.h>

/* Out of core, pinned tiles leave no room for residues. */
static bool has_residues_for(const struct dag *dag, struct view c)
{
    const struct residue_plan plan = dag->plan->residues;
    return plan.panels > 0 && !dag->tf32 && !dag->has_pinned && !dag->op->residues_given_up &&
           c.storage && !is_empty(c) &&
           residue_planes(plan, type_of(c)) <= residue_planes(plan, dag->request->type);
}

static double ratio_for(const struct dag *dag, struct view c, int64_t rows, int64_t terms)
{
    return residue_ratio(dag->op, (struct product_shape){type_of(c), rows, c.cols, terms});
}

bool takes_residues(const struct dag *dag, struct view c, int64_t terms)
{
    return has_residues_for(dag, c) && residue_ratio_pays(ratio_for(dag, c, c.rows, terms));
}

bool reflects_with_residues(const struct dag *dag, struct view c, int64_t width)
{
    return has_residues_for(dag, c) &&
           residue_ratio_pays(
               (ratio_for(dag, c, width, c.rows) + ratio_for(dag, c, c.rows, width)) / 2);
}

int64_t residue_slab(const struct dag *dag, struct view a, int64_t order, int64_t cols)
{
    const int64_t width =
        has_residues_for(dag, a) ? residue_slab_width(dag->op, type_of(a), order, cols) : 0;
    return width > 0 ? divide_up(width, grid_tile_seen(a).cols) : INT32_MAX;
}

/* Runs of up to that length, all about alike. They end where pieces do, unless those are longer. */
static struct cuts regrouped(struct dag *dag, struct cuts pieces, int64_t length)
{
    if (!pieces.at)
        return pieces;
    const int64_t total = pieces.at[pieces.count], fewest = divide_up(total, length),
                  even = divide_up(total, fewest);
    struct cuts runs = {.at = scratch_memory(dag, (pieces.count + fewest + 1) * sizeof *runs.at)};
    for (int64_t i = 1, first = 0; runs.at && first < total; first = runs.at[++runs.count]) {
        while (pieces.at[i] < smaller(first + even, total))
            i++;
        runs.at[runs.count + 1] = pieces.at[i] <= first + length ? pieces.at[i]
                                  : pieces.at[i - 1] > first     ? pieces.at[i - 1]
                                                                 : first + even;
    }
    return runs;
}

struct pass {
    struct dag *dag;
    struct tiled a, b, c; /* a is transposed, so that the columns of both are the vectors */
    struct parameters with;
    bool below_diagonal;        /* only those blocks */
    int64_t for_rows, for_cols; /* so many panels each */
    int64_t k;
};

/* Each is made when it is first used. */
static struct view panel_at(struct dag *dag, int64_t place)
{
    const struct residue_plan *plan = &dag->plan->residues;
    if (!dag->residues) {
        if (!(dag->residues = scratch_memory(dag, plan->panels * sizeof *dag->residues)))
            return (struct view){0};
        residue_room_take(dag);
    }
    struct view *panel = &dag->residues[place];
    if (!panel->storage)
        *panel = room_for_residues(dag, dag->request->type, plan->block, plan->depth);
    return *panel;
}

/* They count from opposite ends, so that a product waits for few blocks of the one before. */
static struct view panel_for_row(const struct pass *p, int64_t i)
{
    return panel_at(p->dag, p->dag->plan->residues.panels - 1 - i % p->for_rows);
}

static struct view panel_for_col(const struct pass *p, int64_t j)
{
    return panel_at(p->dag, j % p->for_cols);
}

static void convert(const struct pass *p, struct view vectors, struct view panel)
{
    if (p->dag->op->residues_given_up)
        return;
    set_priority(p->dag, (struct priority){0});
    submit_to_residues(p->dag, vectors, panel);
}

/* Look-ahead: an update begins with the blocks that the next slab needs. */
static int64_t distance_of(const struct pass *p, int64_t i, int64_t j)
{
    return p->with.part == YOKE_LOWER   ? i
           : p->with.part == YOKE_UPPER ? p->c.rows.count - 1 - i
           : p->dag->request->factors   ? j
                                        : 0;
}

static void add_block(const struct pass *p, int64_t i, int64_t j)
{
    enum { BLOCKS_AHEAD = 8 };
    struct dag *dag = p->dag;
    struct arguments all = {transpose(tile(p->a, p->k, i)), tile(p->b, p->k, j), tile(p->c, i, j),
                            .with = {.alpha = p->with.alpha, .beta = p->k == 0 ? p->with.beta : 1}};
    if (p->below_diagonal && i <= j)
        return;
    if (dag->op->residues_given_up) {
        general_product(dag, &all);
        return;
    }
    all.d = panel_for_row(p, i);
    all.e = panel_for_col(p, j);
    set_priority(dag, (struct priority){.result = distance_of(p, i, j)});
    submit_residue_product(dag, &all);
    /* The cores can share only the FP units' tasks, so few blocks are submitted before their
     * verdicts are known. */
    if (dag->plan->route == ON_BOTH && dag->residue_blocks++ % BLOCKS_AHEAD == 0)
        dag_wait(dag);
}

/* How many columns of blocks go with the first rows. Square shells, as in products.c, make the most
 * work ready with each new panel. But the last of several passes has had time for its uploads. It
 * finishes c's stored columns early, so that their pages can be unlocked meanwhile. */
static int64_t shell_width(const struct pass *p, int64_t rows)
{
    enum { SLOPE = 3 };
    if (p->k == 0 || p->k < p->b.rows.count - 1)
        return rows;
    return p->c.view.transposed ? rows * SLOPE : divide_up(rows, SLOPE);
}

/* Those columns' panels stay, and the rows' take turns. */
static void add_columns(const struct pass *p, struct span cols)
{
    const int64_t top = p->below_diagonal ? cols.first + 1 : 0, rows = p->c.rows.count;
    int64_t end = cols.first; /* of the columns that have been converted */
    for (int64_t i = top; i < rows && !dag_stopped(p->dag); i++) {
        /* A column that came after a row's panel had been reused would miss that row. */
        const bool is_last = i == rows - 1 || i - top == p->for_rows - 1;
        convert(p, tile(p->a, p->k, i), panel_for_row(p, i));
        for (int64_t j = cols.first; j < end; j++)
            add_block(p, i, j);
        for (const int64_t next =
                 is_last ? cols.end : smaller(cols.first + shell_width(p, i - top + 1), cols.end);
             end < next; end++) {
            convert(p, tile(p->b, p->k, end), panel_for_col(p, end));
            for (int64_t above = top; above <= i; above++)
                add_block(p, above, end);
        }
    }
    for (int64_t place = 0; p->dag->residues && place < p->dag->plan->residues.panels; place++)
        discard_scratch(p->dag, p->dag->residues[place]);
}

static void add_passes(struct dag *dag, const struct arguments *args, struct cuts m, struct cuts n,
                       bool below_diagonal)
{
    enum { FEWEST_FOR_ROWS = 2 };
    const struct residue_plan *plan = &dag->plan->residues;
    const struct cuts k = regrouped(dag, CUT_ROWS(dag, args->b), plan->depth);
    const int64_t cols = n.count - below_diagonal;
    if (cols <= 0)
        return;
    const int64_t for_cols =
        divide_up(cols, divide_up(cols, plan->panels - smaller(FEWEST_FOR_ROWS, plan->panels / 2)));
    struct pass p = {dag,
                     {transpose(args->a), k, m},
                     {args->b, k, n},
                     {args->c, m, n},
                     args->with,
                     below_diagonal,
                     plan->panels - for_cols,
                     for_cols,
                     .k = 0};
    for (; p.k < k.count; p.k++)
        for (int64_t j = 0; j < cols; j += for_cols)
            add_columns(&p, (struct span){j, smaller(j + for_cols, cols)});
}

static struct cuts blocks_down(struct dag *dag, struct view c)
{
    return regrouped(dag, CUT_ROWS(dag, c), dag->plan->residues.block);
}

void residue_product(struct dag *dag, const struct arguments *args)
{
    add_passes(dag, args, blocks_down(dag, args->c), blocks_down(dag, transpose(args->c)), false);
}

void residue_rank_update(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->a, b = args->b, c = args->c;
    const struct parameters with = args->with;
    const struct cuts n = blocks_down(dag, c);
    add_passes(dag,
               &(struct arguments){a, mirror(b.storage ? b : a, with.hermitian), c,
                                   .with = {.alpha = with.alpha, .beta = with.beta}},
               n, n, true);
    if (b.storage)
        add_passes(
            dag,
            &(struct arguments){
                b, mirror(a, with.hermitian), c,
                .with = {.alpha = with.hermitian ? conj(with.alpha) : with.alpha, .beta = 1}},
            n, n, true);
    for (int64_t i = 0; i < n.count; i++) {
        const struct span rows = span_at(n, i);
        rank_update(dag, &(struct arguments){rows_in(a, rows), b.storage ? rows_in(b, rows) : b,
                                             diagonal_block(c, rows), .with = with});
    }
}

/* A product on the INT8 units. Each pass takes a long run of k. It converts a panel of rows of a,
 * or of columns of b, and uses it for a whole row or column of blocks of c. */
#include "algorithms.h"

#include "codelets/tile/residues.h"
#include "parts.h"
#include "runtime/cost/residue_cost.h"

bool takes_residues(const struct dag *dag, struct view c)
{
    return dag->plan->residues.panels > 0 && !dag->tf32 && !is_empty(c) &&
           residue_planes(type_of(c)) <= residue_planes(dag->request->type);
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
    int64_t k;
};

/* a's panels take the even places, and b's the odd ones. Each is made when it is first used. */
static struct view residues_at(struct dag *dag, int64_t place)
{
    const struct residue_plan *plan = &dag->plan->residues;
    if (!dag->residues &&
        !(dag->residues = scratch_memory(dag, plan->panels * sizeof *dag->residues)))
        return (struct view){0};
    struct view *panel = &dag->residues[place % plan->panels];
    if (!panel->storage)
        *panel = room_for_residues(dag, dag->request->type, plan->block, plan->depth);
    return *panel;
}

static void add_block(const struct pass *p, int64_t i, int64_t j)
{
    submit_residue_product(p->dag, &(struct arguments){transpose(tile(p->a, p->k, i)),
                                                       tile(p->b, p->k, j),
                                                       tile(p->c, i, j),
                                                       residues_at(p->dag, 2 * i),
                                                       residues_at(p->dag, 2 * j + 1),
                                                       {.alpha = p->with.alpha,
                                                        .beta = p->k == 0 ? p->with.beta : 1}});
}

/* In shells, as in products.c, so that each new panel makes the most work ready. */
static void add_blocks(const struct pass *p, struct span rows, struct span cols)
{
    for (int64_t i = rows.first, j = cols.first;
         (i < rows.end || j < cols.end) && !dag_stopped(p->dag); i++, j++) {
        if (j < cols.end)
            submit_to_residues(p->dag, tile(p->b, p->k, j), residues_at(p->dag, 2 * j + 1));
        for (int64_t above = rows.first; j < cols.end && above < smaller(i, rows.end); above++)
            add_block(p, above, j);
        if (i < rows.end)
            submit_to_residues(p->dag, tile(p->a, p->k, i), residues_at(p->dag, 2 * i));
        for (int64_t left = cols.first; i < rows.end && left < smaller(j + 1, cols.end); left++)
            add_block(p, i, left);
    }
}

void residue_product(struct dag *dag, const struct arguments *args)
{
    const struct residue_plan *plan = &dag->plan->residues;
    const struct view c = args->c;
    const struct cuts m = regrouped(dag, CUT_ROWS(dag, c), plan->block),
                      n = regrouped(dag, CUT_ROWS(dag, transpose(c)), plan->block);
    const struct cuts k = regrouped(dag, CUT_ROWS(dag, args->b), plan->depth);
    const int64_t side = plan->panels / 2;
    for (struct pass p =
             {dag, {transpose(args->a), k, m}, {args->b, k, n}, {c, m, n}, args->with, 0};
         p.k < k.count; p.k++) {
        set_priority(dag, (struct priority){.step = p.k});
        for (int64_t j = 0; j < n.count; j += side)
            for (int64_t i = 0; i < m.count; i += side)
                add_blocks(&p, (struct span){i, smaller(i + side, m.count)},
                           (struct span){j, smaller(j + side, n.count)});
    }
}

int64_t residue_slab(const struct dag *dag, struct view a)
{
    return a.storage && takes_residues(dag, a)
               ? divide_up(2 * dag->plan->residues.block, grid_tile_seen(a).cols)
               : INT32_MAX;
}

/* A product on the INT8 units. Each pass takes a long run of k: it converts every panel of rows of
 * a, and of columns of b, once, and uses it for a whole row or column of blocks of c. */
#include "algorithms.h"

#include "codelets/tile/residues.h"
#include "parts.h"
#include "runtime/cost/residue_cost.h"

/* Runs of whole pieces, about that long, and all about alike. A longer piece is cut. */
static struct cuts regrouped(struct dag *dag, struct cuts pieces, int64_t length)
{
    if (!pieces.at)
        return pieces;
    const int64_t total = pieces.at[pieces.count],
                  even = divide_up(total, divide_up(total, length));
    struct cuts runs = {.at = scratch_memory(dag, (divide_up(total, even) + 1) * sizeof *runs.at)};
    for (int64_t i = 0; runs.at && runs.at[runs.count] < total; runs.count++) {
        const int64_t least = smaller(runs.at[runs.count] + even, total);
        while (pieces.at[i] < least)
            i++;
        runs.at[runs.count + 1] = pieces.at[i] < least + even ? pieces.at[i] : least;
    }
    return runs;
}

static int64_t longest_of(struct cuts cuts)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < cuts.count; i++)
        longest = larger(longest, length_of(span_at(cuts, i)));
    return longest;
}

/* Its columns are the vectors. */
struct factor {
    struct tiled panels;
    struct view *residues;
};

static struct factor factor_of(struct dag *dag, struct tiled panels)
{
    struct factor f = {panels, scratch_memory(dag, panels.cols.count * sizeof *f.residues)};
    for (int64_t j = 0; f.residues && j < panels.cols.count; j++)
        f.residues[j] = room_for_residues(
            dag, type_of(panels.view), length_of(span_at(panels.cols, j)), longest_of(panels.rows));
    return f;
}

struct pass {
    struct dag *dag;
    struct factor a, b;
    struct tiled c;
    struct parameters with;
    int64_t k;
};

static void convert(const struct pass *p, const struct factor *f, int64_t j)
{
    if (j < f->panels.cols.count)
        submit_to_residues(p->dag, tile(f->panels, p->k, j), f->residues[j]);
}

static void add_block(const struct pass *p, int64_t i, int64_t j)
{
    if (i < p->c.rows.count && j < p->c.cols.count)
        submit_residue_product(p->dag, &(struct arguments){transpose(tile(p->a.panels, p->k, i)),
                                                           tile(p->b.panels, p->k, j),
                                                           tile(p->c, i, j),
                                                           p->a.residues[i],
                                                           p->b.residues[j],
                                                           {.alpha = p->with.alpha,
                                                            .beta = p->k == 0 ? p->with.beta : 1}});
}

/* In shells, as in products.c, so that each new panel makes the most work ready. */
void residue_product(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->a, b = args->b, c = args->c;
    const int64_t side = residue_block(dag->request);
    const struct cuts m = regrouped(dag, CUT_ROWS(dag, c), side),
                      n = regrouped(dag, CUT_ROWS(dag, transpose(c)), side);
    const struct cuts k = regrouped(dag, CUT_ROWS(dag, b), dag->plan->residue_depth);
    struct pass p = {dag,
                     factor_of(dag, (struct tiled){transpose(a), k, m}),
                     factor_of(dag, (struct tiled){b, k, n}),
                     {c, m, n},
                     args->with,
                     0};
    for (; p.k < k.count; p.k++) {
        set_priority(dag, (struct priority){.step = p.k});
        for (int64_t shell = 0; shell < larger(m.count, n.count) && !dag_stopped(dag); shell++) {
            convert(&p, &p.b, shell);
            for (int64_t i = 0; i < shell; i++)
                add_block(&p, i, shell);
            convert(&p, &p.a, shell);
            for (int64_t j = 0; j <= shell; j++)
                add_block(&p, shell, j);
        }
    }
}

/* TSQR: blocks of rows (leaves) are factored in parallel, and their R's are stacked and factored
 * again. Householder reflectors are then recovered from that Q by an LU factorization, as in
 * Ballard, Demmel, Grigori, Jacquelin, Nguyen and Solomonik (IPDPS 2014). */
#include "reflectors.h"

#include "codelets/tile/panels.h"

/* Each leaf is at least this many times as tall as the panel is wide. */
enum { LEAST_WIDTHS = 8 };

struct tree {
    struct view panel;
    struct cuts tiles;
    int64_t leaves;
    struct view stack, t, work; /* a square for each leaf; work has one more, for R */
};

static struct view square_at(struct view column, int64_t i)
{
    return subview(column, i * column.cols, 0, column.cols, column.cols);
}

static struct view squares(struct dag *dag, struct view panel, int64_t count)
{
    int64_t width = panel.cols;
    return scratch_matrix(dag, type_of(panel), (struct shape){count * width, width},
                          (struct shape){width, width});
}

static struct block_reflector leaf_at(const struct tree *tree, int64_t i)
{
    const int64_t *at = tree->tiles.at, count = tree->tiles.count;
    struct span rows = {at[i * count / tree->leaves], at[(i + 1) * count / tree->leaves]};
    return (struct block_reflector){rows_in(tree->panel, rows), square_at(tree->t, i)};
}

/* Leaves R in r, and in the stack the triangle that each leaf's Q must be applied to. */
static void factor_tree(struct dag *dag, const struct tree *tree, struct view t, struct view r)
{
    for (int64_t i = 0; i < tree->leaves; i++) {
        struct block_reflector leaf = leaf_at(tree, i);
        submit_geqrt(dag, leaf.v, leaf.t, false);
        copy_with_zeros(dag, YOKE_UPPER, leading_square(leaf.v), square_at(tree->stack, i));
    }
    submit_geqrt(dag, tree->stack, t, false);
    copy_with_zeros(dag, YOKE_UPPER, square_at(tree->stack, 0), r);
    expand(dag, (struct block_reflector){tree->stack, t}, (struct view){0},
           square_at(tree->work, 0));
}

/* Q - [S; 0] = V U. The first leaf gives U, and the others divide by it before they expand. */
static void recover_v(struct dag *dag, const struct tree *tree)
{
    struct block_reflector first = leaf_at(tree, 0);
    struct view u = leading_square(first.v);
    expand(dag, first, square_at(tree->stack, 0), square_at(tree->work, 0));
    submit_signed_lu(dag, u);
    divide_by(dag, YOKE_LOWER, false, transpose(u), transpose(rows_from(first.v, u.rows)));
    for (int64_t i = 1; i < tree->leaves; i++) {
        struct view start = square_at(tree->stack, i);
        divide_by(dag, YOKE_LOWER, false, transpose(u), transpose(start));
        expand(dag, leaf_at(tree, i), start, square_at(tree->work, i));
    }
}

/* The signs in S are opposite to those on U's diagonal. tau = -diag(U) S, and R becomes S R. */
static void recover_tau_and_r(struct dag *dag, struct view top, struct view r, struct view tau)
{
    submit_get_diagonal(dag, top, tau);
    submit_map(dag, (struct parameters){.map = MAP_SIGN_ROWS, .alpha = 1}, top, tau);
    submit_map(dag, (struct parameters){.map = MAP_SIGN_ROWS, .alpha = -1}, top, r);
    copy_part(dag, YOKE_UPPER, r, top);
}

void factor_panel(struct dag *dag, struct block_reflector h, struct view sums, bool only_tau)
{
    struct view panel = h.v;
    struct tree tree = {panel, CUT_ROWS(dag, panel), .leaves = dag->plan->leaves};
    tree.leaves = smaller(tree.leaves, tree.tiles.count / LEAST_TILES_IN_LEAF);
    tree.leaves = smaller(tree.leaves, panel.rows / (LEAST_WIDTHS * panel.cols));
    /* A distributed matrix ends with several short tiles, and a leaf's first must hold its R. */
    while (tree.leaves > 1 &&
           grid_rows_to_edge(panel,
                             tree.tiles.at[(tree.leaves - 1) * tree.tiles.count / tree.leaves]) <
               panel.cols)
        tree.leaves--;
    if (tree.leaves < 2) {
        submit_geqrt(dag, panel, h.t, only_tau);
        return;
    }
    tree.stack = squares(dag, panel, tree.leaves);
    tree.t = squares(dag, panel, tree.leaves);
    tree.work = squares(dag, panel, tree.leaves + 1);
    struct view r = square_at(tree.work, tree.leaves), tau = left_cols(square_at(tree.t, 0), 1);
    factor_tree(dag, &tree, h.t, r);
    recover_v(dag, &tree);
    recover_tau_and_r(dag, leading_square(panel), r, tau);
    form_t(dag, h, tau, sums);
}

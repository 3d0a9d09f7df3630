/* From the tree of merges to the matrix's vectors. Columns are independent, so they go in slabs. */
#include "two_stage.h"

#include "algorithms/algorithms.h"
#include "codelets/tile/panels.h"
#include "runtime/base/types.h"

/* For a GPU, each merge's matrix is formed so many columns at a time, in a ring of buffers. */
enum { COLUMNS_FORMED = 512, RING = 6 };

struct workspace {
    const struct two_stage *s;
    struct view x[2], ring[RING];
    int64_t formed;     /* the ring's buffers so far */
    int last;           /* the level whose nodes' whole vectors the cores form */
    struct view leaves; /* those, each in a tile of its own */
};

static bool is_on_cores(const struct two_stage *s)
{
    return s->dag->plan->route == ON_CPU;
}

static struct view real_columns(const struct two_stage *s, int64_t rows, int64_t cols,
                                int64_t in_tile)
{
    return scratch_with_rows(s->dag, real_type(type_of(s->a)), s->a, (struct shape){rows, cols},
                             in_tile);
}

static struct view leaf_of(const struct workspace *w, struct node node)
{
    const int64_t order = length_of(rows_of_node(w->s->tree, node));
    return subview(w->leaves, 0, node.index * w->leaves.rows, order, order);
}

static struct workspace workspace_for(const struct two_stage *s, int64_t most_cols)
{
    struct workspace w = {.s = s, .last = level_for_size(s->tree, s->leaf)};
    const int64_t rows = s->tree->order, width = smaller(COLUMNS_FORMED, s->side);
    submit_explicit_vectors(s->dag, s->tree);
    if (is_on_cores(s) || w.last == 0)
        return w;
    for (int i = 0; i < RING; i++)
        w.ring[i] = real_columns(s, rows, width, width);
    for (int i = 0; i < COUNT_OF(w.x); i++)
        w.x[i] = real_columns(s, rows, most_cols, s->side);
    const int64_t leaf = divide_up(rows, INT64_C(1) << w.last);
    w.leaves = scratch_matrix(s->dag, real_type(type_of(s->a)),
                              (struct shape){leaf, leaf << w.last}, (struct shape){leaf, leaf});
    for (struct node node = {w.last, 0}; node.index < INT64_C(1) << w.last; node.index++)
        submit_node_columns(s->dag, s->tree, (struct node_columns){node, 0, rows, true},
                            leaf_of(&w, node));
    return w;
}

static struct view form_in_ring(struct workspace *w, struct node node, struct span cols)
{
    struct view buffer = left_cols(
        rows_in(w->ring[w->formed++ % RING], rows_of_node(w->s->tree, node)), length_of(cols));
    submit_node_columns(w->s->dag, w->s->tree,
                        (struct node_columns){node, cols.first, buffer.cols, false}, buffer);
    return buffer;
}

/* to = the node's matrix times `from`, in the node's rows. */
static void multiply_by_node(struct workspace *w, struct node node, struct view from,
                             struct view to)
{
    const struct span rows = rows_of_node(w->s->tree, node);
    from = rows_in(from, rows);
    FOR_EACH_SPAN (terms, w->s->dag, from)
        for (int64_t k = terms.first; k < terms.end; k += w->ring->cols) {
            const struct span cols = {k, smaller(k + w->ring->cols, terms.end)};
            const struct view factor = node.level == w->last ? cols_in(leaf_of(w, node), cols)
                                                             : form_in_ring(w, node, cols);
            general_product(w->s->dag,
                            &(struct arguments){factor, rows_in(from, cols), rows_in(to, rows),
                                                .with = {.alpha = 1, .beta = k > 0}});
        }
}

/* x gets the tridiagonal matrix's vectors from `first` on. The cores skip what has deflated. A GPU
 * takes each merge as a dense product, down to nodes that the cores can finish cheaply. */
static void tridiagonal_vectors(struct workspace *w, int64_t first, struct view x)
{
    struct dag *dag = w->s->dag;
    struct tridiagonal *tree = w->s->tree;
    const struct node root = {0};
    if (is_on_cores(w->s) || w->last == 0) {
        FOR_EACH_SPAN (cols, dag, transpose(x))
            submit_node_columns(dag, tree,
                                (struct node_columns){root, first + cols.first, x.cols, true},
                                cols_in(x, cols));
        return;
    }
    const struct view sides[] = {left_cols(w->x[0], x.cols), left_cols(w->x[1], x.cols)};
    for (int64_t col = 0; col < x.cols && !dag_stopped(dag); col += w->ring->cols) {
        const int64_t count = smaller(w->ring->cols, x.cols - col);
        copy_part(dag, YOKE_ALL,
                  form_in_ring(w, root, (struct span){first + col, first + col + count}),
                  subview(sides[0], 0, col, x.rows, count));
    }
    for (struct node node = {1, 0}; node.level <= w->last; node.level++)
        for (node.index = 0; node.index < INT64_C(1) << node.level; node.index++)
            multiply_by_node(w, node, sides[(node.level - 1) % 2], sides[node.level % 2]);
    copy_part(dag, YOKE_ALL, sides[w->last % 2], x);
}

/* A slab is on the GPU three times over. Its two copies in scratch take host memory unless they
 * stay there, so then it is at most a quarter of the matrix. */
static int64_t slab_width(const struct two_stage *s, struct view x)
{
    const struct plan *plan = s->dag->plan;
    if (is_on_cores(s) || (plan->route == ON_GPU && !plan->capacity))
        return x.cols;
    const int64_t in_column = divide_up(s->tree->order, grid_tile_seen(s->a).rows);
    const int64_t fit = (TILES_THAT_FIT(s->dag, s->a) / in_column - 3) / 3;
    return smaller(x.cols, larger(1, smaller(fit, s->a.cols / 4 / s->side)) * s->side);
}

void apply_sweeps(const struct two_stage *s, int64_t task, struct view reflectors, struct view x)
{
    FOR_EACH_SPAN (cols, s->dag, transpose(x)) {
        set_priority(s->dag, (struct priority){.step = -task, .result = cols.first});
        submit_sweeps(s->dag, reflectors, x.cols,
                      cols_in(rows_from(x, task * s->sweeps_in_task + 1), cols));
    }
}

/* x = Q1 Q2 x. */
static void transform_back(const struct two_stage *s, struct transform *q, struct view x)
{
    struct dag *dag = s->dag;
    if (q->v.storage && !q->q1.v.storage)
        q->q1 = reflectors_from(dag, q->v, q->tau);
    pin_on_gpu(dag, x);
    for (int64_t task = divide_up(x.rows - 1, s->sweeps_in_task) - 1; q->sweeps && task >= 0;
         task--)
        apply_sweeps(s, task, q->sweeps[task], x);
    if (q->v.storage)
        apply_reflectors(dag, q->q1, false, rows_from(x, q->first_row));
}

void form_eigenvectors(struct two_stage *s, int64_t first, struct view z)
{
    if (is_empty(z) || dag_stopped(s->dag))
        return;
    const int64_t width = slab_width(s, z);
    struct workspace w = workspace_for(s, width);
    for (int64_t col = 0; col < z.cols && !dag_stopped(s->dag); col += width) {
        struct view slab = subview(z, 0, col, z.rows, smaller(width, z.cols - col));
        tridiagonal_vectors(&w, first + col, slab);
        transform_back(s, &s->left, slab);
    }
}

/* to = the Q of x = Q R, where R's diagonal is positive. */
static void orthonormalize(struct dag *dag, struct view x, struct view to)
{
    const struct reflectors q = factor_qr(dag, x, false);
    const struct view signs = scratch_like(dag, type_of(x), x);
    set_to_identity_times(dag, 1, signs);
    FOR_EACH_SPAN (span, dag, x, transpose(x))
        submit_map(dag, (struct parameters){.map = MAP_SIGN_ROWS, .alpha = 1},
                   diagonal_block(x, span), diagonal_block(signs, span));
    apply_reflectors(dag, q, false, signs);
    copy_part(dag, YOKE_ALL, signs, to);
}

/* The rows of Golub and Kahan's vectors belong in turn to the left and the right singular vectors.
 * Those of values s and t are only orthogonal to eps / (s + t). QR mends that, largest values
 * first, and so changes the product by no more than eps. */
void form_singular_vectors(struct two_stage *s, struct view u, struct view v)
{
    struct dag *dag = s->dag;
    if (!(u.storage || v.storage) || dag_stopped(dag))
        return;
    const int64_t n = s->a.rows, width = slab_width(s, s->a);
    const struct view results[] = {u, v}, x = real_columns(s, 2 * n, width, s->side);
    struct view halves[2] = {0};
    for (int i = 0; i < COUNT_OF(halves); i++)
        halves[i] = results[i].storage ? real_columns(s, n, n, s->reflectors) : halves[i];
    struct workspace w = workspace_for(s, width);
    for (int64_t col = 0; col < n && !dag_stopped(dag); col += width) {
        const struct view slab = left_cols(x, smaller(width, n - col));
        tridiagonal_vectors(&w, col, slab);
        FOR_EACH_SPAN (cols, dag, transpose(slab)) {
            const struct span at = {col + cols.first, col + cols.end};
            submit_deal_rows(dag, cols_in(slab, cols), cols_in(halves[0], at),
                             cols_in(halves[1], at));
        }
    }
    for (int i = 0; i < COUNT_OF(halves) && !dag_stopped(dag); i++) {
        if (!results[i].storage)
            continue;
        orthonormalize(dag, halves[i], results[i]);
        for (struct span slab = {0}; slab.end < n && !dag_stopped(dag);) {
            slab = column_slab(dag, results[i], slab.end);
            transform_back(s, i == 0 ? &s->left : &s->right, cols_in(results[i], slab));
        }
    }
}

/* The tridiagonal matrix's eigenvectors. On the cores, a merge changes only the rows that it has
 * kept, so deflation saves work. */
#include "secular_product.h"

#include "codelets/common/elements.h"
#include "codelets/common/sequence.h"
#include "runtime/cost/rates.h"
#include "runtime/sched/work_group.h"

#include <string.h>

/* Loops over x take a few columns at a time, which suits both layouts. */
enum { FEW = 8 };
#define FOR_EACH_ENTRY(i, count, j, x)                                                             \
    for (int64_t left = 0; left < (x).cols; left += FEW)                                           \
        for (int64_t i = 0; (i) < (count); (i)++) /* NOLINT(bugprone-macro-parentheses) */         \
            for (int64_t j = left; (j) < smaller(left + FEW, (x).cols); (j)++)

/* Some columns, with the rows of one node. They are real, whatever x's type. */
struct columns {
    const struct tridiagonal *t;
    struct block x;
    int64_t top; /* the place of x's first row */
    struct sequence steps;
    struct block gathered, product;
    struct secular_workspace workspace;
};

ELEMENT_FUNCTION int64_t entry_at(const struct columns *c, int64_t place, int64_t j)
{
    return (place - c->top) * block_step_down(c->x) + j * block_step_across(c->x);
}

/* Between a block of reals and the rows at those places. */
ELEMENT_FUNCTION void move_rows(yoke_type type, struct columns c, const int *places,
                                struct block block, bool gathers)
{
    if (gathers)
        FOR_EACH_ENTRY (i, block.rows, j, c.x)
            store(real_type(type), block.data, i + j * block.ld,
                  load(type, c.x.data, entry_at(&c, places[i], j)));
    else
        FOR_EACH_ENTRY (i, block.rows, j, c.x)
            store(type, c.x.data, entry_at(&c, places[i], j),
                  flushed(type, load(real_type(type), block.data, i + j * block.ld).re));
}

ELEMENT_FUNCTION void undo_rotations(yoke_type type, struct columns c, const struct merge *m)
{
    FOR_EACH_ENTRY (i, m->rotation_count, j, c.x) {
        const struct rotation r = m->rotations[m->rotation_count - 1 - i];
        undo_rotation(type, c.x.data, entry_at(&c, r.one, j), entry_at(&c, r.other, j), r);
    }
}

static void gather(const struct columns *c, const int *places, struct block to)
{
    WITH_CONSTANT_TYPE(c->x.type, move_rows, *c, places, to, true);
}

static void scatter(const struct columns *c, struct block from, const int *places)
{
    WITH_CONSTANT_TYPE(c->x.type, move_rows, *c, places, from, false);
}

static void apply_merge(struct columns *c, const struct merge *m)
{
    const struct block gathered = block_part(c->gathered, 0, 0, m->kept, c->x.cols);
    gather(c, m->places, gathered);
    const struct secular_product product =
        secular_product_begin(&c->steps, m, gathered, c->workspace);
    for (int64_t i = 0; i < m->kept; i += SECULAR_ROWS) {
        struct block rows =
            block_part(c->product, 0, 0, smaller(SECULAR_ROWS, m->kept - i), c->x.cols);
        secular_product_rows(&product, i, rows);
        scatter(c, rows, m->places + i);
    }
    WITH_CONSTANT_TYPE(c->x.type, undo_rotations, *c, m);
}

static struct block explicit_vectors_of(const struct tridiagonal *t, struct span rows)
{
    const yoke_type type = real_type(t->band->type);
    return (struct block){t->explicit_vectors + rows.first * LARGEST_EXPLICIT * element_bytes(type),
                          length_of(rows), length_of(rows), LARGEST_EXPLICIT, .type = type};
}

static void apply_explicit(struct columns *c, struct span rows)
{
    int places[LARGEST_EXPLICIT];
    for (int64_t i = 0; i < length_of(rows); i++)
        places[i] = (int)(rows.first + i);
    struct block gathered = block_part(c->gathered, 0, 0, length_of(rows), c->x.cols);
    struct block product = block_part(c->product, 0, 0, length_of(rows), c->x.cols);
    gather(c, places, gathered);
    sequence_gemm(&c->steps, 1, explicit_vectors_of(c->t, rows), gathered, 0, product);
    scatter(c, product, places);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static void apply_children(struct columns *c, struct node parent)
{
    for (int i = 0; i < 2; i++) {
        const struct node node = {parent.level + 1, 2 * parent.index + i};
        const struct span rows = rows_of_node(c->t, node);
        if (length_of(rows) < 2)
            continue;
        if (node.level == c->t->explicit_level) {
            apply_explicit(c, rows);
            continue;
        }
        apply_merge(c, merge_of(c->t, node));
        apply_children(c, node);
    }
}

/* The node's own matrix times columns of the identity needs no product. */
static void select_columns(struct columns *c, struct node node, const int *places)
{
    const struct merge *m = merge_of(c->t, node);
    struct block stored = block_as_stored(c->x);
    for (int64_t j = 0; j < stored.cols; j++)
        memset(block_part(stored, 0, j, 1, 1).data, 0, stored.rows * element_bytes(stored.type));
    for (int64_t i = 0; i < m->kept; i += SECULAR_ROWS) {
        struct block product =
            block_part(c->product, 0, 0, smaller(SECULAR_ROWS, m->kept - i), c->x.cols);
        sequence_clear(&c->steps, YOKE_ALL, true, product);
        for (int64_t j = 0; j < c->x.cols; j++)
            if (m->root_at[places[j] - c->top] >= 0)
                form_secular_vector(m, m->root_at[places[j] - c->top], i, product, j);
        scatter(c, product, m->places + i);
    }
    for (int64_t j = 0; j < c->x.cols; j++)
        if (m->kept == 0 || m->root_at[places[j] - c->top] < 0)
            store(c->x.type, c->x.data, entry_at(c, places[j], j), number_of(1, 0));
    WITH_CONSTANT_TYPE(c->x.type, undo_rotations, *c, m);
}

/* False without memory. `by_value` orders the columns as the result's values, not by place. */
static bool form_columns(const struct tridiagonal *t, struct node_columns which, bool by_value,
                         struct block x)
{
    const struct kernel_call on_core = {.processor = CPU, .cores = 1};
    const yoke_type type = real_type(x.type);
    struct columns c = {t, x, rows_of_node(t, which.node).first, .steps = {.call = &on_core}};
    int *places = sequence_memory(&c.steps, x.cols * sizeof *places);
    c.product = sequence_workspace(&c.steps, type, smaller(LARGEST_EXPLICIT, x.rows), x.cols);
    if (which.to_leaves) {
        c.gathered = sequence_workspace(&c.steps, type, divide_up(x.rows, 2), x.cols);
        c.workspace = secular_workspace_for(&c.steps, c.gathered);
    }
    if (c.steps.error)
        return !sequence_end(&c.steps);
    for (int64_t j = 0; j < x.cols; j++)
        places[j] = by_value ? place_of_value(t, which.first + j) : (int)(c.top + which.first + j);
    select_columns(&c, which.node, places);
    if (which.to_leaves)
        apply_children(&c, which.node);
    return !sequence_end(&c.steps);
}

struct slices {
    const struct tridiagonal *t;
    struct node_columns which;
    struct block x;
    int64_t count;
    atomic_bool lacks_memory;
};

static void form_slice(void *context, int64_t slice)
{
    struct slices *s = context;
    const int64_t first = slice * s->x.cols / s->count, end = (slice + 1) * s->x.cols / s->count;
    struct node_columns which = s->which;
    which.first += first;
    if (!form_columns(s->t, which, which.node.level == 0,
                      block_part(s->x, 0, first, s->x.rows, end - first)))
        s->lacks_memory = true;
}

static const char *form_on_gpu(const struct kernel_call *call, struct node_columns which)
{
    const struct tridiagonal *t = call->with.state;
    struct sequence s = {.call = call};
    const struct block x = sequence_in_one_piece(&s, call->c, false);
    struct merge_columns all = {merge_in_column(*merge_of(t, which.node), call->a.data, t->order),
                                which.node.level == 0,
                                x.type,
                                (int)which.first,
                                (int)x.rows,
                                (int)x.cols,
                                x.data,
                                x.ld};
    sequence_run(&s, kernels_of(call)->form_merge, (struct blocks){0},
                 (struct parameters){.state = &all});
    sequence_put_back(&s, x, call->c);
    return sequence_end(&s);
}

/* Each slice forms the merges' matrices again, so they are as wide as the cores allow. But each has
 * workspace, so no more than half of the columns are at work at once. */
static const char *run_node_columns(struct kernel_call *call)
{
    enum { NARROWEST = 16, WIDEST = 512 };
    const struct parameters *with = &call->with;
    const struct node_columns which = {
        {(int)with->top, with->row}, with->col, .to_leaves = with->vectors};
    if (call->processor == GPU)
        return form_on_gpu(call, which);
    const int64_t width = larger(NARROWEST, smaller(with->rows, WIDEST));
    struct slices s = {with->state, which, call->c, .count = divide_up(call->c.cols, width)};
    work_group_run(call->op, call->cores, s.count, form_slice, &s);
    return s.lacks_memory ? kernel_out_of_memory : NULL;
}

void submit_node_columns(struct dag *dag, struct tridiagonal *t, struct node_columns which,
                         struct view x)
{
    static const struct codelet codelets[] = {
        {"vectors", run_node_columns, ORDINARY, .workspace = 1, .shares_work = true,
         .needs = KERNEL(form_merge)},
        {"vectors", run_node_columns, ON_CORES, .shares_work = true}};
    const struct view source = which.to_leaves ? t->band->entries : arrays_of(t, which.node.level);
    const struct parameters with = {
        .top = which.node.level,
        .row = which.node.index,
        .col = which.first,
        .rows = divide_up(smaller(which.vectors, t->band->order / 2), cost_model.cores),
        .vectors = which.to_leaves,
        .state = t};
    task_submit(dag, &codelets[which.to_leaves],
                &(struct arguments){.a = source, .c = x, .with = with},
                which.to_leaves ? 2 * element_count(x) * (double)x.rows : 0, true);
}

static void form_explicit(void *context, int64_t index)
{
    struct slices *s = context;
    const struct node node = {s->t->explicit_level, index};
    if (!form_columns(s->t, (struct node_columns){node, .to_leaves = true}, false,
                      explicit_vectors_of(s->t, rows_of_node(s->t, node))))
        s->lacks_memory = true;
}

static const char *run_explicit(struct kernel_call *call)
{
    struct slices s = {.t = call->with.state};
    work_group_run(call->op, call->cores, INT64_C(1) << s.t->explicit_level, form_explicit, &s);
    return s.lacks_memory ? kernel_out_of_memory : NULL;
}

void submit_explicit_vectors(struct dag *dag, struct tridiagonal *t)
{
    static const struct codelet codelet = {
        .name = "vectors", .run = run_explicit, .kind = ON_CORES, .shares_work = true};
    if (t->explicit_level > 0)
        task_submit(dag, &codelet, &(struct arguments){.c = t->band->entries, .with = {.state = t}},
                    0, false);
}

static const char *run_deal_rows(struct kernel_call *call)
{
    const struct block x = call->a, halves[] = {call->d, call->e};
    for (int half = 0; half < COUNT_OF(halves); half++) {
        const struct block to = halves[half];
        for (int64_t j = 0; to.data && j < to.cols; j++)
            for (int64_t i = 0; i < to.rows; i++)
                store(to.type, to.data, i + j * to.ld,
                      load(x.type, x.data, 2 * i + half + j * x.ld));
    }
    return NULL;
}

void submit_deal_rows(struct dag *dag, struct view x, struct view u, struct view v)
{
    static const struct codelet codelet = {.name = "deal", .run = run_deal_rows, .kind = ON_CORES};
    task_submit(dag, &codelet, &(struct arguments){.a = x, .d = u, .e = v}, 0, false);
}

/* None of these reads what it writes, so the cores can repeat one that a GPU has left half done. */
#include "band_panels.h"

#include "codelets/tile/tile_blas.h"
#include "runtime/sched/work_group.h"

static struct block conjugate_if(bool wanted, struct block block)
{
    block.conjugated ^= wanted && is_complex(block.type);
    return block;
}

/* A panel's steps are on the critical path, so idle cores take slices of their rows. */
enum { ROWS_IN_SLICE = 512 };

struct tall_step {
    struct kernel_call on_one_core;
    double alpha, beta;
    struct block a, b, c;
    const char *_Atomic error;
};

static void run_rows(struct sequence *s, const struct tall_step *step, int64_t first, int64_t count)
{
    const struct block a = WINDOW(step->a, first, 0, count, step->a.cols),
                       c = WINDOW(step->c, first, 0, count, step->c.cols);
    if (step->b.data)
        sequence_product(s, step->alpha, a, step->b, step->beta, c);
    else
        sequence_add(
            s, (struct parameters){.alpha = step->alpha, .beta = step->beta, .part = YOKE_ALL}, a,
            c);
}

static void run_slice(void *context, int64_t slice)
{
    struct tall_step *step = context;
    struct sequence s = {.call = &step->on_one_core};
    run_rows(&s, step, slice * ROWS_IN_SLICE,
             smaller(ROWS_IN_SLICE, step->c.rows - slice * ROWS_IN_SLICE));
    if (sequence_end(&s))
        step->error = s.error;
}

/* c = alpha a b + beta c; or without a b, alpha a + beta c. */
static void add_tall(struct sequence *s, double alpha, struct block a, struct block b, double beta,
                     struct block c)
{
    struct tall_step step = {*s->call, alpha, beta, a, b, c, NULL};
    if (s->call->processor == GPU) {
        run_rows(s, &step, 0, c.rows);
    } else if (!s->error) {
        step.on_one_core.cores = 1;
        work_group_run(s->call->op, s->call->cores, divide_up(c.rows, ROWS_IN_SLICE), run_slice,
                       &step);
        s->error = step.error;
    }
}

static void copy_tall(struct sequence *s, struct block from, struct block to)
{
    add_tall(s, 1, from, (struct block){0}, 0, to);
}

/* Fills the workspace, whose rows past the matrix's become zero. */
static void bring_up_to_date(struct sequence *s, struct block panel)
{
    const struct kernel_call *call = s->call;
    const struct block pairs = call->b, rows = block_part(panel, 0, 0, call->a.rows, panel.cols);
    const int64_t count = call->with.col, half = pairs.cols / 2;
    const int64_t top = call->with.hermitian ? panel.cols : 0, below = rows.rows - top;
    sequence_clear(s, YOKE_ALL, true, block_part(panel, 0, 0, top, panel.cols));
    sequence_clear(s, YOKE_ALL, true,
                   block_part(panel, rows.rows, 0, panel.rows - rows.rows, panel.cols));
    sequence_add(s, (struct parameters){.alpha = 1, .part = YOKE_LOWER, .hermitian = true}, call->a,
                 block_part(rows, 0, 0, top, rows.cols));
    copy_tall(s, WINDOW(call->a, top, 0, below, rows.cols),
              block_part(rows, top, 0, below, rows.cols));
    for (int64_t side = 0; count > 0 && side <= half; side += half)
        add_tall(s, -1, WINDOW(pairs, 0, side, rows.rows, count),
                 block_adjoint(WINDOW(pairs, 0, half - side, rows.cols, count)), 1, rows);
}

static const char *run_panel(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const int64_t width = call->a.cols, top = call->with.hermitian ? width : 0;
    const int64_t rows = call->a.rows - top, count = smaller(rows, width);
    const struct block panel =
        sequence_workspace(&s, call->a.type, top + larger(rows, width), width);
    const struct block t = sequence_workspace(&s, panel.type, width, width);
    if (s.error)
        return sequence_end(&s);
    const struct block kept = conjugate_if(call->with.part == YOKE_UPPER, panel);
    bring_up_to_date(&s, panel);
    sequence_copy(&s, YOKE_LOWER, kept, WINDOW(call->e, 0, 0, top, width));
    if (rows == 0)
        return sequence_end(&s);

    const struct block padded = block_part(panel, top, 0, panel.rows - top, width);
    const struct block v = block_part(padded, 0, 0, rows, width);
    sequence_run(&s, kernels_of(call)->geqrt, (struct blocks){.c = padded, .d = t},
                 (struct parameters){0});
    sequence_copy(&s, YOKE_UPPER, block_part(kept, top, 0, count, width),
                  WINDOW(call->e, top, 0, count, width));
    sequence_run(&s, kernels_of(call)->fill,
                 (struct blocks){.c = block_part(v, 0, 0, count, width)},
                 (struct parameters){.beta = 1, .part = YOKE_UPPER});
    sequence_clear(&s, YOKE_LOWER, false, t);
    add_tall(&s, 1, v, t, 0, call->d);
    copy_tall(&s, v, WINDOW(call->c, 0, 0, rows, width));
    sequence_copy(&s, YOKE_ALL, block_transpose(block_diagonal(t)),
                  WINDOW(call->c, rows, 0, 1, width));
    return sequence_end(&s);
}

void submit_band_panel(struct dag *dag, const struct band_panel *p)
{
    static const struct codelet codelet = {
        "panel", run_panel, URGENT, .workspace = 2, .shares_work = true, .needs = KERNEL(geqrt)};
    const struct parameters with = {.part = p->conjugates ? YOKE_UPPER : YOKE_LOWER,
                                    .hermitian = p->has_diagonal,
                                    .col = p->pending.count};
    const double each = 2 * (double)(p->pending.count + p->columns.cols);
    task_submit(dag, &codelet,
                &(struct arguments){p->columns, with.col ? p->pending.pairs : (struct view){0},
                                    p->v, p->u, p->blocks, with},
                flops_of(dag->request->type, element_count(p->columns) * each), false);
}

static const char *run_product(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block a = call->a, u = call->b;
    const int64_t order = a.cols, below = a.rows - order;
    if (call->with.hermitian) {
        sequence_hemm(&s, block_part(block_piece(a, 0, 0), 0, 0, order, order),
                      block_part(block_piece(u, 0, 0), 0, 0, order, u.cols), call->c);
        sequence_product(&s, 1, block_adjoint(WINDOW(a, order, 0, below, order)),
                         WINDOW(u, order, 0, below, u.cols), 1, call->c);
    } else {
        sequence_product(&s, 1, a, u, 0, call->c);
    }
    return sequence_end(&s);
}

static void submit_product(struct dag *dag, struct arguments all)
{
    static const struct codelet codelet = {.name = "symm", .run = run_product};
    task_submit(dag, &codelet, &all,
                flops_of(dag->request->type, element_count(all.a) * (double)all.b.cols), true);
}

void submit_product_before_diagonal(struct dag *dag, struct view a, struct view u, struct view x)
{
    submit_product(dag, (struct arguments){a, u, .c = x});
}

void submit_product_from_diagonal(struct dag *dag, struct view a, struct view u, struct view x)
{
    submit_product(dag, (struct arguments){a, u, x, .with = {.hermitian = true}});
}

/* H^H a H = a - V W^H - W V^H, where X = a U and W = X - V (U^H X) / 2. The product has been made
 * with the matrix as it is stored, without the pending panels. */
static const char *run_finish_w(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block u = call->a, pairs = call->c;
    const int64_t rows = u.rows, width = u.cols, count = call->with.col, half = pairs.cols / 2;
    const int64_t top = call->with.top;
    const struct block x = sequence_workspace(&s, u.type, rows, width);
    const struct block room = sequence_workspace(&s, u.type, larger(count, width), width);
    if (s.error)
        return sequence_end(&s);
    copy_tall(&s, WINDOW(call->b, 0, 0, rows, width), x);
    add_tall(&s, 1, WINDOW(call->b, top, width, rows - top, width), (struct block){0}, 1,
             block_part(x, top, 0, rows - top, width));
    for (int64_t side = 0; count > 0 && side <= half; side += half) {
        const struct block sums = block_part(room, 0, 0, count, width);
        sequence_product(&s, 1, block_adjoint(WINDOW(pairs, 0, half - side, rows, count)), u, 0,
                         sums);
        add_tall(&s, -1, WINDOW(pairs, 0, side, rows, count), sums, 1, x);
    }
    const struct block square = block_part(room, 0, 0, width, width);
    sequence_product(&s, 1, block_adjoint(u), x, 0, square);
    add_tall(&s, -0.5, WINDOW(pairs, 0, count, rows, width), square, 1, x);
    copy_tall(&s, x, WINDOW(pairs, 0, half + count, rows, width));
    return sequence_end(&s);
}

void submit_finish_w(struct dag *dag, struct pending pending, struct view u, struct view x,
                     int64_t top)
{
    static const struct codelet codelet = {"finish_w", run_finish_w, URGENT, .workspace = 1,
                                           .shares_work = true};
    const double each = (double)(4 * pending.count + 2 * u.cols);
    task_submit(
        dag, &codelet,
        &(struct arguments){u, x, pending.pairs, .with = {.col = pending.count, .top = top}},
        flops_of(dag->request->type, element_count(u) * each), false);
}

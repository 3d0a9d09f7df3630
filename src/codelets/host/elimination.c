/* Alternates the panels of a symmetric elimination with the updates of what is left. */
#include "elimination.h"

#include "codelets/common/sequence.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/scratch.h"

#include <inttypes.h>
#include <limits.h>

struct update {
    const struct kernel_call *call;
    struct block a, l, w; /* their rows that are left */
    struct parameters with;
    int64_t strip, strips;
};

static struct block rows_of(struct block block, struct span rows)
{
    return block_part(block, rows.first, 0, length_of(rows), block.cols);
}

/* The longest strips go first. On the diagonal, L W^T is half of itself and its mirror. */
static const char *update_strip(const struct update *u, int64_t number)
{
    const bool is_lower = u->with.part == YOKE_LOWER;
    const int64_t first = u->strip * (is_lower ? number : u->strips - 1 - number);
    const struct span cols = {first, smaller(first + u->strip, u->a.cols)};
    const struct span rows =
        is_lower ? (struct span){cols.end, u->a.rows} : (struct span){0, first};
    const struct block w = rows_of(u->w, cols),
                       c = block_part(u->a, 0, first, u->a.rows, length_of(cols));
    struct sequence s = {.call = u->call};
    sequence_run(&s, kernels_of(u->call)->syr2k,
                 (struct blocks){rows_of(u->l, cols), w, .c = rows_of(c, cols)}, u->with);
    if (length_of(rows) > 0)
        sequence_gemm(&s, -1, rows_of(u->l, rows),
                      u->with.hermitian ? block_adjoint(w) : block_transpose(w), 1,
                      rows_of(c, rows));
    return sequence_end(&s);
}

/* The cores' BLAS cannot fail. */
static void update_strip_on_core(void *context, int64_t number)
{
    update_strip(context, number);
}

static const char *update_rest(const struct kernel_call *call, const struct elimination *e)
{
    enum { NARROWEST = 64, WIDEST = 256, STRIPS_A_CORE = 4 };
    const struct elimination_progress *at = &e->progress;
    const int64_t order = at->end - at->first;
    const struct block a = {e->a, e->order, e->order, e->lda, .type = e->type};
    const struct block l = {e->l, e->order, at->width, e->ld, .type = e->type};
    const struct block w = {e->w, e->order, at->width, e->ld, .type = e->type};
    struct update u = {call,
                       block_part(a, at->first, at->first, order, order),
                       rows_of(l, (struct span){at->first, at->end}),
                       rows_of(w, (struct span){at->first, at->end}),
                       {.alpha = -0.5,
                        .beta = 1,
                        .part = e->is_lower ? YOKE_LOWER : YOKE_UPPER,
                        .hermitian = e->hermitian},
                       order,
                       1};
    if (call->processor == GPU)
        return update_strip(&u, 0);
    u.strip = round_up(larger(NARROWEST, smaller(order / STRIPS_A_CORE / call->cores, WIDEST)), 16);
    u.strips = divide_up(order, u.strip);
    work_group_run(call->op, call->cores, u.strips, update_strip_on_core, &u);
    return NULL;
}

struct outcome_of_task {
    bool is_gram, has_run;
    struct elimination_progress progress;
};

/* A matrix by rows is factored as its transpose, whose factors are stored in the same places. A GPU
 * works on a copy, so that the tiles stay intact if one of its many launches fails. */
static const char *run_elimination(struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    struct outcome_of_task *outcome = with->state;
    const yoke_uplo part = call->c.transposed ? flip(with->part) : with->part;
    const struct block stored = block_as_stored(call->c);
    const int64_t n = stored.rows;
    struct sequence s = {.call = call};
    struct block a = stored;
    if (call->processor == GPU || stored.ld > INT_MAX) {
        a = sequence_workspace(&s, a.type, n, n);
        sequence_copy(&s, part, stored, a);
    }
    const struct block l = sequence_workspace(&s, a.type, n, ELIMINATION_PANEL + 1);
    struct elimination e = {a.type,
                            a.data,
                            a.ld,
                            (int)n,
                            (int)call->d.rows,
                            part == YOKE_LOWER,
                            with->hermitian && is_complex(a.type),
                            with->part == YOKE_UPPER,
                            l.data,
                            .ld = l.ld,
                            .pivots = (double *)call->d.data,
                            .progress = {.end = (int)n, .has_ended = n == 0}};
    e.w = sequence_workspace(&s, a.type, n, l.cols).data;
    e.fetched = sequence_workspace(&s, a.type, n, 2).data;
    e.squares = outcome->is_gram ? sequence_memory(&s, n * sizeof *e.squares) : NULL;
    e.board = call->processor == GPU ? sequence_memory(&s, sizeof *e.board) : NULL;
    /* A long task should end soon after a cancel. */
    while (!s.error && !e.progress.has_ended && !(call->op && operation_stopped(call->op))) {
        sequence_run(&s, kernels_of(call)->eliminate, (struct blocks){0},
                     (struct parameters){.state = &e});
        if (!s.error && !e.progress.has_ended)
            s.error = update_rest(call, &e);
    }
    if (a.data != stored.data && !outcome->is_gram && !e.progress.has_flaw && !s.error) {
        sequence_copy(&s, part, a, stored);
        s.has_put_back = true;
    }
    outcome->has_run = !s.error && e.progress.has_ended;
    outcome->progress = e.progress;
    *call->info = e.progress.has_flaw ? (struct kernel_info){1, NAN}
                                      : (struct kernel_info){e.progress.first_zero, 0};
    return sequence_end(&s);
}

struct failure *failure_for_zero_in_d(const struct request *request, int64_t place)
{
    return failure_new(YOKE_SINGULAR, place, request->function,
                       "A is singular: entry %" PRId64 " on the diagonal of D is exactly zero",
                       place);
}

static struct failure *explain(const struct request *request, const struct parameters *with,
                               struct kernel_info info)
{
    (void)with;
    return isnan(info.value)
               ? failure_new(YOKE_NOT_FINITE, 1, request->function, "A holds NaN or infinity")
               : failure_for_zero_in_d(request, info.code);
}

const struct elimination_progress *eliminate(struct dag *dag, struct parameters with, bool is_gram,
                                             struct view a, struct view pivots)
{
    /* Below it, a core's steps are shorter than a grid's barriers. */
    enum { SMALLEST_FOR_GPU = 768 };
#define CODELET(kind)                                                                              \
    {                                                                                              \
        "eliminate", run_elimination, kind, 2, explain, .shares_work = true, .triangular = true,   \
                                                        .needs = KERNEL(eliminate)                 \
    }
    static const struct codelet codelets[] = {CODELET(ON_CORES), CODELET(HOST_DRIVEN)};
#undef CODELET
    struct outcome_of_task *outcome = with.state = scratch_memory(dag, sizeof *outcome);
    if (!outcome)
        return NULL;
    outcome->is_gram = is_gram;
    task_submit(dag, &codelets[a.rows >= SMALLEST_FOR_GPU || is_bound_for_gpu(dag->request)],
                &(struct arguments){.c = a, .d = pivots, .with = with},
                flops_of(dag->request->type, element_count(a) * (double)pivots.rows / 6), false);
    dag_wait(dag);
    return outcome->has_run && !dag_stopped(dag) ? &outcome->progress : NULL;
}

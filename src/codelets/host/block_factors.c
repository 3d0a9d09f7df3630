/* tau is on the diagonals of the triangles, and the rest follows from the reflectors. */
#include "block_factors.h"

#include "codelets/common/sequence.h"
#include "entries.h"

/* The upper triangle of sums = v^H v + beta sums */
static void add_gram(struct sequence *s, struct block v, double beta, struct block sums)
{
    sequence_run(
        s, cpu_kernels.syrk, (struct blocks){.a = block_adjoint(v), .c = sums},
        (struct parameters){.alpha = 1, .beta = beta, .part = YOKE_UPPER, .hermitian = true});
}

/* LAPACK's larft would take Level 2. */
static const char *run_block_factor(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block v = sequence_in_one_piece(&s, call->a, true), tau = call->b;
    const int64_t width = v.cols;
    struct block t = block_part(call->c, 0, 0, width, width);
    struct block sums = sequence_workspace(&s, v.type, width, width);
    sequence_run(&s, cpu_kernels.fill, (struct blocks){.c = call->c},
                 (struct parameters){.beta = 1, .part = YOKE_ALL});
    if (s.error)
        return sequence_end(&s);
    for (int64_t j = 0; j < width; j++)
        for (int64_t i = j + 1; i < width; i++)
            set_entry(t, i, j, entry_at(v, i, j));
    add_gram(&s, t, 0, sums);
    add_gram(&s, block_part(v, width, 0, v.rows - width, width), 1, sums);
    sequence_copy(&s, YOKE_ALL, tau, block_diagonal(sums));
    sequence_larft(&s, sums);
    sequence_copy(&s, YOKE_ALL, sums, t);
    return sequence_end(&s);
}

void submit_block_factor(struct dag *dag, struct view v, struct view tau, struct view t)
{
    static const struct codelet larft = {
        .name = "larft", .run = run_block_factor, .kind = ON_CORES};
    task_submit(dag, &larft, &(struct arguments){v, tau, .c = t},
                flops_of(dag->request->type, element_count(v) * (double)v.cols / 2), true);
}

static const char *run_tau_from_blocks(struct kernel_call *call)
{
    for (int64_t j = 0; j < call->a.cols; j++)
        set_entry(call->c, j, 0, entry_at(call->a, j % call->a.rows, j));
    return NULL;
}

void submit_tau_from_blocks(struct dag *dag, struct view t, struct view tau)
{
    static const struct codelet get = {
        .name = "diagonal", .run = run_tau_from_blocks, .kind = ON_CORES};
    task_submit(dag, &get, &(struct arguments){.a = t, .c = tau}, 0, true);
}

/* Gathers the matrix into one piece for LAPACK or cuSOLVER, and scatters the results. */
#include "library.h"

#include "codelets/common/sequence.h"
#include "routines/table.h"
#include "runtime/base/types.h"

/* Uses padded workspace where a library oversteps its block. cuSOLVER writes the padding of its
 * outputs. OpenBLAS's complex gemv reads one element past a vector, which for a matrix row is one
 * column past the matrix. */
static struct block padded_output(struct sequence *s, struct block output)
{
    if (!output.data || (s->call->processor == CPU && !is_complex(output.type)))
        return sequence_in_one_piece(s, output, false);
    return sequence_workspace(s, output.type, output.rows, output.cols);
}

static const char *run_syev(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct block a = sequence_workspace(&s, call->a.type, call->a.rows, call->a.cols);
    struct block values = padded_output(&s, call->c);
    sequence_copy(&s, YOKE_LOWER, call->a, a);
    if (is_complex(a.type)) /* the imaginary parts on the diagonal may hold anything */
        sequence_run(&s, kernels_of(call)->add, (struct blocks){.c = a},
                     (struct parameters){.beta = 1, .part = YOKE_LOWER, .hermitian = true});
    sequence_run(&s, kernels_of(call)->syev, (struct blocks){.a = a, .c = values, .d = call->d},
                 call->with);
    sequence_put_back(&s, values, call->c);
    return sequence_end(&s);
}

/* The kernels compute both sets of vectors or neither. */
static struct block output_for_vectors(struct sequence *s, struct block wanted)
{
    const struct kernel_call *call = s->call;
    if (wanted.data || !(call->d.data || call->e.data))
        return padded_output(s, wanted);
    return sequence_workspace(s, call->a.type, call->a.rows, call->a.cols);
}

static const char *run_gesvd(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct block a = sequence_copy_of(&s, call->a);
    struct block values = padded_output(&s, call->c);
    struct block u = output_for_vectors(&s, call->d), vt = output_for_vectors(&s, call->e);
    sequence_run(&s, kernels_of(call)->gesvd, (struct blocks){.a = a, .c = values, .d = u, .e = vt},
                 call->with);
    sequence_put_back(&s, values, call->c);
    sequence_put_back(&s, u, call->d);
    sequence_put_back(&s, vt, call->e);
    return sequence_end(&s);
}

static const char *run_geev(struct kernel_call *call)
{
    const struct block w = call->c;
    struct sequence s = {.call = call};
    struct block a = sequence_copy_of(&s, call->a);
    struct block values = sequence_workspace(&s, w.type, w.rows * w.cols, 1);
    struct block left = padded_output(&s, call->d), right = padded_output(&s, call->e);
    sequence_run(&s, kernels_of(call)->geev,
                 (struct blocks){.a = a, .c = values, .d = left, .e = right}, call->with);
    sequence_put_back(&s, (struct block){values.data, w.rows, w.cols, w.rows, .type = w.type}, w);
    sequence_put_back(&s, left, call->d);
    sequence_put_back(&s, right, call->e);
    return sequence_end(&s);
}

static struct failure *explain(const struct request *request, const struct parameters *with,
                               struct kernel_info info)
{
    (void)with;
    return failure_new(YOKE_NOT_CONVERGED, info.code, request->function,
                       "the iteration for the values of A did not converge");
}

static bool is_large(struct view a)
{
    return a.rows >= SMALLEST_FOR_ALL_CORES;
}

void submit_syev(struct dag *dag, struct view a, struct view values, struct view vectors)
{
    static const struct codelet syev[] = {{"syev", run_syev, HOST_DRIVEN, 6, explain, .halts = true,
                                           .in_steps = true, .needs = KERNEL(syev)},
                                          {"syev", run_syev, ALONE, 6, explain, .halts = true,
                                           .in_steps = true, .needs = KERNEL(syev)}};
    task_submit(dag, &syev[is_large(a)], &(struct arguments){.a = a, .c = values, .d = vectors},
                flops_of(dag->request->type, eigen_work((double)a.rows, (double)vectors.cols)),
                true);
}

/* cuSOLVER has no left vectors, so for those the task needs what no GPU has. */
void submit_geev(struct dag *dag, struct view a, struct view values, struct view left,
                 struct view right)
{
#define CODELET(kind, kernels)                                                                     \
    {                                                                                              \
        "geev", run_geev, kind, 8, explain, .halts = true, .in_steps = true, .needs = (kernels)    \
    }
    static const struct codelet geev[2][2] = {
        {CODELET(HOST_DRIVEN, KERNEL(geev)), CODELET(ALONE, KERNEL(geev))},
        {CODELET(HOST_DRIVEN, ~0U), CODELET(ALONE, ~0U)}};
#undef CODELET
    const struct sizes sizes = {.n = a.rows, .vectors = left.storage || right.storage};
    task_submit(dag, &geev[left.storage != NULL][is_large(a)],
                &(struct arguments){.a = a, .c = values, .d = left, .e = right},
                flops_of(dag->request->type, multiply_adds_of(GEEV, sizes)), true);
}

void submit_gesvd(struct dag *dag, struct view a, struct view values, struct view u, struct view vt)
{
    static const struct codelet gesvd[] = {{"gesvd", run_gesvd, HOST_DRIVEN, 10, explain,
                                            .halts = true, .in_steps = true,
                                            .needs = KERNEL(gesvd)},
                                           {"gesvd", run_gesvd, ALONE, 10, explain, .halts = true,
                                            .in_steps = true, .needs = KERNEL(gesvd)}};
    task_submit(
        dag, &gesvd[is_large(a)], &(struct arguments){.a = a, .c = values, .d = u, .e = vt},
        flops_of(dag->request->type,
                 multiply_adds_of(
                     GESVD, (struct sizes){a.rows, a.rows, .vectors = u.storage || vt.storage})),
        true);
}

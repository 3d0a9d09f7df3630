/* Ranks from singular values, or from LAPACK's incremental condition estimator. */
#include "rank.h"

#include "codelets/common/sequence.h"
#include "codelets/cpu/fortran.h"
#include "entries.h"
#include "runtime/task/scratch.h"

#include <float.h>

typedef void lapack_laic1(const int *job, ...);
lapack_laic1 slaic1_, dlaic1_, claic1_, zlaic1_;

static int64_t ask(struct dag *dag, const struct codelet *codelet, struct view a, double rcond)
{
    int64_t *rank = scratch_memory(dag, sizeof *rank);
    task_submit(dag, codelet, &(struct arguments){.a = a, .with = {.alpha = rcond, .state = rank}},
                0, false);
    dag_wait(dag);
    return rank ? *rank : 0;
}

static const char *run_count(struct kernel_call *call)
{
    const struct block a = call->a;
    int64_t *count = call->with.state;
    double largest = 0;
    for (int64_t i = 0; i < a.rows; i++)
        largest = fmax(largest, cabs(entry_at(a, i, 0)));
    const double least =
        fmax(creal(call->with.alpha) * largest, is_single(a.type) ? FLT_MIN : DBL_MIN);
    for (int64_t i = 0; i < a.rows; i++)
        *count += cabs(entry_at(a, i, 0)) > least;
    return NULL;
}

int64_t count_significant(struct dag *dag, struct view column, double rcond)
{
    static const struct codelet count = {.name = "rank", .run = run_count, .kind = ON_CORES};
    return ask(dag, &count, column, rcond);
}

enum extreme { LARGEST = 1, SMALLEST = 2 }; /* as laic1 numbers them */

/* An estimate of that singular value of a leading triangle, and of its vector. */
struct estimate_of_value {
    enum extreme which;
    struct typed_scalar value;
    struct block vector;
};

/* Takes in the triangle's next column, which has `order` entries above its diagonal. */
static double extend(struct estimate_of_value *e, struct block column, int64_t order)
{
    const yoke_type type = column.type;
    struct typed_scalar before = e->value, sine, cosine;
    LAPACK(type, laic1, laic1, INT(e->which), INT(order), e->vector.data, &before, column.data,
           block_part(column, order, 0, 1, 1).data, &e->value, &sine, &cosine);
    const double complex factor = value_of(type, &sine);
    for (int64_t i = 0; i < order; i++)
        set_entry(e->vector, i, 0, product_of(factor, entry_at(e->vector, i, 0)));
    set_entry(e->vector, order, 0, value_of(type, &cosine));
    return creal(value_of(real_type(type), &e->value));
}

static const char *run_estimate(struct kernel_call *call)
{
    const struct block r = call->a;
    const struct typed_scalar first = typed(real_type(r.type), cabs(entry_at(r, 0, 0)));
    struct sequence s = {.call = call};
    struct block column = sequence_workspace(&s, r.type, r.rows, 1);
    struct estimate_of_value largest = {LARGEST, first, sequence_workspace(&s, r.type, r.rows, 1)};
    struct estimate_of_value smallest = {SMALLEST, first,
                                         sequence_workspace(&s, r.type, r.rows, 1)};
    if (s.error || entry_at(r, 0, 0) == 0)
        return sequence_end(&s);
    set_entry(largest.vector, 0, 0, 1);
    set_entry(smallest.vector, 0, 0, 1);
    int64_t rank = 1;
    for (; rank < r.rows && entry_at(r, rank, rank) != 0; rank++) {
        sequence_copy(&s, YOKE_ALL, block_part(r, 0, rank, rank + 1, 1),
                      block_part(column, 0, 0, rank + 1, 1));
        if (!(creal(call->with.alpha) * extend(&largest, column, rank) <=
              extend(&smallest, column, rank)))
            break;
    }
    *(int64_t *)call->with.state = rank;
    return sequence_end(&s);
}

int64_t estimate_rank(struct dag *dag, struct view triangle, double rcond)
{
    static const struct codelet estimate = {.name = "rank", .run = run_estimate, .kind = ON_CORES};
    return ask(dag, &estimate, triangle, rcond);
}

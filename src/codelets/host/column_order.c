/* Chooses pivots by Cholesky with diagonal pivoting, and checks them against R. */
#include "column_order.h"

#include "codelets/common/sequence.h"
#include "codelets/cpu/fortran.h"
#include "elimination.h"
#include "entries.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/scratch.h"

#include <float.h>
#include <limits.h>

typedef void lapack_geqp3(const int *m, ...); /* the complex ones have a real workspace too */
lapack_geqp3 sgeqp3_, dgeqp3_, cgeqp3_, zgeqp3_;

struct column_order {
    int32_t *origins;
    struct view pivots;    /* of the latest Gram matrix */
    double tolerance;      /* by which a squared remainder may exceed the pivot's */
    _Atomic int64_t count; /* the latest task's answer */
};

/* LAPACK's own norms may be off by the root of epsilon before it computes them anew. */
struct column_order *column_order_new(struct dag *dag, struct view a)
{
    const double epsilon = is_single(dag->request->type) ? FLT_EPSILON : DBL_EPSILON;
    struct column_order *order = scratch_memory(dag, sizeof *order);
    if (!order || !(order->origins = scratch_memory(dag, a.cols * sizeof *order->origins)))
        return NULL;
    const struct shape column = {a.cols, 1};
    order->pivots = scratch_matrix(dag, YOKE_F64, column, column);
    order->tolerance = sqrt(epsilon) + epsilon * sqrt((double)a.rows);
    return order;
}

static int64_t ask(struct dag *dag, struct column_order *order, const struct codelet *codelet,
                   struct arguments all, double flops)
{
    order->count = 0;
    all.with.state = order;
    task_submit(dag, codelet, &all, flops, false);
    dag_wait(dag);
    return order->count;
}

/* Swap k is among the columns from `first` on. */
static void note_swap(struct column_order *order, struct block swaps, int64_t first, int64_t k,
                      int64_t other)
{
    int32_t *origins = order->origins + first, held = origins[k];
    origins[k] = origins[other];
    origins[other] = held;
    set_entry(swaps, k, 0, (double)(other + 1));
}

static const char *run_begin(struct kernel_call *call)
{
    struct column_order *order = call->with.state;
    for (int64_t j = 0; j < call->a.rows; j++) {
        order->origins[j] = (int32_t)j;
        if (entry_at(call->a, j, 0) != 0)
            note_swap(order, call->c, 0, order->count++, j);
    }
    return NULL;
}

int64_t column_order_begin(struct dag *dag, struct column_order *order, struct view marks,
                           struct view swaps)
{
    static const struct codelet begin = {.name = "order", .run = run_begin, .kind = ON_CORES};
    return ask(dag, order, &begin, (struct arguments){.a = marks, .c = swaps}, 0);
}

static const char *run_extend(struct kernel_call *call)
{
    struct column_order *order = call->with.state;
    for (; order->count < call->a.rows; order->count++)
        note_swap(order, call->c, call->with.col, order->count,
                  (int64_t)creal(entry_at(call->a, order->count, 0)) - 1);
    return NULL;
}

int64_t column_order_extend(struct dag *dag, struct column_order *order, int64_t first,
                            struct view gram, struct view swaps)
{
    static const struct codelet extend = {.name = "order", .run = run_extend, .kind = ON_CORES};
    const struct view pivots = top_rows(order->pivots, swaps.rows);
    const struct elimination_progress *done = eliminate(
        dag, (struct parameters){.part = YOKE_LOWER, .hermitian = true}, true, gram, pivots);
    return done ? ask(dag, order, &extend,
                      (struct arguments){top_rows(pivots, done->first),
                                         .c = top_rows(swaps, done->first), .with = {.col = first}},
                      0)
                : 0;
}

enum { COLUMNS_A_SLICE = 64 };

struct confirmation {
    struct column_order *order;
    struct block r, norms;
    double scale[2]; /* whose product may be out of range */
    double *limits;  /* on the squared remainders, at each step */
};

static double scaled_square(const struct confirmation *c, double complex x)
{
    return squared_magnitude(x * c->scale[0] * c->scale[1]);
}

/* A column's remainder at step i is what it has in R from row i down. */
static void confirm_slice(void *context, int64_t slice)
{
    const struct confirmation *c = context;
    const struct block r = c->r;
    int64_t good = r.rows;
    for (int64_t j = slice * COLUMNS_A_SLICE; j < smaller((slice + 1) * COLUMNS_A_SLICE, r.cols);
         j++) {
        double remainder =
            j >= r.rows && c->norms.data ? scaled_square(c, entry_at(c->norms, j - r.rows, 0)) : 0;
        for (int64_t i = smaller(j, r.rows - 1); i > 0; i--) {
            remainder += scaled_square(c, entry_at(r, i, j));
            good = remainder > c->limits[i] ? smaller(good, i) : good;
        }
    }
    int64_t seen = c->order->count;
    while (good < seen && !atomic_compare_exchange_weak(&c->order->count, &seen, good))
        continue;
}

static const char *run_confirm(struct kernel_call *call)
{
    const int exponent = (int)call->with.row;
    struct sequence s = {.call = call};
    struct confirmation c = {call->with.state,
                             call->a,
                             call->b,
                             {ldexp(1, exponent / 2), ldexp(1, exponent - exponent / 2)},
                             sequence_memory(&s, call->a.rows * sizeof(double))};
    if (!c.limits)
        return sequence_end(&s);
    for (int64_t i = 0; i < c.r.rows; i++)
        c.limits[i] = (1 + c.order->tolerance) * scaled_square(&c, entry_at(c.r, i, i));
    c.order->count = c.r.rows;
    work_group_run(call->op, call->cores, divide_up(c.r.cols, COLUMNS_A_SLICE), confirm_slice, &c);
    return sequence_end(&s);
}

int64_t column_order_confirm(struct dag *dag, struct column_order *order, struct view r,
                             struct view norms, int exponent)
{
    static const struct codelet confirm = {"confirm", run_confirm, ON_CORES, .shares_work = true};
    const int64_t good = larger(
        1, ask(dag, order, &confirm, (struct arguments){r, norms, .with = {.row = exponent}}, 0));
    /* In so few steps the Gram matrix loses nothing. Then the sums' own rounding exceeds the
     * tolerance, and every round would end as early. */
    if (good < smaller(r.rows, 4))
        order->tolerance *= 2;
    return good;
}

static const char *run_lapack(struct kernel_call *call)
{
    enum { BLOCK = 32 };
    struct column_order *order = call->with.state;
    const yoke_type type = call->c.type;
    const int64_t n = call->c.cols, length = smaller((n + 1) * (2 + BLOCK), INT_MAX);
    struct sequence s = {.call = call};
    struct block a = sequence_copy_of(&s, call->c),
                 tau = sequence_workspace(&s, type, call->d.rows, 1);
    void *work = sequence_workspace(&s, type, n + 1, 2 + BLOCK).data;
    void *reals = sequence_workspace(&s, real_type(type), n, 2).data;
    int info = 0;
    if (s.error)
        return sequence_end(&s);
    for (int64_t j = 0; j < n; j++)
        order->origins[j] = entry_at(call->a, j, 0) != 0;
    LAPACK(type, geqp3, geqp3, INT(a.rows), INT(n), a.data, INT(a.ld), order->origins, tau.data,
           work, INT(length), is_complex(type) ? reals : &info, &info);
    for (int64_t j = 0; j < n; j++)
        order->origins[j]--;
    s.error = info ? "LAPACK refused an argument" : NULL;
    sequence_put_back(&s, a, call->c);
    sequence_put_back(&s, tau, call->d);
    return sequence_end(&s);
}

void column_order_by_lapack(struct dag *dag, struct column_order *order, struct view marks,
                            struct view a, struct view tau)
{
    static const struct codelet geqp3 = {.name = "geqp3", .run = run_lapack, .kind = ON_CORES};
    ask(dag, order, &geqp3, (struct arguments){.a = marks, .c = a, .d = tau},
        flops_of(dag->request->type, element_count(a) * (double)a.rows));
}

static const char *run_end(struct kernel_call *call)
{
    const struct column_order *order = call->with.state;
    for (int64_t j = 0; j < call->c.rows; j++)
        set_entry(call->c, j, 0, order->origins[j] + 1);
    return NULL;
}

const int32_t *column_order_end(struct dag *dag, struct column_order *order, struct view columns)
{
    static const struct codelet end = {.name = "order", .run = run_end, .kind = ON_CORES};
    task_submit(dag, &end, &(struct arguments){.c = columns, .with = {.state = order}}, 0, true);
    return order->origins;
}

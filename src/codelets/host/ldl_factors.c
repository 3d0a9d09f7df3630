/* A step is a place in the order of elimination. The upper triangle's steps run from its last
 * index. */
#include "ldl_factors.h"

#include "codelets/common/sequence.h"
#include "elimination.h"
#include "entries.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/tiling.h"

#include <inttypes.h>

struct step {
    int32_t partner;           /* the step that it was swapped with, which is no earlier */
    int32_t twin;              /* 1 or -1: how far the other step of its 2 x 2 block is; or 0 */
    double complex own, other; /* its row of inverse(D) */
};

struct ldl_factors {
    int64_t n;
    yoke_uplo part;
    bool hermitian, inverts, is_read;
    struct step *steps;
    int32_t *order, *step_at; /* each is the other's inverse */
};

/* It also turns an index into its step. */
static int64_t index_of(const struct ldl_factors *f, int64_t step)
{
    return f->part == YOKE_LOWER ? step : f->n - 1 - step;
}

static void swap_entries(int32_t *list, int64_t one, int64_t other)
{
    const int32_t held = list[one];
    list[one] = list[other];
    list[other] = held;
}

/* Returns the first step whose pivot no factorization could have left, or n. */
static int64_t read_pivots(struct ldl_factors *f, struct block pivots)
{
    for (int64_t k = 0; k < f->n; k++)
        f->order[k] = (int32_t)index_of(f, k);
    for (int64_t k = 0; k < f->n; k++) {
        const double pivot = creal(entry_at(pivots, index_of(f, k), 0));
        const int is_pair = pivot < 0;
        if (fabs(pivot) < 1 || fabs(pivot) > (double)f->n)
            return k;
        const int64_t partner = index_of(f, (int64_t)fabs(pivot) - 1);
        if (partner < k + is_pair || (is_pair && entry_at(pivots, index_of(f, k + 1), 0) != pivot))
            return k;
        f->steps[k] = (struct step){(int32_t)k, .twin = is_pair};
        k += is_pair;
        f->steps[k] = (struct step){(int32_t)partner, .twin = -is_pair};
        swap_entries(f->order, k, partner);
    }
    for (int64_t k = 0; k < f->n; k++)
        f->step_at[f->order[k]] = (int32_t)k;
    return f->n;
}

static double complex diagonal_at(const struct ldl_factors *f, struct block a, int64_t step)
{
    const double complex d = entry_at(a, index_of(f, step), index_of(f, step));
    return f->hermitian ? creal(d) : d;
}

/* Returns the first step with a zero pivot, or n. A block is scaled as in prepare_pair. */
static int64_t invert_d(struct ldl_factors *f, struct block a)
{
    int64_t first_zero = f->n;
    for (int64_t k = 0; k < f->n; k++) {
        struct step *step = &f->steps[k];
        if (step->twin == 0) {
            step->own = quotient_of(1, diagonal_at(f, a, k));
            first_zero = diagonal_at(f, a, k) == 0 ? smaller(first_zero, k) : first_zero;
        } else if (step->twin == 1) {
            const double complex below = entry_at(a, index_of(f, k + 1), index_of(f, k));
            const double complex above = mirrored(below, f->hermitian);
            const double complex p = quotient_of(diagonal_at(f, a, k), above);
            const double complex q = quotient_of(diagonal_at(f, a, k + 1), below);
            const double complex determinant = f->hermitian ? creal(p * q) - 1 : p * q - 1;
            step[0].own = quotient_of(q, determinant * above);
            step[0].other = quotient_of(-1, determinant * below);
            step[1].own = quotient_of(p, determinant * below);
            step[1].other = quotient_of(-1, determinant * above);
        }
    }
    return first_zero;
}

/* The info's value is the bad pivot, or NaN for a zero in D. */
static const char *run_read(struct kernel_call *call)
{
    struct ldl_factors *f = call->with.state;
    int64_t flaw = read_pivots(f, call->b);
    if (flaw < f->n)
        *call->info = (struct kernel_info){(int)index_of(f, flaw) + 1,
                                           creal(entry_at(call->b, index_of(f, flaw), 0))};
    else if ((flaw = invert_d(f, call->a)) < f->n && f->inverts)
        *call->info = (struct kernel_info){(int)index_of(f, flaw) + 1, NAN};
    else
        f->is_read = true;
    return NULL;
}

static struct failure *explain(const struct request *request, const struct parameters *with,
                               struct kernel_info info)
{
    (void)with;
    if (isnan(info.value))
        return failure_for_zero_in_d(request, info.code);
    return failure_new(
        YOKE_INVALID_ARGUMENT, -request->operands[1].position, request->function,
        "entry %d of pivots is %.15g, which the factorization of that triangle never leaves there",
        info.code, info.value);
}

const struct ldl_factors *ldl_factors_read(struct dag *dag, struct parameters with, struct view a,
                                           struct view pivots, bool inverts)
{
    static const struct codelet read = {"pivots", run_read, ON_CORES, .explain = explain,
                                        .halts = true};
    struct ldl_factors *f = scratch_memory(dag, sizeof *f);
    if (!f)
        return NULL;
    *f = (struct ldl_factors){a.rows, with.part, with.hermitian, .inverts = inverts};
    f->steps = scratch_memory(dag, a.rows * sizeof *f->steps);
    f->order = scratch_memory(dag, a.rows * sizeof *f->order);
    f->step_at = scratch_memory(dag, a.rows * sizeof *f->step_at);
    task_submit(dag, &read, &(struct arguments){a, pivots, .with = {.state = f}}, 0, false);
    dag_wait(dag);
    return f->is_read ? f : NULL;
}

const int32_t *ldl_order(const struct ldl_factors *f)
{
    return f->order;
}

/* a is a's columns for the steps from with.col on, and c is those of L, from their diagonal down.
 */
struct unpacking {
    const struct kernel_call *call;
    int64_t width;    /* of a slice */
    int32_t *ends_of; /* n for each slice */
};

/* Going back from the last step, `end_of` says where the later swaps take each row. */
static void unpack_slice(void *context, int64_t slice)
{
    const struct unpacking *u = context;
    const struct ldl_factors *f = u->call->with.state;
    const struct block a = u->call->a, l = u->call->c;
    const int64_t first = u->call->with.col, end = smaller((slice + 1) * u->width, l.cols);
    int32_t *end_of = u->ends_of + slice * f->n;
    for (int64_t k = first; k < f->n; k++)
        end_of[k] = (int32_t)k;
    for (int64_t k = f->n - 1; k >= first + slice * u->width; k--) {
        const int64_t j = k - first, col = f->part == YOKE_LOWER ? j : l.cols - 1 - j;
        const int64_t below_block = k + 1 + (f->steps[k].twin == 1);
        if (j < end && f->steps[k].twin == 1)
            set_entry(l, j + 1, j, 0);
        for (int64_t i = below_block; j < end && i < f->n; i++)
            set_entry(l, end_of[i] - first, j, entry_at(a, index_of(f, i), col));
        /* A block's swap is its second step's, and comes before both its columns. */
        const int64_t swapped = k + f->steps[k].twin;
        if (f->steps[k].twin >= 0)
            swap_entries(end_of, swapped, f->steps[swapped].partner);
    }
}

static const char *run_unpack(struct kernel_call *call)
{
    const struct ldl_factors *f = call->with.state;
    const int64_t width = divide_up(call->c.cols, call->cores),
                  slices = divide_up(call->c.cols, width);
    struct sequence s = {.call = call};
    struct unpacking u = {call, width, sequence_memory(&s, slices * f->n * sizeof *u.ends_of)};
    if (u.ends_of)
        work_group_run(call->op, call->cores, slices, unpack_slice, &u);
    return sequence_end(&s);
}

void submit_unpack_l(struct dag *dag, const struct ldl_factors *f, struct view a, struct span cols,
                     struct view l)
{
    static const struct codelet unpack = {
        .name = "unpack", .run = run_unpack, .kind = ON_CORES, .shares_work = true};
    const struct span in_a =
        f->part == YOKE_LOWER ? cols : (struct span){f->n - cols.end, f->n - cols.first};
    task_submit(dag, &unpack,
                &(struct arguments){.a = cols_in(a, in_a),
                                    .c = rows_from(cols_in(l, cols), cols.first),
                                    .with = {.col = cols.first, .state = (void *)f}},
                0, false);
}

static const char *run_divide(struct kernel_call *call)
{
    const struct ldl_factors *f = call->with.state;
    const struct step *steps = f->steps + call->with.row;
    const struct block c = call->c;
    for (int64_t j = 0; j < c.cols; j++) {
        double complex previous = 0;
        for (int64_t i = 0; i < c.rows; i++) {
            const double complex y = entry_at(c, i, j);
            double complex x = product_of(steps[i].own, y);
            if (steps[i].twin != 0)
                x += product_of(steps[i].other,
                                steps[i].twin > 0 ? entry_at(c, i + 1, j) : previous);
            set_entry(c, i, j, x);
            previous = y;
        }
    }
    return NULL;
}

void divide_by_d(struct dag *dag, const struct ldl_factors *f, int64_t first, struct view c)
{
    static const struct codelet divide = {.name = "divide", .run = run_divide, .kind = ON_CORES};
    const struct parameters with = {.row = first, .state = (void *)f};
    FOR_EACH_SPAN (cols, dag, transpose(c))
        task_submit(dag, &divide, &(struct arguments){.c = cols_in(c, cols), .with = with}, 0,
                    false);
}

static const char *run_store_inverse(struct kernel_call *call)
{
    const struct ldl_factors *f = call->with.state;
    const struct block x = call->a, c = call->c;
    for (int64_t j = 0; j < c.cols; j++) {
        const int64_t col = call->with.col + j, q = f->step_at[col];
        const struct span rows =
            f->part == YOKE_LOWER ? (struct span){col, f->n} : (struct span){0, col + 1};
        for (int64_t i = rows.first; i < rows.end; i++) {
            const int64_t p = f->step_at[i];
            const double complex value =
                p >= q ? entry_at(x, p, q) : mirrored(entry_at(x, q, p), f->hermitian);
            set_entry(c, i, j, p == q && f->hermitian ? creal(value) : value);
        }
    }
    return NULL;
}

void submit_store_inverse(struct dag *dag, const struct ldl_factors *f, struct view x,
                          struct span cols, struct view a)
{
    static const struct codelet store = {"permute", run_store_inverse, ON_CORES,
                                         .triangular = true};
    const struct parameters with = {.part = f->part, .col = cols.first, .state = (void *)f};
    task_submit(dag, &store, &(struct arguments){.a = x, .c = cols_in(a, cols), .with = with}, 0,
                false);
}

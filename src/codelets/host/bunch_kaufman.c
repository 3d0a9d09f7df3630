/* Each step looks at its own column and at most one other, and takes a 1 x 1 or a 2 x 2 pivot
 * (Bunch and Kaufman, Math. Comp. 1977). As in LAPACK, the upper triangle is eliminated from its
 * last column, and a swap leaves the finished columns alone. */
#include "bunch_kaufman.h"

#include "elimination.h"
#include "entries.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/scratch.h"

#include <inttypes.h>
#include <limits.h>

struct pivot {
    int64_t index; /* that is swapped with the block's last */
    int size;      /* 0 for a column of zeros */
};

static double size_at(struct block column, int64_t row)
{
    const double complex x = row < 0 ? 0 : entry_at(column, row, 0);
    return fabs(creal(x)) + fabs(cimag(x));
}

/* Leaves the pivot's columns in w's slots. */
static struct pivot choose_pivot(const struct elimination *e)
{
    const double alpha = (1 + sqrt(17)) / 8; /* for the least bound on growth */
    const int64_t k = index_ahead(e, 0);
    const struct block own = elimination_fetch(e, k, 0);
    const int64_t r = largest_row(own, indices_from(e, 1));
    const double diagonal = size_at(own, k), in_own = size_at(own, r);
    if (fmax(diagonal, in_own) == 0 || isnan(diagonal))
        return (struct pivot){k, 0};
    if (!(diagonal < alpha * in_own))
        return (struct pivot){k, 1};
    const struct block other = elimination_fetch(e, r, 1);
    const double in_other =
        fmax(size_at(other, largest_row(other, (struct span){e->rest.first, r})),
             size_at(other, largest_row(other, (struct span){r + 1, e->rest.end})));
    /* The product can underflow, and must not let a zero pass. */
    if (diagonal > 0 && diagonal >= alpha * in_own * (in_own / in_other))
        return (struct pivot){k, 1};
    if (size_at(other, r) == 0 || size_at(other, r) < alpha * in_other)
        return (struct pivot){r, 2};
    copy_rows(other, own, e->rest);
    return (struct pivot){r, 1};
}

static void eliminate_one(const struct elimination *e, bool is_zero)
{
    const int64_t k = index_ahead(e, 0);
    const struct block w = slot_of(e, e->w, 0), l = slot_of(e, e->l, 0);
    copy_rows(w, l, e->rest);
    if (!is_zero)
        divide_rows_by(l, indices_from(e, 1), entry_at(w, k, 0));
    elimination_store(e, l, e->rest, k);
}

/* to = factor x - y */
static void combine(double complex factor, struct block x, struct block y, struct span rows,
                    struct block to)
{
    for (int64_t i = rows.first; i < rows.end; i++)
        set_entry(to, i, 0, product_of(factor, entry_at(x, i, 0)) - entry_at(y, i, 0));
}

/* L = W inverse(D). D is first divided by its off-diagonal entry, which is about its largest. */
static void eliminate_two(const struct elimination *e)
{
    const int64_t k = index_ahead(e, 0), next = index_ahead(e, 1);
    const struct span beyond = indices_from(e, 2);
    const struct block w0 = slot_of(e, e->w, 0), w1 = slot_of(e, e->w, 1);
    const struct block l0 = slot_of(e, e->l, 0), l1 = slot_of(e, e->l, 1);
    const double complex below = entry_at(w0, next, 0), above = mirrored(below, e->hermitian);
    const double complex p = quotient_of(entry_at(w0, k, 0), above);
    const double complex q = quotient_of(entry_at(w1, next, 0), below);
    const double complex determinant = e->hermitian ? creal(p * q) - 1 : p * q - 1;
    combine(q, w0, w1, beyond, l0);
    combine(p, w1, w0, beyond, l1);
    divide_rows_by(l0, beyond, determinant * above);
    divide_rows_by(l1, beyond, determinant * below);
    set_entry(l0, k, 0, entry_at(w0, k, 0));
    set_entry(l0, next, 0, below);
    set_entry(l1, next, 0, entry_at(w1, next, 0));
    elimination_store(e, l0, e->rest, k);
    elimination_store(e, l1, indices_from(e, 1), next);
}

/* Returns the place of the first zero pivot, counted from 1, or 0. */
static int factor(struct elimination *e, struct block pivots)
{
    int first_zero = 0;
    while (length_of(e->rest) > 0 && !elimination_is_stopped(e)) {
        const struct pivot pivot = choose_pivot(e);
        const int size = pivot.size == 2 ? 2 : 1;
        elimination_swap(e, index_ahead(e, size - 1), pivot.index);
        if (size == 2)
            eliminate_two(e);
        else
            eliminate_one(e, pivot.size == 0);
        if (pivot.size == 0 && !first_zero)
            first_zero = (int)index_ahead(e, 0) + 1;
        for (int i = 0; i < size; i++)
            set_entry(pivots, index_ahead(e, i), 0,
                      (size == 2 ? -1 : 1) * (double)(pivot.index + 1));
        elimination_advance(e, size);
    }
    return first_zero;
}

enum { COLUMNS_A_SLICE = 128 };

struct inspection {
    const struct elimination *e;
    atomic_bool has_flaw;
};

static void inspect_slice(void *context, int64_t slice)
{
    struct inspection *inspection = context;
    const struct elimination *e = inspection->e;
    const struct block a = e->a;
    bool is_finite = true;
    for (int64_t j = slice * COLUMNS_A_SLICE; j < smaller((slice + 1) * COLUMNS_A_SLICE, a.cols);
         j++) {
        const struct span rows =
            e->part == YOKE_LOWER ? (struct span){j + 1, a.rows} : (struct span){0, j};
        is_finite &= is_finite_number(e->hermitian ? creal(entry_at(a, j, j)) : entry_at(a, j, j));
        for (int64_t i = rows.first; i < rows.end; i++)
            is_finite &= is_finite_number(entry_at(a, i, j));
    }
    if (!is_finite)
        inspection->has_flaw = true;
}

static bool is_finite(const struct elimination *e)
{
    struct inspection inspection = {e, false};
    work_group_run(e->call->op, e->call->cores, divide_up(e->a.cols, COLUMNS_A_SLICE),
                   inspect_slice, &inspection);
    return !inspection.has_flaw;
}

/* A matrix by rows is factored as its transpose, whose factors are stored in the same places. */
static const char *run_factor(struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    const yoke_uplo part = call->c.transposed ? flip(with->part) : with->part;
    struct sequence s = {.call = call};
    struct block stored = block_as_stored(call->c), a = stored;
    if (stored.ld > INT_MAX) { /* too much for BLAS */
        a = sequence_workspace(&s, a.type, a.rows, a.cols);
        sequence_copy(&s, part, stored, a);
    }
    struct elimination e = elimination_begin(&s, a, part, with->hermitian && is_complex(a.type),
                                             with->part == YOKE_UPPER);
    if (s.error)
        return sequence_end(&s);
    *call->info =
        is_finite(&e) ? (struct kernel_info){factor(&e, call->d), 0} : (struct kernel_info){1, NAN};
    *(bool *)with->state = call->info->code == 0;
    if (a.data != stored.data)
        sequence_copy(&s, part, a, stored);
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

bool factor_by_bunch_kaufman(struct dag *dag, struct parameters with, struct view a,
                             struct view pivots)
{
    static const struct codelet sytrf = {
        "sytrf", run_factor, ON_CORES, .explain = explain, .shares_work = true, .triangular = true};
    const bool *has_succeeded = with.state = scratch_memory(dag, sizeof(bool));
    task_submit(dag, &sytrf, &(struct arguments){.c = a, .d = pivots, .with = with},
                flops_of(dag->request->type, element_count(a) * (double)a.rows / 6), false);
    dag_wait(dag);
    return has_succeeded && *has_succeeded;
}

/* A panel of symmetric elimination, on one core. */
#include "lapack.h"

#include "codelets/common/elimination_steps.h"
#include "fortran.h"
#include "runtime/sched/work_group.h"

typedef void blas_gemv(const char *trans, ...);
typedef int blas_iamax(const int *n, const void *x, const int *step);
blas_gemv sgemv_, dgemv_, cgemv_, zgemv_;
blas_iamax isamax_, idamax_, icamax_, izamax_;

/* It stays in range, whatever NaN does to the search. */
static int largest_row(yoke_type type, const char *column, int first, int end)
{
    static blas_iamax *const by_type[] = {isamax_, idamax_, icamax_, izamax_};
    if (first >= end)
        return -1;
    const int found =
        by_type[type - YOKE_F32](INT(end - first), column + first * element_bytes(type), INT(1));
    return first + (int)larger(0, smaller(found, end - first) - 1);
}

ELEMENT_FUNCTION int fetch_column(yoke_type type, const struct elimination *e, int index, int slot)
{
    const struct elimination_progress *at = &e->progress;
    const int64_t size = element_bytes(type);
    char *column = (char *)e->fetched + slot * e->ld * size;
    /* With room for any type, and for OpenBLAS to read past the end. */
    struct number factors[ELIMINATION_PANEL + 1], one = {0};
    store(type, &one, 0, number_of(1, 0));
    for (int i = at->first; i < at->end; i++)
        store(type, column, i, symmetric_entry(type, e, i, index));
    for (int j = 0; j < at->width; j++)
        store(type, factors, j,
              times(number_of(-1, 0), mirror_of(e, load(type, e->w, index + j * e->ld))));
    LAPACK(type, gemv, gemv, "N", INT(at->end - at->first), INT(at->width), &one,
           (char *)e->l + at->first * size, INT(e->ld), factors, INT(1), &one,
           column + at->first * size, INT(1), LETTER);
    if (e->hermitian)
        store(type, column, index, number_of(load(type, column, index).re, 0));
    const int above = largest_row(type, column, at->first, index),
              below = largest_row(type, column, index + 1, at->end);
    return above < 0 || size_at(type, e, below, slot) > size_at(type, e, above, slot) ? below
                                                                                      : above;
}

ELEMENT_FUNCTION int largest_square(const struct elimination *e, struct square_norm *largest)
{
    int best = e->progress.first;
    *largest = e->squares[best];
    for (int i = best + 1; i < e->progress.end; i++) {
        best = e->squares[i].now > e->squares[best].now ? i : best;
        largest->at_first =
            e->squares[i].at_first > largest->at_first ? e->squares[i].at_first : largest->at_first;
    }
    largest->now = e->squares[best].now;
    return best;
}

ELEMENT_FUNCTION void take_step(yoke_type type, const struct elimination *e,
                                const struct elimination_step *step)
{
    for (int j = 0; j < e->progress.width; j++)
        swap_in_panel(type, e, step, j);
    for (int i = e->progress.first; i < e->progress.end; i++)
        eliminate_row(type, e, step, i);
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
    for (int j = (int)slice * COLUMNS_A_SLICE; j < smaller((slice + 1) * COLUMNS_A_SLICE, e->order);
         j++)
        if (e->squares)
            note_square(e->type, e, j);
        else if (!WITH_CONSTANT_TYPE(e->type, is_finite_column, e, j, 0, 1))
            inspection->has_flaw = true;
}

const char *cpu_eliminate(const struct kernel_call *call)
{
    struct elimination *given = call->with.state, e = *given; /* no store can change a copy */
    struct inspection inspection = {given, false};
    if (e.progress.width == 0)
        work_group_run(call->op, call->cores, divide_up(e.order, COLUMNS_A_SLICE), inspect_slice,
                       &inspection);
    e.progress.has_ended |= e.progress.has_flaw = inspection.has_flaw;
    WITH_CONSTANT_TYPE(e.type, eliminate_panel, &e);
    given->progress = e.progress;
    return NULL;
}

#include "sample_call.h"

#include "api/routes.h"
#include "runtime/base/base.h"
#include "runtime/base/types.h"

#include <assert.h>
#include <string.h>

/* Tall enough for QR to be taken in parts. */
enum { N = SAMPLE_ORDER, TALL = 20 * N };

static yoke_matrix *zeros(struct sample *s, yoke_type type, int64_t rows, int64_t cols)
{
    void *data = s->bytes + s->used;
    s->used += round_up(s->count * rows * cols * element_bytes(type), 16);
    assert(s->used <= (int64_t)sizeof s->bytes);
    return yoke_wrap_batch(type, YOKE_COL_MAJOR, rows, cols, data, rows, rows * cols, s->count);
}

/* Of full rank, and positive definite if it is square. */
static yoke_matrix *some(struct sample *s, yoke_type type, int64_t rows, int64_t cols)
{
    yoke_matrix *matrix = zeros(s, type, rows, cols);
    yoke_future *filled = yoke_laset(YOKE_ALL, 0.25, 2, matrix);
    yoke_wait(filled);
    yoke_release(filled);
    return matrix;
}

static yoke_matrix *no_swaps(struct sample *s)
{
    int32_t *pivots = (int32_t *)(s->bytes + s->used);
    for (int i = 0; i < s->count * N; i++)
        pivots[i] = i % N + 1;
    return zeros(s, YOKE_I32, N, 1);
}

static yoke_matrix *sparse(yoke_type type)
{
    static const int32_t starts[N + 1] = {0, 1, 1, 1, 1, 1, 1}, columns[] = {0};
    static const double values[2];
    return yoke_wrap_csr(type, YOKE_I32, 0, N, N, 1, starts, columns, values);
}

bool is_among(const char *name, const char *list)
{
    for (const char *at = list; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[strlen(name)] == ' ')
            return true;
    return false;
}

/* An argument, by its name in yoke.h. It is square unless the routine does more with a tall one. */
static yoke_matrix *argument(struct sample *s, const char *name)
{
    const enum routine_id routine = s->routine;
    const yoke_type type = s->type;
    bool tall = is_among(routine_needs[routine].operation,
                         " getrf geqrf orgqr ormqr gels gesvd geqrt geqp3 gelsd gelsy ");
    if (routine == SPMM && is_among(name, " A "))
        return sparse(type);
    if (is_among(name, " pivots indices "))
        return no_swaps(s);
    if (is_among(name, " columns "))
        return zeros(s, YOKE_I32, N, 1);
    if (is_among(name, " ilo ihi found rank "))
        return zeros(s, YOKE_I32, 1, 1);
    if (routine == GEEV && is_among(name, " W "))
        return some(s, type, N, is_complex(type) ? 1 : 2);
    if (is_among(name, " T "))
        return some(s, type, 4, N);
    if (is_among(name, " x y tau "))
        return some(s, routine == COLUMN_NORMS ? real_type(type) : type, N, 1);
    if (is_among(name, " alpha_factor beta_factor sign ") ||
        (routine >= DOT && is_among(name, " result ")))
        return some(s, type, 1, 1);
    if (is_among(name, " W S scale result anorm rcond logarithm "))
        return some(s, real_type(type), is_among(name, " W S scale ") ? N : 1, 1);
    if (is_among(name, " iterations "))
        return NULL;
    tall = routine == UNMQR ? is_among(name, " C ") : tall && !is_among(name, " VT ");
    return some(s, type, tall ? TALL : N, N);
}

static yoke_matrix *made_once(struct sample *s, int index, const char *name)
{
    return s->matrices[index] ? s->matrices[index] : (s->matrices[index] = argument(s, name));
}

static yoke_future *no_call(int unused, ...)
{
    (void)unused;
    return NULL;
}

#define LIST(...) __VA_ARGS__

/* Each Hermitian twin takes the other side, triangle, job or kind of subset. */
yoke_future *sample_call(struct sample *sample, bool prepare)
{
    const enum routine_id routine = sample->routine;
    const char *name = routine_needs[routine].operation;
    bool twin = is_among(
        name, " hemm herk her2k unmqr heev heevx hegst hegv hegvx hetrf hetrs hesv hetri ");
    const struct routine_options *options = &(struct routine_options){
        .side = twin ? YOKE_RIGHT : YOKE_LEFT,
        .uplo = is_among(name, " lacpy laset ") ? YOKE_ALL
                : twin && routine != HEMM       ? YOKE_UPPER
                                                : YOKE_LOWER,
        .trans = is_among(name, " ger ger_by mirror ") ? YOKE_TRANS : YOKE_NO_TRANS,
        .transa = YOKE_NO_TRANS,
        .transb = YOKE_NO_TRANS,
        .diag = is_level3(routine) ? YOKE_UNIT : YOKE_NON_UNIT,
        .norm = YOKE_ONE_NORM,
        .jobz = twin ? YOKE_NO_VECTORS : YOKE_VECTORS,
        .jobu = YOKE_VECTORS,
        .jobvt = YOKE_VECTORS,
        .jobvl = YOKE_VECTORS,
        .jobvr = YOKE_VECTORS,
        .precision = YOKE_FACTOR_IN_FP32,
        .fact = twin ? YOKE_FACTORED : YOKE_NOT_FACTORED,
        .subset = {.by_value = twin, .up_to = twin ? 9 : 0},
        .itype = twin ? 3 : 1,
        .alpha = 1,
        .beta = routine == SPMM ? 2 : 1};
    switch (routine) {
#define MATRIX(index, name) made_once(sample, index, #name)
#define ROUTINE(ID, name, arguments, ...)                                                          \
    case ID:                                                                                       \
        return prepare ? no_call(0, LIST arguments) : yoke_##name arguments;
#include "routines/table.def"
    default:
        return NULL;
    }
}

void sample_unwrap(struct sample *sample)
{
    for (int i = 0; i < MOST_SAMPLE_MATRICES; i++)
        yoke_unwrap(sample->matrices[i]);
}

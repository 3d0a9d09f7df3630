/* As ScaLAPACK 2.2 leaves them. */
#include "replies.h"

#include "dropin/scalars.h"
#include "runtime/base/types.h"
#include "runtime/matrix/distribution.h"

#include <stdio.h>
#include <string.h>

static struct axis rows_of(const struct call *call, const struct submatrix *m)
{
    return (struct axis){.block = m->mb, call->grid.rows, 1, m->rsrc};
}

void shift_pivots(const struct call *call, int sign)
{
    const struct submatrix *a = call->engine.matrices;
    const struct axis rows = rows_of(call, a);
    const int64_t end = held_before(&rows, call->grid.my_row, a->top + smaller(a->rows, a->cols));
    for (int64_t i = held_before(&rows, call->grid.my_row, a->top); i < end && a->top > 0; i++)
        call->engine.pivots[i] = (int)(call->engine.pivots[i] + sign * a->top);
}

/* For an interval, the least length would not hold the vectors. */
static int64_t length_to_report(const struct call *call, int which)
{
    return call->range == 'V' ? call->workspaces[which].length : call->workspaces[which].least;
}

static void store_eigenproblem(const struct call *call, int found)
{
    const yoke_type type = call->engine.type;
    const struct workspace *all = call->workspaces;
    memset(all[WORK].data, 0, element_bytes(type));
    store_real(type, all[WORK].data, 0, (double)length_to_report(call, WORK));
    if (all[REAL_WORK].data)
        store_real(type, all[REAL_WORK].data, 0, (double)length_to_report(call, REAL_WORK));
    *(int *)all[INTEGER_WORK].data = (int)all[INTEGER_WORK].least;
    if (call->value_count)
        *call->value_count = found;
    if (call->vector_count && call->sizes.vectors)
        *call->vector_count = found;
    if (!call->failures || !call->sizes.vectors)
        return;
    const int ranks = call->grid.rows * call->grid.cols;
    memset(call->failures, 0, call->n * sizeof(int));
    memset(call->clusters, 0, 2 * sizeof(int) * ranks);
    for (int i = 0; i < ranks; i++)
        store_real(type, call->gaps, i, -1);
}

/* All bits set is a NaN in both precisions. */
static void fill_with_nan(const struct call *call, const struct submatrix *m, yoke_uplo part)
{
    const struct axis rows = rows_of(call, m), cols = {.block = m->nb, call->grid.cols, 1, m->csrc};
    const int64_t bytes = element_bytes(call->engine.type);
    for (int64_t j = 0; j < m->cols; j++) {
        const int64_t col = held_before(&cols, call->grid.my_col, m->left + j);
        const int64_t first =
            held_before(&rows, call->grid.my_row, m->top + (part == YOKE_LOWER ? j : 0));
        const int64_t end =
            held_before(&rows, call->grid.my_row, m->top + (part == YOKE_UPPER ? j + 1 : m->rows));
        if (end > first && held_before(&cols, call->grid.my_col, m->left + j + 1) > col)
            memset((char *)m->data + (first + col * m->lld) * bytes, 0xff, (end - first) * bytes);
    }
}

/* PBLAS has no info, and few programs look at ScaLAPACK's. So a lost result must not look right. */
static void report_loss(const struct call *call)
{
    const struct scalapack_call *engine = &call->engine;
    const enum routine_id id = engine->routine;
    fprintf(stderr, "yoke: the result of %s is NaN, because %s\n", call->symbol->import.name,
            engine->message);
    int last = id == HEGST ? MATRIX_A : MATRIX_C;
    while (!engine->matrices[last].descriptor)
        last--;
    const bool is_triangle = last == MATRIX_A || (is_level3(id) && !engine->with.side);
    if (engine->values)
        memset(engine->values, 0xff, engine->value_count * element_bytes(real_type(engine->type)));
    if (!engine->values || last == MATRIX_C)
        fill_with_nan(call, &engine->matrices[last], is_triangle ? engine->with.uplo : YOKE_ALL);
}

bool reply(const struct call *call)
{
    enum { B_IS_NOT_DEFINITE = 16 };
    const struct scalapack_call *engine = &call->engine;
    const yoke_status status = engine->status;
    if (status == YOKE_INVALID_ARGUMENT || status == YOKE_NO_ROUTE ||
        status == YOKE_OUT_OF_MEMORY || (status == YOKE_NOT_FINITE && engine->routine == HEEVX))
        return false;
    const bool is_answered =
        status == YOKE_OK || status == YOKE_SINGULAR || status == YOKE_NOT_POSITIVE_DEFINITE;
    int info = is_answered ? (int)engine->info : YOKE_INFO_NOT_COMPUTED;
    if (!is_answered)
        report_loss(call);
    if (call->workspaces[WORK].data)
        store_eigenproblem(call, status == YOKE_OK ? (int)engine->found : 0);
    if (call->failures && status == YOKE_NOT_POSITIVE_DEFINITE) {
        *call->failures = info - (int)call->n;
        info = B_IS_NOT_DEFINITE;
    }
    if (call->scale)
        store_real(engine->type, call->scale, 0, 1);
    if (call->info)
        *call->info = info;
    return true;
}

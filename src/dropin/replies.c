/* Gives a call its info, its workspaces' lengths and its errors, as the reference does where it has
 * a way. */
#include "replies.h"

#include "dropin/binding/program_blas.h"
#include "groups.h"
#include "routines.h"
#include "scalars.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void store_integer(yoke_type type, void *place, int64_t value)
{
    if (type == YOKE_I64)
        *(int64_t *)place = value;
    else
        *(int32_t *)place = (int32_t)value;
}

static void store_length(const struct workspace *work)
{
    memset(work->data, 0, element_bytes(work->type));
    if (is_integer(work->type))
        store_integer(work->type, work->data, work->length);
    else
        store_real(work->type, work->data, 0, (double)work->length);
}

static void store_info(const struct call *call, int64_t info)
{
    if (call->info)
        store_integer(index_type(call), call->info, info);
}

/* The supports have room only if all vectors are asked for. These ones take every row. */
static void store_selection(const struct call *call, bool has_succeeded)
{
    const struct selection *selection = &call->selection;
    const yoke_type type = index_type(call);
    const int64_t count = has_succeeded ? selection->count : 0;
    const bool is_all = selection->range != 'V' && count == call->n;
    if (selection->found && !call->is_query)
        store_integer(type, selection->found, count);
    for (int64_t i = 0; call->left_job == 'V' && !call->is_query && i < count; i++) {
        if (selection->failures)
            store_integer(type, (char *)selection->failures + i * call->width, 0);
        if (selection->supports && is_all) {
            store_integer(type, (char *)selection->supports + 2 * i * call->width, 1);
            store_integer(type, (char *)selection->supports + (2 * i + 1) * call->width, call->n);
        }
    }
}

void reply_with_info(const struct call *call, int64_t info)
{
    for (int i = 0; i < call->workspace_count; i++)
        if (!call->on_device ||
            !is_on_device(&(struct array){.rows = 1, .cols = 1, .data = call->workspaces[i].data}))
            store_length(&call->workspaces[i]);
    store_selection(call, info == 0);
    store_info(call, info);
}

void reply_with_bad_argument(const struct call *call, any_routine *xerbla)
{
    int64_t position = call->bad_position ? call->bad_position : call->short_position;
    char name[16] = "      "; /* the reference pads its names to six letters */
    for (int i = 0; call->symbol->stem[i]; i++) {
        char letter = call->symbol->stem[i];
        name[i] = (char)(letter >= 'a' ? letter - 'a' + 'A' : letter);
    }
    store_info(call, -position);
    if (!xerbla)
        xerbla = visible_xerbla(call->symbol);
    if (xerbla)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a length, passed by value
        call_with_frame(xerbla, &(struct frame){.words = {name, &position, (word)strlen(name)}});
    else
        fprintf(stderr, "yoke: argument %d of %s%s has an illegal value\n", (int)position,
                call->symbol->cblas ? "cblas_" : "", call->symbol->stem);
}

/* All bits set is a NaN in both precisions. Pivots are left alone, and so is the other triangle. */
static void fill_with_nan(const struct call *call, const struct array *x)
{
    const int64_t bytes = element_bytes(x->type);
    const bool is_filled = (x->use & WRITES) && !is_integer(x->type) && x->rows > 0 && x->cols > 0;
    for (int64_t run = 0; is_filled && run < run_count(call, x); run++) {
        struct span used = elements_of_run(call, x, run);
        memset((char *)x->data + used.first * bytes, 0xff, length_of(used) * bytes);
    }
}

static void fill_outputs(const struct call *call, int64_t item, void *unused)
{
    (void)item, (void)unused;
    for (int i = 0; i < call->array_count; i++)
        if (!is_on_device(&call->arrays[i]))
            fill_with_nan(call, &call->arrays[i]);
}

static void fail_with(const struct call *call, int64_t info)
{
    if (call->groups)
        groups_visit(call->groups, fill_outputs, NULL);
    else
        fill_outputs(call, 0, NULL);
    store_selection(call, false);
    if (call->selection.failures && call->left_job == 'V' && info > 0) /* callers look there next */
        store_integer(index_type(call), call->selection.failures, 1);
    store_info(call, info);
}

void reply_with_loss(const struct call *call, const char *why)
{
    fprintf(stderr, "yoke: the result of %s is %s, because %s\n", call->symbol->stem,
            call->on_device ? "lost" : "NaN", why);
    fail_with(call, YOKE_INFO_NOT_COMPUTED);
}

/* Given NaN, LAPACK's QR iteration for singular vectors may never end. Scaling turns an infinity
 * into NaN. */
static bool could_hang_lapack(const struct call *call)
{
    const enum routine_id id = call->symbol->routine->id;
    return id == GELSD || id == GELSS ||
           (id == GESVD && (call->left_job != 'N' || call->right_job != 'N'));
}

/* LAPACK destroys A in these, and SciPy's tests check that, but the engine has worked on a copy.
 * Writing all of it back would take time, so the values go into its first column. */
static void destroy_input(const struct call *call)
{
    const enum routine_id id = call->symbol->routine->id;
    const struct array *a = &call->arrays[0], *values = &call->arrays[1];
    if ((id == GEEV || id == GESVD) && !call->on_device && !(a->use & WRITES))
        memcpy(a->data, values->data, values->rows * element_bytes(values->type));
}

/* Libraries and their versions differ on NaN and infinity, so the program's own answers if it can.
 */
bool reply_with_outcome(struct call *call, yoke_status status, int64_t info, const char *message)
{
    const bool may_forward = !call->on_device && !call->has_replaced_input;
    const bool is_refused = status == YOKE_INVALID_ARGUMENT || status == YOKE_NO_ROUTE ||
                            status == YOKE_OUT_OF_MEMORY || status == YOKE_NOT_FINITE;
    call->was_not_finite = status == YOKE_NOT_FINITE;
    if (status == YOKE_OK)
        destroy_input(call);
    if (status == YOKE_OK || status == YOKE_SINGULAR || status == YOKE_NOT_POSITIVE_DEFINITE)
        reply_with_info(call, info);
    else if (call->was_not_finite &&
             (!may_forward || !call->blas->ways[FORWARD] || could_hang_lapack(call)))
        fail_with(call, call->symbol->routine->info_if_not_finite);
    else if (may_forward && (is_refused || !overwrites_inputs(call)))
        return false;
    else if (status == YOKE_NOT_CONVERGED)
        fail_with(call, info);
    else
        reply_with_loss(call, message);
    return true;
}

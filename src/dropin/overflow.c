/* Only a result that holds infinity or NaN needs a look at the inputs. */
#include "overflow.h"

#include "dropin/binding/fork_gate.h"
#include "routines.h"
#include "waiting.h"

#include <complex.h>
#include <fenv.h>
#include <float.h>
#include <string.h>

/* trmm has overwritten the input that would tell an overflow from an infinity that was there. */
static bool is_watched(const struct call *call)
{
    return call->symbol->routine->id < TRMM && !call->groups && !call->on_device;
}

static const struct array *result_of(const struct call *call)
{
    return &call->arrays[call->array_count - 1];
}

void overflow_survey(const struct api *yoke, struct call *call, yoke_future *product)
{
    /* In bytes. The caller reads a small result sooner than the engine could. Up to the second size
     * the product may be dispatched directly, but only if it is alone. */
    const double small = 0x1p19, direct = 0x1p27;
    memset(&call->largest_result, 0xff, sizeof call->largest_result); /* NaN in either precision */
    if (!is_watched(call))
        return;
    const struct array *c = result_of(call);
    if (volume(c->rows, c->cols, element_bytes(c->type)) <= small ||
        ((double)operand_bytes(call) <= direct && wait_for_result(yoke, product) != YOKE_OK))
        return;
    yoke_matrix *result = call->matrices[call->array_count - 1];
    hold_forks(); /* a wrap looks for CUDA's driver among the libraries */
    yoke_matrix *largest = keep_until_done(
        call, yoke->wrap(real_type(c->type), YOKE_COL_MAJOR, 1, 1, &call->largest_result, 1));
    allow_forks();
    yoke->release(c->use & TRIANGLE ? yoke->lantr(YOKE_MAX_NORM, call->options.uplo, YOKE_NON_UNIT,
                                                  result, largest)
                                    : yoke->lange(YOKE_MAX_NORM, result, largest));
}

struct survey {
    double largest; /* of the finite real and imaginary parts */
    bool has_infinity, has_nan;
};

static void add_run(struct survey *found, bool single, const void *data, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        double x = fabs(single ? ((const float *)data)[i] : ((const double *)data)[i]);
        if (x <= found->largest)
            continue;
        found->has_infinity |= isinf(x);
        found->has_nan |= isnan(x);
        found->largest = isfinite(x) ? x : found->largest;
    }
}

static struct survey survey_of(const struct call *call, const struct array *x)
{
    const int64_t parts = is_complex(x->type) ? 2 : 1;
    struct survey found = {0};
    for (int64_t run = 0; run < run_count(call, x); run++) {
        struct span used = elements_of_run(call, x, run);
        add_run(&found, is_single(x->type), x->data, parts * used.first, parts * used.end);
    }
    return found;
}

int overflow_flags(const struct call *call)
{
    const bool single = is_single(call->type);
    if (!is_watched(call) ||
        isfinite(single ? call->largest_result.in_single : call->largest_result.in_double))
        return 0;
    const struct survey c = survey_of(call, result_of(call));
    const double alpha = cabs(call->options.alpha), beta = cabs(call->options.beta);
    if (!(c.has_infinity || c.has_nan) || !isfinite(alpha) || !isfinite(beta))
        return 0;
    const struct survey a = alpha == 0 ? (struct survey){0} : survey_of(call, &call->arrays[0]);
    const struct survey b =
        alpha == 0 || call->array_count == 2 ? a : survey_of(call, &call->arrays[1]);
    const double most_added = a.largest * b.largest * 4 * (double)call->k * fmax(1, alpha);
    const double limit = single ? FLT_MAX : DBL_MAX, rounding = single ? FLT_EPSILON : DBL_EPSILON;
    if (beta != 0) /* the old C is gone, and may have held anything */
        return most_added >= limit * rounding / 4 || (beta > 1 && c.has_infinity) ? FE_OVERFLOW : 0;
    return (most_added >= limit ? FE_OVERFLOW : 0) |
           (c.has_nan && !a.has_nan && !b.has_nan ? FE_INVALID : 0);
}

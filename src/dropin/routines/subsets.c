/* LAPACK's drivers for a part of the spectrum. The engine computes all of it, and only that part is
 * copied out. */
#include "spectra.h"

#include "dropin/binding/fork_gate.h"
#include "dropin/waiting.h"

#include <complex.h>
#include <stdlib.h>

static bool has_b(const struct call *call)
{
    return call->symbol->routine->id == HEGV;
}

/* The bounds that the range does not use may be null pointers. */
static void read_bounds(struct call *call, int64_t n)
{
    struct selection *selection = &call->selection;
    selection->count = selection->range == 'A' ? n : 0;
    if (selection->range == 'V') {
        selection->above = creal(read_scalar(call, real_type(call->type)));
        selection->up_to = creal(read_scalar(call, real_type(call->type)));
        require(call, n == 0 || !(selection->up_to <= selection->above));
    } else {
        skip_argument(call), skip_argument(call);
    }
    if (selection->range == 'I') {
        int64_t first = read_size(call);
        require(call, first >= 1 && first <= larger(1, n));
        int64_t last = read_size(call);
        require(call, last >= smaller(n, first) && last <= n);
        selection->first = first - 1;
        selection->count = larger(0, last - first + 1);
    } else {
        skip_argument(call), skip_argument(call);
    }
}

/* For an interval, Z has as many columns as turn out to be needed. */
static void read_subset(struct call *call)
{
    if (has_b(call))
        read_itype(call);
    const bool vectors = (call->left_job = read_letter(call, "NV")) == 'V';
    call->selection.range = read_letter(call, "AVI");
    call->options.uplo = read_uplo(call);
    int64_t n = read_size(call);
    read_matrix(call, n, n, READS);
    if (has_b(call))
        read_matrix(call, n, n, READS | TRIANGLE);
    read_bounds(call, n);
    set_sizes(call, n, n, n,
              (struct sizes){.n = n, .vectors = vectors && 2 * call->selection.count > n});
    skip_argument(call); /* the tolerance: the engine's values are always backward stable */
    call->selection.found = skip_argument(call);
    read_column(call, real_type(call->type), n, WRITES);
    read_matrix(call, vectors ? n : 0, vectors ? call->selection.count : 0, WRITES);
}

static void read_syevr(struct call *call)
{
    read_subset(call);
    call->selection.supports = skip_argument(call);
    read_workspace(call, call->type, (is_complex(call->type) ? 2 : 26) * call->n);
    if (is_complex(call->type))
        read_workspace(call, real_type(call->type), 24 * call->n);
    read_workspace(call, index_type(call), 10 * call->n);
    read_info(call);
}

static void read_syevx(struct call *call)
{
    read_subset(call);
    read_workspace(call, call->type,
                   call->n > 1 || has_b(call) ? (is_complex(call->type) ? 2 : 8) * call->n : 1);
    if (is_complex(call->type))
        skip_argument(call);
    skip_argument(call);
    call->selection.failures = skip_argument(call);
    read_info(call);
}

static void select_interval(struct call *call)
{
    struct selection *selection = &call->selection;
    for (int64_t i = 0; i < call->n; i++) {
        double value = is_single(call->type) ? ((const float *)call->scratch)[i]
                                             : ((const double *)call->scratch)[i];
        selection->first += value <= selection->above;
        selection->count += value > selection->above && value <= selection->up_to;
    }
}

static yoke_matrix *wrap_columns(const struct api *yoke, struct call *call, struct array x)
{
    hold_forks(); /* a wrap looks for CUDA's driver among the libraries */
    yoke_matrix *matrix = yoke->wrap(x.type, YOKE_COL_MAJOR, x.rows, x.cols, x.data, x.ld);
    allow_forks();
    return keep_until_done(call, matrix);
}

/* B is replaced last, so that the program's own LAPACK can be asked after any failure before.
 * Without memory for the values, their wrap is refused, which is such a failure. */
static yoke_future *submit_subset(const struct api *yoke, struct call *call, yoke_matrix *const x[])
{
    const struct selection *selection = &call->selection;
    const int w = call->array_count - 2, z = w + 1;
    const yoke_job job = job_of(call->left_job);
    struct array all = call->arrays[w];
    all.data = call->scratch = malloc(call->n * element_bytes(all.type));
    yoke_matrix *values = wrap_columns(yoke, call, all), *a = copy_of(yoke, call, 0);
    yoke_matrix *b = has_b(call) ? copy_of(yoke, call, 1) : NULL;
    yoke_future *done = b ? yoke->hegv(call->options.itype, job, call->options.uplo, a, b, values)
                          : yoke->heev(job, call->options.uplo, a, values);
    if (wait_for_result(yoke, done) != YOKE_OK)
        return done;
    if (selection->range == 'V')
        select_interval(call);
    yoke_matrix *chosen =
        keep_until_done(call, yoke->view(values, selection->first, 0, selection->count, 1));
    done = then_replace(yoke, call, done, chosen, w);
    if (job == YOKE_VECTORS && wait_for_result(yoke, done) == YOKE_OK) {
        call->arrays[z].cols = selection->count;
        yoke_matrix *to =
            selection->range == 'V' ? wrap_columns(yoke, call, call->arrays[z]) : x[z];
        chosen =
            keep_until_done(call, yoke->view(a, 0, selection->first, call->n, selection->count));
        yoke->release(done);
        done = yoke->lacpy(YOKE_ALL, chosen, to);
    }
    return b ? then_replace(yoke, call, done, b, 1) : done;
}

const struct routine
    syevr_routine = {read_syevr, HEEV, {0.15, 0.1, 16e-6}, submit_subset, .info_if_not_finite = 1},
    syevx_routine = {read_syevx, HEEV, {0.15, 0.1, 16e-6}, submit_subset, .info_if_not_finite = 1},
    sygvx_routine = {read_syevx, HEGV, {0.2, 0.13, 20e-6}, submit_subset, .info_if_not_finite = 1};

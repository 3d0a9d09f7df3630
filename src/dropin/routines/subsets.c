/* LAPACK's drivers for a part of the spectrum. */
#include "spectra.h"

#include "dropin/binding/fork_gate.h"
#include "dropin/waiting.h"

#include <complex.h>

static bool has_b(const struct call *call)
{
    return call->symbol->routine->id == HEGVX;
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
    const int64_t expected = call->selection.range == 'V' ? n / 4 : call->selection.count;
    set_sizes(call, n, n, n, (struct sizes){.n = n, .k = vectors ? expected : 0});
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

static yoke_matrix *wrap_columns(const struct api *yoke, struct call *call, struct array x)
{
    hold_forks(); /* a wrap looks for CUDA's driver among the libraries */
    yoke_matrix *matrix = yoke->wrap(x.type, YOKE_COL_MAJOR, x.rows, x.cols, x.data, x.ld);
    allow_forks();
    return keep_until_done(call, matrix);
}

/* Z's size is not known for an interval, so the vectors come by way of a matrix of the engine's. B
 * is replaced last, so that the program's own LAPACK can be asked after any failure before. */
static yoke_future *submit_subset(const struct api *yoke, struct call *call, yoke_matrix *const x[])
{
    struct selection *selection = &call->selection;
    const int w = call->array_count - 2, z = w + 1;
    const bool by_value = selection->range == 'V';
    const yoke_subset subset = {selection->first, by_value, selection->above, selection->up_to};
    yoke_matrix *values = x[w], *vectors = call->left_job == 'V' ? x[z] : NULL, *found = NULL;
    if (by_value) {
        found =
            wrap_columns(yoke, call, (struct array){YOKE_I64, 1, 1, 1, .data = &selection->count});
        vectors = vectors ? keep_until_done(call, yoke->new (call->type, call->n, call->n)) : NULL;
    } else {
        values = keep_until_done(call, yoke->view(x[w], 0, 0, selection->count, 1));
    }
    yoke_matrix *a = copy_of(yoke, call, 0), *b = has_b(call) ? copy_of(yoke, call, 1) : NULL;
    yoke_future *done = b ? yoke->hegvx(call->options.itype, YOKE_NOT_FACTORED, call->options.uplo,
                                        a, b, subset, values, vectors, found)
                          : yoke->heevx(call->options.uplo, a, subset, values, vectors, found);
    if (by_value && vectors && wait_for_result(yoke, done) == YOKE_OK) {
        call->arrays[z].cols = selection->count;
        vectors = keep_until_done(call, yoke->view(vectors, 0, 0, call->n, selection->count));
        yoke->release(done);
        done = yoke->lacpy(YOKE_ALL, vectors, wrap_columns(yoke, call, call->arrays[z]));
    }
    return b ? then_replace(yoke, call, done, b, 1) : done;
}

const struct routine
    syevr_routine = {read_syevr, HEEVX, {0.15, 0.1, 16e-6}, submit_subset, .info_if_not_finite = 1},
    syevx_routine = {read_syevx, HEEVX, {0.15, 0.1, 16e-6}, submit_subset, .info_if_not_finite = 1},
    sygvx_routine = {read_syevx, HEGVX, {0.2, 0.13, 20e-6}, submit_subset, .info_if_not_finite = 1};

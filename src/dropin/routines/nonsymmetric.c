/* LAPACK's eigenvalues of a general matrix. As for the symmetric ones, the engine works on a copy.
 */
#include "spectra.h"

#include "dropin/waiting.h"

static void read_jobs(struct call *call)
{
    call->left_job = read_letter(call, "NV");
    call->right_job = read_letter(call, "NV");
}

static bool wants_vectors(const struct call *call)
{
    return call->left_job == 'V' || call->right_job == 'V';
}

/* From the order to VR. A real matrix has two arrays for its values. */
static void read_problem(struct call *call)
{
    const int64_t n = read_size(call);
    const int64_t left = call->left_job == 'V' ? n : 0, right = call->right_job == 'V' ? n : 0;
    set_sizes(call, n, n, n, (struct sizes){.n = n, .vectors = wants_vectors(call)});
    call->changes_nothing = n == 0;
    if (left) /* cuSOLVER has no left vectors */
        call->multiply_adds_on_cores = call->multiply_adds;
    read_matrix(call, n, n, READS);
    read_column(call, call->type, n, WRITES);
    if (!is_complex(call->type))
        read_column(call, call->type, n, WRITES);
    read_matrix(call, left, left, WRITES);
    read_matrix(call, right, right, WRITES);
}

static void read_geev(struct call *call)
{
    read_jobs(call);
    read_problem(call);
    read_workspace(call, call->type,
                   (is_complex(call->type) ? 2
                    : wants_vectors(call)  ? 4
                                           : 3) *
                       call->n);
    if (is_complex(call->type))
        skip_argument(call);
    read_info(call);
}

/* The engine always balances, and has no condition numbers. Julia and Octave ask for just that.
 * The Schur form that goes with any vectors is made from the right ones. */
static void read_geevx(struct call *call)
{
    const char balancing = read_letter(call, "NPSB");
    read_jobs(call);
    const bool has_both = call->left_job == 'V' && call->right_job == 'V';
    const char sense = read_letter(call, has_both ? "NEVB" : "NV");
    call->is_left_out = call->is_beyond_engine =
        balancing != 'B' || sense != 'N' || (call->left_job == 'V' && !has_both);
    read_problem(call);
    read_column(call, index_type(call), 1, WRITES);
    read_column(call, index_type(call), 1, WRITES);
    read_column(call, real_type(call->type), call->n, WRITES);
    read_column(call, real_type(call->type), 1, WRITES);
    skip_argument(call), skip_argument(call);
    read_workspace(call, call->type,
                   (is_complex(call->type) || !wants_vectors(call) ? 2 : 3) * call->n);
    skip_argument(call);
    read_info(call);
}

static yoke_matrix *new_values(const struct api *yoke, struct call *call)
{
    return keep_until_done(call, yoke->new (call->type, call->n, is_complex(call->type) ? 1 : 2));
}

static yoke_future *solve(const struct api *yoke, struct call *call, yoke_matrix *values)
{
    const int parts = (int)yoke->cols(values);
    yoke_matrix *const *vectors = call->matrices + 1 + parts;
    yoke_future *done = yoke->geev(job_of(call->left_job), job_of(call->right_job),
                                   copy_of(yoke, call, 0), values, vectors[0], vectors[1]);
    for (int i = 0; i < parts; i++)
        done = then_replace(yoke, call, done,
                            keep_until_done(call, yoke->view(values, 0, i, call->n, 1)), 1 + i);
    return done;
}

static yoke_future *submit_geev(const struct api *yoke, struct call *call, yoke_matrix *const x[])
{
    (void)x;
    return solve(yoke, call, new_values(yoke, call));
}

/* The last four arrays describe the balancing, which another core repeats meanwhile. */
static yoke_future *submit_geevx(const struct api *yoke, struct call *call, yoke_matrix *const x[])
{
    yoke_matrix *const *last = x + call->array_count - 4, *balanced = copy_of(yoke, call, 0);
    yoke_matrix *values = new_values(yoke, call);
    yoke->release(yoke->gebal(balanced, last[0], last[1], last[2]));
    yoke_future *measured = yoke->lange(YOKE_ONE_NORM, balanced, last[3]);
    yoke_future *done = solve(yoke, call, values);
    const bool is_solved = wait_for_result(yoke, done) == YOKE_OK;
    yoke->release(is_solved ? done : measured);
    if (!is_solved || !wants_vectors(call))
        return is_solved ? measured : done;
    yoke->release(measured);
    done = reduce_to_schur_form(yoke, call, balanced, values, last[-1], last);
    return then_replace(yoke, call, done, balanced, 0);
}

/* The QR iteration has long serial stretches on either side. */
#define ITERATION .pace = {0.3, 0.03, 300e-6}, .info_if_not_finite = 1, .own_threads_of_use = 4
const struct routine geev_routine = {read_geev, GEEV, .submit = submit_geev, ITERATION},
                     geevx_routine = {read_geevx, GEEV, .submit = submit_geevx, ITERATION};

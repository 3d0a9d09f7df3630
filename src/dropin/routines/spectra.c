/* LAPACK's symmetric eigenvalues and SVD. The engine works on copies of A and B, which stay on the
 * GPU, so that after a failure the program's own LAPACK can still be asked. */
#include "spectra.h"

#include "dropin/waiting.h"

void read_itype(struct call *call)
{
    int64_t itype = read_size(call);
    require(call, itype >= 1 && itype <= 3);
    call->options.itype = (int)itype;
}

static void read_sygst(struct call *call)
{
    read_itype(call);
    call->options.uplo = read_uplo(call);
    int64_t n = read_size(call);
    set_sizes(call, n, n, n, (struct sizes){.n = n});
    read_matrix(call, n, n, UPDATES | TRIANGLE);
    read_matrix(call, n, n, READS | TRIANGLE);
    read_info(call);
}

/* A generalized driver has the workspaces of the standard one. */
static void read_eigenproblem(struct call *call)
{
    const bool has_b = call->symbol->routine->id == HEGV;
    if (has_b)
        read_itype(call);
    call->left_job = read_letter(call, "NV");
    call->options.uplo = read_uplo(call);
    int64_t n = read_size(call);
    set_sizes(call, n, n, n, (struct sizes){.n = n, .vectors = call->left_job == 'V'});
    read_matrix(call, n, n, READS);
    if (has_b)
        read_matrix(call, n, n, READS | TRIANGLE);
    read_column(call, real_type(call->type), n, WRITES);
}

static void read_syev(struct call *call)
{
    read_eigenproblem(call);
    read_workspace(call, call->type, (is_complex(call->type) ? 2 : 3) * call->n - 1);
    if (is_complex(call->type))
        skip_argument(call);
    read_info(call);
}

/* Past this order no workspace with its square in it can exist. */
static int64_t square_of(int64_t order)
{
    return smaller(order, 1 << 30) * smaller(order, 1 << 30);
}

static void read_syevd(struct call *call)
{
    read_eigenproblem(call);
    int64_t n = call->n > 1 ? call->n : 0, square = square_of(n);
    bool vectors = call->left_job == 'V' && n > 0;
    if (is_complex(call->type)) {
        read_workspace(call, call->type, vectors ? 2 * n + square : n + 1);
        read_workspace(call, real_type(call->type), vectors ? 1 + 5 * n + 2 * square : n);
    } else {
        read_workspace(call, call->type, vectors ? 1 + 6 * n + 2 * square : 2 * n + 1);
    }
    read_workspace(call, index_type(call), vectors ? 3 + 5 * n : 1);
    read_info(call);
}

/* All the vectors, or one for each value. With 'O' they go into A, and the array is not used. */
static int64_t vector_count(char job, int64_t all, int64_t values)
{
    return job == 'A' ? all : job == 'N' ? 0 : values;
}

static void read_svd_arrays(struct call *call, int64_t m, int64_t n)
{
    int64_t k = smaller(m, n);
    int64_t left = vector_count(call->left_job, m, k);
    int64_t right = vector_count(call->right_job, n, k);
    bool has_u = call->left_job == 'A' || call->left_job == 'S';
    set_sizes(call, m, n, k, (struct sizes){m, n, m >= n ? left : right, .vectors = left || right});
    read_matrix(call, m, n, READS);
    read_column(call, real_type(call->type), k, WRITES);
    read_matrix(call, has_u ? m : 0, left, WRITES);
    read_matrix(call, call->right_job == 'O' ? 0 : right, n, WRITES);
}

/* The reference's least workspace depends on which of ten paths it takes. These are the least of
 * those, and enough here, since the engine uses none. */
static void read_gesvd(struct call *call)
{
    call->left_job = read_letter(call, "NASO");
    call->right_job = read_letter(call, call->left_job == 'O' ? "NAS" : "NASO");
    int64_t m = read_size(call), n = read_size(call);
    read_svd_arrays(call, m, n);
    read_workspace(call, call->type, (is_complex(call->type) ? 3 : 5) * call->k);
    if (is_complex(call->type))
        skip_argument(call);
    read_info(call);
}

static void read_gesdd(struct call *call)
{
    char job = call->left_job = call->right_job = read_letter(call, "NASO");
    int64_t m = read_size(call), n = read_size(call);
    if (job == 'O')
        *(m >= n ? &call->right_job : &call->left_job) = 'S';
    read_svd_arrays(call, m, n);
    int64_t k = call->k, if_real = job == 'N' ? 8 * k : 3 * square_of(k) + 7 * k;
    read_workspace(call, call->type, is_complex(call->type) ? 3 * k : if_real);
    if (is_complex(call->type))
        skip_argument(call);
    skip_argument(call);
    read_info(call);
}

static yoke_uplo part_of(const struct call *call, int array)
{
    return call->arrays[array].use & TRIANGLE ? call->options.uplo : YOKE_ALL;
}

yoke_matrix *copy_of(const struct api *yoke, struct call *call, int array)
{
    yoke_matrix *copy = keep_until_done(call, yoke->new (call->type, call->m, call->n));
    yoke->release(yoke->lacpy(part_of(call, array), call->matrices[array], copy));
    return copy;
}

yoke_future *then_replace(const struct api *yoke, struct call *call, yoke_future *done,
                          yoke_matrix *result, int array)
{
    if (wait_for_result(yoke, done) != YOKE_OK)
        return done;
    yoke->release(done);
    call->has_replaced_input = overwrites_inputs(call); /* then `done` was such a copy */
    call->arrays[array].use |= WRITES;
    yoke_matrix *part =
        yoke->view(call->matrices[array], 0, 0, yoke->rows(result), yoke->cols(result));
    return yoke->lacpy(part_of(call, array), result, keep_until_done(call, part));
}

yoke_job job_of(char letter)
{
    return letter == 'A' ? YOKE_ALL_VECTORS : letter == 'N' ? YOKE_NO_VECTORS : YOKE_VECTORS;
}

static yoke_future *submit_syev(const struct api *yoke, struct call *call, yoke_matrix *const x[])
{
    yoke_matrix *a = copy_of(yoke, call, 0);
    yoke_future *done = yoke->heev(job_of(call->left_job), call->options.uplo, a, x[1]);
    return call->left_job == 'V' ? then_replace(yoke, call, done, a, 0) : done;
}

static yoke_future *submit_sygv(const struct api *yoke, struct call *call, yoke_matrix *const x[])
{
    yoke_matrix *a = copy_of(yoke, call, 0), *b = copy_of(yoke, call, 1);
    yoke_future *done =
        yoke->hegv(call->options.itype, job_of(call->left_job), call->options.uplo, a, b, x[2]);
    done = then_replace(yoke, call, done, b, 1);
    return call->left_job == 'V' ? then_replace(yoke, call, done, a, 0) : done;
}

static yoke_future *submit_gesvd(const struct api *yoke, struct call *call, yoke_matrix *const x[])
{
    bool u_in_a = call->left_job == 'O', vt_in_a = call->right_job == 'O';
    yoke_matrix *copy = copy_of(yoke, call, 0), *for_a = NULL;
    if (u_in_a || vt_in_a)
        for_a = keep_until_done(
            call, yoke->new (call->type, u_in_a ? call->m : call->k, u_in_a ? call->k : call->n));
    yoke_future *done = yoke->gesvd(job_of(call->left_job), job_of(call->right_job), copy, x[1],
                                    u_in_a ? for_a : x[2], vt_in_a ? for_a : x[3]);
    return for_a ? then_replace(yoke, call, done, for_a, 0) : done;
}

const struct routine
    syev_routine = {read_syev, HEEV, {0.15, 0.1, 16e-6}, submit_syev, .info_if_not_finite = 1},
    syevd_routine = {read_syevd, HEEV, {0.25, 0.1, 16e-6}, submit_syev, .info_if_not_finite = 1},
    sygst_routine = {read_sygst, HEGST, .pace = {0.5, 0.5, 4e-6}},
    sygv_routine = {read_syev, HEGV, {0.2, 0.13, 20e-6}, submit_sygv, .info_if_not_finite = 1},
    sygvd_routine = {read_syevd, HEGV, {0.3, 0.13, 20e-6}, submit_sygv, .info_if_not_finite = 1},
    gesvd_routine = {read_gesvd, GESVD, {0.1, 0.08, 50e-6}, submit_gesvd, .info_if_not_finite = 1},
    gesdd_routine = {
        read_gesdd, GESVD, {0.15, 0.08, 50e-6}, submit_gesvd, .info_if_not_finite = -4};

/* The Schur form that geevx leaves in A. The engine gives only eigenvectors, but if V = Q R then
 * Q^H A Q is that form. It fails where V is nearly singular, and then the call is forwarded. */
#include "spectra.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* A task's matrix, which lies by columns. */
struct part {
    yoke_type type;
    void *data;
    int64_t order, ld;
};

static struct part part_of(const struct api *yoke, yoke_task *task, int i)
{
    return (struct part){yoke->task_type(task, i), yoke->task_data(task, i),
                         yoke->task_rows(task, i), yoke->task_ld(task, i)};
}

static double complex entry(struct part x, int64_t i, int64_t j)
{
    const int64_t at = i + j * x.ld;
    return x.type == YOKE_F32    ? ((const float *)x.data)[at]
           : x.type == YOKE_F64  ? ((const double *)x.data)[at]
           : x.type == YOKE_CF32 ? ((const float complex *)x.data)[at]
           : x.type == YOKE_CF64 ? ((const double complex *)x.data)[at]
           : x.type == YOKE_I32  ? ((const int32_t *)x.data)[at]
                                 : (double)((const int64_t *)x.data)[at];
}

static void set_entry(struct part x, int64_t i, int64_t j, double complex value)
{
    const int64_t at = i + j * x.ld;
    if (x.type == YOKE_F32)
        ((float *)x.data)[at] = (float)creal(value);
    else if (x.type == YOKE_F64)
        ((double *)x.data)[at] = creal(value);
    else if (x.type == YOKE_CF32)
        ((float complex *)x.data)[at] = (float complex)value;
    else
        ((double complex *)x.data)[at] = value;
}

static void swap_back(struct part v, struct part scale, int64_t i, int64_t j)
{
    const int64_t other = (int64_t)creal(entry(scale, i, 0)) - 1;
    const double complex held = entry(v, i, j);
    set_entry(v, i, j, entry(v, other, j));
    set_entry(v, other, j, held);
}

/* The inverse of LAPACK's gebak. It takes the vectors, ilo, ihi and scale. */
static void balance_vectors(yoke_task *task, void *yoke)
{
    const struct part v = part_of(yoke, task, 0), scale = part_of(yoke, task, 3);
    const int64_t first = (int64_t)creal(entry(part_of(yoke, task, 1), 0, 0)) - 1;
    const int64_t end = (int64_t)creal(entry(part_of(yoke, task, 2), 0, 0));
    for (int64_t j = 0; j < v.order; j++) {
        for (int64_t i = v.order - 1; i >= end; i--)
            swap_back(v, scale, i, j);
        for (int64_t i = 0; i < first; i++)
            swap_back(v, scale, i, j);
        for (int64_t i = first; i < end && end - first > 1; i++)
            set_entry(v, i, j, entry(v, i, j) / creal(entry(scale, i, 0)));
    }
}

struct tidying {
    struct part t;
    double norm, change; /* the second is squared, and relative to the first */
};

static void correct(struct tidying *s, int64_t i, int64_t j, double complex value)
{
    const double complex change = (entry(s->t, i, j) - value) / s->norm;
    s->change += creal(change) * creal(change) + cimag(change) * cimag(change);
    set_entry(s->t, i, j, value);
}

static void rotate(struct part t, int64_t i, int64_t j, bool rows, double complex turn)
{
    const double complex pair =
        turn * CMPLX(creal(entry(t, i, j)), creal(entry(t, i + rows, j + !rows)));
    set_entry(t, i, j, creal(pair));
    set_entry(t, i + rows, j + !rows, cimag(pair));
}

/* A real matrix's block for a pair has equal diagonal entries, and the product of the other two is
 * minus the square of the imaginary part. */
static void standardize(struct tidying *s, int64_t j, double imaginary)
{
    const struct part t = s->t;
    const double angle = atan2(creal(entry(t, j + 1, j + 1) - entry(t, j, j)),
                               creal(entry(t, j, j + 1) + entry(t, j + 1, j)));
    const double complex turn = CMPLX(cos(angle / 2), -sin(angle / 2));
    for (int64_t k = j; k < t.order; k++)
        rotate(t, j, k, true, turn);
    for (int64_t k = 0; k < j + 2; k++)
        rotate(t, k, j, false, turn);
    const double above = creal(entry(t, j, j + 1)), below = creal(entry(t, j + 1, j));
    if (fabs(above) > fabs(below))
        correct(s, j + 1, j, -imaginary / above * imaginary);
    else
        correct(s, j, j + 1, -imaginary / below * imaginary);
}

/* Gives Q^H A Q the exact zeros and eigenvalues, if that changes it by no more than LAPACK's own
 * tests allow. It takes that matrix, the values and A's 1-norm. */
static void tidy(yoke_task *task, void *argument)
{
    const struct api *yoke = argument;
    const struct part t = part_of(yoke, task, 0), values = part_of(yoke, task, 1);
    struct tidying s = {t, fmax(creal(entry(part_of(yoke, task, 2), 0, 0)), DBL_MIN), 0};
    for (int64_t j = 0; j < t.order; j++) {
        const double imaginary = is_complex(t.type) ? 0 : creal(entry(values, j, 1));
        const bool starts_pair = imaginary > 0 && j + 1 < t.order;
        if (starts_pair)
            standardize(&s, j, imaginary);
        correct(&s, j, j, entry(values, j, 0));
        for (int64_t i = j + 1 + starts_pair; i < t.order; i++)
            correct(&s, i, j, 0);
    }
    const double allowed = 10 * (double)t.order * (is_single(t.type) ? FLT_EPSILON : DBL_EPSILON);
    if (!(s.change <= allowed * allowed && isfinite(s.norm)))
        yoke->task_fail(task, "the eigenvectors are too nearly dependent to give the Schur form");
}

yoke_future *reduce_to_schur_form(const struct api *yoke, struct call *call, yoke_matrix *balanced,
                                  yoke_matrix *values, yoke_matrix *vectors,
                                  yoke_matrix *const balancing[4])
{
    static const yoke_access access[] = {YOKE_READ_WRITE, YOKE_READ, YOKE_READ, YOKE_READ};
    yoke_matrix *q = keep_until_done(call, yoke->new (call->type, call->n, call->n));
    yoke_matrix *tau = keep_until_done(call, yoke->new (call->type, call->n, 1));
    yoke->release(yoke->lacpy(YOKE_ALL, vectors, q));
    yoke->release(yoke->submit("balance_vectors", YOKE_ONCE, balance_vectors, NULL, (void *)yoke, 0,
                               4, (yoke_matrix *[]){q, balancing[0], balancing[1], balancing[2]},
                               access));
    yoke->release(yoke->geqrf(q, tau));
    yoke->release(yoke->unmqr(YOKE_LEFT, YOKE_CONJ_TRANS, q, tau, balanced));
    yoke->release(yoke->unmqr(YOKE_RIGHT, YOKE_NO_TRANS, q, tau, balanced));
    return yoke->submit("schur_form", YOKE_ONCE, tidy, NULL, (void *)yoke, 0, 3,
                        (yoke_matrix *[]){balanced, values, balancing[3]}, access);
}

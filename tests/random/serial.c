/* Real matrices go through the complex routines too, and stay real. */
#include "serial.h"

#include <cblas.h>
#include <stdlib.h>

typedef double complex number;
// clang-format off
void zlacpy_(char *, int *, int *, number *, int *, number *, int *, size_t);
void zlaset_(char *, int *, int *, const number *, const number *, number *, int *, size_t);
double zlange_(char *, int *, int *, number *, int *, double *, size_t);
void zpotrf_(char *, int *, number *, int *, int *, size_t);
void zpotrs_(char *, int *, int *, number *, int *, number *, int *, int *, size_t);
void zpotri_(char *, int *, number *, int *, int *, size_t);
void ztrtri_(char *, char *, int *, number *, int *, int *, size_t, size_t);
void zlauum_(char *, int *, number *, int *, int *, size_t);
double zlantr_(char *, char *, char *, int *, int *, number *, int *, double *, size_t, size_t, size_t);
void zhegst_(const int *, char *, int *, number *, int *, number *, int *, int *, size_t);
void zgetrf2_(int *, int *, number *, int *, int *, int *);
void zgetrs_(char *, int *, int *, number *, int *, int *, number *, int *, int *, size_t);
void zgetri_(int *, number *, int *, int *, number *, int *, int *);
void zgeqrf_(int *, int *, number *, int *, number *, number *, int *, int *);
void zungqr_(int *, int *, int *, number *, int *, number *, number *, int *, int *);
void zunmqr_(char *, char *, int *, int *, int *, number *, int *, number *, number *, int *,
             number *, int *, int *, size_t, size_t);
void zgels_(char *, int *, int *, int *, number *, int *, number *, int *, number *, int *, int *,
            size_t);
void zheev_(char *, char *, int *, number *, int *, double *, number *, int *, double *, int *,
            size_t, size_t);
void zgesvd_(char *, char *, int *, int *, number *, int *, double *, number *, int *, number *,
             int *, number *, int *, double *, int *, size_t, size_t);
// clang-format on

enum { LARGEST_ORDER = 512, WORKSPACE = 16 * LARGEST_ORDER };

/* A step's arguments, as LAPACK wants them. */
struct call {
    struct dense a, b, c, d;
    char uplo, trans, side, diag, job;
    int itype;
    int info, pivots[LARGEST_ORDER], workspace;
    double values[LARGEST_ORDER], real_work[WORKSPACE];
    number work[WORKSPACE];
};

void leave_unspecified(struct dense dense)
{
    FOR_EACH (dense, i, j)
        AT(dense, i, j) = CMPLX(NAN, NAN);
}

static void product(const struct step *s, struct dense a, struct dense b, struct dense c)
{
    const enum CBLAS_ORDER by = CblasColMajor;
    enum CBLAS_SIDE side = (enum CBLAS_SIDE)s->side;
    enum CBLAS_UPLO uplo = (enum CBLAS_UPLO)s->uplo;
    enum CBLAS_TRANSPOSE trans = (enum CBLAS_TRANSPOSE)s->trans;
    int k = trans == CblasNoTrans ? a.cols : a.rows;
    const number *alpha = &s->alpha, *beta = &s->beta;
    if (s->action == SYMM || s->action == HEMM)
        (s->action == SYMM ? cblas_zsymm : cblas_zhemm)(by, side, uplo, c.rows, c.cols, alpha, a.at,
                                                        a.ld, b.at, b.ld, beta, c.at, c.ld);
    else if (s->action == SYRK)
        cblas_zsyrk(by, uplo, trans, b.rows, k, alpha, a.at, a.ld, beta, b.at, b.ld);
    else if (s->action == HERK)
        cblas_zherk(by, uplo, trans, b.rows, k, creal(*alpha), a.at, a.ld, creal(*beta), b.at,
                    b.ld);
    else if (s->action == SYR2K)
        cblas_zsyr2k(by, uplo, trans, c.rows, k, alpha, a.at, a.ld, b.at, b.ld, beta, c.at, c.ld);
    else if (s->action == HER2K)
        cblas_zher2k(by, uplo, trans, c.rows, k, alpha, a.at, a.ld, b.at, b.ld, creal(*beta), c.at,
                     c.ld);
    else if (s->action == TRMM || s->action == TRSM)
        (s->action == TRMM ? cblas_ztrmm : cblas_ztrsm)(by, side, uplo, trans,
                                                        (enum CBLAS_DIAG)s->diag, b.rows, b.cols,
                                                        alpha, a.at, a.ld, b.at, b.ld);
    else
        cblas_zgemm(by, trans, (enum CBLAS_TRANSPOSE)s->trans_b, c.rows, c.cols, k, alpha, a.at,
                    a.ld, b.at, b.ld, beta, c.at, c.ld);
}

static void add(const struct step *s, struct dense a, struct dense b)
{
    FOR_EACH (b, i, j) {
        number x = s->trans == YOKE_NO_TRANS ? AT(a, i, j) : AT(a, j, i);
        AT(b, i, j) = s->alpha * (s->trans == YOKE_CONJ_TRANS ? conj(x) : x) +
                      (s->beta == 0 ? 0 : s->beta * AT(b, i, j));
    }
}

static struct serial_result result_of(int info, yoke_status status)
{
    return (struct serial_result){info ? status : YOKE_OK, info, .close_call = info < 0};
}

static struct serial_result solve_by_triangle(const struct step *s, struct dense a, struct dense b)
{
    for (int i = 0; i < a.rows && s->diag == YOKE_NON_UNIT; i++)
        if (AT(a, i, i) == 0)
            return result_of(i + 1, YOKE_SINGULAR);
    product(&(struct step){.action = TRSM,
                           .side = YOKE_LEFT,
                           .uplo = s->uplo,
                           .trans = s->trans,
                           .diag = s->diag,
                           .alpha = 1},
            a, b, b);
    return result_of(0, YOKE_OK);
}

static struct serial_result cholesky(struct call *x)
{
    zpotrf_(&x->uplo, &x->a.rows, x->a.at, &x->a.ld, &x->info, 1);
    struct serial_result result = result_of(x->info, YOKE_NOT_POSITIVE_DEFINITE);
    for (int i = 0; i < (x->info ? x->info : x->a.rows); i++)
        result.close_call |= fabs(creal(AT(x->a, i, i))) < 0.1;
    if (x->info)
        leave_unspecified(x->a);
    return result;
}

static double size_for_pivoting(number x)
{
    return fabs(creal(x)) + fabs(cimag(x));
}

static struct serial_result lu(struct call *x)
{
    struct dense a = x->a;
    zgetrf2_(&a.rows, &a.cols, a.at, &a.ld, x->pivots, &x->info);
    struct serial_result result = result_of(x->info, YOKE_SINGULAR);
    for (int j = 0; j < x->b.rows; j++) {
        double pivot = size_for_pivoting(AT(a, j, j));
        AT(x->b, j, 0) = x->pivots[j];
        result.close_call |= pivot > 0 && pivot < 1e-3;
        for (int i = j + 1; i < a.rows; i++)
            result.close_call |= size_for_pivoting(AT(a, i, j) * AT(a, j, j)) > 0.9 * pivot;
    }
    return result;
}

static int *pivots_in(struct call *x)
{
    for (int i = 0; i < x->b.rows; i++)
        x->pivots[i] = (int)creal(AT(x->b, i, 0));
    return x->pivots;
}

static void solve_by_cholesky(struct call *x, struct dense b)
{
    zpotrs_(&x->uplo, &b.rows, &b.cols, x->a.at, &x->a.ld, b.at, &b.ld, &x->info, 1);
}

static void solve_by_lu(struct call *x, struct dense b)
{
    zgetrs_(&x->trans, &b.rows, &b.cols, x->a.at, &x->a.ld, pivots_in(x), b.at, &b.ld, &x->info, 1);
}

static struct serial_result solve(struct call *x, bool by_lu, struct dense b)
{
    struct serial_result result = by_lu ? lu(x) : cholesky(x);
    if (!result.status)
        (by_lu ? solve_by_lu : solve_by_cholesky)(x, b);
    return result;
}

/* A holds its factors only if the refinement stalled, which rounding decides. */
static struct serial_result solve_mixed(struct call *x, bool by_lu, struct dense b,
                                        struct dense solution)
{
    zlacpy_("A", &b.rows, &b.cols, b.at, &b.ld, solution.at, &solution.ld, 1);
    struct serial_result result = solve(x, by_lu, solution);
    leave_unspecified(x->a);
    if (result.status)
        leave_unspecified(solution);
    return result;
}

static struct serial_result least_squares(struct call *x)
{
    struct dense a = x->a, b = x->b;
    zgels_(&x->trans, &a.rows, &a.cols, &b.cols, a.at, &a.ld, b.at, &b.ld, x->work, &x->workspace,
           &x->info, 1);
    int unknowns = x->trans == 'N' ? a.cols : a.rows;
    leave_unspecified((struct dense){b.at + unknowns, b.rows - unknowns, b.cols, b.ld});
    return (struct serial_result){.close_call = x->info != 0};
}

static struct serial_result spectrum(struct call *x, bool hermitian)
{
    struct dense a = x->a;
    bool finite = true;
    FOR_EACH (a, i, j)
        finite &= isfinite(creal(AT(a, i, j)));
    if (!finite) {
        const struct dense outputs[] = {a, x->b, x->c, x->d};
        for (int i = 0; i < COUNT_OF(outputs); i++)
            leave_unspecified(outputs[i]);
        return result_of(1, YOKE_NOT_FINITE);
    }
    char job = x->job == 'N' ? 'N' : 'S';
    int ldu = (int)larger(1, x->c.ld), ldvt = (int)larger(1, x->d.ld);
    if (hermitian)
        zheev_(&x->job, &x->uplo, &a.rows, a.at, &a.ld, x->values, x->work, &x->workspace,
               x->real_work, &x->info, 1, 1);
    else
        zgesvd_(&job, &job, &a.rows, &a.cols, a.at, &a.ld, x->values, x->c.at, &ldu, x->d.at, &ldvt,
                x->work, &x->workspace, x->real_work, &x->info, 1, 1);
    for (int i = 0; i < x->b.rows; i++)
        AT(x->b, i, 0) = x->values[i];
    if (!hermitian || job == 'N')
        leave_unspecified(a);
    return (struct serial_result){.close_call = x->info != 0};
}

static struct serial_result run(const struct step *s, struct call *x)
{
    struct dense a = x->a, b = x->b, c = x->c;
    switch (s->action) {
    case LACPY:
        zlacpy_(&x->uplo, &a.rows, &a.cols, a.at, &a.ld, b.at, &b.ld, 1);
        break;
    case LASET:
        zlaset_(&x->uplo, &a.rows, &a.cols, &s->alpha, &s->beta, a.at, &a.ld, 1);
        break;
    case GEADD:
        add(s, a, b);
        break;
    case LANGE:
        *b.at = zlange_(&(char){"O..FI.M"[s->norm - YOKE_ONE_NORM]}, &a.rows, &a.cols, a.at, &a.ld,
                        x->real_work, 1);
        break;
    case LANTR:
        *b.at = zlantr_(&(char){"O..FI.M"[s->norm - YOKE_ONE_NORM]}, &x->uplo, &x->diag, &a.rows,
                        &a.cols, a.at, &a.ld, x->real_work, 1, 1, 1);
        break;
    case USER_TASK:
        FOR_EACH (b, i, j)
            AT(b, i, j) = user_task_result(AT(a, i, j), AT(b, i, j), i, j);
        break;
    case POTRF:
        return cholesky(x);
    case POTRS:
        solve_by_cholesky(x, b);
        break;
    case POSV:
        return solve(x, false, b);
    case POSV_MIXED:
        return solve_mixed(x, false, b, c);
    case POTRI:
        zpotri_(&x->uplo, &a.rows, a.at, &a.ld, &x->info, 1);
        break;
    case HEGST:
        zhegst_(&x->itype, &x->uplo, &a.rows, a.at, &a.ld, b.at, &b.ld, &x->info, 1);
        break;
    case GETRF:
        return lu(x);
    case GETRS:
        solve_by_lu(x, c);
        break;
    case GESV:
        return solve(x, true, c);
    case GESV_MIXED:
        return solve_mixed(x, true, c, x->d);
    case GETRI:
        zgetri_(&a.rows, a.at, &a.ld, pivots_in(x), x->work, &x->workspace, &x->info);
        break;
    case TRTRI:
        ztrtri_(&x->uplo, &x->diag, &a.rows, a.at, &a.ld, &x->info, 1, 1);
        break;
    case LAUUM:
        zlauum_(&x->uplo, &a.rows, a.at, &a.ld, &x->info, 1);
        break;
    case TRTRS:
        return solve_by_triangle(s, a, b);
    case GEQRF:
        zgeqrf_(&a.rows, &a.cols, a.at, &a.ld, b.at, x->work, &x->workspace, &x->info);
        break;
    case UNGQR:
        zungqr_(&a.rows, &a.cols, &b.rows, a.at, &a.ld, b.at, x->work, &x->workspace, &x->info);
        break;
    case UNMQR:
        zunmqr_(&x->side, &x->trans, &c.rows, &c.cols, &b.rows, a.at, &a.ld, b.at, c.at, &c.ld,
                x->work, &x->workspace, &x->info, 1, 1);
        break;
    case GELS:
        return least_squares(x);
    case HEEV:
    case GESVD:
        return spectrum(x, s->action == HEEV);
    case PREFETCH:
        break;
    default:
        product(s, a, b, c);
    }
    return result_of(x->info, YOKE_SINGULAR);
}

struct serial_result serial_step(const struct step *step, const struct dense operands[])
{
    if (step->action >= DOT && step->action <= GER_BY)
        return serial_step_of_iteration(step, operands);
    struct call *x = memory_or_abort(sizeof *x);
    x->a = operands[0], x->b = operands[1], x->c = operands[2], x->d = operands[3];
    x->uplo = "ULA"[step->uplo - YOKE_UPPER];
    x->trans = "NTC"[step->trans - YOKE_NO_TRANS];
    x->side = "LR"[step->side - YOKE_LEFT];
    x->diag = "NU"[step->diag - YOKE_NON_UNIT];
    x->job = step->job == YOKE_NO_VECTORS ? 'N' : 'V';
    x->itype = step->itype;
    x->info = 0;
    x->workspace = WORKSPACE / 2; /* OpenBLAS's zgemv reads past what LAPACK uses */
    struct serial_result result = run(step, x);
    free(x);
    return result;
}

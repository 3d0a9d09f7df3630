/* The one switch over the whole interface. */
#include "calls.h"

#include "placed.h"

#include <inttypes.h>
#include <stdio.h>

static int64_t index_in(yoke_task *task, int matrix, int item, int row, int col)
{
    int64_t ld = yoke_task_ld(task, matrix);
    return item * yoke_task_stride(task, matrix) +
           (yoke_task_layout(task, matrix) == YOKE_ROW_MAJOR ? row * ld + col : row + col * ld);
}

static void own_task(yoke_task *task, void *fails)
{
    yoke_type type = yoke_task_type(task, 0);
    void *a = yoke_task_data(task, 0), *b = yoke_task_data(task, 1);
    int first_row = (int)yoke_task_first_row(task), first_col = (int)yoke_task_first_col(task);
    if (*(bool *)fails && first_row == 0 && first_col == 0)
        yoke_task_fail(task, "as planned");
    for (int item = 0; item < yoke_task_count(task, 0); item++)
        for (int col = 0; col < yoke_task_cols(task, 0); col++)
            for (int row = 0; row < yoke_task_rows(task, 0); row++) {
                int64_t at = index_in(task, 1, item, row, col);
                store(type, b, at,
                      own_result(load(type, a, index_in(task, 0, item, row, col)),
                                 load(type, b, at), first_row + row, first_col + col));
            }
}

static yoke_future *after_broken_promise(yoke_matrix *matrix)
{
    yoke_promise *promise = yoke_promise_new();
    yoke_future *promised = yoke_promise_future(promise), *after = yoke_after(promised, matrix);
    yoke_release(promised);
    yoke_promise_release(promise);
    return after;
}

static void set_number(const char *name, int64_t number)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, number);
    yoke_set_local(name, number ? text : NULL);
}

yoke_future *call_yoke(const struct program *program, const struct step *s, yoke_matrix *const m[])
{
    set_number("tile", s->tile);
    set_number("device_memory", program->device_memory);
    yoke_set_local("devices", s->on_cores ? "cpu" : NULL);
    switch (s->action) {
    case GEMM:
        return yoke_gemm(s->trans, s->trans_b, s->alpha, m[0], m[1], s->beta, m[2]);
    case SYMM:
        return yoke_symm(s->side, s->uplo, s->alpha, m[0], m[1], s->beta, m[2]);
    case HEMM:
        return yoke_hemm(s->side, s->uplo, s->alpha, m[0], m[1], s->beta, m[2]);
    case SYRK:
        return yoke_syrk(s->uplo, s->trans, s->alpha, m[0], s->beta, m[1]);
    case HERK:
        return yoke_herk(s->uplo, s->trans, s->alpha, m[0], s->beta, m[1]);
    case SYR2K:
        return yoke_syr2k(s->uplo, s->trans, s->alpha, m[0], m[1], s->beta, m[2]);
    case HER2K:
        return yoke_her2k(s->uplo, s->trans, s->alpha, m[0], m[1], s->beta, m[2]);
    case TRMM:
        return yoke_trmm(s->side, s->uplo, s->trans, s->diag, s->alpha, m[0], m[1]);
    case TRSM:
        return yoke_trsm(s->side, s->uplo, s->trans, s->diag, s->alpha, m[0], m[1]);
    case GEMV:
        return yoke_gemv(s->trans, s->alpha, m[0], m[1], s->beta, m[2]);
    case SPMM:
        return yoke_spmm(s->trans, s->alpha, m[0], m[1], s->beta, m[2]);
    case LACPY:
        return yoke_lacpy(s->uplo, m[0], m[1]);
    case LASET:
        return yoke_laset(s->uplo, s->alpha, s->beta, m[0]);
    case GEADD:
        return yoke_geadd(s->trans, s->alpha, m[0], s->beta, m[1]);
    case PREFETCH:
        return yoke_prefetch(m[0]);
    case POTRF:
        return yoke_potrf(s->uplo, m[0]);
    case POTRS:
        return yoke_potrs(s->uplo, m[0], m[1]);
    case POSV:
        return yoke_posv(s->uplo, m[0], m[1]);
    case POTRI:
        return yoke_potri(s->uplo, m[0]);
    case GETRF:
        return yoke_getrf(m[0], m[1]);
    case GETRS:
        return yoke_getrs(s->trans, m[0], m[1], m[2]);
    case GESV:
        return yoke_gesv(m[0], m[1], m[2]);
    case GETRI:
        return yoke_getri(m[0], m[1]);
    case TRTRI:
        return yoke_trtri(s->uplo, s->diag, m[0]);
    case GESV_MIXED:
        return yoke_gesv_mixed(YOKE_FACTOR_IN_FP32, m[0], m[1], m[2], m[3], NULL);
    case POSV_MIXED:
        return yoke_posv_mixed(YOKE_FACTOR_IN_FP32, s->uplo, m[0], m[1], m[2], NULL);
    case GEQRF:
        return yoke_geqrf(m[0], m[1]);
    case UNGQR:
        return yoke_ungqr(m[0], m[1]);
    case UNMQR:
        return yoke_unmqr(s->side, s->trans, m[0], m[1], m[2]);
    case GELS:
        return yoke_gels(s->trans, m[0], m[1]);
    case HEEV:
        return yoke_heev(s->job, s->uplo, m[0], m[1]);
    case GESVD:
        return yoke_gesvd(s->job, s->job, m[0], m[1], m[2], m[3]);
    case LANGE:
        return yoke_lange(s->norm, m[0], m[1]);
    case OWN_TASK:
        return yoke_submit("mix", s->split, own_task, NULL, &(bool){s->task_fails}, sizeof(bool), 2,
                           m, (yoke_access[]){YOKE_READ, YOKE_READ_WRITE});
    default:
        return after_broken_promise(m[0]);
    }
}

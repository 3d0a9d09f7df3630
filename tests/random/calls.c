/* Makes the call of yoke.h that a step stands for. */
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

static void user_task(yoke_task *task, void *fails)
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
                      user_task_result(load(type, a, index_in(task, 0, item, row, col)),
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
    yoke_set_local("eigensolver", s->tile % 2 ? "tiled" : NULL);
    const struct routine_options *options =
        &(struct routine_options){.side = s->side,
                                  .uplo = s->uplo,
                                  .itype = s->itype,
                                  .trans = s->trans,
                                  .transa = s->trans,
                                  .transb = s->trans_b,
                                  .diag = s->diag,
                                  .norm = s->norm,
                                  .jobz = s->job,
                                  .jobu = s->job,
                                  .jobvt = s->job,
                                  .precision = YOKE_FACTOR_IN_FP32,
                                  .alpha = s->alpha,
                                  .beta = s->beta};
    switch (s->action) {
#define MATRIX(index, name) ((index) < s->window_count ? m[index] : NULL)
#define ROUTINE(ID, name, arguments, ...)                                                          \
    case ID:                                                                                       \
        return yoke_##name arguments;
#include "routines/table.def"
    case PREFETCH:
        return yoke_prefetch(m[0]);
    case USER_TASK:
        return yoke_submit("mix", s->split, user_task, NULL, &(bool){s->task_fails}, sizeof(bool),
                           2, m, (yoke_access[]){YOKE_READ, YOKE_READ_WRITE});
    default:
        return after_broken_promise(m[0]);
    }
}

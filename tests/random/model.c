/* Written from the manual, not from the engine: who fails, with what, and what stays defined. */
#include "model.h"

#include <string.h>

/* SplitMix64 */
int random_below(struct model *model, int limit)
{
    uint64_t x = model->random += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int)((x ^ x >> 31) % (uint64_t)limit);
}

double random_fraction(struct model *model)
{
    return random_below(model, 1 << 16) / 0x1p15 - 1;
}

struct dense model_window(const struct model *model, int copy, const struct window *window,
                          int item)
{
    int order = model->program->order, rows = window->rows, cols = window->cols;
    if (window->given)
        return (struct dense){(double complex *)window->given + (int64_t)item * rows * cols, rows,
                              cols, (int)larger(1, rows)};
    double complex *matrix = model->values[copy] + offset_of(model->program, window->matrix, item);
    return (struct dense){matrix + window->row + (int64_t)window->col * order, rows, cols, order};
}

static void leave_item_unspecified(struct model *model, const struct window *window, int item)
{
    for (int copy = 0; copy < COPIES; copy++)
        leave_unspecified(model_window(model, copy, window, item));
}

void model_leave_unspecified(struct model *model, const struct window *window)
{
    for (int item = 0; item < model->program->items; item++)
        leave_item_unspecified(model, window, item);
}

bool windows_overlap(const struct window *a, const struct window *b)
{
    return !a->given && !b->given && a->matrix == b->matrix &&
           larger(a->row, b->row) < smaller(a->row + a->rows, b->row + b->rows) &&
           larger(a->col, b->col) < smaller(a->col + a->cols, b->col + b->cols);
}

bool has_error(const struct sticky_errors *errors)
{
    bool failed = errors->whole.status;
    for (int i = 0; i < MAX_ITEMS; i++)
        failed |= errors->items[i].status != YOKE_OK;
    return failed;
}

static bool is_refused(const struct step *step)
{
    for (int i = 0; i < step->window_count; i++)
        for (int j = 0; j < step->window_count; j++)
            if (i != j && is_output(&step->windows[i]) &&
                windows_overlap(&step->windows[i], &step->windows[j]))
                return true;
    return false;
}

static void keep_first(struct cause *kept, struct cause other)
{
    if (other.status && (!kept->status || other.step < kept->step))
        *kept = other;
}

static struct sticky_errors errors_of_inputs(const struct model *model, const struct step *step)
{
    struct sticky_errors first = {0};
    for (const struct window *w = step->windows; w < step->windows + step->window_count; w++) {
        if (w->given || w->access == YOKE_WRITE)
            continue;
        keep_first(&first.whole, model->errors[w->matrix].whole);
        for (int i = 0; i < MAX_ITEMS; i++)
            keep_first(&first.items[i], model->errors[w->matrix].items[i]);
    }
    return first;
}

static void fail_outputs(struct model *model, const struct step *step, bool refused)
{
    int order = model->program->order;
    for (const struct window *w = step->windows; w < step->windows + step->window_count; w++) {
        if (!is_output(w))
            continue;
        struct sticky_errors *errors = &model->errors[w->matrix];
        if (w->access == YOKE_WRITE && !w->partly && w->rows == order && w->cols == order &&
            !refused)
            *errors = (struct sticky_errors){0};
        errors->whole = errors->whole.status ? errors->whole : step->expected.whole;
        for (int i = 0; i < MAX_ITEMS; i++)
            keep_first(&errors->items[i], step->expected.items[i]);
    }
}

/* A solve after a failed factorization keeps its right-hand side. */
static void leave_outputs_unspecified(struct model *model, const struct step *step, int item,
                                      struct cause cause)
{
    bool solves = step->action == POTRS || step->action == GETRS || step->action == TRSM ||
                  step->action == TRTRS;
    if (solves && (cause.status == YOKE_NOT_POSITIVE_DEFINITE || cause.status == YOKE_SINGULAR))
        return;
    for (int i = 0; i < step->window_count; i++)
        if (is_output(&step->windows[i]))
            leave_item_unspecified(model, &step->windows[i], item);
}

static bool reads_unspecified(const struct step *step, const struct dense operands[])
{
    for (int k = 0; k < step->window_count; k++)
        FOR_EACH (operands[k], i, j)
            if (step->windows[k].access != YOKE_WRITE && isnan(creal(AT(operands[k], i, j))))
                return true;
    return false;
}

static void add_rounding(struct model *model, const struct window *window, struct dense dense)
{
    if (!is_output(window) || window->matrix == PIVOTS)
        return;
    FOR_EACH (dense, i, j)
        if (AT(dense, i, j) != 0) /* exact zeros make a matrix singular */
            AT(dense, i, j) += 2 * epsilon_of(model->program) * random_fraction(model) *
                               (1 + cabs(AT(dense, i, j)));
}

static struct cause compute(struct model *model, const struct step *step, int item, int number)
{
    struct serial_result results[COPIES] = {0};
    for (int copy = 0; copy < COPIES; copy++) {
        struct dense operands[MAX_WINDOWS] = {0};
        for (int i = 0; i < step->window_count; i++)
            operands[i] = model_window(model, copy, &step->windows[i], item);
        model->unfit |= reads_unspecified(step, operands);
        for (int i = 0; i < (step->manner == FROM_CROWD ? CROWD_THREADS : 1) && !model->unfit; i++)
            results[copy] = serial_step(step, operands);
        for (int i = 0; copy == TWIN && i < step->window_count; i++)
            add_rounding(model, &step->windows[i], operands[i]);
        model->unfit |= results[copy].close_call || results[copy].info != results[EXACT].info;
    }
    return (struct cause){results[EXACT].status, results[EXACT].info, number};
}

static void operate(struct model *model, struct step *step, int number)
{
    struct sticky_errors *outcome = &step->expected;
    *outcome = errors_of_inputs(model, step);
    if (step->manner == CANCELLED_HELD)
        keep_first(&outcome->whole, (struct cause){YOKE_CANCELLED, 0, number});
    bool has_good_item = false;
    for (int item = 0; item < model->program->items; item++)
        has_good_item |= !outcome->items[item].status;
    if (step->task_fails && has_good_item)
        keep_first(&outcome->whole, (struct cause){YOKE_TASK_FAILED, 1, number});
    for (int item = 0; item < model->program->items; item++) {
        struct cause *of_item =
            model->program->items == 1 ? &outcome->whole : &outcome->items[item];
        if (outcome->whole.status || of_item->status)
            leave_outputs_unspecified(model, step, item,
                                      outcome->whole.status ? outcome->whole : *of_item);
        else
            *of_item = compute(model, step, item, number);
        if (step->manner == CANCELLED_RACING)
            leave_outputs_unspecified(model, step, item, (struct cause){0});
    }
}

static double complex *snapshot(const struct model *model)
{
    size_t bytes = value_count(model->program) * sizeof(double complex);
    return memcpy(program_memory(model->program, bytes), model->values[EXACT], bytes);
}

/* The second window has the new values. */
static void rewrite(struct model *model, struct step *step)
{
    step->expected = model->errors[step->windows[0].matrix];
    step->after = step->action == REWRITE ? snapshot(model) : NULL;
    for (int copy = 0; copy < COPIES; copy++)
        for (int item = 0; item < model->program->items; item++) {
            struct dense to = model_window(model, copy, &step->windows[0], item);
            struct dense from = model_window(model, copy, &step->windows[1], item);
            FOR_EACH (to, i, j)
                AT(to, i, j) = AT(from, i, j);
        }
}

void model_step(struct model *model, struct step *step, int number)
{
    int matrix = step->windows[0].matrix;
    if (step->action == KEEP || step->action == UNKEEP) {
        model->kept[matrix] = step->action == KEEP;
    } else if (step->action == CLEAR) {
        model->errors[matrix] = (struct sticky_errors){0};
    } else if (step->action == REWRITE || step->action == REWRITE_LATER) {
        rewrite(model, step);
    } else if (step->action == BROKEN_PROMISE) {
        step->expected.whole = (struct cause){YOKE_BROKEN_PROMISE, 0, number};
        model->unfit |= has_error(&model->errors[matrix]);
        fail_outputs(model, step, true);
    } else if (is_refused(step)) {
        step->expected.whole = (struct cause){YOKE_INVALID_ARGUMENT, ANY_ARGUMENT, number};
        fail_outputs(model, step, true);
    } else if (step->action != TRIM) {
        operate(model, step, number);
        fail_outputs(model, step, false);
        step->after = step->manner == WAITED && !model->unfit ? snapshot(model) : NULL;
    }
}

void model_judge(struct model *model)
{
    const struct program *program = model->program;
    double allowed = TWIN_MAY_STRAY * epsilon_of(program);
    for (int64_t i = 0; i < offset_of(program, PIVOTS, 0); i++) {
        double complex value = model->values[EXACT][i], error = value - model->values[TWIN][i];
        model->unfit |= fabs(creal(value)) + fabs(cimag(value)) > LARGEST_VALUE ||
                        fabs(creal(error)) + fabs(cimag(error)) > allowed;
    }
}

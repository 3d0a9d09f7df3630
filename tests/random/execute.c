/* Steps are submitted in order, whichever thread does it, and nothing waits unless a step says so.
 */
#include "execute.h"

#include "calls.h"
#include "model.h"
#include "placed.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SECONDS_TO_A_HANG = 600 };

struct submission {
    struct run *run;
    const struct step *step;
    yoke_matrix *handles[MAX_WINDOWS];
    struct placed given[MAX_WINDOWS];
    yoke_future *future;
};

struct run {
    struct program *program;
    bool under_faults;
    struct placed placed[MATRICES];
    struct submission submissions[MAX_STEPS];
    struct report report;
};

PRINTF_LIKE(3, 4) static void mismatch(struct run *run, int step, const char *format, ...)
{
    char *text = run->report.mismatch;
    if (*text)
        return;
    int used = snprintf(text, sizeof run->report.mismatch,
                        "seed %" PRIu64 ", step %d: ", run->program->seed, step);
    va_list values;
    va_start(values, format);
    vsnprintf(text + used, sizeof run->report.mismatch - used, format, values);
    va_end(values);
}

/* The first cause of a future's failure, or of a matrix's sticky error. */
static struct cause first_cause(const struct sticky_errors *errors)
{
    struct cause cause = errors->whole;
    for (int i = 0; i < MAX_ITEMS && !cause.status; i++)
        cause = errors->items[i];
    return cause;
}

/* A fault can also keep a step from overwriting a matrix, whose older error then stays. */
static bool is_fault(struct run *run, yoke_status status, yoke_status wanted, const char *message)
{
    if (!run->under_faults || status == wanted || status == YOKE_OK || !*message)
        return false;
    bool fault = status == YOKE_OUT_OF_MEMORY || status == YOKE_SYSTEM_ERROR;
    for (int i = 0; i < run->program->step_count; i++)
        fault |= status == first_cause(&run->program->steps[i].expected).status;
    run->report.faults_reported += fault;
    return fault;
}

static void compare(struct run *run, int step, const struct placed *placed, struct window window,
                    const double complex *values)
{
    const struct program *program = run->program;
    double allowed = is_integer(placed->type) ? 0 : YOKE_MAY_STRAY * epsilon_of(program);
    for (int item = 0; item < program->items; item++)
        for (int col = window.col; col < window.col + window.cols; col++)
            for (int row = window.row; row < window.row + window.rows; row++) {
                double complex found = value_at(placed, item, row, col);
                double complex wanted =
                    values[row + placed->rows * (col + (int64_t)placed->cols * item)];
                if (isnan(creal(wanted)))
                    continue;
                uint64_t bits[2];
                memcpy(bits, &found, sizeof bits);
                run->report.bits = (run->report.bits * 31 + bits[0]) * 31 + bits[1];
                run->report.bits ^= run->report.bits >> 29;
                if (found != wanted && !(cabs(found - wanted) <= allowed))
                    mismatch(run, step, "%c(%d, %d) of item %d is %.9g%+.9gi, not %.9g%+.9gi",
                             window.given ? '*' : 'A' + window.matrix, row, col, item, creal(found),
                             cimag(found), creal(wanted), cimag(wanted));
            }
}

/* Whether it ended as it should. */
static bool check_future(struct run *run, const struct step *step, yoke_future *future)
{
    int number = (int)(step - run->program->steps);
    struct cause wanted = first_cause(&step->expected);
    yoke_status status = yoke_wait_for(future, SECONDS_TO_A_HANG);
    if (status == YOKE_PENDING) {
        mismatch(run, number, "it hangs");
        return false;
    }
    if (is_fault(run, status, wanted.status, yoke_message(future)) ||
        (status == YOKE_CANCELLED && step->manner == CANCELLED_RACING))
        return false;
    int64_t info = yoke_info(future);
    if (wanted.status != YOKE_OK && wanted.info == 0)
        wanted.info = YOKE_INFO_NOT_COMPUTED;
    if (status != wanted.status || (wanted.info == ANY_ARGUMENT ? info >= 0 : info != wanted.info))
        mismatch(run, number, "it has status %d and info %" PRId64 ", not %d and %" PRId64 ": %s",
                 status, info, wanted.status, wanted.info, yoke_message(future));
    for (int i = 0; i < run->program->items && !step->expected.whole.status; i++)
        if (yoke_info_at(future, i) != step->expected.items[i].info)
            mismatch(run, number, "item %d has info %" PRId64 ", not %" PRId64, i,
                     yoke_info_at(future, i), step->expected.items[i].info);
    return true;
}

static void *submit(void *argument)
{
    struct submission *submission = argument;
    submission->future = call_yoke(submission->run->program, submission->step, submission->handles);
    return NULL;
}

static void submit_from_callback(yoke_future *ready, void *submission)
{
    (void)ready;
    submit(submission);
}

static yoke_future *ready_future(void)
{
    return yoke_all(NULL, 0);
}

/* Releases `future`. */
static yoke_future *then(yoke_future *future, yoke_callback *callback, void *argument)
{
    yoke_future *next = yoke_then(future, callback, argument);
    yoke_release(future);
    return next;
}

static void submit_from_threads(struct submission *submission, int count)
{
    struct submission copies[CROWD_THREADS];
    pthread_t threads[CROWD_THREADS];
    for (int i = 0; i < count; i++) {
        copies[i] = *submission;
        pthread_create(&threads[i], NULL, submit, &copies[i]);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        yoke_release(submission->future);
        submission->future = copies[i].future;
    }
}

static void submit_held_and_cancel(struct submission *submission)
{
    const struct window *output = submission->step->windows;
    while (!is_output(output))
        output++;
    yoke_promise *promise = yoke_promise_new();
    yoke_future *promised = yoke_promise_future(promise);
    yoke_release(yoke_after(promised, submission->run->placed[output->matrix].matrix));
    yoke_release(promised);
    submit(submission);
    yoke_cancel(submission->future);
    yoke_promise_succeed(promise);
    yoke_promise_release(promise);
}

static void wait_and_compare(struct run *run, const struct step *step, yoke_future *future)
{
    if (!check_future(run, step, future) || !step->after || run->under_faults)
        return;
    for (const struct window *w = step->windows; w < step->windows + step->window_count; w++)
        if (!w->given && run->placed[w->matrix].data)
            compare(run, (int)(step - run->program->steps), &run->placed[w->matrix], *w,
                    step->after + offset_of(run->program, w->matrix, 0));
}

static yoke_matrix *handle_for(struct submission *submission, int i)
{
    struct program *program = submission->run->program;
    const struct window *w = &submission->step->windows[i];
    if (w->given && submission->step->action == SPMM)
        return place_sparse(program, w);
    if (w->given) {
        submission->given[i] = place(program, program->type, w->rows % 2 ? BY_ROWS : BY_COLUMNS,
                                     w->rows, w->cols, w->given);
        return submission->given[i].matrix;
    }
    yoke_matrix *whole = submission->run->placed[w->matrix].matrix;
    if (w->rows == program->order && w->cols == program->order)
        return whole;
    return yoke_view(whole, w->row, w->col, w->rows, w->cols);
}

static void operate(struct submission *submission)
{
    const struct step *step = submission->step;
    for (int i = 0; i < step->window_count; i++)
        submission->handles[i] = handle_for(submission, i);
    if (step->manner == FROM_CALLBACK) {
        yoke_future *submitted = then(ready_future(), submit_from_callback, submission);
        yoke_wait(submitted);
        yoke_release(submitted);
    } else if (step->manner == FROM_THREAD || step->manner == FROM_CROWD) {
        submit_from_threads(submission, step->manner == FROM_CROWD ? CROWD_THREADS : 1);
    } else if (step->manner == CANCELLED_HELD && step->action != BROKEN_PROMISE) {
        submit_held_and_cancel(submission);
    } else {
        submit(submission);
    }
    for (int i = 0; i < step->window_count && step->patience % 2; i++)
        if (!step->windows[i].given &&
            submission->handles[i] != submission->run->placed[step->windows[i].matrix].matrix) {
            yoke_drop(submission->handles[i]);
            submission->handles[i] = NULL;
        }
    if (step->manner == CANCELLED_RACING) {
        yoke_wait_for(submission->future, 1e-6 * step->patience);
        yoke_cancel(submission->future);
    } else if (step->manner == WAITED) {
        wait_and_compare(submission->run, step, submission->future);
    } else if (step->manner == RELEASED) {
        yoke_release(submission->future);
        submission->future = NULL;
    }
}

/* `status` is what unwrapping gave. */
static void check_matrix(struct run *run, int step, int matrix, const struct placed *placed,
                         yoke_status status, const struct sticky_errors *errors,
                         const double complex *values)
{
    if (placed->data && !gaps_are_intact(placed))
        mismatch(run, step, "the memory around %c was written", 'A' + matrix);
    if (is_fault(run, status, first_cause(errors).status, yoke_last_message()))
        return;
    if (status != first_cause(errors).status)
        mismatch(run, step, "%c has the mark %d, not %d: %s", 'A' + matrix, status,
                 first_cause(errors).status, status ? yoke_last_message() : "");
    /* An earlier sticky error hides that of a fault. */
    if (placed->data && !(status && run->under_faults))
        compare(run, step, placed,
                (struct window){matrix, .rows = placed->rows, .cols = placed->cols},
                values + offset_of(run->program, matrix, 0));
}

static void write_new_values(yoke_future *ready, void *argument)
{
    (void)ready;
    const struct submission *submission = argument;
    const struct window *windows = submission->step->windows;
    overwrite(&submission->run->placed[windows[0].matrix], windows[1].given);
}

static void run_step(struct run *run, int number)
{
    const struct step *step = &run->program->steps[number];
    struct submission *submission = &run->submissions[number];
    *submission = (struct submission){run, step};
    int which = step->windows[0].matrix;
    yoke_matrix *matrix = run->placed[which].matrix;
    if (step->action < FIRST_WITHOUT_FUTURE) {
        operate(submission);
    } else if (step->action == KEEP || step->action == UNKEEP) {
        yoke_keep(matrix, step->action == KEEP);
    } else if (step->action == CLEAR) {
        yoke_clear(matrix);
    } else if (step->action == TRIM) {
        yoke_trim();
    } else if (step->action == REWRITE) {
        check_matrix(run, number, which, &run->placed[which],
                     yoke_unwrap(yoke_view(matrix, 0, 0, 0, 0)), &step->expected, step->after);
        write_new_values(NULL, submission);
    } else {
        yoke_future *now = ready_future();
        yoke_future *written = then(yoke_after(now, matrix), write_new_values, submission);
        yoke_release(yoke_after(written, matrix));
        yoke_release(written);
        yoke_release(now);
    }
}

static void give_back(struct run *run, int matrix)
{
    struct program *program = run->program;
    struct placed placed = run->placed[matrix];
    const struct sticky_errors *errors = &program->last_errors[matrix];
    if (placed.memory == OWNED && matrix != PIVOTS && !has_error(errors)) {
        placed = place(program, placed.type, BY_COLUMNS, placed.rows, placed.cols,
                       program->first_values);
        yoke_future *copied = yoke_lacpy(YOKE_ALL, run->placed[matrix].matrix, placed.matrix);
        yoke_unwrap(run->placed[matrix].matrix);
        yoke_release(copied);
    }
    check_matrix(run, program->step_count, matrix, &placed, yoke_unwrap(placed.matrix), errors,
                 program->last_values);
    if (placed.memory == PAGE_LOCKED)
        yoke_free(placed.data);
}

static void conclude_step(struct run *run, struct submission *submission)
{
    const struct step *step = submission->step;
    if (submission->future)
        check_future(run, step, submission->future);
    yoke_release(submission->future);
    for (int i = 0; i < step->window_count; i++) {
        const struct window *window = &step->windows[i];
        if (submission->handles[i] != run->placed[window->matrix].matrix)
            yoke_unwrap(submission->handles[i]);
        if (submission->given[i].data)
            compare(run, (int)(step - run->program->steps), &submission->given[i], *window,
                    window->given);
    }
}

struct report execute(struct program *program, bool under_faults)
{
    struct run run = {program, under_faults};
    for (int i = 0; i < MATRICES; i++)
        run.placed[i] = place(program, type_of(program, i), program->memories[i], program->order,
                              program->order, program->first_values + offset_of(program, i, 0));
    for (int i = 0; i < program->step_count; i++)
        run_step(&run, i);
    for (int i = 0; i < program->step_count; i++)
        conclude_step(&run, &run.submissions[i]);
    for (int i = 0; i < MATRICES; i++)
        give_back(&run, i);
    return run.report;
}

/* Each task goes through its columns one by one. */
#include "rows.h"

#include "codelets/common/sequence.h"
#include "entries.h"
#include "runtime/task/tiling.h"

static const char *run_permute(struct kernel_call *call)
{
    const int32_t *order = call->with.state;
    const struct block c = call->c;
    const bool backward = call->with.backward;
    struct sequence s = {.call = call};
    double complex *column = sequence_memory(&s, c.rows * sizeof *column);
    for (int64_t j = 0; column && j < c.cols; j++) {
        for (int64_t i = 0; i < c.rows; i++)
            column[backward ? order[i] : i] = entry_at(c, i, j);
        for (int64_t i = 0; i < c.rows; i++)
            set_entry(c, i, j, column[backward ? i : order[i]]);
    }
    return sequence_end(&s);
}

void permute_rows(struct dag *dag, const int32_t *order, bool backward, struct view c)
{
    static const struct codelet permute = {.name = "permute", .run = run_permute, .kind = ON_CORES};
    const struct parameters with = {.backward = backward, .state = (void *)order};
    FOR_EACH_SPAN (cols, dag, transpose(c))
        task_submit(dag, &permute, &(struct arguments){.c = cols_in(c, cols), .with = with}, 0,
                    false);
}

static const char *run_reverse(struct kernel_call *call)
{
    const struct block c = block_as_stored(call->c);
    const bool across = call->c.transposed;
    for (int64_t j = 0; j < (across ? c.cols / 2 : c.cols); j++)
        for (int64_t i = 0; i < (across ? c.rows : c.rows / 2); i++) {
            const int64_t row = across ? i : c.rows - 1 - i, col = across ? c.cols - 1 - j : j;
            const double complex held = entry_at(c, i, j);
            set_entry(c, i, j, entry_at(c, row, col));
            set_entry(c, row, col, held);
        }
    return NULL;
}

void reverse_rows(struct dag *dag, struct view c)
{
    static const struct codelet reverse = {.name = "permute", .run = run_reverse, .kind = ON_CORES};
    FOR_EACH_SPAN (cols, dag, transpose(c))
        task_submit(dag, &reverse, &(struct arguments){.c = cols_in(c, cols)}, 0, false);
}

static const char *run_divide(struct kernel_call *call)
{
    const struct block divisors = call->a, c = call->c;
    for (int64_t j = 0; j < c.cols; j++)
        for (int64_t i = 0; i < c.rows; i++)
            set_entry(c, i, j, entry_at(c, i, j) / creal(entry_at(divisors, i, 0)));
    return NULL;
}

void divide_rows(struct dag *dag, struct view divisors, struct view c)
{
    static const struct codelet divide = {.name = "divide", .run = run_divide, .kind = ON_CORES};
    if (is_empty(c))
        return;
    FOR_EACH_SPAN (cols, dag, transpose(c))
        task_submit(dag, &divide, &(struct arguments){.a = divisors, .c = cols_in(c, cols)}, 0,
                    false);
}

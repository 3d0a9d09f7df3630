/* Generates a program recipe by recipe, and drops any recipe whose result is not unique. */
#include "draft.h"

#include <stdlib.h>
#include <string.h>

bool one_in(struct author *author, int chances)
{
    return random_below(&author->model, chances) == 0;
}

int some_length(struct author *author)
{
    int order = author->model.program->order;
    return one_in(author, 4) ? order : 1 + random_below(&author->model, order);
}

static double complex some_value(struct author *author, yoke_type type)
{
    if (is_integer(type))
        return 1;
    double real = random_fraction(&author->model);
    return CMPLX(real, is_complex(type) ? random_fraction(&author->model) : 0);
}

double complex some_number(struct author *author)
{
    return some_value(author, author->model.program->type);
}

static struct window placed_in(struct author *author, int matrix, int rows, int cols)
{
    int order = author->model.program->order, row = random_below(&author->model, order - rows + 1);
    return (struct window){matrix, row,  random_below(&author->model, order - cols + 1),
                           rows,   cols, .access = YOKE_READ};
}

struct window some_column_of(struct author *author, int matrix, int rows)
{
    return placed_in(author, matrix, rows, 1);
}

struct window some_window(struct author *author, int rows, int cols)
{
    struct window window;
    bool clashes;
    do {
        window = placed_in(author, random_below(&author->model, GENERAL_MATRICES), rows, cols);
        clashes = false;
        for (int i = 0; i < author->taken_count; i++)
            clashes |= windows_overlap(&window, &author->taken[i]);
    } while (clashes && !one_in(author, 40));
    return author->taken[author->taken_count++] = window;
}

struct window some_window_for(struct author *author, yoke_trans trans, int rows, int cols)
{
    return some_window(author, trans == YOKE_NO_TRANS ? rows : cols,
                       trans == YOKE_NO_TRANS ? cols : rows);
}

struct window whole_matrix(const struct author *author, int matrix)
{
    int order = author->model.program->order;
    return (struct window){matrix, .rows = order, .cols = order, .access = YOKE_READ};
}

struct window given_window(struct author *author, yoke_type type, int rows, int cols, double scale)
{
    struct program *program = author->model.program;
    int64_t count = (int64_t)rows * cols * program->items;
    double complex *values = program_memory(program, count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float complex)(scale * some_value(author, type));
    return (struct window){.rows = rows, .cols = cols, .access = YOKE_READ, .given = values};
}

static enum manner some_manner(struct author *author)
{
    static const enum manner often[] = {CHECKED_AT_END, CHECKED_AT_END, RELEASED};
    enum manner manner = one_in(author, 5) ? (enum manner)random_below(&author->model, MANNERS)
                                           : often[random_below(&author->model, COUNT_OF(often))];
    return manner == FROM_CROWD || (author->plain && manner > WAITED) ? WAITED : manner;
}

struct step draft(struct author *author, int action)
{
    struct model *model = &author->model;
    static const yoke_norm norms[] = {YOKE_ONE_NORM, YOKE_FROBENIUS_NORM, YOKE_INF_NORM,
                                      YOKE_MAX_NORM};
    struct step step = {action, some_manner(author), .trans_b = YOKE_NO_TRANS, .alpha = 1};
    step.side = YOKE_LEFT + random_below(model, 2);
    step.uplo = YOKE_UPPER + random_below(model, 2);
    step.trans = YOKE_NO_TRANS + random_below(model, 3);
    step.diag = YOKE_NON_UNIT + random_below(model, 2);
    step.norm = norms[random_below(model, COUNT_OF(norms))];
    step.job = YOKE_NO_VECTORS + random_below(model, 2);
    step.tile = one_in(author, 12) ? 0 : author->smallest_tile + random_below(model, 6);
    step.patience = random_below(model, 1 << random_below(model, 12));
    step.on_cores = one_in(author, 5);
    return step;
}

void emit(struct author *author, struct step step, const struct window windows[], int count)
{
    struct program *program = author->model.program;
    if (author->model.unfit)
        return;
    memcpy(step.windows, windows, count * sizeof *windows);
    step.window_count = count;
    if (step.action == PREFETCH &&
        step.manner >= CANCELLED_HELD) /* an operation that only reads cannot be delayed */
        step.manner = RELEASED;
    program->steps[program->step_count] = step;
    model_step(&author->model, &program->steps[program->step_count], program->step_count);
    program->step_count++;
    for (int i = 0; step.manner == CANCELLED_RACING && i < count; i++)
        if (step.action < FIRST_WITHOUT_FUTURE && is_output(&windows[i]))
            EMIT(author, draft(author, CLEAR), READ(windows[i]));
}

static void choose_matrices(struct author *author)
{
    struct model *model = &author->model;
    struct program *program = model->program;
    bool large = !author->plain && program->seed % 100 >= 98; /* so that tiles are staged */
    program->type = YOKE_F32 + random_below(model, 4);
    program->pivot_type = YOKE_I32 + random_below(model, 2);
    program->order = large ? 200 + random_below(model, 60) : 2 + random_below(model, 23);
    program->items = large || !one_in(author, 4) ? 1 : 2 + random_below(model, MAX_ITEMS - 1);
    author->smallest_tile = large ? 95 : 1 + program->order / 6;
    int64_t tile = author->smallest_tile + 5;
    int64_t tile_bytes = round_up(tile, 32) * tile * element_bytes(program->type);
    program->device_memory = one_in(author, 2) ? (20 + random_below(model, 20)) * tile_bytes : 0;
    for (int matrix = 0; matrix < MATRICES; matrix++)
        program->memories[matrix] = random_below(model, MEMORIES);

    program->first_values = program_memory(program, value_count(program) * sizeof(double complex));
    for (int64_t i = 0; i < value_count(program); i++) {
        int matrix = (int)(i / offset_of(program, 1, 0));
        if (program->memories[matrix] != OWNED)
            program->first_values[i] = some_value(author, type_of(program, matrix));
    }
}

struct program *program_new(uint64_t seed, bool plain)
{
    struct program *program = memory_or_abort(sizeof *program);
    *program = (struct program){.seed = seed};
    struct author author = {{program, .random = seed << 32}, plain};
    choose_matrices(&author);
    struct model *model = &author.model;
    size_t bytes = value_count(program) * sizeof(double complex);
    size_t spare_column = program->order * sizeof(double complex); /* OpenBLAS's zgemv reads it */
    model->values[EXACT] = program->last_values =
        program_memory(program, COPIES * bytes + spare_column);
    model->values[TWIN] = model->values[EXACT] + value_count(program);
    for (int copy = 0; copy < COPIES; copy++)
        memcpy(model->values[copy], program->first_values, bytes);

    void *values_before = memory_or_abort(COPIES * bytes);
    int wanted = plain ? 6 : program->order > 100 ? 16 : MAX_STEPS - MOST_STEPS_A_RECIPE;
    while (program->step_count < wanted) {
        struct model before = *model;
        int steps_before = program->step_count;
        memcpy(values_before, model->values[EXACT], COPIES * bytes);
        author.taken_count = 0;
        some_recipe(&author);
        model_judge(model);
        if (!model->unfit)
            continue;
        before.random = model->random;
        *model = before;
        program->step_count = steps_before;
        memcpy(model->values[EXACT], values_before, COPIES * bytes);
    }
    free(values_before);
    memcpy(program->last_errors, model->errors, sizeof model->errors);
    return program;
}

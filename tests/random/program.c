/* A program's memory, and its listing. */
#include "program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct allocation {
    struct allocation *next;
    max_align_t bytes[];
};

void *memory_or_abort(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        abort();
    return memory;
}

void *program_memory(struct program *program, size_t bytes)
{
    struct allocation *allocation = memory_or_abort(sizeof *allocation + bytes);
    allocation->next = program->allocations;
    program->allocations = allocation;
    return memset(allocation->bytes, 0, bytes);
}

void program_free(struct program *program)
{
    while (program->allocations) {
        struct allocation *next = program->allocations->next;
        free(program->allocations);
        program->allocations = next;
    }
    free(program);
}

#define AS_TEXT(name) #name,

static void print_step(const struct step *step, int number)
{
    static const char *const actions[] = {
#define ROUTINE(ID, ...) #ID,
#include "routines/table.def"
        OTHER_ACTIONS(AS_TEXT)};
    static const char *const manners[] = {
        "",          "released",   "waited",          "from a callback",
        "by thread", "by a crowd", "held, cancelled", "cancelled"};
    printf("%3d %s", number, actions[step->action]);
    for (const struct window *w = step->windows; w < step->windows + step->window_count; w++)
        printf(" %s%c[%d+%d, %d+%d]", is_output(w) ? "->" : "", w->given ? '*' : 'A' + w->matrix,
               w->row, w->rows, w->col, w->cols);
    printf("; %c%c%c%c%c, beta %.2g, tile %d%s; %s; status %d\n", "LR"[step->side - YOKE_LEFT],
           "ULA"[step->uplo - YOKE_UPPER], "NTC"[step->trans - YOKE_NO_TRANS],
           "NTC"[step->trans_b - YOKE_NO_TRANS], "NU"[step->diag - YOKE_NON_UNIT],
           creal(step->beta), step -> tile, step -> on_cores ? " on the cores" : "",
           manners[step->manner], step->expected.whole.status);
}

void program_print(const struct program *program)
{
    static const char *const memories[] = {"by columns", "by rows", "page-locked", "by pointers",
                                           "owned"};
    printf("seed %" PRIu64 ": %s, order %d, %d items, cap %" PRId64, program->seed,
           type_name(program->type), program->order, program->items, program->device_memory);
    for (int i = 0; i < MATRICES; i++)
        printf("; %c %s", 'A' + i, memories[program->memories[i]]);
    putchar('\n');
    for (int i = 0; i < program->step_count; i++)
        print_step(&program->steps[i], i);
}

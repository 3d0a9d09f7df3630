/* Logs each call. Each line is one write, and takes no lock that the program could be holding. */
#include "verbose.h"

#include "operation.h"
#include "runtime/base/types.h"
#include "runtime/matrix/tile_grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool is_on;

bool verbose_switch(bool on)
{
    is_on = on;
    return true;
}

/* Only with a plan is its storage sure to be there. */
static void print_operand(FILE *text, const struct operand *operand, bool planned)
{
    const struct storage *storage = operand->view.storage;
    fprintf(text, ", %s %" PRId64 " x %" PRId64, operand->name, operand->view.rows,
            operand->view.cols);
    if (planned && storage->form == DENSE) {
        struct shape tile = grid_tile_seen(operand->view);
        fprintf(text, " in tiles of %" PRId64 " x %" PRId64, tile.rows, tile.cols);
    } else if (planned) {
        fprintf(text, " in %" PRId64 " chunks", storage->grid->chunks.count);
    }
}

static void log_line(const struct operation *op, bool planned, const char *words, const char *more)
{
    const struct request *request = &op->request;
    char *line;
    size_t length;
    FILE *text = open_memstream(&line, &length);
    if (!text)
        return;
    fprintf(text, "yoke: #%" PRIu64 " %s", op->order, without_prefix(request->function));
    if (request->type)
        fprintf(text, " %s", type_name(request->type));
    if (*request->region.text)
        fprintf(text, " [%s]", request->region.text);
    if (planned && item_count(request) != 1)
        fprintf(text, ", %" PRId64 " items", item_count(request));
    for (int i = 0; i < request->operand_count; i++)
        print_operand(text, &request->operands[i], planned);
    fprintf(text, ": %s%s\n", words, more);
    if (fclose(text) == 0)
        (void)!write(STDERR_FILENO, line, length);
    free(line);
}

void verbose_note_planned(const struct operation *op)
{
    static const char *const routes[] = {
        [ON_CPU] = "the cores", [ON_GPU] = "the GPU", [ON_BOTH] = "the cores and the GPU"};
    if (is_on)
        log_line(op, true, "on ",
                 op->plan.is_direct ? "the GPU, without StarPU" : routes[op->plan.route]);
}

void verbose_note_fallback(const struct operation *op, const char *error)
{
    if (is_on)
        log_line(op, false, "a task left the GPU for the cores: ", error);
}

void verbose_note_finished(const struct operation *op, const struct failure *failure)
{
    if (!is_on || !is_a_call(&op->request))
        return;
    if (failure)
        log_line(op, false,
                 op->skipped ? "skipped, since an input failed: " : "failed: ", failure->reason);
    else if (!op->plan.admitted)
        log_line(op, false, "nothing to compute", "");
}

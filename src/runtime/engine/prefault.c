/* Touches a new output's pages early. Otherwise the staging threads would take each fault in the
 * middle of a download, and the uploads would wait for them. */
#include "planner.h"

#include "runtime/base/types.h"
#include "runtime/machine/resources.h"
#include "runtime/machine/threads.h"
#include "runtime/matrix/dirty.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STRETCH = 4 << 20, WORTH_THREADS = 8 * STRETCH, SAMPLES = 8 };
enum { MAX_HELPERS = 4 }; /* more take the cores from the first uploads, and gain nothing */

struct output {
    struct operation *op;
    struct address_range range;
    struct dirty part; /* that the operation writes, counted from the range's start */
    int64_t element_bytes;
    _Atomic int64_t next_run;
    atomic_int users;
};

static bool looks_fresh(const struct address_range *range)
{
    for (int64_t i = 1; i < SAMPLES; i++) {
        char *sample = range_run(range, range->runs * i / SAMPLES) + range->run_bytes * i / SAMPLES;
        unsigned char resident;
        if (mincore(sample - (uintptr_t)sample % getpagesize(), 1, &resident) == 0 &&
            !(resident & 1))
            return true;
    }
    return false;
}

static void leave(struct output *output)
{
    if (--output->users > 0)
        return;
    operation_task_ended(output->op, false);
    free(output);
}

/* An atomic write that changes nothing cannot undo a download. MADV_POPULATE_WRITE would be
 * simpler, but holds a lock that every mmap in the process waits for. */
static void *touch(void *shared)
{
    struct output *output = shared;
    const struct address_range *range = &output->range;
    const int64_t page = getpagesize(), step = divide_up(STRETCH, range->run_bytes);
    for (int64_t first; (first = atomic_fetch_add(&output->next_run, step)) < range->runs;)
        for (int64_t run = first; run < smaller(first + step, range->runs); run++) {
            struct span rows = dirty_rows_in(&output->part, run);
            for (int64_t at = rows.first * output->element_bytes;
                 at < rows.end * output->element_bytes && !output->op->failed; at += page)
                atomic_fetch_or((volatile atomic_char *)range_run(range, run) + at, 0);
        }
    leave(output);
    return NULL;
}

static void fault_in(struct operation *op, struct view view, yoke_uplo part)
{
    const struct storage *storage = view.storage;
    struct address_range range = range_under(view);
    if (storage->owned || storage->on_device || storage->form != DENSE ||
        range.run_bytes * range.runs < WORTH_THREADS || !looks_fresh(&range))
        return;
    struct output *output = malloc(sizeof *output);
    if (!output)
        return;
    view.stored_row = view.stored_col = 0;
    *output = (struct output){op, range, dirty_part(view, (struct parameters){.part = part}),
                              element_bytes(storage->type), .users = 1};
    operation_task_added(op, false);
    for (int64_t i = smaller(divide_up(allowed_staging_threads(), 4), MAX_HELPERS); i > 0; i--) {
        output->users++;
        if (!thread_start("yoke-pages", touch, output))
            output->users--;
    }
    leave(output);
} // NOLINT(clang-analyzer-unix.Malloc): the last to leave frees it

/* A routine's triangle is that of its output c, and the lower one unless it says otherwise. */
void prefault_outputs(struct operation *op)
{
    const struct request *request = &op->request;
    const yoke_uplo part = request->arguments.with.part;
    for (const struct operand *each = request->operands;
         each < request->operands + request->operand_count; each++)
        if (!each->reads && !each->partly)
            fault_in(op, each->view, YOKE_ALL);
        else if (!each->reads && !request->user_task)
            fault_in(op, request->arguments.c, part ? part : YOKE_LOWER);
}

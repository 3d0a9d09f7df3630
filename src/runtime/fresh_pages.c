/* Otherwise the staging threads would take each fault in the middle of a download, and the uploads
 * would wait for them. */
#include "fresh_pages.h"

#include "engine.h"
#include "operation.h"
#include "storage.h"
#include "threads.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STRETCH = 4 << 20, WORTH_THREADS = 8 * STRETCH, MAX_HELPERS = 8, SAMPLES = 8 };

struct range {
    struct operation *op;
    char *start;
    int64_t bytes;
    _Atomic int64_t next;
    atomic_int users;
};

static bool looks_fresh(char *start, int64_t bytes)
{
    const int64_t page = getpagesize();
    for (int64_t i = 1; i < SAMPLES; i++) {
        unsigned char resident;
        if (mincore(start + bytes / page * i / SAMPLES * page, 1, &resident) == 0 &&
            !(resident & 1))
            return true;
    }
    return false;
}

static void leave(struct range *range)
{
    if (--range->users > 0)
        return;
    operation_task_ended(range->op, false);
    free(range);
}

/* Linux before 5.14 refuses the advice. */
static void *populate(void *shared)
{
    struct range *range = shared;
    for (int64_t at; (at = atomic_fetch_add(&range->next, STRETCH)) < range->bytes;)
        if (range->op->failed ||
            madvise(range->start + at, smaller(STRETCH, range->bytes - at), MADV_POPULATE_WRITE))
            break;
    leave(range);
    return NULL;
}

static void fault_in(struct operation *op, struct view output)
{
    const struct storage *storage = output.storage;
    struct view stored = as_stored(output);
    /* The gaps between short columns are not Yoke's to fill. */
    if (storage->owned || is_empty(output) || stored.rows < storage->ld - storage->ld / 8)
        return;
    char *first = storage->data + stored.stored_col * storage->region.pitch;
    char *start = first + -(uintptr_t)first % getpagesize();
    int64_t bytes = (stored.cols - 1) * storage->region.pitch + storage->region.run_bytes;
    bytes -= start - first;
    struct range *range =
        bytes >= WORTH_THREADS && looks_fresh(start, bytes) ? malloc(sizeof *range) : NULL;
    if (!range)
        return;
    *range = (struct range){op, start, bytes, .users = 1};
    operation_task_added(op, false);
    for (int64_t i = smaller(divide_up(engine.staging_threads, 2), MAX_HELPERS); i > 0; i--) {
        range->users++;
        if (!thread_start("yoke-pages", populate, range))
            range->users--;
    }
    leave(range);
}

void fresh_pages_fault_in(struct operation *op)
{
    for (int i = 0; i < op->request.operand_count; i++)
        if (!op->request.operands[i].reads)
            fault_in(op, op->request.operands[i].view);
}

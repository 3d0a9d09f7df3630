/* A core stages a piece in about 40 microseconds, and often waits as long for the bus. So a stretch
 * spans short pauses, and says how much of it was work. */
#include "stretches.h"

#include "runtime/base/base.h"
#include "runtime/base/fork.h"
#include "trace.h"

#include <pthread.h>
#include <string.h>

enum { LONGEST_PAUSE = 500000, LONGEST_STRETCH = 5000000 }; /* nanoseconds */

struct stretch {
    int64_t start, end, busy, bytes; /* no start if there is none */
};

/* A lock for each, so that no staging thread waits while another thread writes the trace. */
static struct core {
    _Alignas(64) pthread_mutex_t lock;
    struct stretch open[FEEDINGS];
} cores[MAX_CPU_WORKERS];

IN_FORKED_CHILD(forget_stretches)
{
    memset(cores, 0, sizeof cores);
}

static void write_stretch(int core, enum feeding kind, struct stretch stretch)
{
    if (stretch.start)
        trace_add(&(struct event){.name = feeding_names[kind],
                                  .category = feeding_names[kind],
                                  .lane = CORE_LANES + core,
                                  .busy = larger(1, stretch.busy),
                                  .bytes = (double)stretch.bytes},
                  stretch.start, stretch.end);
}

void stretches_add(int core, enum feeding kind, int64_t start, int64_t end, int64_t bytes)
{
    struct stretch *open = &cores[core].open[kind], ended = {0};
    pthread_mutex_lock(&cores[core].lock);
    if (!open->start || start - open->end > LONGEST_PAUSE || end - open->start > LONGEST_STRETCH) {
        ended = *open;
        *open = (struct stretch){.start = start};
    }
    *open = (struct stretch){smaller(open->start, start), larger(open->end, end),
                             open->busy + end - start, open->bytes + bytes};
    pthread_mutex_unlock(&cores[core].lock);
    write_stretch(core, kind, ended);
}

void stretches_end(void)
{
    for (int core = 0; core < COUNT_OF(cores); core++)
        for (enum feeding kind = 0; kind < FEEDINGS; kind++) {
            pthread_mutex_lock(&cores[core].lock);
            const struct stretch ended = cores[core].open[kind];
            cores[core].open[kind] = (struct stretch){0};
            pthread_mutex_unlock(&cores[core].lock);
            write_stretch(core, kind, ended);
        }
}

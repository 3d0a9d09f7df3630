/* A bar outlives its region, since the operations may. It is made for the first of them. */
#include "regions.h"

#include "fxt_trace.h"
#include "runtime/base/base.h"
#include "trace.h"

#include <stdatomic.h>
#include <stdlib.h>

struct region_bar {
    struct label label;
    struct region_bar *outer;
    atomic_int holders;          /* the thread, the operations, and the bars within */
    _Atomic int64_t first, last; /* the operations' times, or 0 */
    int64_t begun_at, ended_at;  /* the thread's */
};

static _Thread_local int64_t depth;
static _Thread_local struct region {
    struct label label;
    int64_t begun_at;
    struct region_bar *bar;
} regions[DEEPEST_REGION];

static void write_bar(const struct label *label, int64_t start, int64_t end)
{
    if (trace_is_on())
        trace_add_label("region", label, 0, start, end);
}

static void release(struct region_bar *bar)
{
    while (bar && --bar->holders == 0) {
        struct region_bar *outer = bar->outer;
        write_bar(&bar->label, bar->first ? bar->first : bar->begun_at,
                  bar->first ? bar->last : bar->ended_at);
        free(bar);
        bar = outer;
    }
}

bool region_begin(const struct label *label)
{
    if (++depth > DEEPEST_REGION)
        return false;
    regions[depth - 1] = (struct region){*label, nanoseconds_now(), NULL};
    fxt_trace_mark(label, "(region) begins");
    return true;
}

bool region_end(void)
{
    if (depth == 0)
        return false;
    if (--depth >= DEEPEST_REGION)
        return true;
    const struct region *region = &regions[depth];
    const int64_t now = nanoseconds_now();
    fxt_trace_mark_end(&region->label, "region", now - region->begun_at);
    if (region->bar) {
        region->bar->ended_at = now;
        release(region->bar);
    } else {
        write_bar(&region->label, region->begun_at, now);
    }
    return true;
}

struct label current_region(void)
{
    return depth > 0 ? regions[smaller(depth, DEEPEST_REGION) - 1].label : (struct label){""};
}

struct region_bar *region_bar_join(void)
{
    struct region_bar *bar = NULL;
    for (int i = 0; trace_is_on() && i < smaller(depth, DEEPEST_REGION); i++) {
        struct region *region = &regions[i];
        if (!region->bar) {
            if (!(region->bar = malloc(sizeof *bar)))
                break;
            *region->bar = (struct region_bar){region->label, bar, 1, .begun_at = region->begun_at};
            if (bar)
                bar->holders++;
        }
        bar = region->bar;
    }
    if (bar)
        bar->holders++;
    return bar;
}

void region_bar_note_under_way(struct region_bar *bar)
{
    if (!bar || bar->first)
        return;
    for (int64_t now = nanoseconds_now(); bar; bar = bar->outer)
        atomic_compare_exchange_strong(&bar->first, &(int64_t){0}, now);
}

/* Operations finish under order_lock, so the times only grow. */
void region_bar_leave(struct region_bar *bar)
{
    const int64_t now = bar ? nanoseconds_now() : 0;
    for (struct region_bar *each = bar; each; each = each->outer)
        each->last = now;
    release(bar);
}

/* Adds up overlapping intervals. The ends of intervals are kept until there is no room, and then
 * the older half is swept. */
#include "overlap.h"

#include "runtime/base/base.h"

#include <stdlib.h>
#include <string.h>

static int by_time(const void *a, const void *b)
{
    int64_t first = ((const struct edge *)a)->time, second = ((const struct edge *)b)->time;
    return (first > second) - (first < second);
}

static void sweep(struct overlap *c, int count)
{
    qsort(c->edges, c->edge_count, sizeof *c->edges, by_time);
    for (const struct edge *edge = c->edges; edge < c->edges + count; edge++) {
        unsigned set = 0;
        for (int i = 0; i < ACTIVITIES; i++)
            set |= (unsigned)(c->under_way[i] > 0) << i;
        c->nanoseconds[set] += larger(0, edge->time - c->swept_to);
        c->swept_to = larger(c->swept_to, edge->time);
        c->under_way[edge->activity] += edge->change;
    }
    c->edge_count -= count;
    memmove(c->edges, c->edges + count, c->edge_count * sizeof *c->edges);
}

void overlap_add(struct overlap *overlap, int activity, int64_t start, int64_t end)
{
    if (overlap->edge_count + 2 > OVERLAP_EDGES)
        sweep(overlap, OVERLAP_EDGES / 2);
    overlap->edges[overlap->edge_count++] = (struct edge){start, activity, 1};
    overlap->edges[overlap->edge_count++] = (struct edge){end, activity, -1};
}

double overlap_seconds(struct overlap *overlap, unsigned set, unsigned other_set)
{
    sweep(overlap, overlap->edge_count);
    int64_t sum = 0;
    for (unsigned going_on = 1; going_on < 1 << ACTIVITIES; going_on++)
        sum += (going_on & set) && (going_on & other_set) ? overlap->nanoseconds[going_on] : 0;
    return 1e-9 * (double)sum;
}

/* For how long some activities went on, alone and together, in bounded memory. */
#pragma once

#include <stdint.h>

enum { ACTIVITIES = 3, OVERLAP_EDGES = 8192 };

/* Starts as zeros. */
struct overlap {
    int64_t swept_to, nanoseconds[1 << ACTIVITIES]; /* with just that set of them going on */
    int under_way[ACTIVITIES], edge_count;
    struct edge {
        int64_t time;
        int activity, change;
    } edges[OVERLAP_EDGES];
};

/* Intervals may overlap, and come in any order. One that is thousands late loses its start. */
void overlap_add(struct overlap *overlap, int activity, int64_t start, int64_t end);

/* The time with any activity of the first set going on, and any of the second too. Intervals that
 * are added afterwards count only from the latest end so far, so ask a copy. */
double overlap_seconds(struct overlap *overlap, unsigned set, unsigned other_set);

/* Row swaps in a column of tiles that several ranks hold. */
#ifndef YOKE_SWAPS_H
#define YOKE_SWAPS_H

#include "spread.h"

/* A rank's workspace for the swaps in one matrix. */
struct swaps {
    struct view trays; /* for rows on their way: a tile for each other line, in several columns */
    struct view lists; /* columns of pivots, as this rank makes the swaps */
    int64_t trays_used, lists_used;
    int64_t *rows_in_tray; /* for each seat, once the latest list's task has run */
    struct listed {        /* what the latest list was made from */
        const struct storage *pivots;
        int64_t row, col, count, first, top, start, rows;
    } listed;
};

/* Without memory it fails `dag`. */
void swaps_open(struct dag *dag, struct swaps *swaps, struct spread *matrix);

/* What submit_laswp asks for, on stand-ins. */
void swaps_make(struct dag *dag, struct swaps *swaps, const struct arguments *step);

#endif

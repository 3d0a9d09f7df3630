/* Row swaps in a column of tiles that spans several ranks. */
#pragma once

#include "proxy.h"

/* A rank's workspace for the swaps in one matrix. */
struct swaps {
    struct view
        buffers;       /* for rows in transit: a tile for each other grid row, in several columns */
    struct view lists; /* columns of pivots, as local row indices */
    int64_t buffers_used, lists_used;
    int64_t *rows_in_buffer; /* for each rank of the column, once the latest list's task has run */
    struct listed {          /* what the latest list was made from */
        const struct storage *pivots;
        int64_t row, col, count, first, top, start, rows;
    } listed;
};

/* Without memory it fails `dag`. */
void swaps_open(struct dag *dag, struct swaps *swaps, struct proxy *matrix);

/* Carries out submit_laswp on proxies. */
void swaps_make(struct dag *dag, struct swaps *swaps, const struct arguments *args);

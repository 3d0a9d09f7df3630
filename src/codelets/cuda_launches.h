/* Yoke's own CUDA kernels. Each queues its work and returns NULL, or CUDA's words for an error. */
#ifndef YOKE_CUDA_LAUNCHES_H
#define YOKE_CUDA_LAUNCHES_H

#include "elements.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- cuda_elementwise.cu ---- */

const char *launch_update(struct elementwise e, void *stream);
const char *launch_fold(struct elementwise e, void *stream);
const char *launch_map(struct elementwise e, void *stream);
const char *launch_scan(struct elementwise e, struct verdict *verdict, void *stream);
const char *launch_pass_info(const int *solver_info, struct verdict *verdict, void *stream);

/* ---- cuda_swaps.cu ---- */

/* A row in memory. The step between its elements is in elements. */
struct row_address {
    char *first;
    int64_t step;
};

/* n swaps come to 2 n moves that can all be made at once. */
struct move {
    struct row_address from, to;
};

/* As many pieces of a block as a kernel's arguments can hold. */
enum { PIECES_AT_ONCE = 64 };
struct pieces {
    int count;
    struct piece {
        struct row_address top;
        int64_t down; /* in bytes */
        int64_t first_row, end_row;
    } of[PIECES_AT_ONCE];
};

/* Fills in the addresses of the rows that lie in these pieces. */
const char *launch_find_moves(struct elementwise pivots, bool backward, const struct pieces *pieces,
                              struct move *moves, void *stream);

/* `teams` blocks each take `band` columns at a time, and hold them in their part of `held`. */
struct moves {
    const struct move *list;
    int64_t count, cols, element_bytes;
    int teams, band;
    void *held;
};

const char *launch_moves(struct moves moves, void *stream);

/* ---- cuda_lu_strip.cu and cuda_qr_strip.cu ---- */

enum { STRIP = 32, STRIP_BOARD_BYTES = 288 << 10 };

/* Up to STRIP columns of a panel, from its diagonal down. */
struct strip {
    yoke_type type;
    void *panel;
    int64_t ld;
    int rows, cols; /* of the panel */
    int first, width;
    void *board; /* workspace */

    int *pivots; /* for LU: the panel's. Without them it is signed_lu. */

    void *r, *t; /* for QR: squares as wide as the panel */
    int64_t ldr, ldt;
};

/* It makes its swaps in the rest of the panel too. */
const char *launch_lu_strip(struct strip strip, void *stream);

/* It leaves the strip's columns of the panel as V, with its ones and zeros, and moves R to r. */
const char *launch_qr_strip(struct strip strip, void *stream);

#ifdef __cplusplus
}
#endif
#endif

/* Yoke's CUDA kernels. Each launch is asynchronous, and returns NULL or CUDA's error string. */
#pragma once

#include "codelets/common/band_matrix.h"
#include "codelets/common/combination.h"
#include "codelets/common/elimination.h"
#include "codelets/common/merge.h"
#include "codelets/common/residues.h"
#include "codelets/common/substitution.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- elementwise.cu ---- */

const char *launch_update(struct elementwise e, void *stream);
const char *launch_fold(struct elementwise e, void *stream);
const char *launch_map(struct elementwise e, void *stream);
const char *launch_scan(struct elementwise e, struct kernel_info *info, void *stream);
const char *launch_pass_info(const int *solver_info, struct kernel_info *infos, int64_t count,
                             void *stream);
const char *launch_pointers(void **list, char *first, int64_t step, int64_t count, void *stream);

/* Every type is a whole number of words. */
struct word_copy {
    const uint32_t *from;
    uint32_t *to;
    int64_t rows, cols, count, from_ld, to_ld, from_stride, to_stride;
};

const char *launch_copy(struct word_copy copy, void *stream);

/* ---- combine.cu ---- */

const char *launch_combine(struct combination all, void *stream);
const char *launch_sum(struct combination all, void *stream);

/* ---- swaps.cu ---- */

/* A row in memory. The step between its elements is in elements. */
struct row_address {
    char *first;
    int64_t step;
};

/* n sequential swaps equal 2 n independent moves. */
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

/* `teams` thread blocks each move `band` columns at a time, through their part of `held`. */
struct moves {
    const struct move *list;
    int64_t count, cols, element_bytes;
    int teams, band;
    void *held;
};

const char *launch_moves(struct moves moves, void *stream);

/* ---- lu_strip.cu and qr_strip.cu ---- */

enum { STRIP = 32, STRIP_BOARD_BYTES = 592 << 10 };

/* Up to STRIP columns of a panel, from its diagonal down. */
struct strip {
    yoke_type type;
    void *panel;
    int64_t ld;
    int rows, cols; /* of the panel */
    int first, width;
    void *board; /* device memory through which the thread blocks communicate */

    int *pivots;    /* for LU: the panel's. Without them it is signed_lu. */
    int solved_end; /* later columns up to here get their rows of U */

    void *r, *t; /* for QR: squares as wide as the panel */
    int64_t ldr, ldt;
};

/* A panel's strips are launched in order, and share one `board`. */
typedef const char *strip_launch(struct strip strip, void *stream);

/* It makes its swaps in the rest of the panel too. */
strip_launch launch_lu_strip;

/* It leaves the strip's columns of the panel as V, with its ones and zeros, and moves R to r. */
strip_launch launch_qr_strip;

/* ---- substitution.cu and trsv.cu ---- */

/* The largest order, and in CF64 half of it. */
enum { MOST_SUBSTITUTED = 256 };

/* Whether a warp is best given one right-hand side, rather than several. */
static inline bool has_few_sides(int64_t sides, int64_t count)
{
    enum { AT_ONCE = 1024 };
    return sides <= 2 || sides * count <= AT_ONCE;
}

const char *launch_substitution(struct substitution s, void *stream);
const char *launch_trsv(struct substitution s, void *stream);

/* ---- small_panels.cu ---- */

/* The items of a batch; both distances are in elements. */
struct strided {
    void *data;
    int64_t ld, stride;
};

enum { MOST_SMALL_COLUMNS = 256 };

/* Panels that are not wide. With `original`, they have been factored already, and only those whose
 * pivots are extreme are factored again from that. */
struct small_panels {
    yoke_type type;
    int count, rows, cols;
    struct strided panel, original;
    struct strided result; /* the pivots in I32, or T */
};

const char *launch_small_lu(struct small_panels panels, void *stream);
const char *launch_small_qr(struct small_panels panels, void *stream);

struct item_swaps {
    struct elementwise pivots; /* its c is what they apply to */
    int64_t rows, cols, down, across;
    bool backward;
};

const char *launch_item_swaps(struct item_swaps swaps, void *stream);

/* ---- sort.cu ---- */

/* Each value has its vector in a column of one square, and for an SVD in a row of another. */
struct spectra {
    yoke_type type, value_type;
    int count, order;
    struct strided values, columns, rows;
    bool descending;
};

const char *launch_sort(struct spectra all, void *stream);

/* ---- elimination.cu ---- */

const char *launch_eliminate(struct elimination e, void *stream);

/* ---- residues.cu ---- */

const char *launch_residue_step(const struct residue_work *w, void *stream);

/* ---- chase.cu ---- */

enum { COUNTERS_APART = 32 };

struct chase {
    struct band_matrix band;
    int64_t first; /* of the sweeps */
    int count;
    struct kept_reflectors {
        void *data; /* as for submit_chase, or NULL */
        int64_t ld;
    } left, right;
    int *counters; /* zeros: of the sweeps begun, and of each one's steps */
};

const char *launch_chase(struct chase all, void *stream);

/* ---- merges.cu ---- */

const char *launch_solve_merge(struct merge m, struct kernel_info *info, void *stream);
const char *launch_form_merge(struct merge_columns all, void *stream);

/* ---- sweeps.cu ---- */

/* A bundle has V in column-major squares, and then Y by rows. */
enum {
    BUNDLE_SIDE = 8,
    BUNDLE_ROWS = REAL_ROWS_IN_BAND + BUNDLE_SIDE,
    BUNDLE_SIZE = 2 * BUNDLE_ROWS * BUNDLE_SIDE,
    STEPS_IN_RUN = 8,
};

struct sweeps {
    yoke_type type;
    int steps, groups, vectors;
    const void *reflectors; /* with no gaps */
    double *bundles, *x;
    int64_t ld; /* of x, in doubles */
};

/* Groups that can go side by side. Each takes the run after that of the group before it. */
struct wave {
    int first_group, first_run, groups;
};

const char *launch_form_bundles(struct sweeps all, void *stream);
const char *launch_apply_bundles(struct sweeps all, struct wave wave, void *stream);

/* ---- gemv.cu ---- */

enum { GEMV_TERMS_ACROSS = 128, GEMV_TERMS_ALONG = 4096 };

static inline int gemv_terms_in_a_sum(bool transposed)
{
    return transposed ? GEMV_TERMS_ALONG : GEMV_TERMS_ACROSS;
}

struct gemv_piece {
    const void *a, *x;
    int64_t ld, x_step, sums_at;
    int outputs, terms;
};

/* `sums` has a column of outputs for each part of the terms. */
struct gemv_terms {
    yoke_type type;
    bool transposed, conjugated;
    void *sums;
    int64_t outputs;
    int count;
    struct gemv_piece of[PIECES_AT_ONCE];
};

struct gemv_output {
    void *y;
    int64_t step, first, count;
};

struct gemv_totals {
    yoke_type type;
    struct number alpha, beta;
    void *sums;
    int64_t outputs, parts;
    int count;
    struct gemv_output of[PIECES_AT_ONCE];
};

const char *launch_gemv_terms(const struct gemv_terms *all, void *stream);
const char *launch_gemv_totals(const struct gemv_totals *all, void *stream);

#ifdef __cplusplus
}
#endif

/* gemm, symm and the rank updates: every tile of the result is a sum over k. */
#include "algorithms.h"

#include "codelets/tile/tile_blas.h"
#include "parts.h"

#include <complex.h>
#include <math.h>

/* With this many tiles a side, one k's arithmetic takes as long as uploading its inputs. */
enum { CORNER = 5 };

struct product {
    struct dag *dag;
    struct tiled a, b, c;
    struct parameters with;
    bool lower_only;
    void (*add_term)(const struct product *p, int64_t i, int64_t j, int64_t k, yoke_scalar beta);
};

static void add_terms(const struct product *p, int64_t i, int64_t j, int64_t first, int64_t end)
{
    for (int64_t k = first; k < end && !dag_stopped(p->dag); k++) {
        set_priority(p->dag, (struct priority){.step = k});
        p->add_term(p, i, j, k, k == 0 ? p->with.beta : 1);
    }
}

/* A shell is the row and the column that extend a square of s x s tiles by one. */
static void add_shell(const struct product *p, int64_t s, int64_t first, int64_t end)
{
    int64_t rows = p->c.rows.count, cols = p->c.cols.count;
    for (int64_t i = 0; !p->lower_only && s < cols && i < smaller(s, rows); i++)
        add_terms(p, i, s, first, end);
    for (int64_t j = 0; s < rows && j < smaller(s + 1, cols); j++)
        add_terms(p, s, j, first, end);
}

/* Tiles upload in submission order. A corner of c goes first, one k at a time, so that kernels
 * start at once. Each later shell needs few new inputs, and runs all its k, so that its tiles
 * download while the next shell is computed. */
static void sweep_in_shells(const struct product *p)
{
    int64_t shells = larger(p->c.rows.count, p->c.cols.count), terms = p->a.cols.count;
    int64_t corner = smaller(CORNER, shells);
    for (int64_t k = 0; k < terms; k++)
        for (int64_t s = 0; s < corner; s++)
            add_shell(p, s, k, k + 1);
    for (int64_t s = corner; s < shells; s++)
        add_shell(p, s, 0, terms);
}

/* A block of c, one k at a time. Its lines are the columns of its storage. */
static void add_block(const struct product *p, struct span lines, struct span along)
{
    const bool by_rows = p->c.view.transposed;
    for (int64_t k = 0; k < p->a.cols.count; k++)
        for (int64_t line = lines.first; line < lines.end; line++)
            for (int64_t at = along.first; at < along.end; at++) {
                int64_t i = by_rows ? line : at, j = by_rows ? at : line;
                if (!p->lower_only || j <= i)
                    add_terms(p, i, j, k, k + 1);
            }
}

/* A page lock covers whole stored columns. So this finishes c column by column, and each can be
 * unlocked while the next is computed. The first few go together, since all of the other factor has
 * to arrive meanwhile. If uploads wait for their locks, those are fewer and go at their full
 * height. */
static void sweep_in_columns(const struct product *p, bool waits_for_locks)
{
    enum { WIDTH_TO_LOCK_FIRST = 8192 };
    const struct cuts lines = p->c.view.transposed ? p->c.rows : p->c.cols;
    const int64_t length = (p->c.view.transposed ? p->c.cols : p->c.rows).count;
    struct span first = {0, smaller(CORNER, lines.count)};
    while (waits_for_locks && first.end > 1 && lines.at[first.end - 1] >= WIDTH_TO_LOCK_FIRST)
        first.end--;
    for (int64_t top = 0, band = waits_for_locks ? length : CORNER; top < length; top += band)
        add_block(p, first, (struct span){top, smaller(top + band, length)});
    for (int64_t line = first.end; line < lines.count; line++)
        add_block(p, (struct span){line, line + 1}, (struct span){0, length});
}

/* syr2k and her2k pin blocks of both a and b. */
static int64_t pinned_factors(const struct product *p)
{
    return p->lower_only && p->b.view.storage ? 2 : 1;
}

/* The block (k by n, in tiles) with the least traffic. A deeper one moves c less often, and a wider
 * one moves a less often. */
static struct shape block_to_pin(const struct product *p, int64_t fit)
{
    const double round_trip = 1.5; /* uploads and downloads partly overlap */
    int64_t terms = p->a.cols.count, cols = p->c.cols.count, factors = pinned_factors(p);
    struct shape best = {1, 1};
    double least = INFINITY;
    for (int64_t passes = 1; passes <= terms; passes++) {
        int64_t depth = divide_up(terms, passes), width = (fit - fit / 10) / (factors * depth + 4);
        int64_t slabs = width > 0 ? divide_up(cols, width) : 0;
        double traffic = round_trip * (double)(passes * cols) + (double)(slabs * terms * factors);
        if (slabs > 0 && traffic < least) {
            least = traffic;
            best = (struct shape){depth, divide_up(cols, slabs)};
        }
    }
    return best;
}

static void pin_block(const struct product *p, struct span terms, struct span cols)
{
    terms = span_over(p->a.cols, terms);
    cols = span_over(p->c.cols, cols);
    if (p->lower_only)
        pin_both_on_gpu(p->dag, cols_in(rows_in(p->a.view, cols), terms),
                        p->b.view.storage ? cols_in(rows_in(p->b.view, cols), terms) : p->b.view);
    else
        pin_on_gpu(p->dag, cols_in(rows_in(p->b.view, terms), cols));
}

/* A few rows at a time, so that the next block arrives while the last of them are computed. */
static void stream_rows(const struct product *p, struct span terms, struct span cols,
                        int64_t at_once)
{
    int64_t rows = p->c.rows.count;
    for (int64_t top = p->lower_only ? cols.first : 0; top < rows; top += at_once)
        for (int64_t k = terms.first; k < terms.end && !dag_stopped(p->dag); k++)
            for (int64_t i = top; i < smaller(top + at_once, rows); i++)
                for (int64_t j = cols.first; j < cols.end && (!p->lower_only || j <= i); j++)
                    add_terms(p, i, j, k, k + 1);
}

/* Out of core: a block of b stays on the GPU while rows of a and c stream through. */
static void sweep_in_blocks(const struct product *p, int64_t fit)
{
    enum { MOST_ROWS = 4 };
    int64_t terms = p->a.cols.count, cols = p->c.cols.count;
    struct shape block = block_to_pin(p, fit);
    int64_t at_once = (fit - pinned_factors(p) * block.rows * block.cols) / (2 * block.cols + 2);
    for (int64_t k = 0; k < terms; k += block.rows)
        for (int64_t j = 0; j < cols && !dag_stopped(p->dag); j += block.cols) {
            struct span depth = {k, smaller(k + block.rows, terms)};
            struct span slab = {j, smaller(j + block.cols, cols)};
            pin_block(p, depth, slab);
            stream_rows(p, depth, slab, larger(1, smaller(at_once, MOST_ROWS)));
        }
    pin_nothing(p->dag);
}

/* For a trailing update, how many tiles c(i, j) is from the panel; otherwise 0. A triangular solve
 * gives the panel's side in with.part. */
static int64_t distance_from_panel(const struct product *p, int64_t i, int64_t j)
{
    if (p->a.cols.count > 1)
        return 0;
    if (p->lower_only)
        return j;
    return p->with.part == YOKE_LOWER   ? i
           : p->with.part == YOKE_UPPER ? p->c.rows.count - 1 - i
                                        : 0;
}

/* Distributed: one k at a time, so that a rank needs only one row and one column of remote tiles.
 * Priorities continue from the panel's, which gives look-ahead. */
static void sweep_by_terms(const struct product *p)
{
    const struct priority panel = p->dag->priority;
    for (int64_t k = 0; k < p->a.cols.count && !dag_stopped(p->dag); k++)
        for (int64_t i = 0; i < p->c.rows.count; i++)
            for (int64_t j = 0; j < (p->lower_only ? i + 1 : p->c.cols.count); j++) {
                int64_t later = 1 + k + distance_from_panel(p, i, j);
                set_priority(p->dag, (struct priority){.step = panel.step + later,
                                                       .result = panel.result + later});
                p->add_term(p, i, j, k, k == 0 ? p->with.beta : 1);
            }
}

static void sweep(const struct product *p)
{
    int64_t m = p->c.rows.count, n = p->c.cols.count, k = p->a.cols.count;
    int64_t tiles =
        p->lower_only ? m * (m + 1) / 2 + pinned_factors(p) * m * k : m * n + (m + n) * k;
    int64_t fit = TILES_THAT_FIT(p->dag, p->a.view, p->b.view, p->c.view);
    if (is_distributed(p->dag))
        sweep_by_terms(p);
    else if (tiles <= fit && (dag_waits_for_locks(p->dag) || dag_may_lock_later(p->dag)))
        sweep_in_columns(p, dag_waits_for_locks(p->dag));
    else if (tiles <= fit)
        sweep_in_shells(p);
    else
        sweep_in_blocks(p, fit);
}

bool only_scaled(struct dag *dag, const struct arguments *args, yoke_uplo part)
{
    if (args->with.alpha != 0 && args->a.cols > 0)
        return false;
    scaled_add(
        dag, &(struct arguments){.c = args->c,
                                 .with = {.beta = args->with.beta,
                                          .part = part,
                                          .hermitian = args->with.hermitian && part != YOKE_ALL}});
    return true;
}

static void general_term(const struct product *p, int64_t i, int64_t j, int64_t k, yoke_scalar beta)
{
    submit_gemm(p->dag, p->with.alpha, tile(p->a, i, k), tile(p->b, k, j), beta, tile(p->c, i, j));
}

void general_product(struct dag *dag, const struct arguments *args)
{
    if (only_scaled(dag, args, YOKE_ALL))
        return;
    struct view a = args->a, b = args->b, c = args->c;
    if (takes_residues(dag, c, a.cols)) {
        residue_product(dag, args);
        return;
    }
    struct cuts m = CUT_ROWS(dag, c, a), n = CUT_ROWS(dag, transpose(c), transpose(b));
    struct cuts k = CUT_ROWS(dag, b, transpose(a));
    sweep(&(struct product){dag, {a, m, k}, {b, k, n}, {c, m, n}, args->with, false, general_term});
}

static void symmetric_term(const struct product *p, int64_t i, int64_t j, int64_t k,
                           yoke_scalar beta)
{
    struct view b = tile(p->b, k, j), c = tile(p->c, i, j);
    if (i == k)
        submit_symm(p->dag, p->with.hermitian, p->with.alpha, tile(p->a, i, i), b, beta, c);
    else
        submit_gemm(p->dag, p->with.alpha,
                    i > k ? tile(p->a, i, k) : mirror(tile(p->a, k, i), p->with.hermitian), b, beta,
                    c);
}

/* For the INT8 units, a triangle is halved while that pays, and what lies between the halves is
 * a general product. Returns the rows of the first half, or 0. */
static int64_t first_half(struct dag *dag, struct view triangle, struct view c)
{
    if (!takes_residues(dag, top_rows(c, c.rows / 2), c.rows / 2) ||
        c.rows <= dag->plan->residues.block)
        return 0;
    const struct cuts rows = CUT_ROWS(dag, triangle);
    return rows.count > 1 ? rows.at[rows.count / 2] : 0;
}

// NOLINTNEXTLINE(misc-no-recursion): it halves
static void multiply_halves(struct dag *dag, const struct arguments *args, int64_t half)
{
    const struct span top = {0, half}, bottom = {half, args->a.rows};
    const struct view below = cols_in(rows_in(args->a, bottom), top), b = args->b, c = args->c;
    const struct parameters added = {.alpha = args->with.alpha, .beta = 1};
    symmetric_product(dag, &(struct arguments){diagonal_block(args->a, top), rows_in(b, top),
                                               rows_in(c, top), .with = args->with});
    symmetric_product(dag, &(struct arguments){diagonal_block(args->a, bottom), rows_in(b, bottom),
                                               rows_in(c, bottom), .with = args->with});
    general_product(dag, &(struct arguments){mirror(below, args->with.hermitian),
                                             rows_in(b, bottom), rows_in(c, top), .with = added});
    general_product(dag,
                    &(struct arguments){below, rows_in(b, top), rows_in(c, bottom), .with = added});
}

// NOLINTNEXTLINE(misc-no-recursion)
void symmetric_product(struct dag *dag, const struct arguments *args)
{
    if (only_scaled(dag, args, YOKE_ALL))
        return;
    struct view a = args->a, b = args->b, c = args->c;
    const int64_t half = first_half(dag, a, c);
    if (half > 0) {
        multiply_halves(dag, args, half);
        return;
    }
    struct cuts m = CUT_ROWS(dag, c, b, a, transpose(a));
    struct cuts n = CUT_ROWS(dag, transpose(c), transpose(b));
    sweep(
        &(struct product){dag, {a, m, m}, {b, m, n}, {c, m, n}, args->with, false, symmetric_term});
}

static void rank_k_term(const struct product *p, int64_t i, int64_t j, int64_t k, yoke_scalar beta)
{
    bool hermitian = p->with.hermitian;
    struct view a = tile(p->a, i, k), c = tile(p->c, i, j);
    if (i == j)
        submit_syrk(p->dag, hermitian, p->with.alpha, a, beta, c);
    else
        submit_gemm(p->dag, p->with.alpha, a, mirror(tile(p->a, j, k), hermitian), beta, c);
}

static void rank_2k_term(const struct product *p, int64_t i, int64_t j, int64_t k, yoke_scalar beta)
{
    bool hermitian = p->with.hermitian;
    yoke_scalar alpha = p->with.alpha;
    struct view a = tile(p->a, i, k), b = tile(p->b, i, k), c = tile(p->c, i, j);
    if (i == j) {
        submit_syr2k(p->dag, hermitian, alpha, a, b, beta, c);
        return;
    }
    submit_gemm(p->dag, alpha, a, mirror(tile(p->b, j, k), hermitian), beta, c);
    submit_gemm(p->dag, hermitian ? conj(alpha) : alpha, b, mirror(tile(p->a, j, k), hermitian), 1,
                c);
}

void rank_update(struct dag *dag, const struct arguments *args)
{
    if (only_scaled(dag, args, YOKE_LOWER))
        return;
    struct view a = args->a, b = args->b, c = args->c;
    if (c.rows > dag->plan->residues.block &&
        takes_residues(dag, top_rows(c, c.rows / 2), a.cols)) {
        residue_rank_update(dag, args);
        return;
    }
    struct cuts n = CUT_ROWS(dag, c, transpose(c), a, b);
    struct cuts k = CUT_ROWS(dag, transpose(a), transpose(b));
    sweep(&(struct product){dag,
                            {a, n, k},
                            {b, n, k},
                            {c, n, n},
                            args->with,
                            true,
                            b.storage ? rank_2k_term : rank_k_term});
}

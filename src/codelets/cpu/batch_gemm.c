/* Batches of small real products. At these sizes loading the operands takes as long as the
 * arithmetic, and a library does one after the other. This overlaps them by prefetching. */
#include "memory_bound.h"

#include "codelets/common/elements.h"
#include "gemm_tiles.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE = 64,
    PANEL = 128,     /* terms of a that are packed at once */
    MOST_ROWS = 512, /* so that the packed panel stays in L2 */
    LEAST_AHEAD = 4096,
    MOST_WANTED = 1024,
};

struct workspace {
    _Alignas(LINE) double a[MOST_ROWS * PANEL], b[PANEL * TILE_COLUMNS];
    char edge[VECTOR_BYTES * TILE_VECTORS * TILE_COLUMNS];
    const char *wanted[MOST_WANTED];
};

/* Where a step begins. It takes TILE_COLUMNS columns of c, and PANEL terms. */
struct position {
    int64_t item, term, column;
};

struct product {
    const struct kernel_call *call;
    tile_kernel *kernel;
    struct workspace *work;
    int64_t size, lanes, tile_rows;
    int64_t items_ahead; /* extra prefetch distance, for very small items */
    int64_t wanted_count;
};

static char *at(const struct product *p, const struct block *x, int64_t item, int64_t i, int64_t j)
{
    return x->data + (item * x->stride + (x->transposed ? j + i * x->ld : i + j * x->ld)) * p->size;
}

/* Lists the block's cache lines for prefetching. They may lie past the batch, which is harmless. */
static void plan_prefetch(struct product *p, const struct block *x, int64_t item, struct span rows,
                          struct span cols)
{
    const char *run = at(p, x, item + p->items_ahead, rows.first, cols.first);
    int64_t length = length_of(x->transposed ? cols : rows),
            runs = length_of(x->transposed ? rows : cols);
    if (length == x->ld) {
        length *= runs;
        runs = 1;
    }
    int64_t count = p->wanted_count;
    for (; runs > 0; runs--, run += x->ld * p->size)
        for (int64_t byte = -(int64_t)((uintptr_t)run % LINE);
             byte < length * p->size && count < MOST_WANTED; byte += LINE)
            p->work->wanted[count++] = run + byte;
    p->wanted_count = count;
}

static struct span part_from(int64_t first, int64_t most, int64_t end)
{
    return (struct span){smaller(first, end), smaller(first + most, end)};
}

static struct position next_panel(const struct product *p, struct position step)
{
    bool is_last = step.term + PANEL >= p->call->a.cols;
    return (struct position){step.item + is_last, is_last ? 0 : step.term + PANEL, 0};
}

/* The next step's b and c, and this step's share of the next panel of a. */
static void plan_next_prefetches(struct product *p, struct position step)
{
    const struct block *a = &p->call->a, *c = &p->call->c;
    struct position panel = next_panel(p, step), next = step;
    next.column += TILE_COLUMNS;
    next = next.column < c->cols ? next : panel;
    struct span cols = part_from(next.column, TILE_COLUMNS, c->cols), rows = {0, c->rows};
    p->wanted_count = 0;
    plan_prefetch(p, &p->call->b, next.item, part_from(next.term, PANEL, a->cols), cols);
    if (next.term == 0)
        plan_prefetch(p, c, next.item, rows, cols);
    struct span terms = part_from(panel.term, PANEL, a->cols),
                *cut = a->transposed ? &rows : &terms;
    int64_t share = divide_up(length_of(*cut), divide_up(c->cols, TILE_COLUMNS));
    *cut = part_from(cut->first + step.column / TILE_COLUMNS * share, share, cut->end);
    plan_prefetch(p, a, panel.item, rows, terms);
}

ELEMENT_FUNCTION void gather_as(int64_t size, char *to, const char *from, int64_t step,
                                int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * step * size, size);
}

static void gather(const struct product *p, char *to, const char *from, int64_t step, int64_t count)
{
    enum { WHOLE = VECTOR_BYTES * TILE_VECTORS };
    if (step == 1 && count * p->size == WHOLE) /* a constant size is inlined */
        memcpy(to, from, WHOLE);
    else if (step == 1)
        memcpy(to, from, count * p->size);
    else if (p->size == sizeof(float))
        gather_as(sizeof(float), to, from, step, count);
    else
        gather_as(sizeof(double), to, from, step, count);
}

/* Each tile's rows in one piece, term after term, filled up to whole vectors with zeros. */
static void pack_a(const struct product *p, int64_t item, struct span terms)
{
    const struct block *a = &p->call->a;
    const int64_t count = length_of(terms), whole = a->rows / p->tile_rows * p->tile_rows;
    const int64_t last_rows = round_up(a->rows - whole, p->lanes);
    char *packed = (char *)p->work->a;
    if (whole + last_rows > a->rows)
        memset(packed + whole * count * p->size, 0, last_rows * count * p->size);
    for (int64_t k = 0; k < count; k++)
        for (int64_t top = 0; top < a->rows; top += p->tile_rows)
            gather(p,
                   packed + (top * count + k * (top < whole ? p->tile_rows : last_rows)) * p->size,
                   at(p, a, item, top, terms.first + k), block_step_down(*a),
                   smaller(p->tile_rows, a->rows - top));
}

/* Rows that do not fill their last vector go through workspace. */
static void multiply_tile(const struct product *p, struct tile_product tile, int64_t rows)
{
    char *c = tile.c;
    const int64_t ldc = tile.ldc;
    if (rows == tile.vectors * p->lanes) {
        p->kernel(&tile);
        return;
    }
    tile.c = p->work->edge;
    tile.ldc = p->tile_rows;
    for (int j = 0; j < tile.columns && tile.beta != 0; j++) {
        char *column = p->work->edge + j * tile.ldc * p->size;
        memset(column + (tile.vectors - 1L) * p->lanes * p->size, 0, p->lanes * p->size);
        memcpy(column, c + j * ldc * p->size, rows * p->size);
    }
    p->kernel(&tile);
    for (int j = 0; j < tile.columns; j++)
        memcpy(c + j * ldc * p->size, p->work->edge + j * tile.ldc * p->size, rows * p->size);
}

static void take_step(struct product *p, struct position step)
{
    const struct block *b = &p->call->b, *c = &p->call->c;
    struct tile_product tile = {.columns = (int)smaller(TILE_COLUMNS, c->cols - step.column),
                                .terms = smaller(PANEL, b->rows - step.term),
                                .b = at(p, b, step.item, step.term, step.column),
                                .ldb = b->ld,
                                .ldc = c->ld,
                                .alpha = creal(p->call->with.alpha),
                                .beta = step.term == 0 ? creal(p->call->with.beta) : 1,
                                .wanted_end = p->work->wanted};
    for (int j = 0; b->transposed && j < tile.columns; j++) {
        gather(p, (char *)p->work->b + p->size * j * PANEL,
               at(p, b, step.item, step.term, step.column + j), b->ld, tile.terms);
        tile.b = p->work->b;
        tile.ldb = PANEL;
    }
    plan_next_prefetches(p, step);
    int64_t share = divide_up(p->wanted_count, divide_up(c->rows, p->tile_rows));
    for (int64_t top = 0, asked = 0; top < c->rows; top += p->tile_rows) {
        int64_t rows = smaller(p->tile_rows, c->rows - top);
        asked = smaller(asked + share, p->wanted_count);
        tile.vectors = (int)divide_up(rows, p->lanes);
        tile.a = (char *)p->work->a + top * tile.terms * p->size;
        tile.c = at(p, c, step.item, top, step.column);
        tile.wanted = tile.wanted_end;
        tile.wanted_end = p->work->wanted + asked;
        multiply_tile(p, tile, rows);
    }
}

bool cpu_batch_gemm(const struct kernel_call *call)
{
    enum { LEAST_ROWS = 12 }; /* with fewer, listing the lines takes longer than fetching them */
    static _Thread_local struct workspace *work; /* a worker keeps it */
    const struct block *c = &call->c;
    tile_kernel *kernel = tile_kernel_for(c->type);
    if (!kernel || c->rows < LEAST_ROWS || c->rows > MOST_ROWS || c->cols < TILE_COLUMNS ||
        (!work && !(work = aligned_alloc(LINE, sizeof *work))))
        return false;
    int64_t size = element_bytes(c->type), lanes = VECTOR_BYTES / size;
    struct product p = {call,
                        kernel,
                        work,
                        size,
                        lanes,
                        lanes * TILE_VECTORS,
                        .items_ahead = LEAST_AHEAD / (c->rows * c->cols * size + 1)};
    for (struct position step = {0}; step.item < call->count; step = next_panel(&p, step)) {
        pack_a(&p, step.item, part_from(step.term, PANEL, call->a.cols));
        for (; step.column < c->cols; step.column += TILE_COLUMNS)
            take_step(&p, step);
    }
    return true;
}

/* trmm and trsm from the left, by rows of tiles, so that each row can download when done. */
#include "algorithms.h"

#include "codelets/tile/tile_blas.h"
#include "parts.h"

struct system {
    struct tiled a, c;
    yoke_uplo part;
};

/* With alpha = 0 the result is zero, the operands are not read, and the system is empty. */
static struct system system_of(struct dag *dag, const struct arguments *args)
{
    if (args->with.alpha == 0) {
        set_to_identity_times(dag, 0, args->c);
        return (struct system){0};
    }
    struct cuts m = CUT_ROWS(dag, args->c, args->a, transpose(args->a));
    return (struct system){
        {args->a, m, m}, {args->c, m, CUT_ROWS(dag, transpose(args->c))}, args->with.part};
}

/* Counts rows from the triangle's shortest, so that one loop serves upper and lower. */
static int64_t from_tip(const struct system *s, int64_t i)
{
    return s->part == YOKE_LOWER ? i : s->a.rows.count - 1 - i;
}

static struct view a_tile(const struct system *s, int64_t i, int64_t k)
{
    return tile(s->a, from_tip(s, i), from_tip(s, k));
}

static struct view c_tile(const struct system *s, int64_t i, int64_t j)
{
    return tile(s->c, from_tip(s, i), j);
}

/* The matrix rows of those tile rows, which are counted as in from_tip. */
static struct span rows_of(const struct system *s, struct span tiles)
{
    int64_t count = s->a.rows.count;
    return span_over(s->a.rows, s->part == YOKE_LOWER
                                    ? tiles
                                    : (struct span){count - tiles.end, count - tiles.first});
}

/* All of c's tile columns if they fit on the GPU with a; otherwise one. */
static int64_t columns_at_once(const struct dag *dag, const struct system *s)
{
    int64_t m = s->c.rows.count, n = s->c.cols.count;
    return m * (m + 1) / 2 + m * n <= TILES_THAT_FIT(dag, s->a.view, s->c.view) ? n : 1;
}

typedef void block_routine(struct dag *dag, const struct system *s, struct parameters with,
                           struct span rows, struct span cols);

static void apply_to_slab(struct dag *dag, const struct system *s, struct parameters with,
                          struct span slab, block_routine *apply)
{
    int64_t at_once = columns_at_once(dag, s);
    pin_on_gpu(dag, diagonal_block(s->a.view, rows_of(s, slab)));
    for (int64_t j = 0; j < s->c.cols.count; j += at_once)
        apply(dag, s, with, slab, (struct span){j, j + at_once});
    pin_nothing(dag);
}

/* c(beyond) = alpha a(beyond, slab) c(slab) + beta c(beyond) */
static void update_beyond(struct dag *dag, const struct system *s, struct span slab,
                          yoke_scalar alpha, yoke_scalar beta)
{
    struct span near = rows_of(s, slab), far = rows_of(s, (struct span){slab.end, s->a.rows.count});
    if (length_of(far) > 0)
        general_product(
            dag, &(struct arguments){rows_in(cols_in(s->a.view, near), far),
                                     rows_in(s->c.view, near), rows_in(s->c.view, far),
                                     .with = {.alpha = alpha, .beta = beta, .part = s->part}});
}

static void multiply_block(struct dag *dag, const struct system *s, struct parameters with,
                           struct span rows, struct span cols)
{
    for (int64_t i = rows.end - 1; i >= rows.first; i--)
        for (int64_t j = cols.first; j < cols.end && !dag_stopped(dag); j++) {
            submit_trmm(dag, s->part, with.unit, with.alpha, a_tile(s, i, i), c_tile(s, i, j));
            for (int64_t k = i - 1; k >= rows.first; k--)
                submit_gemm(dag, with.alpha, a_tile(s, i, k), c_tile(s, k, j), 1, c_tile(s, i, j));
        }
}

void triangular_product(struct dag *dag, const struct arguments *args)
{
    struct system s = system_of(dag, args);
    for (struct span slab = {.first = s.c.rows.count}; slab.first > 0 && !dag_stopped(dag);) {
        slab = (struct span){slab.first -
                                 length_of(triangle_slab(dag, args->a, args->c, 0, slab.first)),
                             slab.first};
        update_beyond(dag, &s, slab, args->with.alpha, 1);
        apply_to_slab(dag, &s, args->with, slab, multiply_block);
    }
}

static void solve_block(struct dag *dag, const struct system *s, struct parameters with,
                        struct span rows, struct span cols)
{
    for (int64_t i = rows.first; i < rows.end; i++)
        for (int64_t j = cols.first; j < cols.end && !dag_stopped(dag); j++) {
            yoke_scalar scale = with.alpha; /* applied by the tile's first task */
            for (int64_t k = rows.first; k < i; k++, scale = 1) {
                set_priority(dag, (struct priority){.step = k + i, .result = i});
                submit_gemm(dag, -1, a_tile(s, i, k), c_tile(s, k, j), scale, c_tile(s, i, j));
            }
            set_priority(dag, (struct priority){.step = 2 * i, .result = i});
            submit_trsm(dag, s->part, with.unit, scale, a_tile(s, i, i), c_tile(s, i, j));
        }
}

void triangular_solve(struct dag *dag, const struct arguments *args)
{
    struct system s = system_of(dag, args);
    struct parameters with = args->with;
    for (struct span slab = {0}; slab.end < s.c.rows.count && !dag_stopped(dag); with.alpha = 1) {
        slab = triangle_slab(dag, args->a, args->c, slab.end, s.c.rows.count);
        apply_to_slab(dag, &s, with, slab, solve_block);
        update_beyond(dag, &s, slab, -1, with.alpha);
    }
}

void checked_triangular_solve(struct dag *dag, const struct arguments *args)
{
    if (!args->with.unit)
        require_nonzero_diagonal(dag, args->a);
    triangular_solve(dag, args);
}

void multiply_by(struct dag *dag, yoke_uplo part, struct view a, struct view c)
{
    triangular_product(dag,
                       &(struct arguments){.a = a, .c = c, .with = {.alpha = 1, .part = part}});
}

void divide_by(struct dag *dag, yoke_uplo part, bool unit, struct view a, struct view c)
{
    triangular_solve(
        dag, &(struct arguments){.a = a, .c = c, .with = {.alpha = 1, .part = part, .unit = unit}});
}

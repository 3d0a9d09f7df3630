/* trmm and trsm from the left, one row of tiles at a time, so that each row leaves when it is done.
 */
#include "algorithms.h"

#include "codelets/tile_blas.h"
#include "parts.h"

struct system {
    struct tiled a, c;
    yoke_uplo part;
};

/* With alpha = 0 the result is zero, whatever the operands hold, and there are no tiles to visit.
 */
static struct system system_of(struct operation *op, const struct arguments *args)
{
    if (args->with.alpha == 0) {
        set_to_identity_times(op, 0, args->c);
        return (struct system){0};
    }
    struct cuts m = CUT_ROWS(op, args->c, args->a, transpose(args->a));
    return (struct system){
        {args->a, m, m}, {args->c, m, CUT_ROWS(op, transpose(args->c))}, args->with.part};
}

/* Rows are counted from the triangle's tip, so that an upper one reads like a lower one. */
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

void triangular_product(struct operation *op, const struct arguments *args)
{
    struct system s = system_of(op, args);
    yoke_scalar alpha = args->with.alpha;
    for (int64_t i = s.c.rows.count - 1; i >= 0; i--)
        for (int64_t j = 0; j < s.c.cols.count && !operation_stopped(op); j++) {
            submit_trmm(op, s.part, args->with.unit, alpha, a_tile(&s, i, i), c_tile(&s, i, j));
            for (int64_t k = i - 1; k >= 0; k--)
                submit_gemm(op, alpha, a_tile(&s, i, k), c_tile(&s, k, j), 1, c_tile(&s, i, j));
        }
}

void triangular_solve(struct operation *op, const struct arguments *args)
{
    struct system s = system_of(op, args);
    for (int64_t i = 0; i < s.c.rows.count; i++)
        for (int64_t j = 0; j < s.c.cols.count && !operation_stopped(op); j++) {
            yoke_scalar scale = args->with.alpha; /* applied by the tile's first task */
            for (int64_t k = 0; k < i; k++, scale = 1) {
                rank_tasks(op, (struct rank){.step = k + i, .result = i});
                submit_gemm(op, -1, a_tile(&s, i, k), c_tile(&s, k, j), scale, c_tile(&s, i, j));
            }
            rank_tasks(op, (struct rank){.step = 2 * i, .result = i});
            submit_trsm(op, s.part, args->with.unit, scale, a_tile(&s, i, i), c_tile(&s, i, j));
        }
}

void divide_by(struct operation *op, yoke_uplo part, bool unit, struct view a, struct view c)
{
    triangular_solve(
        op, &(struct arguments){.a = a, .c = c, .with = {.alpha = 1, .part = part, .unit = unit}});
}

/* Sums over a matrix. The tiles alone decide the order of the additions. */
#include "algorithms.h"

#include "codelets/tile/combine.h"
#include "codelets/tile/panels.h"
#include "codelets/tile/tile_blas.h"
#include "parts.h"
#include "runtime/base/types.h"

/* The tiles are shared among this many running totals, so that they can go in parallel. */
enum { MOST_TOTALS = 16 };

static yoke_type widest(struct view view)
{
    return is_complex(type_of(view)) ? YOKE_CF64 : YOKE_F64;
}

/* As submit_sum, for matrices. By column, they are one tile wide. */
static void add_up(struct dag *dag, bool by_column, struct view a, struct view b, struct view c)
{
    const struct cuts m = CUT_ROWS(dag, a, b), n = CUT_ROWS(dag, transpose(a), transpose(b));
    const int64_t terms = m.count * n.count, ways = smaller(terms, MOST_TOTALS);
    if (terms <= 1) {
        if (terms == 1)
            submit_sum(dag, by_column, a, b, 0, c);
        else
            set_to_identity_times(dag, 0, c);
        return;
    }
    const struct view totals =
        scratch_matrix(dag, widest(a), (struct shape){c.rows, ways}, (struct shape){c.rows, 1});
    for (int64_t k = 0; k < terms && !dag_stopped(dag); k++)
        submit_sum(dag, by_column, tile((struct tiled){a, m, n}, k % m.count, k / m.count),
                   tile((struct tiled){b, m, n}, k % m.count, k / m.count), k >= ways,
                   subview(totals, 0, k % ways, c.rows, 1));
    for (int64_t way = 1; way < ways; way++)
        add_multiple(dag, 1, subview(totals, 0, way, c.rows, 1), left_cols(totals, 1));
    copy_part(dag, YOKE_ALL, left_cols(totals, 1), c);
}

void dot_product(struct dag *dag, const struct arguments *args)
{
    add_up(dag, false, conjugate(args->a), args->b, args->c);
}

void dots_by_column(struct dag *dag, const struct arguments *args)
{
    FOR_EACH_SPAN (cols, dag, args->c, transpose(args->a), transpose(args->b))
        add_up(dag, true, conjugate(cols_in(args->a, cols)), cols_in(args->b, cols),
               rows_in(args->c, cols));
}

/* In one tile, in FP64. */
static struct view diagonal_of(struct dag *dag, struct view a, yoke_type type)
{
    const struct shape size = {shorter_side(a), 1};
    const struct view column = scratch_matrix(dag, type, size, size);
    read_diagonal(dag, &(struct arguments){.a = a, .c = column});
    return column;
}

void trace(struct dag *dag, const struct arguments *args)
{
    add_up(dag, false, diagonal_of(dag, args->a, widest(args->a)), (struct view){0}, args->c);
}

/* It adds up complex logarithms, whose angles count half turns: so a real sign stays exact. */
void log_determinant(struct dag *dag, const struct arguments *args)
{
    const struct view pivots = args->b, logs = diagonal_of(dag, args->a, YOKE_CF64);
    const struct shape one = {1, 1};
    const struct view total = scratch_matrix(dag, YOKE_CF64, one, one);
    if (!is_empty(logs))
        submit_map(dag, (struct parameters){.map = MAP_LOGARITHM}, logs, logs);
    if (pivots.storage)
        FOR_EACH_SPAN (span, dag, pivots)
            submit_map(dag, (struct parameters){.map = MAP_COUNT_SWAPS, .row = span.first},
                       rows_in(pivots, span), rows_in(logs, span));
    add_up(dag, false, logs, (struct view){0}, total);
    submit_add(dag, (struct parameters){.alpha = pivots.storage ? 1 : 2, .part = YOKE_ALL}, total,
               args->c);
    if (args->d.storage)
        submit_map(dag, (struct parameters){.map = MAP_SIGN, .alpha = pivots.storage != NULL},
                   total, args->d);
}

/* The first stage: from dense to band, a narrow panel at a time. Panels are factored in scratch, so
 * they need not follow the matrix's tiles. */
#include "two_stage.h"

#include "algorithms/algorithms.h"
#include "codelets/spectral/band_panels.h"
#include "runtime/base/types.h"
#include "runtime/cost/rates.h"

#include <math.h>

static const struct priority next_panel = {.step = -1, .result = -1, .critical = true};

/* A narrow panel's product with one tile takes less time than its launch. So a GPU that has room
 * works on a copy in a single tile, whose height leaves a row for tau in the panels' scratch. */
static struct view working_copy(struct dag *dag, yoke_uplo part, struct view a)
{
    if (!dag->plan->reduces_one_tile)
        return a;
    const struct view copy = scratch_matrix(dag, type_of(a), (struct shape){a.rows, a.cols},
                                            (struct shape){a.rows + 1, a.cols + 1});
    copy_part(dag, part, a, copy);
    return copy.storage ? copy : a;
}

/* Columns beside a, with one more row for tau. Their tiles are as tall as may be, and end where
 * some of a's do. */
static struct view columns_for(const struct two_stage *s, struct view a, int64_t count)
{
    const int64_t height = grid_tile_seen(a).rows, skipped = height - grid_rows_to_edge(a, 0);
    const int64_t width = smaller(count, s->side);
    return rows_from(scratch_matrix(s->dag, type_of(a), (struct shape){skipped + a.rows + 1, count},
                                    (struct shape){height * (s->side / width), width}),
                     skipped);
}

/* v has the reflectors that start in that row of the matrix, and their tau. */
static void keep_reflectors(struct dag *dag, const struct transform *q, bool conjugates,
                            int64_t row, struct view v)
{
    if (!q->v.storage)
        return;
    const int64_t first = row - q->first_row, rows = v.rows - 1, count = smaller(v.cols, rows);
    v = left_cols(conjugates ? conjugate(v) : v, count);
    copy_part(dag, YOKE_LOWER, top_rows(v, rows), subview(q->v, first, first, rows, count));
    copy_part(dag, YOKE_ALL, transpose(rows_from(v, rows)), subview(q->tau, first, 0, count, 1));
}

/* Out of core, each panel reads all that is left of the matrix, which would defeat an LRU cache. So
 * the last corner stays on the GPU. `share` of its tiles are used. */
static void pin_corner(struct dag *dag, struct view a, double share)
{
    if (fits_on_gpu(dag, a))
        return;
    const struct shape tile = grid_tile_seen(a);
    const double spare = (double)(TILES_THAT_FIT(dag, a) - 8 * divide_up(a.rows, tile.rows));
    const double order = sqrt(fmax(0, spare) / share * (double)tile.rows * (double)tile.cols);
    pin_on_gpu(dag, diagonal_block(a, (struct span){larger(0, a.rows - (int64_t)order), a.rows}));
}

/* For the two halves of the product with a. Its tiles are cut until there is a task for every
 * worker. BLAS cannot conjugate without transposing, so a complex one is stored as a is. */
static struct view room_for_product(const struct two_stage *s, struct view a)
{
    enum { LEAST_HEIGHT = 128 };
    const struct plan *plan = s->dag->plan;
    const int64_t wanted = plan->route == ON_CPU    ? 2L * cost_model.cores
                           : plan->reduces_one_tile ? 0
                                                    : GPU_STREAMS;
    int64_t height = grid_tile_seen(a).rows;
    const int64_t skipped = height - grid_rows_to_edge(a, 0);
    while (height % 2 == 0 && height / 2 >= LEAST_HEIGHT && a.rows / height < wanted)
        height /= 2;
    const struct shape size = {skipped + a.rows, 2 * s->panel}, tile = {height, s->panel};
    const struct view x =
        a.transposed && is_complex(type_of(a))
            ? transpose(scratch_matrix(s->dag, type_of(a), (struct shape){size.cols, size.rows},
                                       (struct shape){tile.cols, tile.rows}))
            : scratch_matrix(s->dag, type_of(a), size, tile);
    return rows_from(x, skipped);
}

/* a u, for submit_finish_w, which also wants what this returns. The longest tasks go first. */
static int64_t multiply_hermitian(struct dag *dag, struct view a, struct view u, struct view x)
{
    const struct cuts n = CUT_ROWS(dag, a, transpose(a), x);
    set_priority(dag, (struct priority){0});
    for (int64_t i = 0; i < n.count && !dag_stopped(dag); i++) {
        const struct span early = span_at(n, i), late = span_at(n, n.count - 1 - i);
        submit_product_from_diagonal(dag, rows_from(cols_in(a, early), early.first),
                                     rows_from(u, early.first),
                                     left_cols(rows_in(x, early), u.cols));
        if (late.first > 0)
            submit_product_before_diagonal(dag, left_cols(rows_in(a, late), late.first),
                                           top_rows(u, late.first),
                                           cols_from(rows_in(x, late), u.cols));
    }
    return n.count > 0 ? n.at[1] : 0;
}

static struct pending pending_in(struct pending p, struct span rows)
{
    return (struct pending){rows_in(p.pairs, rows), p.count};
}

/* An upper triangle is the lower one of the conjugate matrix. Each panel is brought up to date by
 * itself, so it is factored while the rest is updated. For that, two buffers take turns. */
void reduce_to_hermitian_band(const struct two_stage *s, yoke_uplo part)
{
    struct dag *dag = s->dag;
    const struct view a =
        working_copy(dag, YOKE_LOWER, part == YOKE_LOWER ? s->a : transpose(s->a));
    const int64_t n = a.rows, b = s->panel, half = s->update;
    const struct view buffers[] = {columns_for(s, a, 2 * half), columns_for(s, a, 2 * half)};
    const struct view u = columns_for(s, a, b), x = room_for_product(s, a);
    pin_corner(dag, a, 0.5);
    struct pending pending = {buffers[0], 0};
    for (int64_t first = 0; first < n && !dag_stopped(dag); first += b) {
        const struct span cols = {first, smaller(first + b, n)}, rest = {cols.end, n};
        const struct view buffer = buffers[first / half % 2];
        const int64_t place = first % half;
        struct band_panel panel = {rows_from(cols_in(a, cols), first),
                                   pending_in(pending, (struct span){first, n}),
                                   .has_diagonal = true, .conjugates = part != YOKE_LOWER,
                                   .blocks = cols_in(s->blocks, cols)};
        if (rest.first < n) {
            panel.v = subview(buffer, rest.first, place, length_of(rest) + 1, b);
            panel.u = rows_in(u, rest);
        }
        set_priority(dag, next_panel);
        submit_band_panel(dag, &panel);
        if (rest.first == n)
            break;
        if (place == 0 && first > 0) {
            const struct view pairs = rows_in(pending.pairs, rest);
            rank_update(dag,
                        &(struct arguments){left_cols(pairs, half), cols_from(pairs, half),
                                            diagonal_block(a, rest),
                                            .with = {.alpha = -1, .beta = 1, .hermitian = true}});
        }
        const int64_t top =
            multiply_hermitian(dag, diagonal_block(a, rest), panel.u, rows_in(x, rest));
        set_priority(dag, next_panel);
        submit_finish_w(dag, (struct pending){rows_in(buffer, rest), place}, panel.u,
                        rows_in(x, rest), top);
        pending = (struct pending){buffer, place + b};
        if (pending.count == half || rest.first + b >= n)
            keep_reflectors(dag, &s->left, panel.conjugates, rest.first - place,
                            left_cols(rows_from(buffer, rest.first - place), pending.count));
    }
    pin_nothing(dag);
}

struct one_sided {
    const struct two_stage *s;
    const struct transform *kept;
    struct view a, v, u, sums;
};

static struct one_sided one_sided(const struct two_stage *s, struct view a,
                                  const struct transform *kept)
{
    const struct shape size = {a.cols, s->panel};
    return (struct one_sided){
        s,
        kept,
        a,
        columns_for(s, a, s->panel),
        columns_for(s, a, s->panel),
        transpose(scratch_with_rows(s->dag, type_of(a), transpose(a), size, s->panel))};
}

/* Factors the panel from that row down, and applies it to the columns after it. */
static void eliminate(const struct one_sided *e, int64_t row, struct span cols, struct view r)
{
    struct dag *dag = e->s->dag;
    const struct view a = rows_from(e->a, row), rest = cols_from(a, cols.end);
    const struct band_panel panel = {
        cols_in(a, cols), .v = left_cols(rows_from(e->v, row), length_of(cols)),
        .u = subview(e->u, row, 0, a.rows, length_of(cols)), .blocks = r};
    const struct view sums = top_rows(cols_from(e->sums, cols.end), length_of(cols));
    set_priority(dag, next_panel);
    submit_band_panel(dag, &panel);
    general_product(dag, &(struct arguments){adjoint(panel.u), rest, sums, .with = {.alpha = 1}});
    add_product(dag, -1, top_rows(panel.v, a.rows), sums, rest);
    keep_reflectors(dag, e->kept, false, row, panel.v);
}

/* In turn, a panel of rows from the diagonal on, and a panel of columns below the band. */
void reduce_to_lower_band(const struct two_stage *s)
{
    const struct view a = working_copy(s->dag, YOKE_ALL, s->a);
    const struct one_sided by_rows = one_sided(s, transpose(a), &s->right),
                           by_cols = one_sided(s, a, &s->left);
    const int64_t n = a.rows;
    pin_corner(s->dag, a, 1);
    for (int64_t first = 0; first < n && !dag_stopped(s->dag); first += s->panel) {
        const struct span step = {first, smaller(first + s->panel, n)};
        const struct view blocks = cols_in(s->blocks, step);
        eliminate(&by_rows, first, step, transpose(top_rows(blocks, blocks.cols)));
        if (step.end < n)
            eliminate(&by_cols, step.end, step, rows_from(blocks, s->panel));
    }
    pin_nothing(s->dag);
}

/* The first stage: from dense to band, a narrow panel at a time. Panels are factored in scratch, so
 * they need not follow the matrix's tiles. */
#include "two_stage.h"

#include "algorithms/algorithms.h"
#include "codelets/tile/panels.h"
#include "codelets/tile/tile_blas.h"
#include "runtime/cost/rates.h"

#include <math.h>

enum { MOST_WAYS = 4 };

/* Scratch for reflectors that multiply a matrix from the left, with the rows of its tiles. */
struct side {
    const struct two_stage *s;
    const struct transform *kept;
    bool conjugates;  /* what it keeps */
    struct view t, u; /* of the latest panel: H = I - V T V^H = I - U V^H */
};

/* A panel more of rows, for the padding of the last ones. */
static struct view columns_for(const struct two_stage *s, struct view a, int64_t count)
{
    return scratch_with_rows(s->dag, type_of(a), a, (struct shape){a.rows + s->panel, count},
                             count);
}

static struct view small_matrix(const struct two_stage *s, int64_t rows, int64_t cols)
{
    return scratch_matrix(s->dag, type_of(s->a), (struct shape){rows, cols},
                          (struct shape){rows, cols});
}

static struct side side_of(const struct two_stage *s, struct view a, const struct transform *kept)
{
    return (struct side){s, kept, .t = small_matrix(s, s->panel, s->panel),
                         .u = columns_for(s, a, s->panel)};
}

static struct view as_kept(const struct side *side, struct view view)
{
    return side->conjugates ? conjugate(view) : view;
}

static void add_product(struct dag *dag, double alpha, struct view a, struct view b, double beta,
                        struct view c)
{
    general_product(dag, &(struct arguments){a, b, c, .with = {.alpha = alpha, .beta = beta}});
}

/* Factors those rows of `columns`, and copies R to `r`. It leaves V there with its ones and zeros,
 * and returns U. A panel with fewer rows than columns is padded with zeros. */
static struct view factor(const struct side *side, struct view columns, struct span rows,
                          struct view r)
{
    struct dag *dag = side->s->dag;
    const int64_t width = columns.cols, count = smaller(width, length_of(rows));
    const struct view padded =
        rows_in(columns, (struct span){rows.first, larger(rows.end, rows.first + width)});
    const struct view v = rows_in(columns, rows), u = left_cols(rows_in(side->u, rows), width);
    const struct view t = subview(side->t, 0, 0, width, width);
    set_priority(dag, (struct priority){.step = -1, .result = -1, .critical = true});
    set_to_identity_times(dag, 0, rows_from(padded, v.rows));
    submit_geqrt(dag, padded, t, false);
    copy_part(dag, YOKE_UPPER, as_kept(side, top_rows(v, count)), top_rows(r, count));
    fill(dag,
         &(struct arguments){.c = top_rows(v, count), .with = {.beta = 1, .part = YOKE_UPPER}});
    copy_part(dag, YOKE_ALL, v, u);
    FOR_EACH_SPAN (span, dag, u)
        submit_trmm(dag, YOKE_LOWER, false, 1, transpose(t), transpose(rows_in(u, span)));

    const struct transform *kept = side->kept;
    if (!kept->v.storage)
        return u;
    const int64_t first = rows.first - kept->first_row;
    copy_part(dag, YOKE_ALL, as_kept(side, left_cols(v, count)),
              subview(kept->v, first, first, v.rows, count));
    const struct view tau = subview(kept->tau, first, 0, count, 1);
    FOR_EACH_SPAN (span, dag, tau)
        submit_get_diagonal(dag, as_kept(side, diagonal_block(t, span)), rows_in(tau, span));
    return u;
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

/* x = a u, where a is Hermitian. With few rows of tiles, each sum is split into several ways. */
static void multiply_hermitian(struct dag *dag, struct view a, struct view u, struct view x,
                               const struct view partial_sums[MOST_WAYS])
{
    const struct cuts n = CUT_ROWS(dag, a, transpose(a), u, x);
    const int64_t at_once = dag->plan->route == ON_CPU ? cost_model.cores : GPU_STREAMS;
    const int64_t ways =
        smaller(smaller(n.count, MOST_WAYS), divide_up(2 * at_once, larger(1, n.count)));
    const struct tiled tiles = {a, n, n};
    struct view sums[MOST_WAYS] = {x};
    for (int64_t way = 1; way < ways; way++)
        sums[way] = subview(partial_sums[way], partial_sums[way].rows - x.rows, 0, x.rows, x.cols);
    for (int64_t k = 0; k < n.count; k++)
        for (int64_t i = 0; i < n.count && !dag_stopped(dag); i++) {
            struct view term = rows_in(u, span_at(n, k)),
                        sum = rows_in(sums[k % ways], span_at(n, i));
            set_priority(dag, (struct priority){.step = k});
            if (i == k)
                submit_symm(dag, true, 1, tile(tiles, i, i), term, k >= ways, sum);
            else
                submit_gemm(dag, 1, i > k ? tile(tiles, i, k) : adjoint(tile(tiles, k, i)), term,
                            k >= ways, sum);
        }
    for (int64_t way = 1; way < ways; way++)
        add_multiple(dag, 1, sums[way], x);
}

/* The panels that have not been applied yet. They stand for a -= v w^H + w v^H. */
struct pending {
    struct view v, w;
};

static struct pending pending_in(struct pending p, struct span rows)
{
    return (struct pending){rows_in(p.v, rows), rows_in(p.w, rows)};
}

/* H^H a H = a - V W^H - W V^H, where X = a U and W = X - V (U^H X) / 2. x has the product with the
 * matrix as it is stored, and becomes W. */
static void finish_w(struct dag *dag, struct pending p, struct view v, struct view u, struct view x,
                     const struct view small[2])
{
    const struct view of_v = top_rows(small[0], p.v.cols), of_w = top_rows(small[1], p.w.cols);
    add_product(dag, 1, adjoint(p.w), u, 0, of_v);
    add_product(dag, 1, adjoint(p.v), u, 0, of_w);
    add_product(dag, -1, p.v, of_v, 1, x);
    add_product(dag, -1, p.w, of_w, 1, x);
    add_product(dag, 1, adjoint(u), x, 0, top_rows(small[0], v.cols));
    add_product(dag, -0.5, v, top_rows(small[0], v.cols), 1, x);
}

/* An upper triangle is the lower one of the conjugate matrix. Each panel is brought up to date by
 * itself, so it is factored while the rest is updated. For that, two buffers hold V in turn. */
void reduce_to_hermitian_band(const struct two_stage *s, yoke_uplo part)
{
    struct dag *dag = s->dag;
    const struct view a = part == YOKE_LOWER ? s->a : transpose(s->a);
    const int64_t n = a.rows, b = s->panel;
    struct side side = side_of(s, a, &s->left);
    side.conjugates = part != YOKE_LOWER;
    const struct view v[] = {columns_for(s, a, s->update), columns_for(s, a, s->update)},
                      w = columns_for(s, a, s->update);
    const struct view small[] = {small_matrix(s, s->update, b), small_matrix(s, s->update, b)};
    struct view partial_sums[MOST_WAYS] = {0};
    for (int way = 1; way < MOST_WAYS; way++)
        partial_sums[way] = top_rows(columns_for(s, a, b), n);
    pin_corner(dag, a, 0.5);
    struct pending pending = {left_cols(v[0], 0), left_cols(w, 0)};
    for (int64_t first = 0; first < n && !dag_stopped(dag); first += b) {
        const struct span cols = {first, smaller(first + b, n)}, rest = {cols.end, n},
                          all = {first, n};
        const struct span place = {first % s->update, first % s->update + length_of(cols)};
        const struct view buffer = v[first / s->update % 2], columns = cols_in(buffer, place);
        const struct view panel = rows_in(columns, all), blocks = cols_in(s->blocks, cols);
        scaled_add(
            dag, &(struct arguments){.a = cols_in(rows_in(a, all), cols),
                                     .c = panel,
                                     .with = {.alpha = 1, .part = YOKE_LOWER, .hermitian = true}});
        add_product(dag, -1, rows_in(pending.v, all), adjoint(rows_in(pending.w, cols)), 1, panel);
        add_product(dag, -1, rows_in(pending.w, all), adjoint(rows_in(pending.v, cols)), 1, panel);
        copy_part(dag, YOKE_LOWER, as_kept(&side, leading_square(panel)),
                  top_rows(blocks, panel.cols));
        if (length_of(rest) == 0)
            break;
        const struct view u = factor(&side, columns, rest, rows_from(blocks, b));
        struct pending below = pending_in(pending, rest);
        if (place.first == 0) {
            rank_update(dag,
                        &(struct arguments){below.v, below.w, diagonal_block(a, rest),
                                            .with = {.alpha = -1, .beta = 1, .hermitian = true}});
            below = (struct pending){left_cols(below.v, 0), left_cols(below.w, 0)};
        }
        const struct view x = rows_in(cols_in(w, place), rest);
        multiply_hermitian(dag, diagonal_block(a, rest), u, x, partial_sums);
        finish_w(dag, below, rows_in(columns, rest), u, x, small);
        pending = (struct pending){left_cols(buffer, place.end), left_cols(w, place.end)};
    }
    pin_nothing(dag);
}

struct one_sided {
    struct side side;
    struct view a, v, sums;
};

static struct one_sided one_sided(const struct two_stage *s, struct view a,
                                  const struct transform *kept)
{
    return (struct one_sided){side_of(s, a, kept), a, columns_for(s, a, s->panel),
                              transpose(columns_for(s, transpose(a), s->panel))};
}

/* Factors the panel in those rows and columns, and applies it to the columns after it. */
static void eliminate(const struct one_sided *e, struct span rows, struct span cols, struct view r)
{
    struct dag *dag = e->side.s->dag;
    const struct view columns = left_cols(e->v, length_of(cols)), v = rows_in(columns, rows);
    const struct span others = {cols.end, e->a.cols};
    const struct view rest = cols_in(rows_in(e->a, rows), others);
    const struct view sums = top_rows(cols_in(e->sums, others), v.cols);
    copy_part(dag, YOKE_ALL, cols_in(rows_in(e->a, rows), cols), v);
    const struct view u = factor(&e->side, columns, rows, r);
    add_product(dag, 1, adjoint(u), rest, 0, sums);
    add_product(dag, -1, v, sums, 1, rest);
}

/* In turn, a panel of rows from the diagonal on, and a panel of columns below the band. */
void reduce_to_lower_band(const struct two_stage *s)
{
    const struct one_sided by_rows = one_sided(s, transpose(s->a), &s->right),
                           by_cols = one_sided(s, s->a, &s->left);
    const int64_t n = s->a.rows;
    pin_corner(s->dag, s->a, 1);
    for (int64_t first = 0; first < n && !dag_stopped(s->dag); first += s->panel) {
        const struct span step = {first, smaller(first + s->panel, n)};
        const struct view blocks = cols_in(s->blocks, step);
        eliminate(&by_rows, (struct span){first, n}, step,
                  transpose(top_rows(blocks, blocks.cols)));
        if (step.end < n)
            eliminate(&by_cols, (struct span){step.end, n}, step, rows_from(blocks, s->panel));
    }
    pin_nothing(s->dag);
}

/* The matrix stays where it is, and only narrow columns travel. For each panel, the root (the owner
 * of its diagonal block) factors it and sends out U. Every rank multiplies its tiles by that, and
 * the root gets the sums. It sends out V and W, with which the ranks update their tiles. The next
 * panel's columns go first, so it is factored meanwhile. band_panels.h has the formulas. */
#include "band_reduction.h"

#include "algorithms/parts.h"
#include "codelets/spectral/band_panels.h"
#include "codelets/tile/tile_blas.h"
#include "runtime/task/messages.h"
#include "teams.h"

static const struct priority urgent = {.step = -1, .result = -1, .critical = true};

static struct view one_tile(struct dag *dag, yoke_type type, int64_t rows, int64_t cols)
{
    return scratch_matrix(dag, type, (struct shape){rows, cols}, (struct shape){rows, cols});
}

static struct view tile_for_each_line(const struct band_reduction *r, const struct dealt *d,
                                      int64_t cols)
{
    return scratch_matrix(r->run->local, type_of(r->a),
                          (struct shape){d->axis->lines * d->height, cols},
                          (struct shape){d->height, cols});
}

static struct dealt dealt_to(const struct band_reduction *r, const struct axis *axis,
                             const struct axis *other)
{
    struct dag *dag = r->run->local;
    struct dealt d = {axis, other, .height = divide_up(tile_count(axis), axis->lines) * axis->tile};
    d.u = tile_for_each_line(r, &d, r->width);
    d.pairs = tile_for_each_line(r, &d, 2 * r->width);
    d.x = tile_for_each_line(r, &d, r->width);
    d.products = scratch_matrix(dag, type_of(r->a), (struct shape){d.height, r->width},
                                (struct shape){axis->tile, r->width});
    return d;
}

struct band_reduction band_reduction_for(struct run *run, struct view like, int64_t side,
                                         int64_t width, bool keeps_q)
{
    struct dag *dag = run->local;
    const yoke_type type = type_of(like);
    const int64_t n = like.rows;
    struct band_reduction r = {run, width,
                               .a = spmd_scratch(run, like, (struct shape){n, n}, side)};
    if (!r.a.storage)
        return r;
    if (keeps_q)
        r.tau = scratch_matrix(dag, type, (struct shape){n, 1}, (struct shape){side, 1});
    r.blocks =
        scratch_matrix(dag, type, (struct shape){2 * width, n}, (struct shape){2 * width, side});
    r.to_rows = dealt_to(&r, &distribution_of(r.a)->rows, &distribution_of(r.a)->cols);
    r.to_cols = dealt_to(&r, &distribution_of(r.a)->cols, &distribution_of(r.a)->rows);
    r.panel = one_tile(dag, type, n, width);
    r.u = one_tile(dag, type, n, width);
    r.pairs = one_tile(dag, type, n + 1, 2 * width); /* with a row for tau */
    r.x = one_tile(dag, type, n, 2 * width);
    r.spare = one_tile(dag, type, larger(r.to_rows.height, r.to_cols.height), width);
    return r;
}

/* Where a rank's line has those of the matrix's rows. */
static struct span held(const struct dealt *d, int rank, struct span rows)
{
    return (struct span){held_before(d->axis, rank, rows.first),
                         held_before(d->axis, rank, rows.end)};
}

static struct view part_of(const struct dealt *d, struct view dealt, int rank, struct span rows)
{
    return rows_in(rows_from(dealt, line_of_rank(d->axis, rank) * d->height), held(d, rank, rows));
}

static int my_rank(const struct band_reduction *r)
{
    return r->run->local->request->communicator->rank;
}

static struct view my_part(const struct band_reduction *r, const struct dealt *d, struct view dealt,
                           struct span rows)
{
    return part_of(d, dealt, my_rank(r), rows);
}

/* Deals a's rows from with.row on to c's tiles, or with.backward collects c's from a's. */
static const char *run_deal(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct axis *axis = call->with.state;
    const bool back = call->with.backward;
    for (int64_t row = call->with.row, count; row < axis->length; row += count) {
        const int rank = rank_part(axis, row / axis->tile);
        const int64_t place =
            line_of_rank(axis, rank) * call->with.rows + held_before(axis, rank, row);
        count = smaller(axis->tile - row % axis->tile, axis->length - row);
        sequence_copy(&s, YOKE_ALL, WINDOW(call->a, back ? place : row, 0, count, call->a.cols),
                      WINDOW(call->c, back ? row : place, 0, count, call->c.cols));
    }
    return sequence_end(&s);
}

static void deal(const struct band_reduction *r, const struct dealt *d, int root, int64_t first,
                 struct view from, struct view to, bool back)
{
    static const struct codelet codelet = {.name = "deal", .run = run_deal, .kind = URGENT};
    const struct parameters with = {
        .backward = back, .row = first, .rows = d->height, .state = (void *)d->axis};
    if (root == my_rank(r))
        task_submit(r->run->local, &codelet, &(struct arguments){.a = from, .c = to, .with = with},
                    0, false);
}

static const char *run_copy(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    sequence_copy(&s, YOKE_ALL, call->a, call->c);
    return sequence_end(&s);
}

/* In one task, whatever their tiles. */
static void copy(const struct band_reduction *r, struct view from, struct view to)
{
    static const struct codelet codelet = {.name = "deal", .run = run_copy, .kind = URGENT};
    if (!is_empty(from) && !is_empty(to))
        task_submit(r->run->local, &codelet, &(struct arguments){.a = from, .c = to}, 0, true);
}

/* From the root's tiles to every rank of their lines. */
static void send_out(const struct band_reduction *r, const struct dealt *d, int root,
                     struct view dealt, struct span rows)
{
    for (int line = 0; line < d->axis->lines; line++) {
        const struct team team = line_from(d->axis, d->other, line, root);
        const int head = member_of(team, 0);
        const struct view part = part_of(d, dealt, head, rows);
        if (head != root && !is_empty(part))
            message_pass(r->run->local, root, part, head, part);
        team_broadcast(r->run, team, part);
    }
}

/* The root's `to` gets the rows of d->x: summed over each line, or else as the lines' heads have
 * them. */
static void collect(const struct band_reduction *r, const struct dealt *d, int root,
                    struct span rows, bool sums, struct view to)
{
    const struct view x = left_cols(d->x, to.cols);
    for (int line = 0; line < d->axis->lines; line++) {
        const struct team team = line_from(d->axis, d->other, line, root);
        const int head = member_of(team, 0);
        const struct view part = part_of(d, x, head, rows);
        if (sums && !is_empty(part))
            team_sum(r->run, team, part, top_rows(r->spare, part.rows));
        if (head != root && !is_empty(part))
            message_pass(r->run->local, head, part, root, part);
    }
    deal(r, d, root, rows.first, x, to, true);
}

/* The next of the spans that the tiles cut `all` into. It starts as {.end = all.first}. */
static bool next_in(const struct band_reduction *r, struct span all, struct span *span)
{
    *span =
        (struct span){span->end, smaller(all.end, span->end + grid_rows_to_edge(r->a, span->end))};
    return span->first < all.end;
}

/* This rank's tiles in those columns get -= V W^H + W V^H. */
static void update(const struct band_reduction *r, struct span all)
{
    struct dag *dag = r->run->local;
    for (struct span cols = {.end = all.first}; next_in(r, all, &cols);) {
        const struct span later = {cols.end, r->a.rows};
        const struct view block = proxy_local(diagonal_block(r->a, cols)),
                          below = proxy_local(rows_in(cols_in(r->a, cols), later));
        const struct view beside = my_part(r, &r->to_rows, r->to_rows.pairs, cols),
                          left = my_part(r, &r->to_rows, r->to_rows.pairs, later),
                          right = my_part(r, &r->to_cols, r->to_cols.pairs, cols);
        if (!is_empty(block))
            submit_syr2k(dag, true, -1, left_cols(beside, r->width), cols_from(beside, r->width), 1,
                         block);
        if (!is_empty(below))
            FOR_EACH_SPAN (rows, dag, below)
                submit_gemm(dag, -1, rows_in(left, rows), adjoint(right), 1, rows_in(below, rows));
    }
}

static void multiply_or_clear(struct dag *dag, struct view a, struct view u, struct view x)
{
    if (is_empty(a))
        set_to_identity_times(dag, 0, x);
    else
        submit_product_before_diagonal(dag, a, u, x);
}

/* This rank's terms of a u. Its grid column's x gets those from the diagonal on, and its grid row's
 * those before it. */
static void multiply(const struct band_reduction *r, struct span rest)
{
    struct dag *dag = r->run->local;
    const struct dealt *rows = &r->to_rows, *cols = &r->to_cols;
    const int me = my_rank(r);
    for (struct span span = {.end = rest.first}; next_in(r, rest, &span);) {
        const struct span later = {span.first, rest.end}, earlier = {rest.first, span.first};
        const struct view below = proxy_local(rows_in(cols_in(r->a, span), later)),
                          u = my_part(r, rows, rows->u, later),
                          x = rows_in(cols->products, held(cols, me, span));
        if (is_empty(proxy_local(diagonal_block(r->a, span))))
            multiply_or_clear(dag, adjoint(below), u, x);
        else
            submit_product_from_diagonal(dag, below, u, x);
        multiply_or_clear(dag, proxy_local(rows_in(cols_in(r->a, earlier), span)),
                          my_part(r, cols, cols->u, earlier),
                          rows_in(rows->products, held(rows, me, span)));
    }
    set_priority(dag, urgent);
    copy(r, rows_in(rows->products, held(rows, me, rest)), my_part(r, rows, rows->x, rest));
    copy(r, rows_in(cols->products, held(cols, me, rest)), my_part(r, cols, cols->x, rest));
}

/* Once its columns have left for the root, they keep the previous panel's V. */
static void factor_panel(const struct band_reduction *r, int root, struct span cols)
{
    const int64_t n = r->a.rows, count = length_of(cols), below = n - cols.end;
    const struct span rows = {cols.first, n};
    const struct dealt *d = &r->to_rows;
    const struct view mine = proxy_local(rows_in(cols_in(r->a, cols), rows));
    copy(r, mine, left_cols(my_part(r, d, d->x, rows), count));
    collect(r, d, root, rows, false, left_cols(r->panel, count));
    if (r->tau.storage && cols.first > 0)
        copy(r, left_cols(my_part(r, d, d->pairs, rows), count), mine);
    if (root != my_rank(r))
        return;
    struct band_panel panel = {left_cols(rows_in(r->panel, rows), count), .has_diagonal = true,
                               .blocks = cols_in(r->blocks, cols)};
    if (below > 0) {
        panel.v = left_cols(rows_from(r->pairs, cols.end), count);
        panel.u = rows_from(r->u, cols.end);
    }
    submit_band_panel(r->run->local, &panel);
    if (r->tau.storage)
        copy(r, transpose(subview(r->pairs, n, 0, 1, smaller(count, below))),
             subview(r->tau, cols.first, 0, smaller(count, below), 1));
}

/* A column of tiles has one root. */
static void hand_over_results(const struct band_reduction *r, int root, struct span cols)
{
    if (root != 0)
        message_pass(r->run->local, root, cols_in(r->blocks, cols), 0, cols_in(r->blocks, cols));
    if (r->tau.storage)
        team_broadcast(r->run, all_ranks_from(r->run, root), rows_in(r->tau, cols));
}

static void send_u(const struct band_reduction *r, const struct dealt *d, int root,
                   struct span rest)
{
    deal(r, d, root, rest.first, r->u, d->u, false);
    send_out(r, d, root, d->u, rest);
}

static void find_and_send_pairs(const struct band_reduction *r, int root, struct span rest)
{
    const int64_t b = r->width;
    const struct dealt *rows = &r->to_rows, *cols = &r->to_cols;
    collect(r, cols, root, rest, true, left_cols(r->x, b));
    collect(r, rows, root, rest, true, cols_from(r->x, b));
    if (root == my_rank(r))
        submit_finish_w(r->run->local, (struct pending){rows_in(r->pairs, rest), 0},
                        rows_in(r->u, rest), rows_in(r->x, rest), 0);
    deal(r, rows, root, rest.first, r->pairs, rows->pairs, false);
    send_out(r, rows, root, rows->pairs, rest);
    deal(r, cols, root, rest.first, left_cols(r->pairs, b), cols_from(cols->pairs, b), false);
    deal(r, cols, root, rest.first, cols_from(r->pairs, b), left_cols(cols->pairs, b), false);
    send_out(r, cols, root, cols->pairs, rest);
}

void band_reduction_run(const struct band_reduction *r)
{
    struct dag *dag = r->run->local;
    const int64_t n = r->a.rows, side = grid_tile_seen(r->a).rows;
    for (int64_t first = 0; first < n && !dag_stopped(&r->run->global); first += r->width) {
        const struct span cols = {first, smaller(first + r->width, n)}, rest = {cols.end, n};
        const int root = proxy_owner(diagonal_block(r->a, cols), 0);
        set_priority(dag, urgent);
        if (first > 0)
            update(r, cols);
        factor_panel(r, root, cols);
        if (cols.end % side == 0 || cols.end == n)
            hand_over_results(r, root, (struct span){first / side * side, cols.end});
        if (cols.end == n)
            break;
        send_u(r, &r->to_rows, root, rest);
        send_u(r, &r->to_cols, root, rest);
        set_priority(dag, (struct priority){0});
        if (first > 0)
            update(r, rest);
        multiply(r, rest);
        find_and_send_pairs(r, root, rest);
    }
}

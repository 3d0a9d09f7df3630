/* The QR factorization, its Q, and least squares. */
#include "algorithms.h"

#include "codelets/host/block_factors.h"
#include "codelets/tile/panels.h"
#include "codelets/tile/tile_blas.h"
#include "reflectors.h"
#include "runtime/base/types.h"

struct factorization {
    struct reflectors q;
    struct view sums;
    bool only_tau;
};

static void factor_panel_at(const struct panels *p, int64_t k)
{
    const struct factorization *f = p->context;
    struct span step = span_at(p->steps, k);
    set_panel_priority(p->dag, step, step.first);
    factor_panel(p->dag, block_at(f->q, k), cols_in(f->sums, step),
                 f->only_tau && step.end == p->a.cols);
}

static void update_with_panel(const struct panels *p, int64_t k, struct span cols)
{
    const struct factorization *f = p->context;
    struct span step = span_at(p->steps, k);
    reflect(p->dag, block_at(f->q, k), (struct span){step.first, cols.first}, true,
            cols_in(rows_from(p->a, step.first), cols), cols_in(f->sums, cols));
}

struct reflectors factor_qr(struct dag *dag, struct view a, bool only_tau)
{
    struct reflectors q = reflectors_in(dag, left_cols(a, shorter_side(a)));
    factor_in_slabs(&(struct panels){dag, a, q.steps, factor_panel_at, update_with_panel,
                                     &(struct factorization){q, sums_for(dag, q, a), only_tau}});
    return q;
}

void factor_leading_columns(struct dag *dag, struct view a, struct reflectors q, struct view sums)
{
    factor_in_slabs(&(struct panels){dag, a, q.steps, factor_panel_at, update_with_panel,
                                     &(struct factorization){q, sums, true}});
}

void store_tau(struct dag *dag, struct reflectors q, struct view tau)
{
    for (int64_t k = 0; k < q.steps.count; k++) {
        struct view part = rows_in(tau, span_at(q.steps, k));
        FOR_EACH_SPAN (span, dag, part)
            submit_get_diagonal(dag, diagonal_block(block_at(q, k).t, span), rows_in(part, span));
    }
}

void qr(struct dag *dag, const struct arguments *args)
{
    store_tau(dag, factor_qr(dag, args->c, true), args->d);
}

/* The caller's blocks need not be the tiles, so the cores form each T anew as its columns arrive.
 * Each goes to a tile of its own first, so that they can be formed side by side. */
void qr_in_blocks(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->c,
                      tau = scratch_columns(dag, type_of(a), transpose(leading_square(a)), 1);
    const int64_t size = args->d.rows;
    const struct view t =
        scratch_matrix(dag, type_of(a), (struct shape){size, tau.rows}, (struct shape){size, size});
    qr(dag, &(struct arguments){.c = a, .d = tau});
    for (int64_t first = 0; first < tau.rows && !dag_stopped(dag); first += size) {
        const struct span block = {first, smaller(first + size, tau.rows)};
        submit_block_factor(dag, rows_from(cols_in(a, block), first), rows_in(tau, block),
                            cols_in(t, block));
    }
    FOR_EACH_SPAN (cols, dag, transpose(args->d))
        submit_add_on_host(dag, (struct parameters){.alpha = 1, .part = YOKE_ALL}, cols_in(t, cols),
                           cols_in(args->d, cols));
}

/* From the last block to the first, so that each is applied only to the part that it changes. */
void form_q(struct dag *dag, const struct arguments *args)
{
    struct view a = args->c;
    int64_t count = args->d.rows;
    struct reflectors q = reflectors_from(dag, left_cols(a, count), args->d);
    struct view sums = sums_for(dag, q, a);
    set_to_identity_times(dag, 0, top_rows(cols_from(a, count), count));
    set_to_identity_times(dag, 1, rows_from(cols_from(a, count), count));
    for (int64_t k = q.steps.count - 1; k >= 0; k--) {
        struct span step = span_at(q.steps, k);
        reflect(dag, block_at(q, k), (struct span){count - step.end, count - step.first}, false,
                cols_from(rows_from(a, step.first), step.end), cols_from(sums, step.end));
        expand(dag, block_at(q, k), (struct view){0},
               top_rows(cols_in(sums, step), length_of(step)));
        set_to_identity_times(dag, 0, top_rows(cols_in(a, step), step.first));
    }
}

void multiply_by_q(struct dag *dag, const struct arguments *args)
{
    apply_reflectors(dag, reflectors_from(dag, left_cols(args->a, args->d.rows), args->d),
                     args->with.backward, args->c);
}

void multiply_by_blocks(struct dag *dag, const struct arguments *args)
{
    struct arguments all = *args;
    if (is_empty(args->d))
        return;
    all.d = scratch_columns(dag, type_of(all.a), transpose(left_cols(all.a, args->d.cols)), 1);
    submit_tau_from_blocks(dag, args->d, all.d);
    multiply_by_q(dag, &all);
}

/* As in LAPACK, operands near overflow or underflow are rescaled, and a = 0 gives a zero
 * solution. */
void least_squares(struct dag *dag, const struct arguments *args)
{
    struct view a = args->a, b = args->c, r = leading_square(args->b), top = top_rows(b, a.cols);
    struct view given = args->with.backward ? top : b, solution = args->with.backward ? b : top;
    double largest = is_empty(b) ? 0 : wait_for_largest(dag, YOKE_ALL, a);
    if (largest == 0) {
        set_to_identity_times(dag, 0, b);
        return;
    }
    int slack = is_single(type_of(a)) ? 40 : 400, of_a = exponent_for(largest, slack);
    int of_b = exponent_for(wait_for_largest(dag, YOKE_ALL, given), slack);
    scale(dag, of_a, YOKE_ALL, a);
    struct reflectors q = factor_qr(dag, a, false);
    q.v = args->b;
    q.t.conjugated = args->b.conjugated;
    require_nonzero_diagonal(dag, r);
    scale(dag, of_b, YOKE_ALL, given);
    if (args->with.backward) {
        divide_by(dag, YOKE_LOWER, false, adjoint(r), top);
        set_to_identity_times(dag, 0, rows_from(b, top.rows));
        apply_reflectors(dag, q, false, b);
    } else {
        apply_reflectors(dag, q, true, b);
        divide_by(dag, YOKE_UPPER, false, r, top);
    }
    scale(dag, of_a - of_b, YOKE_ALL, solution);
    scale(dag, -of_b, YOKE_ALL, rows_from(b, solution.rows));
    scale(dag, -of_a, YOKE_UPPER, leading_square(a));
}

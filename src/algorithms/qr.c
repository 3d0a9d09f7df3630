/* The QR factorization, its Q, and least squares. */
#include "algorithms.h"

#include "codelets/tile/panels.h"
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
    rank_update_of(p->op, step, step.first);
    factor_panel(p->op, block_at(f->q, k), cols_in(f->sums, step),
                 f->only_tau && step.end == p->a.cols);
}

static void update_with_panel(const struct panels *p, int64_t k, struct span cols)
{
    const struct factorization *f = p->context;
    struct span step = span_at(p->steps, k);
    reflect(p->op, block_at(f->q, k), (struct span){step.first, cols.first}, true,
            cols_in(rows_from(p->a, step.first), cols), cols_in(f->sums, cols));
}

struct reflectors factor_qr(struct operation *op, struct view a, bool only_tau)
{
    struct reflectors q = reflectors_in(op, left_cols(a, shorter_side(a)));
    factor_in_slabs(&(struct panels){op, a, q.steps, factor_panel_at, update_with_panel,
                                     &(struct factorization){q, sums_for(op, q, a), only_tau}});
    return q;
}

void qr(struct operation *op, const struct arguments *args)
{
    struct reflectors q = factor_qr(op, args->c, true);
    for (int64_t k = 0; k < q.steps.count; k++) {
        struct view tau = rows_in(args->d, span_at(q.steps, k));
        FOR_EACH_SPAN (span, op, tau)
            submit_get_diagonal(op, diagonal_block(block_at(q, k).t, span), rows_in(tau, span));
    }
}

/* From the last block to the first, so that each meets only the part that it changes. */
void form_q(struct operation *op, const struct arguments *args)
{
    struct view a = args->c;
    int64_t count = args->d.rows;
    struct reflectors q = reflectors_from(op, left_cols(a, count), args->d);
    struct view sums = sums_for(op, q, a);
    set_to_identity_times(op, 0, top_rows(cols_from(a, count), count));
    set_to_identity_times(op, 1, rows_from(cols_from(a, count), count));
    for (int64_t k = q.steps.count - 1; k >= 0; k--) {
        struct span step = span_at(q.steps, k);
        reflect(op, block_at(q, k), (struct span){count - step.end, count - step.first}, false,
                cols_from(rows_from(a, step.first), step.end), cols_from(sums, step.end));
        expand(op, block_at(q, k), (struct view){0},
               top_rows(cols_in(sums, step), length_of(step)));
        set_to_identity_times(op, 0, top_rows(cols_in(a, step), step.first));
    }
}

void multiply_by_q(struct operation *op, const struct arguments *args)
{
    apply_reflectors(op, reflectors_from(op, left_cols(args->a, args->d.rows), args->d),
                     args->with.backward, args->c);
}

/* Like LAPACK, it rescales operands that are near the ends of the range, and does not call an a of
 * zeros singular. */
void least_squares(struct operation *op, const struct arguments *args)
{
    struct view a = args->a, b = args->c, r = leading_square(args->b), top = top_rows(b, a.cols);
    struct view given = args->with.backward ? top : b, solution = args->with.backward ? b : top;
    double largest = is_empty(b) ? 0 : wait_for_largest(op, YOKE_ALL, a);
    if (largest == 0) {
        set_to_identity_times(op, 0, b);
        return;
    }
    int slack = is_single(type_of(a)) ? 40 : 400, of_a = exponent_for(largest, slack);
    int of_b = exponent_for(wait_for_largest(op, YOKE_ALL, given), slack);
    scale(op, of_a, YOKE_ALL, a);
    struct reflectors q = factor_qr(op, a, false);
    q.v = args->b;
    q.t.conjugated = args->b.conjugated;
    require_nonzero_diagonal(op, r);
    scale(op, of_b, YOKE_ALL, given);
    if (args->with.backward) {
        divide_by(op, YOKE_LOWER, false, adjoint(r), top);
        set_to_identity_times(op, 0, rows_from(b, top.rows));
        apply_reflectors(op, q, false, b);
    } else {
        apply_reflectors(op, q, true, b);
        divide_by(op, YOKE_UPPER, false, r, top);
    }
    scale(op, of_a - of_b, YOKE_ALL, solution);
    scale(op, -of_b, YOKE_ALL, rows_from(b, solution.rows));
    scale(op, -of_a, YOKE_UPPER, leading_square(a));
}

/* The steps of a panel, compiled for the cores and for CUDA alike. On a GPU every thread makes the
 * same choices, and only the loops over rows are shared out. */
#pragma once

#include "elimination.h"
#include "substitution.h"

struct divisor {
    struct number value, reciprocal;
};

/* What a step does, once it has chosen. `leaving` is swapped with `other`. */
struct elimination_step {
    int size; /* 0 for a column of zeros */
    int k, next, leaving, other;
    int slot; /* of `fetched`, that has a single pivot's column */
    struct divisor divisors[2];
    struct number p, q;
};

/* ---- The file that includes this defines these, for its processor. All threads return together.
 */

/* Fills that slot with a column of the updated matrix. Returns the row with the largest sum of its
 * parts' magnitudes, off the diagonal, or -1 if there is none. */
ELEMENT_FUNCTION int fetch_column(yoke_type type, const struct elimination *e, int index, int slot);

/* Among the indices that are left: that of the largest square now, and the largest at first. */
ELEMENT_FUNCTION int largest_square(const struct elimination *e, struct square_norm *largest);

/* Calls eliminate_row for the rows that are left, and swap_in_panel for the panel's columns. */
ELEMENT_FUNCTION void take_step(yoke_type type, const struct elimination *e,
                                const struct elimination_step *step);

/* ---- */

ELEMENT_FUNCTION struct number fetched_at(yoke_type type, const struct elimination *e, int i,
                                          int slot)
{
    return load(type, e->fetched, i + slot * e->ld);
}

ELEMENT_FUNCTION double size_at(yoke_type type, const struct elimination *e, int i, int slot)
{
    const struct number x = i < 0 ? number_of(0, 0) : fetched_at(type, e, i, slot);
    return fabs(x.re) + fabs(x.im);
}

ELEMENT_FUNCTION struct number less(struct number x, struct number y)
{
    return number_of(x.re - y.re, x.im - y.im);
}

ELEMENT_FUNCTION struct divisor divisor_of(struct number value)
{
    const struct divisor by = {value, divided(number_of(1, 0), value)};
    return by;
}

ELEMENT_FUNCTION struct number quotient_by(yoke_type type, struct number x, struct divisor by)
{
    return is_extreme(type, by.value) ? divided(x, by.value) : times(by.reciprocal, x);
}

/* In a, the column that leaves is only moved to the other's place, which `fetched` has taken over.
 * A row reads nothing that another writes. */
ELEMENT_FUNCTION void eliminate_row(yoke_type type, const struct elimination *e,
                                    const struct elimination_step *s, int i)
{
    const int from = i == s->leaving ? s->other : i == s->other ? s->leaving : i;
    if (s->leaving != s->other && i != s->other && (i != s->k || s->size < 2))
        set_symmetric_entry(type, e, i == s->leaving ? s->other : i, s->other,
                            symmetric_entry(type, e, i, s->leaving));
    const int64_t at = i + e->progress.width * e->ld;
    const struct number w = fetched_at(type, e, from, s->slot);
    struct number l = i == s->k || s->size != 1 ? w : quotient_by(type, w, s->divisors[0]);
    if (s->size == 2 && i != s->k) {
        const struct number second_w = fetched_at(type, e, from, 1);
        struct number second_l = second_w;
        if (i != s->next) {
            l = quotient_by(type, less(times(s->q, w), second_w), s->divisors[0]);
            second_l = quotient_by(type, less(times(s->p, second_w), w), s->divisors[1]);
        }
        store(type, e->w, at + e->ld, second_w);
        store(type, e->l, at + e->ld, second_l);
        set_symmetric_entry(type, e, i, s->next, second_l);
    }
    store(type, e->w, at, w);
    store(type, e->l, at, l);
    if (!e->squares) {
        set_symmetric_entry(type, e, i, s->k, l);
    } else if (i != s->k) {
        e->squares[i] = e->squares[from];
        e->squares[i].now -= (w.re * w.re + w.im * w.im) * s->divisors[0].reciprocal.re;
    }
    if (i == s->k || (i == s->next && s->size == 2))
        e->pivots[i] = s->size == 2 ? -(s->other + 1) : s->other + 1;
}

ELEMENT_FUNCTION void swap_in_panel(yoke_type type, const struct elimination *e,
                                    const struct elimination_step *s, int j)
{
    for (int i = 0; i < 2 && s->leaving != s->other; i++) {
        void *panel = i ? e->w : e->l;
        const struct number held = load(type, panel, s->leaving + j * e->ld);
        store(type, panel, s->leaving + j * e->ld, load(type, panel, s->other + j * e->ld));
        store(type, panel, s->other + j * e->ld, held);
    }
}

/* L = W inverse(D). D is first divided by its off-diagonal entry, which is about its largest. */
ELEMENT_FUNCTION void prepare_pair(yoke_type type, const struct elimination *e,
                                   struct elimination_step *s)
{
    const struct number below = fetched_at(type, e, s->other, 0), above = mirror_of(e, below);
    s->p = divided(fetched_at(type, e, s->k, 0), above);
    s->q = divided(fetched_at(type, e, s->other, 1), below);
    const struct number product = times(s->p, s->q);
    const struct number determinant = number_of(product.re - 1, e->hermitian ? 0 : product.im);
    s->divisors[0] = divisor_of(times(determinant, above));
    s->divisors[1] = divisor_of(times(determinant, below));
    s->leaving = s->next;
    s->size = 2;
}

/* It looks at its own column and at most one other, and takes a 1 x 1 or a 2 x 2 pivot (Bunch and
 * Kaufman, Math. Comp. 1977). */
ELEMENT_FUNCTION void choose_as_bunch_and_kaufman(yoke_type type, const struct elimination *e,
                                                  struct elimination_step *s)
{
    const double alpha = (1 + sqrt(17.0)) / 8; /* for the least bound on growth */
    const int r = fetch_column(type, e, s->k, 0);
    const double diagonal = size_at(type, e, s->k, 0), in_own = size_at(type, e, r, 0);
    if (fmax(diagonal, in_own) == 0 || isnan(diagonal)) {
        s->size = 0;
        return;
    }
    if (diagonal < alpha * in_own) {
        const double in_other = size_at(type, e, fetch_column(type, e, r, 1), 1);
        const double other_diagonal = size_at(type, e, r, 1);
        /* The product can underflow, and must not let a zero pass. */
        if (!(diagonal > 0 && diagonal >= alpha * in_own * (in_own / in_other))) {
            s->other = r;
            if (other_diagonal == 0 || other_diagonal < alpha * in_other) {
                prepare_pair(type, e, s);
                return;
            }
            s->slot = 1;
        }
    }
    s->divisors[0] = divisor_of(fetched_at(type, e, s->other, s->slot));
}

/* False if the largest remainder is lost in the rounding of the squares. */
ELEMENT_FUNCTION bool choose_largest_square(yoke_type type, const struct elimination *e,
                                            struct elimination_step *s)
{
    const bool single = is_single(type);
    struct square_norm largest;
    s->other = largest_square(e, &largest);
    const double least =
        fmax(largest.at_first * (single ? 0x1p-8 : 0x1p-20), single ? 0x1p-90 : 0x1p-900);
    if (s->k > 0 && !(largest.now >= least))
        return false;
    fetch_column(type, e, s->other, 0);
    s->divisors[0] = divisor_of(number_of(largest.now, 0));
    return true;
}

/* As in LAPACK, a swap leaves the finished columns of a alone. */
ELEMENT_FUNCTION void eliminate_panel(yoke_type type, struct elimination *e)
{
    struct elimination_progress *at = &e->progress;
    const struct number zero = number_of(0, 0);
    for (at->width = 0; at->width < ELIMINATION_PANEL && !at->has_ended;) {
        const int k = e->backward ? at->end - 1 : at->first, next = e->backward ? k - 1 : k + 1;
        struct elimination_step step = {1,    k,   next, k, k, 0, {{zero, zero}, {zero, zero}},
                                        zero, zero};
        if (!e->squares)
            choose_as_bunch_and_kaufman(type, e, &step);
        else if ((at->has_ended = !choose_largest_square(type, e, &step)))
            return;
        take_step(type, e, &step);
        const int size = step.size == 2 ? 2 : 1;
        at->first_zero = step.size == 0 && !at->first_zero ? k + 1 : at->first_zero;
        at->first += e->backward ? 0 : size;
        at->end -= e->backward ? size : 0;
        at->width += size;
        at->has_ended = e->order - (at->end - at->first) >= e->steps;
    }
}

ELEMENT_FUNCTION void note_square(yoke_type type, const struct elimination *e, int i)
{
    e->squares[i].now = e->squares[i].at_first = symmetric_entry(type, e, i, i).re;
}

/* The shortest least-squares solution, for a matrix of any rank. */
#include "algorithms.h"

#include "codelets/host/rank.h"
#include "codelets/host/rows.h"
#include "reflectors.h"
#include "runtime/base/types.h"

#include <complex.h>

/* The powers of two that keep A and B clear of overflow and underflow. */
struct exponents {
    int of_a, of_b;
};

static struct exponents scale_system(struct dag *dag, double largest, struct view a,
                                     struct view given)
{
    const int slack = is_single(type_of(a)) ? 40 : 400;
    const struct exponents e = {exponent_for(largest, slack),
                                exponent_for(wait_for_largest(dag, YOKE_ALL, given), slack)};
    scale(dag, e.of_a, YOKE_ALL, a);
    scale(dag, e.of_b, YOKE_ALL, given);
    return e;
}

/* Below the solution, b has the residual. */
static void scale_back(struct dag *dag, struct exponents e, struct view b, int64_t unknowns)
{
    scale(dag, e.of_a - e.of_b, YOKE_ALL, top_rows(b, unknowns));
    scale(dag, -e.of_b, YOKE_ALL, rows_from(b, unknowns));
}

/* ---- By the SVD of QR's triangle */

struct triangle {
    struct view r;
    yoke_uplo part;
    double rcond;
    struct view values;
    struct view copy, u, vt, diagonal, y; /* scratch */
};

/* Returns the rank. */
static int64_t decompose(struct dag *dag, const struct triangle *t, bool vectors)
{
    const struct view none = {0};
    copy_with_zeros(dag, t->part, t->r, t->copy);
    singular_values(dag, &(struct arguments){.a = t->copy,
                                             .c = t->values,
                                             .d = vectors ? t->u : none,
                                             .e = vectors ? t->vt : none});
    return count_significant(dag, t->values, t->rcond);
}

/* The singular values reach at least as far as the diagonal does, at both ends. */
static bool may_have_full_rank(struct dag *dag, const struct triangle *t)
{
    read_diagonal(dag, &(struct arguments){.a = t->r, .c = t->diagonal});
    return count_significant(dag, t->diagonal, t->rcond) == t->r.rows;
}

/* c = pseudoinverse(r) c. At full rank that takes no singular vector. Returns the rank. */
static int64_t divide_by_triangle(struct dag *dag, const struct triangle *t, bool wants_vectors,
                                  struct view c)
{
    if (!wants_vectors && may_have_full_rank(dag, t) && decompose(dag, t, false) == t->r.rows) {
        divide_by(dag, t->part, false, t->r, c);
        return t->r.rows;
    }
    const int64_t rank = decompose(dag, t, true);
    struct view y = top_rows(t->y, rank);
    general_product(
        dag, &(struct arguments){adjoint(left_cols(t->u, rank)), c, y, .with = {.alpha = 1}});
    divide_rows(dag, top_rows(t->values, rank), y);
    general_product(
        dag, &(struct arguments){adjoint(top_rows(t->vt, rank)), y, c, .with = {.alpha = 1}});
    return rank;
}

/* For a wide matrix, which is r q^H. `v` is scratch like q.v. */
static void store_long_vectors(struct dag *dag, struct reflectors q, struct view vt, struct view v,
                               struct view a)
{
    set_to_identity_times(dag, 0, rows_from(v, vt.rows));
    copy_part(dag, YOKE_ALL, adjoint(vt), top_rows(v, vt.rows));
    apply_reflectors(dag, q, false, v);
    copy_part(dag, YOKE_ALL, conjugate(v), a);
}

void least_squares_by_svd(struct dag *dag, const struct arguments *args)
{
    const bool is_wide = args->with.backward;
    const struct view a = args->a, b = args->c, top = top_rows(b, a.cols),
                      square = leading_square(a);
    const double largest = wait_for_finite_largest(dag, a);
    if (largest == 0) {
        set_to_identity_times(dag, 0, b);
        set_to_identity_times(dag, 0, args->d);
        store_integer(dag, 0, args->e);
        return;
    }
    const yoke_type type = type_of(a);
    const struct triangle t = {is_wide ? adjoint(leading_square(args->b)) : square,
                               is_wide ? YOKE_LOWER : YOKE_UPPER,
                               creal(args->with.alpha),
                               args->d,
                               scratch_like(dag, type, square),
                               scratch_like(dag, type, square),
                               scratch_like(dag, type, square),
                               scratch_columns(dag, type, square, 1),
                               scratch_like(dag, type, top)};
    const struct view v =
        is_wide && args->with.vectors ? scratch_like(dag, type, a) : (struct view){0};
    const struct exponents e = scale_system(dag, largest, a, is_wide ? top : b);

    struct reflectors q = factor_qr(dag, a, false);
    q.v = args->b;
    q.t.conjugated = args->b.conjugated;
    if (!is_wide)
        apply_reflectors(dag, q, true, b);
    store_integer(dag, divide_by_triangle(dag, &t, args->with.vectors, top), args->e);
    if (is_wide) {
        set_to_identity_times(dag, 0, rows_from(b, top.rows));
        apply_reflectors(dag, q, false, b);
    }
    scale_back(dag, e, b, is_wide ? b.rows : top.rows);
    scale(dag, -e.of_a, YOKE_ALL, args->d);
    if (args->with.vectors && is_wide)
        store_long_vectors(dag, q, t.vt, v, a);
    else if (args->with.vectors)
        copy_part(dag, YOKE_ALL, t.vt, square);
}

/* ---- By pivoted QR */

/* Reverses the order of the columns, and of as many leading rows. */
static void reverse_leading(struct dag *dag, struct view tall)
{
    reverse_rows(dag, leading_square(tall));
    reverse_rows(dag, transpose(tall));
}

/* The first rows of x become the shortest solution for the upper trapezoid r, of full rank. That is
 * replaced by T and Z's reflectors in r = [T 0] Z, as by LAPACK's tzrzf: they are those of the QR
 * factorization of r's adjoint, reversed. `spare` is scratch for that. */
static void divide_by_trapezoid(struct dag *dag, struct view r, struct view spare, struct view x)
{
    if (r.rows == r.cols) {
        divide_by(dag, YOKE_UPPER, false, r, x);
        return;
    }
    copy_with_zeros(dag, YOKE_LOWER, adjoint(r), spare);
    reverse_leading(dag, spare);
    reverse_rows(dag, top_rows(x, r.rows));
    least_squares(dag, &(struct arguments){spare, spare, x, .with = {.backward = true}});
    reverse_rows(dag, top_rows(x, r.rows));
    reverse_leading(dag, spare);
    copy_part(dag, YOKE_UPPER, adjoint(leading_square(spare)), leading_square(r));
    copy_part(dag, YOKE_ALL, transpose(rows_from(spare, r.rows)), cols_from(r, r.rows));
}

void least_squares_by_pivoting(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->a, b = args->c, given = top_rows(b, a.rows),
                      x = top_rows(b, a.cols);
    const double largest = wait_for_finite_largest(dag, a);
    const struct view tau = scratch_columns(dag, type_of(a), leading_square(a), 1);
    const struct view spare =
        scratch_matrix(dag, type_of(a), (struct shape){a.cols, tau.rows}, grid_tile_seen(a));
    const struct exponents e = scale_system(dag, largest, a, given);
    const int32_t *order = factor_with_pivoting(dag, a, tau, args->d);
    const int64_t rank =
        largest == 0 ? 0 : estimate_rank(dag, leading_square(a), creal(args->with.alpha));
    store_integer(dag, rank, args->e);
    if (rank == 0) {
        set_to_identity_times(dag, 0, b);
    } else {
        multiply_by_q(
            dag, &(struct arguments){.a = a, .c = given, .d = tau, .with = {.backward = true}});
        divide_by_trapezoid(dag, top_rows(a, rank), left_cols(spare, rank), x);
        permute_rows(dag, order, true, x);
        scale_back(dag, e, b, x.rows);
    }
    scale(dag, -e.of_a, YOKE_UPPER, subview(a, 0, 0, rank, rank));
    scale(dag, -e.of_a, YOKE_UPPER, rows_from(cols_from(a, rank), rank));
}

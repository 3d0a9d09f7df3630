/* Making the hard matrices, and measuring residuals. */
#include "residuals.h"

#include <float.h>

double epsilon_of(yoke_type type)
{
    return is_single(type) ? FLT_EPSILON : DBL_EPSILON;
}

struct plain rounded(yoke_type type, struct plain a)
{
    struct plain c = constant(a.rows, a.cols, 0);
    FOR_EACH (c, i, j)
        AT(c, i, j) = is_single(type) ? (float complex)AT(a, i, j) : AT(a, i, j);
    return c;
}

struct plain adjoint_of(struct plain a)
{
    return op_of(YOKE_CONJ_TRANS, a);
}

struct plain times_diagonal(struct plain a, struct plain column)
{
    struct plain c = constant(a.rows, column.rows, 0);
    FOR_EACH (c, i, j)
        AT(c, i, j) = AT(a, i, j) * AT(column, j, 0);
    return c;
}

static struct plain reflected_at_random(yoke_type type, struct plain a)
{
    for (int i = 0; i < 3; i++) {
        struct plain v = with_entry(random_plain(type, a.rows, 1), 0, 0, 1);
        double length = norm_of(YOKE_FROBENIUS_NORM, v);
        a = sum_of(1, a, -2 / (length * length), product_of(v, product_of(adjoint_of(v), a)));
    }
    return a;
}

struct plain conditioned(yoke_type type, int64_t rows, int64_t cols, double condition)
{
    struct plain a = constant(rows, cols, 0);
    int64_t count = smaller(rows, cols);
    for (int64_t i = 0; i < count; i++)
        AT(a, i, i) = pow(condition, -(double)i / (double)larger(1, count - 1));
    return rounded(type,
                   adjoint_of(reflected_at_random(type, adjoint_of(reflected_at_random(type, a)))));
}

static double complex entry_of(enum kind kind, yoke_type type, struct plain a, int64_t i, int64_t j)
{
    int range = is_single(type) ? 80 : 900, grades = is_single(type) ? 10 : 24;
    switch (kind) {
    case GRADED:
        return AT(a, i, j) * ldexp(1, (int)(i * 7 % grades - j * 5 % grades));
    case SWAPPING:
        return (i + 1) % a.rows == j ? (double)(4 * a.rows) : AT(a, i, j);
    case TINY:
    case ENORMOUS:
        return AT(a, i, j) * ldexp(1, kind == TINY ? -range : range);
    case LOW_RANK:
        return AT(a, i, j % 3);
    case ONES:
        return is_complex(type) ? CMPLX(0.7, 0.3) : 1;
    case ZERO_COLUMN:
        return j == a.cols / 2 ? 0 : AT(a, i, j);
    default:
        return AT(a, i, j);
    }
}

struct plain matrix_of(enum kind kind, yoke_type type, int64_t rows, int64_t cols)
{
    if (kind == ILL_CONDITIONED)
        return conditioned(type, rows, cols, 0.1 / epsilon_of(type));
    struct plain random = random_plain(type, rows, cols), a = constant(rows, cols, 0);
    FOR_EACH (a, i, j)
        AT(a, i, j) = entry_of(kind, type, random, i, j);
    return rounded(type, a);
}

enum kind some_kind(const struct variant *variant, enum kind end)
{
    enum kind kind = (enum kind)((variant->number + variant->number / end) % end);
    size_t used = strlen(case_name);
    snprintf(case_name + used, sizeof case_name - used, ", kind %d", kind);
    return kind;
}

void check_shapes(yoke_type type, const int64_t shapes[][3], int count,
                  void check(struct placed A, struct plain a))
{
    for (int i = 0; i < count; i++)
        for (enum kind kind = RANDOM; kind < KINDS; kind += i ? ONES : 1) {
            forget_memory();
            snprintf(case_name, sizeof case_name, "shape %d, kind %d", i, kind);
            set_tile(shapes[i][2]);
            struct plain a = matrix_of(kind, type, shapes[i][0], shapes[i][1]);
            check(place(type, YOKE_ROW_MAJOR + (i + kind) % 2, a), a);
        }
}

static double ratio(double error, double scale, double roundings)
{
    return error == 0 ? 0 : error / scale / roundings;
}

double distance_from(yoke_type type, struct plain found, struct plain a)
{
    return ratio(norm_of(YOKE_ONE_NORM, sum_of(1, found, -1, a)), norm_of(YOKE_ONE_NORM, a),
                 (double)larger(a.rows, a.cols) * epsilon_of(type));
}

double orthogonality_of(yoke_type type, struct plain q)
{
    struct plain error = sum_of(1, product_of(adjoint_of(q), q), -1, identity(q.cols));
    return ratio(norm_of(YOKE_ONE_NORM, error), (double)q.rows, epsilon_of(type));
}

double solution_residual(yoke_type type, struct plain a, struct plain x, struct plain b)
{
    return ratio(norm_of(YOKE_ONE_NORM, sum_of(1, product_of(a, x), -1, b)),
                 norm_of(YOKE_ONE_NORM, a) * norm_of(YOKE_ONE_NORM, x), epsilon_of(type));
}

struct indices place_indices(int64_t count)
{
    bool by_rows = random_below(2);
    struct indices made = {.type = YOKE_I32 + random_below(2),
                           .stride = by_rows ? 1 + random_below(3) : 1};
    made.memory = lasting(count * made.stride * element_bytes(made.type));
    made.matrix = yoke_wrap(made.type, by_rows ? YOKE_ROW_MAJOR : YOKE_COL_MAJOR, count, 1,
                            made.memory, by_rows ? made.stride : count);
    return made;
}

int64_t index_at(struct indices indices, int64_t i)
{
    i *= indices.stride;
    return indices.type == YOKE_I32 ? ((int32_t *)indices.memory)[i]
                                    : ((int64_t *)indices.memory)[i];
}

void set_index(struct indices indices, int64_t i, int64_t value)
{
    if (indices.type == YOKE_I32)
        ((int32_t *)indices.memory)[i * indices.stride] = (int32_t)value;
    else
        ((int64_t *)indices.memory)[i * indices.stride] = value;
}

struct placed place_output(yoke_type type, int64_t rows, int64_t cols)
{
    return (random_below(3) ? place : place_as_view)(type, YOKE_ROW_MAJOR + random_below(2),
                                                     constant(rows, cols, NOT_A_NUMBER));
}

struct placed place_copy(yoke_type type, struct plain values)
{
    struct placed placed = place_output(type, values.rows, values.cols);
    overwrite(placed, values);
    return placed;
}

void give_back_failed(struct placed placed, yoke_status status)
{
    ck_assert_int_eq(yoke_unwrap(placed.matrix), status);
    ck_assert_int_eq(yoke_unwrap(placed.parent), placed.parent ? status : YOKE_OK);
}

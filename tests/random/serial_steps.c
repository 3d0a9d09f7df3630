/* The reductions and element-wise steps, by loops. */
#include "serial.h"

typedef double complex number;

/* A single row or column is repeated. */
static number entry_of(yoke_trans trans, struct dense a, int i, int j)
{
    const number x =
        trans == YOKE_NO_TRANS ? AT(a, i % a.rows, j % a.cols) : AT(a, j % a.rows, i % a.cols);
    return trans == YOKE_CONJ_TRANS ? conj(x) : x;
}

static void reduce(const struct step *s, struct dense a, struct dense b, struct dense to)
{
    FOR_EACH (to, i, j)
        AT(to, i, j) = 0;
    FOR_EACH (a, i, j) {
        number *total = &AT(to, s->action == DOT || s->action == TRACE ? 0 : j, 0);
        if (s->action == COLUMN_NORMS)
            *total = fmax(creal(*total), cabs(AT(a, i, j)));
        else
            *total += s->action != TRACE ? conj(AT(a, i, j)) * AT(b, i, j) : (i == j) * AT(a, i, j);
    }
}

/* The entry of the output, which is the last operand. */
static number new_entry(const struct step *s, const struct dense x[], int i, int j)
{
    const number old = AT(x[s->window_count - 1], i, j);
    switch (s->action) {
    case SCAL:
        return s->alpha == 0 ? 0 : s->alpha * old;
    case HADAMARD_PRODUCT:
        return AT(x[0], i, j) * entry_of(s->trans, x[1], i, j);
    case HADAMARD_QUOTIENT:
        return AT(x[0], i, j) / entry_of(s->trans, x[1], i, j);
    case GER:
        return old + s->alpha * AT(x[0], i, 0) * entry_of(s->trans, x[1], 0, j);
    case GET_DIAGONAL:
        return AT(x[0], i, i);
    case SET_DIAGONAL:
        return i == j ? s->alpha * entry_of(YOKE_NO_TRANS, x[0], i, 0) + s->beta * old : old;
    case MIRROR:
        if (i == j)
            return s->trans == YOKE_TRANS ? old : creal(old);
        return (i > j) == (s->uplo == YOKE_LOWER) ? old : entry_of(s->trans, x[0], i, j);
    case GATHER:
        return s->side == YOKE_LEFT ? AT(x[0], (int)creal(AT(x[1], i, 0)) - 1, j)
                                    : AT(x[0], i, (int)creal(AT(x[1], j, 0)) - 1);
    default:
        return creal(AT(x[0], i, j)); /* it is converted to the real type */
    }
}

static struct serial_result with_factors(struct step s, const struct dense x[])
{
    const int last = s.window_count - 1;
    s.alpha *= *x[0].at;
    s.beta *= s.action == GER_BY || s.beta == 0 ? 1 : *x[last - 1].at;
    const struct dense rest[MAX_WINDOWS] = {x[1], s.action == GEADD_BY ? x[last] : x[2], x[last]};
    s.window_count = s.action == GEADD_BY ? 2 : 3;
    s.action = s.action == GEADD_BY ? GEADD : s.action == GER_BY ? GER : GEMM;
    return serial_step(&s, rest);
}

static bool has_bad_index(const struct step *s, const struct dense x[])
{
    bool bad = false;
    FOR_EACH (x[1], i, j)
        bad |= creal(AT(x[1], i, j)) < 1 ||
               creal(AT(x[1], i, j)) > (s->side == YOKE_LEFT ? x[0].rows : x[0].cols);
    return bad;
}

static struct serial_result determinant(const struct dense x[])
{
    number sign = 1;
    double logarithm = 0;
    for (int i = 0; i < x[0].rows; i++) {
        logarithm += log(cabs(AT(x[0], i, i)));
        sign *= AT(x[0], i, i) / cabs(AT(x[0], i, i)) * (AT(x[1], i, 0) == i + 1 ? 1 : -1);
    }
    *x[2].at = logarithm;
    *x[3].at = sign;
    return (struct serial_result){.close_call = !isfinite(logarithm)};
}

struct serial_result serial_step_of_iteration(const struct step *s, const struct dense x[])
{
    const struct dense to = x[s->window_count - 1];
    struct serial_result result = {.close_call = s->action == GATHER && has_bad_index(s, x)};
    if (s->action >= GEMM_BY)
        return with_factors(*s, x);
    if (s->action == LOGDET)
        return determinant(x);
    if (s->action < LOGDET)
        reduce(s, x[0], x[1], to);
    else
        FOR_EACH (to, i, j) {
            AT(to, i, j) = result.close_call ? 0 : new_entry(s, x, i, j);
            result.close_call |= !isfinite(cabs(AT(to, i, j)));
        }
    return result;
}

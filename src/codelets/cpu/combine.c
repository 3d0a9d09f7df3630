/* `combine` and `sum` on a core. Their loops are compiled for each type and join, where all of the
 * operands have one type. */
#include "memory_bound.h"

#include "codelets/common/combination.h"

/* When an input is read with a stride, bands of this many keep its lines in cache. */
enum { BAND = 64 };

static bool is_of_one_type(const struct combination *e, yoke_type type)
{
    return (!e->a.data || e->a.type == type) && (!e->b.data || e->b.type == type);
}

ELEMENT_FUNCTION void combine_all(const struct combination *e, enum join join, yoke_type a_type,
                                  yoke_type b_type, yoke_type c_type)
{
    const int64_t band = e->a.down > 1 || e->b.down > 1 ? BAND : e->rows;
    for (int64_t top = 0; top < e->rows; top += band)
        for (int64_t j = 0; j < e->cols; j++)
            for (int64_t i = top; i < smaller(top + band, e->rows); i++)
                combine_as(e, join, a_type, b_type, c_type, i, j);
}

ELEMENT_FUNCTION void combine_in(yoke_type type, struct combination e)
{
    if (e.join == JOIN_NONE)
        combine_all(&e, JOIN_NONE, type, type, type);
    else if (e.join == JOIN_TIMES)
        combine_all(&e, JOIN_TIMES, type, type, type);
    else
        combine_all(&e, JOIN_OVER, type, type, type);
}

const char *cpu_combine(const struct kernel_call *call)
{
    const struct combination e = for_item(combination_of(call), 0);
    if (is_of_one_type(&e, e.c.type))
        WITH_CONSTANT_TYPE(e.c.type, combine_in, e);
    else
        combine_all(&e, e.join, e.a.type, e.b.type, e.c.type);
    return NULL;
}

/* Several sums at once, so that no addition waits for the one before. */
ELEMENT_FUNCTION void sum_down(yoke_type type, struct combination e, enum join join)
{
    enum { CHAINS = 8 };
    for (int64_t j = 0; j < e.cols; j++) {
        struct number sums[CHAINS] = {0};
        int64_t i = 0;
        for (; i + CHAINS <= e.rows; i += CHAINS)
#pragma GCC unroll 8
            for (int k = 0; k < CHAINS; k++)
                sums[k] = plus(sums[k], joined(&e, join, type, type, i + k, j));
        for (; i < e.rows; i++)
            sums[0] = plus(sums[0], joined(&e, join, type, type, i, j));
        for (int k = 1; k < CHAINS; k++)
            sums[0] = plus(sums[0], sums[k]);
        put_in_c(&e, e.c.type, j, 0, sums[0]);
    }
}

ELEMENT_FUNCTION void sum_across(yoke_type type, struct combination e)
{
    for (int64_t left = 0; left < e.cols; left += BAND) {
        struct number sums[BAND] = {0};
        const int64_t count = smaller(BAND, e.cols - left);
        for (int64_t i = 0; i < e.rows; i++)
            for (int64_t j = 0; j < count; j++)
                sums[j] = plus(sums[j], joined(&e, e.join, type, type, i, left + j));
        for (int64_t j = 0; j < count; j++)
            put_in_c(&e, e.c.type, left + j, 0, sums[j]);
    }
}

const char *cpu_sum(const struct kernel_call *call)
{
    const struct combination e = combination_over_a(call);
    if (e.cols > 1 && (e.a.down != 1 || e.b.down > 1))
        WITH_CONSTANT_TYPE(e.a.type, sum_across, e);
    else if (e.join == JOIN_TIMES)
        WITH_CONSTANT_TYPE(e.a.type, sum_down, e, JOIN_TIMES);
    else
        WITH_CONSTANT_TYPE(e.a.type, sum_down, e, JOIN_NONE);
    return NULL;
}

/* The element-wise kernels on a core. */
#include "memory_bound.h"

#include "codelets/common/elements.h"
#include "runtime/base/types.h"

#include <string.h>

/* When a is read with a stride, bands of this many rows keep its lines in cache. */
enum { BAND = 64 };

ELEMENT_FUNCTION void update_as(struct elementwise e, yoke_type a_type, yoke_type c_type)
{
    int64_t band = e.a && e.a_down != 1 ? BAND : e.rows;
    for (int64_t top = 0; top < e.rows; top += band)
        for (int64_t j = 0; j < e.cols; j++) {
            int64_t end = smaller(top + band, end_row(&e, j));
            for (int64_t i = larger(top, first_row(&e, j)); i < end; i++)
                update_element(&e, a_type, c_type, i, j);
        }
}

static void update(struct elementwise e)
{
    if (e.a_type != e.c_type)
        update_as(e, e.a_type, e.c_type);
    else if (e.c_type == YOKE_F32)
        update_as(e, YOKE_F32, YOKE_F32);
    else if (e.c_type == YOKE_F64)
        update_as(e, YOKE_F64, YOKE_F64);
    else if (e.c_type == YOKE_CF32)
        update_as(e, YOKE_CF32, YOKE_CF32);
    else
        update_as(e, YOKE_CF64, YOKE_CF64);
}

static void copy_columns(const struct elementwise *e)
{
    int64_t bytes = element_bytes(e->c_type);
    for (int64_t j = 0; j < e->cols; j++) {
        int64_t first = first_row(e, j), end = end_row(e, j);
        if (first < end)
            memcpy((char *)e->c + (first + j * e->ldc) * bytes,
                   (const char *)e->a + (first + j * e->a_across) * bytes, (end - first) * bytes);
    }
}

const char *cpu_add(const struct kernel_call *call)
{
    struct elementwise e = elementwise_of(call);
    if (call->with.alpha == 1 && call->with.beta == 0 && e.a_type == e.c_type &&
        !call->a.transposed && !e.conjugated && !e.real_diagonal)
        copy_columns(&e);
    else
        update(e);
    return NULL;
}

const char *cpu_fill(const struct kernel_call *call)
{
    struct elementwise e = elementwise_of(call);
    e.fills = true;
    update(e);
    return NULL;
}

/* For a contiguous row. Most entries are passed over by a cheap bound on their magnitude. */
ELEMENT_FUNCTION double largest_in_row(const struct elementwise *e, yoke_type type, int64_t i,
                                       double largest)
{
    const int64_t first = e->part == YOKE_UPPER ? larger(0, i + e->diagonal) : 0;
    const int64_t end = e->part == YOKE_LOWER ? smaller(e->cols, i + e->diagonal + 1) : e->cols;
    for (int64_t j = first; j < end; j++) {
        struct number x = load(type, e->a, i * e->a_down + j);
        if (!((is_complex(type) ? fabs(x.re) + fabs(x.im) : fabs(x.re)) <= largest))
            largest = fold_two(FOLD_MAX, largest, magnitude(type, entry_to_fold(e, type, i, j)));
    }
    return largest;
}

ELEMENT_FUNCTION void fold_as(yoke_type type, struct elementwise e)
{
    double *totals = e.c;
    if (e.a_across == 1) {
        for (int64_t i = 0; i < e.rows; i++)
            totals[i] = e.fold == FOLD_MAX
                            ? largest_in_row(&e, type, i, totals[i])
                            : fold_two(e.fold, totals[i], fold_row(&e, type, i, 0, 1));
        return;
    }
    for (int64_t j = 0; j < e.cols; j++)
        for (int64_t i = 0; i < e.rows; i++)
            totals[i] = fold_two(e.fold, totals[i], magnitude(type, entry_to_fold(&e, type, i, j)));
}

const char *cpu_fold(const struct kernel_call *call)
{
    struct elementwise e = elementwise_over_a(call);
    WITH_CONSTANT_TYPE(e.a_type, fold_as, e);
    return NULL;
}

const char *cpu_map(const struct kernel_call *call)
{
    struct elementwise e = elementwise_of(call);
    if (changes_nothing(&e))
        return NULL;
    for (int64_t j = 0; j < e.cols; j++)
        for (int64_t i = first_row(&e, j); i < end_row(&e, j); i++)
            map_element(&e, i, j);
    return NULL;
}

const char *cpu_scan(const struct kernel_call *call)
{
    struct elementwise e = elementwise_over_a(call);
    for (int i = 0; i < (call->info->code ? call->info->code : e.rows); i++)
        if (has_flaw(&e, i))
            *call->info = (struct kernel_info){i + 1, entry_of_a(&e, i, 0).re};
    return NULL;
}

/* gemv.cu, substitution.cu, trsv.cu and the benchmark's cuda_delay.cu on the host. */
#include "kernels.h"

static void sum_piece(const struct gemv_terms *all, const struct gemv_piece *p)
{
    const int64_t in_a_sum = gemv_terms_in_a_sum(all->transposed);
    const struct matrix a = reached(all->type, p->a, p->outputs, p->terms,
                                    all->transposed ? p->ld : 1, all->transposed ? 1 : p->ld);
    const struct matrix x = reached(all->type, p->x, p->terms, 1, p->x_step, 0);
    const struct matrix sums =
        reached(all->type, (char *)all->sums + p->sums_at * element_bytes(all->type), a.rows,
                divide_up(a.cols, in_a_sum), 1, all->outputs);
    for (int64_t part = 0; part < sums.cols; part++)
        for (int64_t i = 0; i < a.rows; i++) {
            double complex sum = 0;
            for (int64_t k = part * in_a_sum; k < smaller(a.cols, (part + 1) * in_a_sum); k++)
                sum += (all->conjugated ? conj(get(a, i, k)) : get(a, i, k)) * get(x, k, 0);
            put(sums, i, part, sum);
        }
}

static void sum_terms(void *const *arguments)
{
    const struct gemv_terms *all = arguments[0];
    for (int i = 0; i < all->count; i++)
        sum_piece(all, &all->of[i]);
}

static void add_sums(void *const *arguments)
{
    const struct gemv_totals *all = arguments[0];
    const struct matrix sums =
        reached(all->type, all->sums, all->outputs, all->parts, 1, all->outputs);
    for (const struct gemv_output *p = all->of; p < all->of + all->count; p++) {
        const struct matrix y = reached(all->type, p->y, p->count, 1, p->step, 0);
        for (int64_t i = 0; i < y.rows; i++) {
            double complex sum = 0;
            for (int64_t part = 0; part < sums.cols; part++)
                sum += get(sums, p->first + i, part);
            struct number new = times(all->alpha, number_of(creal(sum), cimag(sum)));
            struct number old =
                is_zero(all->beta) ? all->beta : times(all->beta, load(y.type, y.data, i * y.down));
            store(y.type, y.data, i * y.down, number_of(new.re + old.re, new.im + old.im));
        }
    }
}

static void substitute(void *const *arguments)
{
    const struct substitution s = ARGUMENT(0, struct substitution);
    const int64_t size = element_bytes(s.type);
    for (int64_t item = 0; item < s.count; item++) {
        reached(s.type, (const char *)s.a + item * s.a_stride * size, s.order, s.order, s.a_down,
                s.a_across);
        reached(s.type, (char *)s.c + item * s.c_stride * size, s.order, s.sides, s.c_down,
                s.c_across);
        for (int side = 0; side < s.sides; side++)
            substitute_by_division(&s, s.type, item, side);
    }
}

static void delay(void *const *arguments)
{
    const int64_t second = 1000000000, nanoseconds = ARGUMENT(0, int64_t);
    nanosleep(&(struct timespec){nanoseconds / second, nanoseconds % second}, NULL);
}

static void take_residue_step(void *const *arguments)
{
    const struct residue_work *w = arguments[0];
    const int planes = 1 + w->basis.count * planes_a_modulus(w->type);
    reach(w->a.data, (char *)plane_of(w->a, planes) - w->a.data);
    if (w->step == CONVERT_VECTORS || w->step == REBUILD_ENTRIES)
        reached(w->type, w->x, w->rows, w->cols, 1, w->ld);
    take_residue_step_on_host(w);
}

const struct host_kernel product_kernels[] = {
    {"take_residue_step", take_residue_step, {sizeof(struct residue_work)}},
    {"sum_columns", sum_terms, {sizeof(struct gemv_terms)}},
    {"sum_rows", sum_terms, {sizeof(struct gemv_terms)}},
    {"add_sums", add_sums, {sizeof(struct gemv_totals)}},
    {"substitute", substitute, {sizeof(struct substitution)}},
    {"substitute_by_rows", substitute, {sizeof(struct substitution)}},
    {"substitute_tiny", substitute, {sizeof(struct substitution)}},
    {"delay", delay, {sizeof(int64_t)}},
    {0}};

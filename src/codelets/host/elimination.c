/* The steps that Bunch and Kaufman's factorization shares with pivoted Cholesky. */
#include "elimination.h"

#include "codelets/common/substitution.h"
#include "codelets/cpu/fortran.h"
#include "entries.h"
#include "runtime/sched/work_group.h"

#include <string.h>

typedef void blas_gemv(const char *trans, ...);
typedef void blas_scal(const int *n, ...);
typedef int blas_iamax(const int *n, const void *x, const int *step);
blas_gemv sgemv_, dgemv_, cgemv_, zgemv_;
blas_scal sscal_, dscal_, cscal_, zscal_;
blas_iamax isamax_, idamax_, icamax_, izamax_;

/* A wider panel makes the update faster, and each step slower. */
enum { PANEL = 64, SLOTS = 2 };

struct elimination elimination_begin(struct sequence *s, struct block a, yoke_uplo part,
                                     bool hermitian, bool backward)
{
    struct elimination e = {s->call, a, part, hermitian, backward, .rest = {0, a.rows}};
    e.l = sequence_workspace(s, a.type, a.rows, PANEL + SLOTS);
    e.w = sequence_workspace(s, a.type, a.rows, PANEL + SLOTS);
    /* A swap takes slots that are not filled. */
    for (int j = 0; j < PANEL + SLOTS && !s->error; j++)
        memset(slot_of(&e, e.w, j).data, 0, a.rows * element_bytes(a.type));
    return e;
}

static struct block rows_of(struct block block, struct span rows)
{
    return block_part(block, rows.first, 0, length_of(rows), block.cols);
}

void copy_rows(struct block from, struct block to, struct span rows)
{
    if (length_of(rows) > 0)
        memcpy(rows_of(to, rows).data, rows_of(from, rows).data,
               length_of(rows) * element_bytes(to.type));
}

void divide_rows_by(struct block column, struct span rows, double complex divisor)
{
    if (is_extreme(column.type, number_of(creal(divisor), cimag(divisor)))) {
        for (int64_t i = rows.first; i < rows.end; i++)
            set_entry(column, i, 0, quotient_of(entry_at(column, i, 0), divisor));
        return;
    }
    const struct typed_scalar factor = typed(column.type, quotient_of(1, divisor));
    LAPACK(column.type, scal, scal, INT(length_of(rows)), &factor, rows_of(column, rows).data,
           INT(1));
}

int64_t largest_row(struct block column, struct span rows)
{
    static blas_iamax *const by_type[] = {isamax_, idamax_, icamax_, izamax_};
    if (length_of(rows) <= 0)
        return -1;
    const int found =
        by_type[column.type - YOKE_F32](INT(length_of(rows)), rows_of(column, rows).data, INT(1));
    /* It stays in range, whatever NaN does to the search. */
    return rows.first + larger(0, smaller(found, length_of(rows)) - 1);
}

ELEMENT_FUNCTION void mirror_as(yoke_type type, bool hermitian, struct block from, struct block to)
{
    const int64_t from_step = block_step_down(from), to_step = block_step_down(to);
    for (int64_t i = 0; i < to.rows; i++) {
        struct number x = load(type, from.data, i * from_step);
        store(type, to.data, i * to_step, number_of(x.re, hermitian ? -x.im : x.im));
    }
}

/* Between columns, of which one is a transposed row. */
static void copy_mirrored(bool hermitian, struct block from, struct block to)
{
    WITH_CONSTANT_TYPE(to.type, mirror_as, hermitian, from, to);
}

/* One side of the diagonal of a's column is stored as a row. */
static void transfer(const struct elimination *e, struct block column, struct span rows,
                     int64_t index, bool stores)
{
    const bool is_lower = e->part == YOKE_LOWER;
    const int64_t cut = larger(rows.first, smaller(index + !is_lower, rows.end));
    const struct span above = {rows.first, cut}, below = {cut, rows.end};
    struct block in_column = block_part(e->a, 0, index, e->a.rows, 1);
    struct block in_row = rows_of(block_transpose(block_part(e->a, index, 0, 1, e->a.cols)),
                                  is_lower ? above : below);
    struct block beside_row = rows_of(column, is_lower ? above : below);
    copy_rows(stores ? column : in_column, stores ? in_column : column, is_lower ? below : above);
    copy_mirrored(e->hermitian, stores ? beside_row : in_row, stores ? in_row : beside_row);
}

void elimination_store(const struct elimination *e, struct block column, struct span rows,
                       int64_t index)
{
    transfer(e, column, rows, index, true);
}

struct block elimination_fetch(const struct elimination *e, int64_t index, int slot)
{
    const yoke_type type = e->a.type;
    const struct typed_scalar one = typed(type, 1), minus_one = typed(type, -1);
    /* With room for any type, and for OpenBLAS to read past the end. */
    double complex factors[PANEL + 1];
    struct block column = slot_of(e, e->w, slot);
    transfer(e, column, e->rest, index, false);
    if (e->hermitian) /* the imaginary part may hold anything */
        set_entry(column, index, 0, creal(entry_at(column, index, 0)));
    copy_mirrored(e->hermitian, block_transpose(block_part(e->w, index, 0, 1, e->width)),
                  (struct block){(char *)factors, e->width, 1, PANEL, .type = type});
    LAPACK(type, gemv, gemv, "N", INT(length_of(e->rest)), INT(e->width), &minus_one,
           rows_of(e->l, e->rest).data, INT(e->l.ld), factors, INT(1), &one,
           rows_of(column, e->rest).data, INT(1), LETTER);
    if (e->hermitian)
        set_entry(column, index, 0, creal(entry_at(column, index, 0)));
    return column;
}

static void swap_rows_of(struct block panel, int64_t cols, int64_t one, int64_t other)
{
    for (int64_t j = 0; j < cols; j++) {
        const double complex held = entry_at(panel, one, j);
        set_entry(panel, one, j, entry_at(panel, other, j));
        set_entry(panel, other, j, held);
    }
}

/* In a, the column that leaves is only moved to the other's place, which w has taken over. */
void elimination_swap(const struct elimination *e, int64_t leaving, int64_t other)
{
    if (leaving == other)
        return;
    struct block column = slot_of(e, e->l, 0);
    transfer(e, column, e->rest, leaving, false);
    set_entry(column, other, 0, entry_at(column, leaving, 0));
    transfer(e, column, e->rest, other, true);
    swap_rows_of(e->l, e->width, leaving, other);
    swap_rows_of(e->w, e->width + SLOTS, leaving, other);
}

struct update {
    const struct elimination *e;
    int64_t strip, strips;
};

/* The longest strips go first. On the diagonal, L W^T is half of itself and its mirror. */
static void update_strip(void *context, int64_t number)
{
    const struct update *u = context;
    const struct elimination *e = u->e;
    const bool is_lower = e->part == YOKE_LOWER;
    const int64_t first = e->rest.first + u->strip * (is_lower ? number : u->strips - 1 - number);
    const struct span cols = {first, smaller(first + u->strip, e->rest.end)};
    const struct span rows =
        is_lower ? (struct span){cols.end, e->rest.end} : (struct span){e->rest.first, first};
    const struct block l = block_part(e->l, 0, 0, e->l.rows, e->width);
    const struct block w = block_part(e->w, first, 0, length_of(cols), e->width);
    const struct block c = block_part(e->a, 0, first, e->a.rows, length_of(cols));
    cpu_kernels.syr2k(&(struct kernel_call){
        rows_of(l, cols), w, rows_of(c, cols),
        .with = {.alpha = -0.5, .beta = 1, .part = e->part, .hermitian = e->hermitian}});
    if (length_of(rows) > 0)
        cpu_kernels.gemm(&(struct kernel_call){rows_of(l, rows),
                                               e->hermitian ? block_adjoint(w) : block_transpose(w),
                                               rows_of(c, rows), .with = {.alpha = -1, .beta = 1}});
}

void elimination_advance(struct elimination *e, int slots)
{
    enum { NARROWEST = 64, WIDEST = 256, STRIPS_A_CORE = 4 };
    e->rest = indices_from(e, slots);
    e->width += slots;
    if (e->width < PANEL)
        return;
    const int64_t order = length_of(e->rest), even = order / STRIPS_A_CORE / e->call->cores;
    struct update u = {e, .strip = round_up(larger(NARROWEST, smaller(even, WIDEST)), 16)};
    u.strips = divide_up(order, u.strip);
    work_group_run(e->call->op, e->call->cores, u.strips, update_strip, &u);
    e->width = 0;
}

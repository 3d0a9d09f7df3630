/* LAPACK balances. Its way back goes along the rows on one core, so this one goes by vectors. */
#include "balance.h"

#include "codelets/common/sequence.h"
#include "codelets/cpu/fortran.h"
#include "entries.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/scratch.h"

typedef void lapack_gebal(const char *job, ...);
lapack_gebal sgebal_, dgebal_, cgebal_, zgebal_;

static const char *run_balance(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    struct block a = sequence_in_one_piece(&s, call->c, true);
    struct block factors = sequence_in_one_piece(&s, call->d, false);
    int first = 1, last = 0, info = 0;
    if (s.error)
        return sequence_end(&s);
    LAPACK(a.type, gebal, gebal, "B", INT(a.rows), a.data, INT(a.ld), &first, &last, factors.data,
           &info, LETTER);
    *(struct span *)call->with.state = (struct span){first - 1, last};
    s.error = info ? "LAPACK refused an argument" : NULL;
    sequence_put_back(&s, a, call->c);
    sequence_put_back(&s, factors, call->d);
    return sequence_end(&s);
}

struct span balance(struct dag *dag, struct view a, struct view factors)
{
    static const struct codelet gebal = {.name = "gebal", .run = run_balance, .kind = ON_CORES};
    struct span *scaled = scratch_memory(dag, sizeof *scaled);
    task_submit(dag, &gebal, &(struct arguments){.c = a, .d = factors, .with = {.state = scaled}},
                0, false);
    dag_wait(dag);
    return scaled ? *scaled : (struct span){0};
}

enum { COLUMNS_A_SLICE = 32 };

struct unbalancing {
    struct block values, vectors;
    const double *multipliers;
    const int64_t *origins; /* the balanced matrix's row for each of the original's */
    double complex *room;   /* a column for each slice */
};

/* Of a real matrix's eigenvalue. A complex matrix has no pairs. */
static double pair_sign(const struct unbalancing *u, int64_t j)
{
    return is_complex(u->values.type) ? 0 : creal(entry_at(u->values, j, 1));
}

/* To length 1, with its largest entry real. A real matrix's keeps the sign of that entry. */
static void normalize(double complex *x, int64_t n, bool keeps_sign)
{
    double bound = 0, squares = 0, largest = 0;
    int64_t at = 0;
    for (int64_t i = 0; i < n; i++) {
        const double size = fabs(creal(x[i])) + fabs(cimag(x[i]));
        bound = size > bound ? size : bound;
    }
    for (int64_t i = 0; i < n; i++) {
        const double square = squared_magnitude(x[i] /= bound);
        squares += square;
        at = square > largest ? i : at;
        largest = square > largest ? square : largest;
    }
    const double sign = keeps_sign && creal(x[at]) < 0 ? -1 : 1;
    const double complex factor = sign * conj(x[at]) / sqrt(largest * squares);
    for (int64_t i = 0; i < n; i++)
        x[i] = product_of(factor, x[i]);
    x[at] = creal(x[at]);
}

/* A pair belongs to the slice that has its first column. */
static void unbalance_slice(void *context, int64_t slice)
{
    const struct unbalancing *u = context;
    const struct block v = u->vectors;
    const int64_t n = v.rows;
    double complex *x = u->room + slice * n;
    for (int64_t j = slice * COLUMNS_A_SLICE; j < smaller((slice + 1) * COLUMNS_A_SLICE, n); j++) {
        const bool is_pair = pair_sign(u, j) > 0 && j + 1 < n;
        if (pair_sign(u, j) < 0)
            continue;
        for (int64_t i = 0; i < n; i++) {
            const int64_t from = u->origins[i];
            const double complex entry = entry_at(v, from, j);
            x[i] = u->multipliers[from] *
                   (is_pair ? CMPLX(creal(entry), creal(entry_at(v, from, j + 1))) : entry);
        }
        normalize(x, n, !is_complex(v.type));
        for (int64_t i = 0; i < n; i++)
            set_entry(v, i, j, x[i]);
        for (int64_t i = 0; is_pair && i < n; i++)
            set_entry(v, i, j + 1, cimag(x[i]));
    }
}

static void undo_swap(struct block factors, int64_t i, int64_t *origins)
{
    const int64_t other = (int64_t)creal(entry_at(factors, i, 0)) - 1, held = origins[i];
    origins[i] = origins[other];
    origins[other] = held;
}

static const char *run_unbalance(struct kernel_call *call)
{
    const struct span scaled = {call->with.top, call->with.top + call->with.rows};
    const int64_t n = call->c.rows, slices = divide_up(n, COLUMNS_A_SLICE);
    struct sequence s = {.call = call};
    double *multipliers = sequence_memory(&s, n * sizeof *multipliers);
    int64_t *origins = sequence_memory(&s, n * sizeof *origins);
    struct unbalancing u = {call->b, call->c, multipliers, origins,
                            sequence_memory(&s, slices * n * sizeof *u.room)};
    if (!multipliers || !origins || !u.room)
        return sequence_end(&s);
    for (int64_t i = 0; i < n; i++) {
        const bool is_scaled = i >= scaled.first && i < scaled.end && length_of(scaled) > 1;
        const double factor = is_scaled ? creal(entry_at(call->a, i, 0)) : 1;
        multipliers[i] = call->with.right ? factor : 1 / factor;
        origins[i] = i;
    }
    for (int64_t i = smaller(scaled.first, n) - 1; i >= 0; i--)
        undo_swap(call->a, i, origins);
    for (int64_t i = scaled.end; i < n; i++)
        undo_swap(call->a, i, origins);
    work_group_run(call->op, call->cores, slices, unbalance_slice, &u);
    return sequence_end(&s);
}

void submit_unbalance(struct dag *dag, yoke_side side, struct span scaled, struct view factors,
                      struct view values, struct view vectors)
{
    static const struct codelet gebak = {"gebak", run_unbalance, ON_CORES, .shares_work = true};
    const struct parameters with = {
        .right = side == YOKE_RIGHT, .top = scaled.first, .rows = length_of(scaled)};
    if (vectors.storage)
        task_submit(dag, &gebak, &(struct arguments){factors, values, vectors, .with = with}, 0,
                    false);
}

/* The merges of divide and conquer, level by level. The cores share each of its phases. */
#include "secular.h"

#include "codelets/common/elements.h"
#include "codelets/common/kernels.h"
#include "codelets/spectral/simd/simd.h"
#include "runtime/base/failure.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/scratch.h"

#include <float.h>
#include <string.h>

enum { ROWS_IN_SLICE = 128, BYTES_A_ROW = sizeof(struct rotation) + 6 * sizeof(double) };

static struct merge merge_at(const struct tridiagonal *t, struct node node)
{
    const int64_t n = t->order, first = rows_of_node(t, node).first;
    struct rotation *rotations =
        (void *)(t->arrays + (t->has_vectors ? node.level : 0) * n * BYTES_A_ROW);
    double *reals = (double *)(rotations + n) + first;
    return (struct merge){.rotations = rotations + first,
                          .poles = reals,
                          .z = reals + n,
                          .origins = reals + 2 * n,
                          .offsets = reals + 3 * n,
                          .factors = reals + 4 * n,
                          .places = (int *)(reals + 5 * n)};
}

static int64_t middle_of(const struct tridiagonal *t, struct node node)
{
    return rows_of_node(t, (struct node){node.level + 1, 2 * node.index}).end;
}

/* Merges two lists of places that ascend by value. They lie side by side, parted at `middle`. */
static void interleave(const double *values, const int *from, int64_t middle, int64_t end, int *to)
{
    for (int64_t i = 0, j = middle; i < middle || j < end;)
        *to++ =
            j == end || (i < middle && values[from[i]] <= values[from[j]]) ? from[i++] : from[j++];
}

static void rotate(double *row, struct rotation r)
{
    const double one = row[r.one], other = row[r.other];
    row[r.one] = r.cosine * one + r.sine * other;
    row[r.other] = r.cosine * other - r.sine * one;
}

/* If two poles are so close that it changes little, moves all of one's z to the other. */
static bool deflate_by_rotation(struct tridiagonal *t, struct merge *m, double *z, int one,
                                int other, double tolerance)
{
    const double length = sqrt(z[one] * z[one] + z[other] * z[other]);
    const struct rotation r = {one, other, z[other] / length, -z[one] / length};
    const double low = t->values[one], high = t->values[other], gap = high - low;
    if (fabs(gap * r.cosine * r.sine) > tolerance)
        return false;
    m->rotations[m->rotation_count++] = r;
    rotate(t->first_row, r);
    rotate(t->last_row, r);
    z[other] = length;
    t->values[one] = fmin(high, low + gap * r.sine * r.sine);
    t->values[other] = fmax(low, high - gap * r.sine * r.sine);
    return true;
}

/* Sets z, and returns the size of what it couples. Blocks that are split off do not count, so that
 * a large one takes no accuracy from a small one. */
static double couple_halves(struct tridiagonal *t, struct span rows, int64_t middle, double *z)
{
    const double coupling = t->off_diagonal[middle - 1];
    double norm = 2 * fabs(coupling);
    for (int64_t i = rows.first; i < rows.end; i++) {
        double *inner = i < middle ? &t->last_row[i] : &t->first_row[i];
        z[i] = *inner * (i < middle ? M_SQRT1_2 : copysign(M_SQRT1_2, coupling));
        *inner = 0;
        norm = z[i] != 0 ? fmax(norm, fabs(t->values[i])) : norm;
    }
    return norm;
}

/* Leaves the deflated places in spare_places, nearly in order. */
static void deflate(struct tridiagonal *t, struct node node, struct merge *m)
{
    const double negligible = 1e-290; /* beside a matrix that has been scaled to near 1 */
    const struct span rows = rows_of_node(t, node);
    const int64_t middle = middle_of(t, node), count = length_of(rows);
    double *z = t->spare[0];
    int *sorted = t->spare_places + rows.first, deflated = 0;
    const double norm = fmax(couple_halves(t, rows, middle, z), negligible);
    const double rho = 2 * fabs(t->off_diagonal[middle - 1]);
    const double tolerance =
        fmax(norm * (is_single(t->band->type) ? FLT_EPSILON / 2 : 2 * DBL_EPSILON), negligible);
    interleave(t->values, t->ascending + rows.first, middle - rows.first, count, sorted);
    for (int64_t i = 0; i < count; i++) {
        const int place = sorted[i];
        if (rho * fabs(z[place]) <= tolerance) {
            sorted[deflated++] = place;
            continue;
        }
        if (m->kept > 0 && deflate_by_rotation(t, m, z, m->places[m->kept - 1], place, tolerance))
            sorted[deflated++] = m->places[--m->kept];
        m->places[m->kept++] = place;
    }
    m->unit = ldexp(1, ilogb(norm));
    m->rho = rho / m->unit;
    for (int i = 0; i < m->kept; i++) {
        m->poles[i] = t->values[m->places[i]] / m->unit;
        m->z[i] = z[m->places[i]];
    }
}

struct level {
    struct tridiagonal *t;
    int number;

    /* Works on that part of the node, counted from its first row. */
    void (*phase)(struct level *level, struct node node, struct merge *m, struct span part);
    atomic_bool has_failed;
};

static void begin_merge(struct level *level, struct node node, struct merge *m, struct span part)
{
    if (part.first > 0)
        return;
    *m = merge_at(level->t, node);
    deflate(level->t, node, m);
}

static void find_roots(struct level *level, struct node node, struct merge *m, struct span part)
{
    (void)node;
    for (int64_t j = part.first; j < smaller(part.end, m->kept); j++)
        if (!find_secular_root(m, (int)j))
            level->has_failed = true;
}

/* The next phase overwrites the two rows, so it reads copies. */
static void correct_z(struct level *level, struct node node, struct merge *m, struct span part)
{
    const struct tridiagonal *t = level->t;
    const int64_t first = rows_of_node(t, node).first;
    for (int64_t i = part.first; i < smaller(part.end, m->kept); i++) {
        m->z[i] = z_for_roots(m, (int)i);
        t->spare[0][first + i] = t->first_row[m->places[i]];
        t->spare[1][first + i] = t->last_row[m->places[i]];
    }
}

static void update_rows(struct level *level, struct node node, struct merge *m, struct span part)
{
    enum { PIECE = 512 };
    const struct tridiagonal *t = level->t;
    const int64_t first = rows_of_node(t, node).first;
    for (int64_t j = part.first; j < smaller(part.end, m->kept); j++) {
        double vector[PIECE], sums[3] = {0};
        for (int64_t i = 0; i < m->kept; i += PIECE) {
            const int64_t count = smaller(PIECE, m->kept - i);
            simd->secular_vector(count, m->poles + i, m->z + i, m->origins[j], m->offsets[j], 1,
                                 vector);
            simd->three_dots(count, vector, t->spare[0] + first + i, t->spare[1] + first + i, sums);
        }
        m->factors[j] = 1 / sqrt(sums[0]);
        t->first_row[m->places[j]] = m->factors[j] * sums[1];
        t->last_row[m->places[j]] = m->factors[j] * sums[2];
        t->values[m->places[j]] = (m->origins[j] + m->offsets[j]) * m->unit;
    }
}

static void insertion_sort(const double *values, int *places, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        const int place = places[i];
        int64_t at = i;
        for (; at > 0 && values[places[at - 1]] > values[place]; at--)
            places[at] = places[at - 1];
        places[at] = place;
    }
}

static void end_merge(struct level *level, struct node node, struct merge *m, struct span part)
{
    if (part.first > 0)
        return;
    const struct tridiagonal *t = level->t;
    const struct span rows = rows_of_node(t, node);
    const int64_t deflated = length_of(rows) - m->kept;
    int *places = t->spare_places + rows.first;
    memcpy(places + deflated, m->places, m->kept * sizeof *places);
    insertion_sort(t->values, places, deflated);
    insertion_sort(t->values, places + deflated, m->kept);
    interleave(t->values, places, deflated, length_of(rows), t->ascending + rows.first);
}

/* A slice may have several nodes, or a part of one. */
static void run_slice(void *context, int64_t slice)
{
    struct level *level = context;
    const struct tridiagonal *t = level->t;
    const int64_t first = slice * ROWS_IN_SLICE, end = smaller(first + ROWS_IN_SLICE, t->order);
    struct node node = {level->number, (((first + 1) << level->number) - 1) / t->order};
    for (struct span rows; (rows = rows_of_node(t, node)).first < end; node.index++)
        if (length_of(rows) > 1)
            level->phase(
                level, node, merge_of(t, node),
                (struct span){larger(0, first - rows.first), smaller(end, rows.end) - rows.first});
}

static const char *run_merges(struct kernel_call *call)
{
    struct level level = {call->with.state, .number = (int)call->with.row};
    typeof(level.phase) phases[] = {begin_merge, find_roots, correct_z, update_rows, end_merge};
    for (int i = 0; i < COUNT_OF(phases) && !level.has_failed; i++) {
        level.phase = phases[i];
        work_group_run(call->op, call->cores, divide_up(level.t->order, ROWS_IN_SLICE), run_slice,
                       &level);
    }
    call->info->code = level.has_failed;
    return NULL;
}

/* Splits the matrix where an entry is negligible beside its neighbours, and then tears it
 * everywhere: each entry e off the diagonal takes |e| from the two beside it. */
static void tear(const struct tridiagonal *t, struct block entries)
{
    const struct band_matrix band = band_in(t->band, entries);
    const bool is_hermitian = t->band->is_hermitian;
    double *d = t->values, *e = t->off_diagonal;
    for (int64_t i = 0; i < t->order; i++) {
        d[i] = is_hermitian ? *band_entry(&band, i, i) : 0;
        e[i] = is_hermitian ? *band_entry(&band, i + 1, i) : *band_entry(&band, (i + 1) / 2, i / 2);
        t->first_row[i] = t->last_row[i] = 1;
        t->ascending[i] = (int)i;
    }
    for (int64_t i = 0; i + 1 < t->order; i++)
        if (fabs(e[i]) <= DBL_EPSILON / 2 * sqrt(fabs(d[i])) * sqrt(fabs(d[i + 1])))
            e[i] = 0;
    for (int64_t i = 0; i + 1 < t->order; i++) {
        d[i] -= fabs(e[i]);
        d[i + 1] -= fabs(e[i]);
    }
}

static const char *run_tear(struct kernel_call *call)
{
    tear(call->with.state, call->c);
    return NULL;
}

static struct tridiagonal *tridiagonal_new(struct dag *dag, const struct band *band,
                                           bool has_vectors)
{
    struct tridiagonal *t = scratch_memory(dag, sizeof *t);
    if (!t)
        return NULL;
    const int64_t n = band->is_hermitian ? band->order : 2 * band->order;
    *t = (struct tridiagonal){band, n, .has_vectors = has_vectors};
    t->depth = level_for_size(t, 1);
    t->explicit_level = level_for_size(t, LARGEST_EXPLICIT);
    t->merges = scratch_memory(dag, sizeof *t->merges << (t->depth + 1));
    t->arrays = scratch_memory(dag, (has_vectors ? t->depth : 1) * n * BYTES_A_ROW);
    double **reals[] = {&t->values,       &t->first_row, &t->last_row,
                        &t->off_diagonal, &t->spare[0],  &t->spare[1]};
    for (int i = 0; i < COUNT_OF(reals); i++)
        *reals[i] = scratch_memory(dag, n * sizeof(double));
    t->ascending = scratch_memory(dag, n * sizeof(int));
    t->spare_places = scratch_memory(dag, n * sizeof(int));
    if (has_vectors)
        t->explicit_vectors =
            scratch_memory(dag, n * LARGEST_EXPLICIT * element_bytes(real_type(band->type)));
    return dag_stopped(dag) ? NULL : t;
}

static struct failure *explain(const struct request *request, const struct parameters *with,
                               struct kernel_info info)
{
    (void)with;
    return failure_new(YOKE_NOT_CONVERGED, info.code, request->function,
                       "the iteration for the values of A did not converge");
}

struct tridiagonal *submit_merges(struct dag *dag, const struct band *band)
{
    static const struct codelet tearing = {.name = "tear", .run = run_tear, .kind = ON_CORES};
    static const struct codelet merge = {
        "merge", run_merges, ON_CORES, .explain = explain, .halts = true, .shares_work = true};
    struct tridiagonal *t = tridiagonal_new(dag, band, true);
    if (!t)
        return NULL;
    struct arguments all = {.c = band->entries, .with = {.state = t}};
    task_submit(dag, &tearing, &all, 0, false);
    for (all.with.row = t->depth - 1; all.with.row >= 0; all.with.row--)
        task_submit(dag, &merge, &all, 0, false);
    return t;
}

/* A singular value near zero may have come out on its other side. */
static const char *run_values(struct kernel_call *call)
{
    const struct tridiagonal *t = call->with.state;
    for (int64_t i = 0; i < call->c.rows; i++) {
        double value = t->values[place_of_value(t, i)];
        store(call->c.type, call->c.data, i * block_step_down(call->c),
              number_of(t->band->is_hermitian || value > 0 ? value : 0, 0));
    }
    return NULL;
}

void submit_values(struct dag *dag, struct tridiagonal *t, struct view column)
{
    static const struct codelet codelet = {.name = "values", .run = run_values, .kind = ON_CORES};
    task_submit(dag, &codelet,
                &(struct arguments){.a = t->band->entries, .c = column, .with = {.state = t}}, 0,
                true);
}

static const char *run_values_alone(struct kernel_call *call)
{
    const struct tridiagonal *t = call->with.state;
    if (call->processor == GPU) {
        const struct band_matrix band = band_in(t->band, call->a);
        call->a =
            (struct block){(char *)band.entries, 2, band.order, band.ld + 1, .type = YOKE_F64};
        return kernels_of(call)->bisect(call);
    }
    tear(t, call->a);
    for (call->with.row = t->depth - 1; call->with.row >= 0 && !call->info->code; call->with.row--)
        run_merges(call);
    return run_values(call);
}

void submit_values_alone(struct dag *dag, const struct band *band, struct view column)
{
    static const struct codelet codelets[] = {
        {"values", run_values_alone, ON_CORES, .explain = explain, .halts = true,
         .shares_work = true},
        {"values", run_values_alone, HOST_DRIVEN, .explain = explain, .halts = true,
         .shares_work = true, .needs = KERNEL(bisect)}};
    const bool bisects = band->is_hermitian && cost_gpu_dwarfs_cores(YOKE_F64);
    struct tridiagonal *t = tridiagonal_new(dag, band, false);
    if (t)
        task_submit(dag, &codelets[bisects],
                    &(struct arguments){.a = band->entries, .c = column, .with = {.state = t}}, 0,
                    true);
}

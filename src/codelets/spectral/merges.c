/* The merges of divide and conquer, level by level. The cores deflate and sort. They share the
 * secular equations too, unless a GPU takes those. */
#include "tridiagonal.h"

#include "codelets/common/elements.h"
#include "codelets/common/kernels.h"
#include "codelets/common/secular.h"
#include "codelets/spectral/simd/simd.h"
#include "runtime/base/failure.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/scratch.h"

#include <float.h>
#include <string.h>

enum { ROWS_IN_SLICE = 128 };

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
    double *z = t->spare_z;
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
        m->given_z[i] = z[m->places[i]];
        m->given_ends[0][i] = t->first_row[m->places[i]];
        m->given_ends[1][i] = t->last_row[m->places[i]];
    }
}

ELEMENT_FUNCTION struct pole_sum sum_over_poles(const struct merge *m, int first, int end,
                                                double origin, double offset)
{
    const struct secular_sum sum =
        simd->secular_sum(end - first, m->poles + first, m->given_z + first, origin, offset);
    return (struct pole_sum){sum.value, sum.slope};
}

ELEMENT_FUNCTION double product_over_roots(const struct merge *m, int first, int end, double pole)
{
    return simd->ratio_product(end - first, m->poles + first, m->origins + first,
                               m->offsets + first, pole);
}

ELEMENT_FUNCTION void dots_with_vector(const struct merge *m, int root, double sums[3])
{
    enum { PIECE = 512 };
    double vector[PIECE];
    for (int64_t i = 0; i < m->kept; i += PIECE) {
        const int64_t count = smaller(PIECE, m->kept - i);
        simd->secular_vector(count, m->poles + i, m->z + i, m->origins[root], m->offsets[root], 1,
                             vector);
        simd->three_dots(count, vector, m->given_ends[0] + i, m->given_ends[1] + i, sums);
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

static void end_merge(const struct tridiagonal *t, struct node node, const struct merge *m)
{
    const struct span rows = rows_of_node(t, node);
    memset(m->root_at, -1, length_of(rows) * sizeof *m->root_at);
    for (int j = 0; j < m->kept; j++) {
        const int place = m->places[j];
        m->root_at[place - rows.first] = j;
        t->first_row[place] = m->ends[0][j];
        t->last_row[place] = m->ends[1][j];
        t->values[place] = (m->origins[j] + m->offsets[j]) * m->unit;
    }
    const int64_t deflated = length_of(rows) - m->kept;
    int *places = t->spare_places + rows.first;
    memcpy(places + deflated, m->places, m->kept * sizeof *places);
    insertion_sort(t->values, places, deflated);
    insertion_sort(t->values, places + deflated, m->kept);
    interleave(t->values, places, deflated, length_of(rows), t->ascending + rows.first);
    for (int64_t i = 0; node.level == 0 && i < rows.end; i++)
        m->by_value[i] = place_of_value(t, i);
}

/* Between these lie the phases of the secular equation. */
enum { DEFLATION = -1, SORTING = SECULAR_PHASES };

struct level {
    struct tridiagonal *t;
    void *arrays;
    int number, phase;
    atomic_bool has_failed;
};

/* `part` is counted from the node's first row. */
static void work_on_node(struct level *level, struct node node, struct span part)
{
    struct tridiagonal *t = level->t;
    struct merge *m = merge_of(t, node);
    if (level->phase != DEFLATION && level->phase != SORTING) {
        for (int64_t j = part.first; j < smaller(part.end, m->kept); j++)
            if (!take_secular_phase(m, level->phase, (int)j))
                level->has_failed = true;
    } else if (part.first == 0 && level->phase == DEFLATION) {
        *m = merge_in_column((struct merge){.first = (int)rows_of_node(t, node).first},
                             level->arrays, t->order);
        deflate(t, node, m);
    } else if (part.first == 0) {
        end_merge(t, node, m);
    }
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
            work_on_node(
                level, node,
                (struct span){larger(0, first - rows.first), smaller(end, rows.end) - rows.first});
}

static const char *solve_on_gpu(const struct kernel_call *call)
{
    const struct tridiagonal *t = call->with.state;
    const char *error = NULL;
    for (struct node node = {(int)call->with.top, 0};
         node.index < INT64_C(1) << node.level && !error; node.index++) {
        struct merge m = merge_in_column(*merge_of(t, node), call->c.data, t->order);
        struct kernel_call one = *call;
        one.with.state = &m;
        error = kernels_of(call)->solve_merge(&one);
    }
    return error;
}

/* Takes with.rows phases from with.row on, for level with.top. */
static const char *run_phases(struct kernel_call *call)
{
    if (call->processor == GPU)
        return solve_on_gpu(call);
    struct level level = {call->with.state, call->c.data, (int)call->with.top,
                          .phase = (int)call->with.row};
    for (; level.phase < call->with.row + call->with.rows && !level.has_failed; level.phase++)
        work_group_run(call->op, call->cores, divide_up(level.t->order, ROWS_IN_SLICE), run_slice,
                       &level);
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

struct tridiagonal *tridiagonal_new(struct dag *dag, const struct band *band, bool has_vectors)
{
    struct tridiagonal *t = scratch_memory(dag, sizeof *t);
    if (!t)
        return NULL;
    const int64_t n = band->is_hermitian ? band->order : 2 * band->order;
    *t = (struct tridiagonal){band, n, .has_vectors = has_vectors};
    t->depth = level_for_size(t, 1);
    t->explicit_level = level_for_size(t, LARGEST_EXPLICIT);
    t->merges = scratch_memory(dag, sizeof *t->merges << (t->depth + 1));
    const struct shape column = {n * MERGE_REALS_A_ROW, 1};
    t->arrays = scratch_matrix(dag, YOKE_F64,
                               (struct shape){column.rows, has_vectors ? t->depth + 1 : 1}, column);
    double **reals[] = {&t->values, &t->first_row, &t->last_row, &t->off_diagonal, &t->spare_z};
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

/* The band's tile orders the cores' tasks. A GPU needs only the level's arrays. */
static void submit_phases(struct dag *dag, struct tridiagonal *t, int level, struct span phases)
{
    static const struct codelet codelets[] = {
        {"merge", run_phases, ON_CORES, .explain = explain, .halts = true, .shares_work = true},
        {"secular", run_phases, URGENT, .explain = explain, .halts = true, .shares_work = true,
         .needs = KERNEL(solve_merge)}};
    const bool is_secular = phases.first > DEFLATION && phases.end <= SORTING;
    task_submit(
        dag, &codelets[is_secular],
        &(struct arguments){
            .c = arrays_of(t, level),
            .d = is_secular ? (struct view){0} : t->band->entries,
            .with = {.top = level, .row = phases.first, .rows = length_of(phases), .state = t}},
        0, false);
}

void submit_merges(struct dag *dag, struct tridiagonal *t, int64_t small)
{
    static const struct codelet tearing = {.name = "tear", .run = run_tear, .kind = ON_CORES};
    task_submit(dag, &tearing, &(struct arguments){.c = t->band->entries, .with = {.state = t}}, 0,
                false);
    const int first_small = dag->plan->route == ON_CPU ? 0 : level_for_size(t, small);
    for (int level = t->depth - 1; level >= first_small; level--)
        submit_phases(dag, t, level, (struct span){DEFLATION, SORTING + 1});
    for (int level = first_small - 1; level >= 0; level--) {
        submit_phases(dag, t, level, (struct span){DEFLATION, 0});
        submit_phases(dag, t, level, (struct span){0, SORTING});
        submit_phases(dag, t, level, (struct span){SORTING, SORTING + 1});
    }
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

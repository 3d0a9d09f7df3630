/* The sizes, the workspace and the order of the stages. */
#include "two_stage.h"

#include "codelets/spectral/simd/simd.h"
#include "runtime/base/types.h"

/* A wider band makes the first stage faster, and the chase slower. A GPU's updates need a rank of
 * 512 for their full rate. */
static const struct block_sizes {
    int64_t panel, complex_panel, update, reflectors;
} on_cores = {64, 64, 64, 384}, on_gpu = {REAL_ROWS_IN_BAND, REAL_ROWS_IN_BAND / 2, 512, 1024};

struct two_stage two_stage_sizes(struct dag *dag, yoke_type type, int64_t side, bool for_gpu)
{
    enum { MOST_SWEEPS_IN_TASK = 1024, LARGEST_LEAF = 512 };
    const struct block_sizes most = for_gpu ? on_gpu : on_cores;
    struct two_stage s = {dag, .side = side};
    s.panel = smaller(is_complex(type) ? most.complex_panel : most.panel, s.side);
    s.update = smaller(most.update, s.side) / s.panel * s.panel;
    for (s.reflectors = s.side; s.reflectors > most.reflectors && s.reflectors % 2 == 0;)
        s.reflectors /= 2;
    s.sweeps_in_task =
        round_up(smaller(MOST_SWEEPS_IN_TASK, 3 * s.side), round_up(s.panel, BAND_UNIT));
    s.leaf = larger(2, smaller(LARGEST_LEAF, s.side));
    return s;
}

static struct two_stage two_stage_for(struct dag *dag, struct view a)
{
    struct two_stage s =
        two_stage_sizes(dag, type_of(a), widest_panel(a), dag->plan->route != ON_CPU);
    s.a = a;
    s.blocks = scratch_matrix(dag, type_of(a), (struct shape){2 * s.panel, a.cols},
                              (struct shape){smaller(2 * s.panel, s.side), s.side});
    return s;
}

/* V's tiles have the rows of a's, and are shifted so that its diagonal meets their corners. */
static struct transform transform_from(const struct two_stage *s, struct view a, int64_t first_row)
{
    struct dag *dag = s->dag;
    const int64_t count = a.rows - first_row, tasks = divide_up(a.rows, s->sweeps_in_task);
    struct transform q = {first_row, .sweeps = scratch_memory(dag, tasks * sizeof *q.sweeps)};
    if (count == 0 || dag_stopped(dag))
        return q;
    const int64_t width = s->reflectors;
    const int64_t shift =
        round_up(grid_rows_to_edge(a, first_row), width) - grid_rows_to_edge(a, first_row);
    q.v =
        subview(scratch_with_rows(dag, type_of(a), a, (struct shape){a.rows, shift + count}, width),
                first_row, shift, count, count);
    q.tau = scratch_matrix(dag, type_of(a), (struct shape){count, 1},
                           (struct shape){s->side * s->side, 1});
    return q;
}

struct view scratch_for_sweeps(const struct two_stage *s, const struct band *band, int64_t first)
{
    const int64_t rows = smaller(band->width, s->side);
    return scratch_matrix(
        s->dag, band->type,
        (struct shape){band->width, steps_in_sweep(band, first) * s->sweeps_in_task},
        (struct shape){rows, s->side * s->side / rows});
}

static struct view room_for_sweeps(const struct two_stage *s, const struct band *band,
                                   const struct transform *q, int64_t first)
{
    if (!q->sweeps)
        return (struct view){0};
    return q->sweeps[first / s->sweeps_in_task] = scratch_for_sweeps(s, band, first);
}

static void finish_from_band(struct two_stage *s, bool is_hermitian, struct view values)
{
    struct dag *dag = s->dag;
    const int64_t n = s->a.rows;
    struct band *band = band_new(dag, type_of(s->a), n, s->panel, is_hermitian);
    if (dag_stopped(dag))
        return;
    set_priority(dag, (struct priority){.step = -1});
    submit_load_band(dag, band, s->blocks);
    for (int64_t first = 0; first < n - 1 && !dag_stopped(dag); first += s->sweeps_in_task)
        submit_chase(dag, band, (struct span){first, first + s->sweeps_in_task},
                     room_for_sweeps(s, band, &s->left, first),
                     room_for_sweeps(s, band, &s->right, first));
    s->tree = tridiagonal_new(dag, band, s->left.sweeps || s->right.sweeps);
    if (!s->tree)
        return;
    submit_merges(dag, s->tree, s->leaf);
    submit_values(dag, s->tree, values);
}

struct two_stage reduce_hermitian(struct dag *dag, yoke_uplo part, struct view a,
                                  struct view values, bool vectors)
{
    struct two_stage s = two_stage_for(dag, a);
    if (vectors)
        s.left = transform_from(&s, a, s.panel);
    reduce_to_hermitian_band(&s, part);
    finish_from_band(&s, true, values);
    return s;
}

struct two_stage reduce_general(struct dag *dag, struct view a, struct view values, bool left,
                                bool right)
{
    if (!a.storage) /* scratch, so the operation has failed already */
        return (struct two_stage){.dag = dag};
    struct two_stage s = two_stage_for(dag, a);
    if (left)
        s.left = transform_from(&s, a, s.panel);
    if (right)
        s.right = transform_from(&s, transpose(a), 0);
    reduce_to_lower_band(&s);
    finish_from_band(&s, false, values);
    return s;
}

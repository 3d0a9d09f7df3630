/* The two-stage eigensolver across ranks: see docs/eigensolver.md. The band goes from rank to rank,
 * and each chases some sweeps and keeps their reflectors. Every rank then forms a range of the
 * vectors, and gets the reflectors of both stages in turn, through rings of buffers. */
#include "algorithms/algorithms.h"
#include "algorithms/spectra/two_stage.h"
#include "band_reduction.h"
#include "runtime/task/messages.h"
#include "teams.h"
#include "tree.h"

enum { RING = 2 };

struct solver {
    struct run *run;
    struct two_stage local; /* its `a` has this rank's vectors */
    struct band_reduction first_stage;
    struct band *band;
    struct view values, envelope;

    int64_t tasks;       /* of the chase */
    struct view *sweeps; /* the reflectors of each that is this rank's; NULL without vectors */
    struct buffers {
        struct view sweeps, v, t;
    } ring[RING];
};

static int ranks_in(const struct solver *s)
{
    return s->run->local->request->communicator->size;
}

static int keeper_of(const struct solver *s, int64_t task)
{
    return s->sweeps ? (int)(larger(0, task) % ranks_in(s)) : 0;
}

static void allocate_for_vectors(struct solver *s, struct view z)
{
    struct dag *dag = s->run->local;
    /* The matrix's tiles are small so that they are shared evenly. These need not be, and the cores
     * are faster on larger ones. */
    const int64_t side = s->local.side;
    const struct shape tile = dag->request->communicator->has_gpu
                                  ? (struct shape){side, side}
                                  : (struct shape){4 * side, side <= 256 ? 2 * side : side};
    s->local.a = scratch_matrix(dag, type_of(z),
                                (struct shape){z.rows, divide_up(z.cols, ranks_in(s))}, tile);
    s->envelope = tree_envelope(dag, s->local.tree);
    s->sweeps = scratch_memory(dag, s->tasks * sizeof *s->sweeps);
    for (int64_t task = 0; task < s->tasks && s->sweeps; task++)
        if (is_me(dag, keeper_of(s, task)))
            s->sweeps[task] =
                scratch_for_sweeps(&s->local, s->band, task * s->local.sweeps_in_task);
    for (int i = 0; i < RING; i++)
        s->ring[i] = (struct buffers){scratch_for_sweeps(&s->local, s->band, 0),
                                      scratch_matrix(dag, type_of(z), (struct shape){z.rows, side},
                                                     (struct shape){tile.rows, side}),
                                      scratch_matrix(dag, type_of(z), (struct shape){side, side},
                                                     (struct shape){side, side})};
}

/* All that messages use is allocated here, so that the ranks can agree on running out of memory. */
static struct solver solver_for(struct run *run, struct view a, struct view z)
{
    struct dag *dag = run->local;
    const yoke_type type = type_of(a);
    const bool has_gpu = dag->request->communicator->has_gpu;
    const int64_t most = spmd_side_for(a), width = two_stage_sizes(dag, type, most, has_gpu).panel;
    struct solver s = {run, .local = two_stage_sizes(dag, type, most / width * width, has_gpu)};
    s.first_stage = band_reduction_for(run, a, s.local.side, width, !is_empty(z));
    s.band = band_new(dag, type, a.rows, width, true);
    s.local.tree = s.band ? tridiagonal_new(dag, s.band, !is_empty(z)) : NULL;
    const struct shape column = {a.rows, 1};
    s.values = scratch_matrix(dag, real_type(type), column, column);
    if (s.band && !is_empty(z)) /* the ring should hold no more than a rank's share of a matrix */
        s.local.sweeps_in_task =
            smaller(s.local.sweeps_in_task,
                    round_up(divide_up(a.rows, (int64_t)RING * ranks_in(&s)), s.band->width));
    s.tasks = divide_up(a.rows - 1, s.local.sweeps_in_task);
    if (!is_empty(z) && s.local.tree)
        allocate_for_vectors(&s, z);
    dag_wait(&run->global);
    return s;
}

/* The first stage leaves a core many short waits, and page faults would slow the later stages. */
static void touch_in_idle_time(const struct solver *s)
{
    struct dag *dag = s->run->local;
    if (!s->sweeps || dag->plan->route != ON_CPU)
        return;
    set_priority(dag, (struct priority){.step = INT32_MAX});
    for (int64_t task = 0; task < s->tasks; task++)
        if (s->sweeps[task].storage)
            set_to_identity_times(dag, 0, s->sweeps[task]);
    set_to_identity_times(dag, 0, s->local.a);
}

static void chase(const struct solver *s)
{
    struct dag *dag = s->run->local;
    const int64_t count = s->local.sweeps_in_task;
    set_priority(dag, (struct priority){.step = -1});
    if (is_me(dag, 0))
        submit_load_band(dag, s->band, s->first_stage.blocks);
    for (int64_t task = 0; task < s->tasks; task++) {
        const int before = keeper_of(s, task - 1), keeper = keeper_of(s, task);
        if (before != keeper)
            message_pass(dag, before, s->band->entries, keeper, s->band->entries);
        if (is_me(dag, keeper))
            submit_chase(dag, s->band, (struct span){task * count, (task + 1) * count},
                         s->sweeps ? s->sweeps[task] : (struct view){0}, (struct view){0});
    }
}

/* A rank that has failed sends stale numbers, on which the merges might not end, or which would
 * make a tree with bad indices. So the ranks agree before each. */
static void merge(const struct solver *s)
{
    struct run *run = s->run;
    const int root = keeper_of(s, s->tasks - 1);
    dag_wait(&run->global);
    if (is_me(run->local, root)) {
        submit_merges(run->local, s->local.tree, s->local.leaf);
        submit_values(run->local, s->local.tree, s->values);
    }
    dag_wait(&run->global);
    team_broadcast(run, all_ranks_from(run, root), s->values);
    if (s->sweeps)
        tree_broadcast(run, root, s->local.tree, s->envelope);
}

static struct span range_of(const struct solver *s, int rank, int64_t count)
{
    return (struct span){rank * count / ranks_in(s), (rank + 1) * count / ranks_in(s)};
}

static void apply_second_stage(const struct solver *s, struct view x)
{
    const int64_t count = s->local.sweeps_in_task;
    for (int64_t task = s->tasks - 1; task >= 0; task--) {
        const int keeper = keeper_of(s, task);
        const struct view reflectors =
            is_me(s->run->local, keeper) ? s->sweeps[task]
                                         : left_cols(s->ring[task % RING].sweeps,
                                                     steps_in_sweep(s->band, task * count) * count);
        team_broadcast(s->run, all_ranks_from(s->run, keeper), reflectors);
        apply_sweeps(&s->local, task, reflectors, x);
    }
}

static struct view copy_to_all(struct run *run, struct view view, int by_way_of, struct view local)
{
    spmd_gather(run, view, by_way_of, local, false);
    team_broadcast(run, all_ranks_from(run, by_way_of), local);
    return local;
}

/* q is distributed, and reaches x's last rows. */
static void apply_first_stage(const struct solver *s, struct reflectors q, struct view x)
{
    struct dag *dag = s->run->local;
    const struct view sums = sums_for(dag, q, s->local.a);
    for (int64_t k = q.steps.count - 1; k >= 0; k--) {
        const struct block_reflector h = block_at(q, k);
        const struct buffers *room = &s->ring[k % RING];
        const int64_t top = x.rows - h.v.rows;
        const int owner = proxy_owner(h.v, 0);
        set_priority(dag, (struct priority){.step = -s->tasks, .result = -1});
        const struct view v =
            copy_to_all(s->run, h.v, owner, subview(room->v, top, 0, h.v.rows, h.v.cols));
        const struct view t =
            copy_to_all(s->run, h.t, owner, subview(room->t, 0, 0, h.t.rows, h.t.cols));
        reflect(dag, (struct block_reflector){v, t}, (struct span){h.v.rows, h.v.rows}, false,
                rows_from(x, top), left_cols(sums, x.cols));
    }
}

static void form_vectors(struct solver *s, struct reflectors q, int64_t first, struct view z)
{
    const struct span mine = range_of(s, s->run->local->request->communicator->rank, z.cols);
    const struct view x = left_cols(s->local.a, length_of(mine));
    form_eigenvectors(&s->local, first + mine.first, x);
    apply_second_stage(s, x);
    if (q.v.storage)
        apply_first_stage(s, q, x);
    for (int rank = 0; rank < ranks_in(s); rank++) {
        const struct view its = cols_in(z, range_of(s, rank, z.cols));
        spmd_gather(s->run, its, rank, left_cols(s->local.a, its.cols), true);
    }
}

static struct view find_across_ranks(struct dag *dag, const struct arguments *args)
{
    const struct view a = args->c, z = args->e, none = left_cols(z, 0);
    if (is_empty(a))
        return find_eigenpairs(dag, args);
    struct solver s = solver_for(run_of(dag), a, z);
    if (dag_stopped(dag))
        return none;
    const struct spectrum spectrum = begin_spectrum(dag, args);
    const struct band_reduction *first_stage = &s.first_stage;
    copy_part(dag, YOKE_LOWER, args->with.part == YOKE_LOWER ? a : adjoint(a), first_stage->a);
    if (dag_stopped(dag))
        return none;
    touch_in_idle_time(&s);
    band_reduction_run(first_stage);
    chase(&s);

    const struct span rest = {first_stage->width, a.rows};
    struct reflectors q = {0};
    set_priority(dag, (struct priority){0}); /* for the ranks that wait for the band */
    if (s.sweeps && length_of(rest) > 0)
        q = reflectors_from(dag, diagonal_block(first_stage->a, rest),
                            top_rows(first_stage->tau, length_of(rest)));
    merge(&s);
    copy_part(dag, YOKE_ALL, s.values, spectrum.values);
    const struct span chosen = end_spectrum(dag, args, spectrum);
    const struct view found = left_cols(z, s.sweeps ? length_of(chosen) : 0);
    if (is_empty(found) || dag_stopped(dag))
        return none;
    form_vectors(&s, q, chosen.first, found);
    return found;
}

void distributed_eigenvalues(struct dag *dag, const struct arguments *args)
{
    find_across_ranks(dag, args);
}

void distributed_generalized_eigenvalues(struct dag *dag, const struct arguments *args)
{
    solve_pencil(dag, args, find_across_ranks);
}

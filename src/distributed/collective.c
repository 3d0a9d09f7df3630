/* Runs an operation's algorithm on proxies of its matrices, whose blocks are regrouped meanwhile.
 */
#include "collective.h"

#include "algorithms/algorithms.h"
#include "runtime/task/messages.h"
#include "runtime/task/submit.h"
#include "runtime/task/tiling.h"
#include "runtime/task/transfers.h"
#include "spmd.h"
#include "swaps.h"

static int first_operand_in(const struct request *request, const struct storage *storage)
{
    int i = 0;
    while (request->operands[i].view.storage != storage)
        i++;
    return i;
}

static int operands_in(const struct request *request, const struct storage *storage)
{
    int count = 0;
    for (int i = 0; i < request->operand_count; i++)
        count += request->operands[i].view.storage == storage;
    return count;
}

/* A replicated operand needs none. */
static struct view proxy_view(const struct run *run, struct view view)
{
    if (view.storage && view.storage->distribution.communicator)
        view.storage = &run->proxies[first_operand_in(run->local->request, view.storage)]->whole;
    return view;
}

/* Limits the tasks in flight to a few steps' worth, since each takes some KiB. */
static int64_t window_for(const struct request *request)
{
    enum { FEWEST = 512, TASKS_A_TILE = 6 };
    int64_t tiles = 0;
    for (int i = 0; i < request->operand_count; i++)
        tiles = larger(tiles, grid_tiles_under(request->operands[i].view));
    return larger(FEWEST, TASKS_A_TILE * tiles);
}

/* The panel of a tall QR may be most of the matrix, so every rank takes a leaf of it. */
static void prepare_panels(struct run *run, struct plan *plan, struct view a)
{
    enum { TALL = 8 };
    const struct request *request = run->local->request;
    const struct view stored = as_stored(a);
    const struct shape tile = grid_tile_seen(stored);
    run->panel = scratch_matrix(run->local, type_of(a),
                                a.transposed ? (struct shape){tile.rows, tile.cols + stored.cols}
                                             : (struct shape){tile.rows + stored.rows, tile.cols},
                                tile);
    run->panel = a.transposed ? transpose(run->panel) : run->panel;
    if (request->critical_path == LU_PANELS)
        tournament_open(run, a);
    else if (a.rows >= TALL * a.cols)
        plan->leaves = request->communicator->size;
}

/* Makes all large allocations now, while the ranks can still agree on running out of memory. */
static bool prepare(struct run *run, struct plan *plan)
{
    struct dag *dag = run->local;
    const struct request *request = dag->request;
    const struct arguments *all = &request->arguments;
    dag->window = window_for(request);
    const bool has_pivots = all->d.storage && is_integer(all->d.storage->type);
    for (int i = 0; i < request->operand_count; i++) {
        struct storage *local = request->operands[i].view.storage;
        if (request->operands[i].is_replicated)
            continue;
        int first = first_operand_in(request, local);
        run->proxies[i] =
            first < i ? run->proxies[first] : proxy_new(dag, local, &local->distribution);
        if (!run->proxies[i])
            return false;
        if (first == i && has_pivots && !is_integer(local->type))
            swaps_open(dag, run->proxies[i]);
    }
    const struct view a = proxy_view(run, all->a.storage ? all->a : all->c);
    plan->ways = axis_of_rows(a)->lines;
    if (request->critical_path == LU_PANELS || request->critical_path == QR_PANELS)
        prepare_panels(run, plan, a);
    return true;
}

/* The bounding rectangle of an output's views. */
static struct view used_part(const struct request *request, const struct storage *output)
{
    const struct arguments *all = &request->arguments;
    const struct view views[] = {all->a, all->b, all->c, all->d, all->e};
    struct span rows = {INT64_MAX, 0}, cols = rows;
    for (const struct view *view = views; view < views + COUNT_OF(views); view++) {
        struct view stored = as_stored(*view);
        if (view->storage != output)
            continue;
        rows = (struct span){smaller(rows.first, stored.stored_row),
                             larger(rows.end, stored.stored_row + stored.rows)};
        cols = (struct span){smaller(cols.first, stored.stored_col),
                             larger(cols.end, stored.stored_col + stored.cols)};
    }
    return rows_in(cols_in((struct view){.storage = (struct storage *)output}, cols), rows);
}

static void regroup_outputs(struct run *run, bool back)
{
    const struct request *request = run->local->request;
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        struct proxy *proxy = run->proxies[i];
        if (!proxy || !operand->writes || !is_regrouped(&proxy->whole.distribution) ||
            proxy->is_in_blocks == back)
            continue;
        const bool is_triangle = operand->partly && operands_in(request, proxy->local) == 1;
        /* What is replaced whole need not move first, nor back if the algorithm has stopped. */
        if ((back && !run->global.is_halted) || operand->reads || operand->partly ||
            operand->is_view || proxy->whole.distribution.top > 0)
            regroup_in_place(run->local, proxy_view(run, used_part(request, proxy->local)),
                             is_triangle ? request->uplo : YOKE_ALL, back);
        proxy->is_in_blocks = back;
    }
}

static algorithm *distributed_form(algorithm *serial)
{
    return serial == lu_inverse                ? distributed_lu_inverse
           : serial == eigenvalues             ? distributed_eigenvalues
           : serial == generalized_eigenvalues ? distributed_generalized_eigenvalues
                                               : serial;
}

void collectively(struct dag *dag, const struct arguments *all)
{
    const struct request *request = dag->request;
    struct plan plan = {0}; /* unlike the operation's, it is the same on every rank */
    struct run run = {dag_on_proxies(dag->op, &spmd_executor, &run), .local = dag};
    run.global.plan = &plan;
    /* Tags count from 0 again, since StarPU-MPI keeps a record of each. */
    memset(request->communicator->tags, 0, request->communicator->size * sizeof(int64_t));
    bool has_work = request->across_ranks && !dag->op->failed && prepare(&run, &plan);
    if (!agree_to_begin(dag->op) || !has_work)
        return;
    regroup_outputs(&run, false);
    distributed_form(request->across_ranks)(
        &run.global, &(struct arguments){proxy_view(&run, all->a), proxy_view(&run, all->b),
                                         proxy_view(&run, all->c), proxy_view(&run, all->d),
                                         proxy_view(&run, all->e), .with = all->with});
    if (run.global.is_out_of_memory)
        messages_give_up(dag->op);
    scratch_release(run.global.scratch);
    regroup_outputs(&run, true);
    submit_lock();
    transfers_write_back(dag); /* now, since that can fail too */
    submit_unlock();
    agree_so_far(dag->op, run.has_begun);
}

void take_leave(struct dag *dag, const struct arguments *unused)
{
    (void)unused;
    while (!agree_to_leave(dag->request->communicator))
        continue;
}

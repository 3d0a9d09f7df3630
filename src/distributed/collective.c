/* The SPMD executor. The algorithm stops only when all ranks agree to. A rank that fails alone
 * drops its tasks, but keeps sending and receiving, so that the others do not hang. */
#include "collective.h"

#include "codelets/tile/tile_blas.h"
#include "proxy.h"
#include "runtime/task/codelet.h"
#include "runtime/task/messages.h"
#include "runtime/task/submit.h"
#include "runtime/task/tiling.h"
#include "runtime/task/transfers.h"
#include "swaps.h"

#include <math.h>

struct run {
    struct dag global;                   /* what the algorithm is given */
    struct dag *local;                   /* this rank's tasks and messages */
    struct proxy *proxies[MAX_OPERANDS]; /* for each operand */
    struct swaps swaps[MAX_OPERANDS];
    struct view panel; /* with the rows of LU's matrix, and one tile wide */
};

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

/* Gathers the panel on the rank that factors it, or with `back` scatters it. */
static void move_panel(struct run *run, struct view panel, struct view gathered, int rank,
                       bool back)
{
    const struct parameters copy = {.alpha = 1, .part = YOKE_ALL};
    FOR_EACH_SPAN (rows, &run->global, panel, gathered) {
        int owner = proxy_owner(rows_in(panel, rows), rank);
        struct view in_place = proxy_local(rows_in(panel, rows)), at_rank = rows_in(gathered, rows);
        struct view from = back ? at_rank : in_place, to = back ? in_place : at_rank;
        if (owner != rank)
            message_pass(run->local, back ? rank : owner, from, back ? owner : rank, to);
        else if (is_me(run->local, rank))
            submit_add(run->local, copy, from, to);
    }
}

static void run_on_rank(struct run *run, int rank, const struct task_spec *spec)
{
    const struct arguments *args = spec->arguments;
    const struct view c = args->c;
    bool gathers = length_of(proxy_tile_rows(c)) > 1 && distribution_of(c)->rows.lines > 1;
    struct arguments local = {.c = gathers ? subview(run->panel, c.stored_row, 0, c.rows, c.cols)
                                           : proxy_local(c),
                              .d = proxy_local(args->d),
                              .with = args->with};
    local.a = proxy_fetch(run->local, args->a, rank); /* in this order on every rank */
    local.b = proxy_fetch(run->local, args->b, rank);
    if (gathers)
        move_panel(run, c, local.c, rank, false);
    if (is_me(run->local, rank))
        task_submit(run->local, spec->codelet, &local, spec->flops, spec->replaces);
    if (gathers)
        move_panel(run, c, local.c, rank, true);
    proxy_note_write(c, rank);
    proxy_note_write(args->d, rank);
}

/* Gated tasks must not begin on any rank if one rank has a numerical error. */
static bool pass_gate(struct run *run)
{
    if (run->global.gate.storage)
        run->global.is_halted = !agree_so_far(run->local->op);
    run->global.gate = (struct view){0};
    return !run->global.is_halted;
}

static void submit_on_owner(struct dag *global, const struct task_spec *spec)
{
    struct run *run = global->context;
    const struct arguments *args = spec->arguments;
    if (!pass_gate(run))
        return;
    set_priority(run->local, global->priority);
    if (spec->codelet->swaps) {
        int operand = first_operand_in(run->local->request, proxy_of(args->c)->local);
        swaps_make(run->local, &run->swaps[operand], args);
        return;
    }
    /* A check writes only scratch, so it runs where its input is. Pivots are replicated. */
    struct view anchor = proxy_of(args->c)->writers ? args->a : args->c;
    const struct axis *cols = &distribution_of(anchor)->cols;
    for (int line = 0; line < (cols->everywhere ? cols->lines : 1); line++)
        run_on_rank(run, proxy_owner(anchor, line * cols->rank_step), spec);
}

static struct axis even_axis(int64_t length, int64_t tile)
{
    return (struct axis){length, tile, .lines = 1, .rank_step = 1, .tile = tile};
}

/* Only LU gives a `like`, whose matrix is never transposed. */
static struct view new_scratch(struct dag *global, yoke_type type, struct shape size,
                               struct shape tile, struct view like)
{
    const struct run *run = global->context;
    struct axis cols = like.storage ? distribution_of(like)->cols : even_axis(size.cols, tile.cols);
    struct proxy *proxy =
        proxy_new_scratch(run->local, type, even_axis(size.rows, tile.rows), cols);
    if (!proxy)
        messages_give_up(run->local->op);
    int64_t first = like.storage ? like.stored_col + like.cols - size.cols : 0;
    return subview(whole(&proxy->whole), 0, first, size.rows, size.cols);
}

/* The size of a matrix's cache of remote tiles: a row or column of tiles for each of three steps,
 * but with all the caches limited to a third of the average rank's data. */
static int64_t slots_for(const struct request *request, const struct storage *local)
{
    enum { STEPS = 3, FEWEST = 6 };
    const struct axis *rows = &local->distribution.rows, *cols = &local->distribution.cols;
    double elements = 0, matrices = 0;
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        if (first_operand_in(request, storage) < i || is_integer(storage->type))
            continue;
        elements +=
            (double)storage->distribution.rows.length * (double)storage->distribution.cols.length;
        matrices++;
    }
    double allowed =
        elements / request->communicator->size / 3 / matrices / (double)(rows->tile * cols->tile);
    int64_t side = larger(tile_count(rows), tile_count(cols));
    int64_t line = divide_up(side, smaller(rows->lines, cols->lines));
    return larger(FEWEST, (int64_t)fmin((double)(STEPS * line), allowed));
}

/* Limits the tasks in flight to a few steps' worth, since each takes some KiB. */
static int64_t window_for(const struct request *request)
{
    enum { FEWEST = 512, FOR_EACH_TILE = 6 };
    int64_t tiles = 0;
    for (int i = 0; i < request->operand_count; i++)
        tiles = larger(tiles, grid_tiles_under(request->operands[i].view));
    return larger(FEWEST, FOR_EACH_TILE * tiles);
}

/* Makes all large allocations now, while the ranks can still agree on running out of memory. */
static bool prepare(struct run *run)
{
    struct dag *dag = run->local;
    const struct request *request = dag->request;
    dag->window = window_for(request);
    bool has_pivots = request->arguments.d.storage;
    for (int i = 0; i < request->operand_count; i++) {
        struct storage *local = request->operands[i].view.storage;
        int first = first_operand_in(request, local);
        struct proxy *proxy =
            first < i ? run->proxies[first] : proxy_new(dag, local, slots_for(request, local));
        if (!proxy)
            return false;
        run->proxies[i] = proxy;
        if (first == i && has_pivots && !is_integer(local->type))
            swaps_open(dag, &run->swaps[i], proxy);
        struct shape tile = proxy->whole.grid->tile;
        if (i == 0 && request->critical_path == LU_PANELS)
            run->panel = scratch_matrix(dag, local->type,
                                        (struct shape){proxy->whole.rows, tile.cols}, tile);
    }
    return true;
}

static struct view proxy_view(const struct run *run, struct view view)
{
    if (view.storage)
        view.storage = &run->proxies[first_operand_in(run->local->request, view.storage)]->whole;
    return view;
}

/* The bounding rectangle of an output's views, and the triangle of it in use. Algorithms write only
 * lower triangles, so the first view's transposition tells which is stored. */
static struct view used_part(const struct request *request, const struct operand *output,
                             yoke_uplo *part)
{
    const struct arguments *all = &request->arguments;
    const struct view views[] = {all->a, all->b, all->c, all->d};
    struct span rows = {INT64_MAX, 0}, cols = rows;
    *part = 0;
    for (const struct view *view = views; view < views + COUNT_OF(views); view++) {
        struct view stored = as_stored(*view);
        if (view->storage != output->view.storage)
            continue;
        rows = (struct span){smaller(rows.first, stored.stored_row),
                             larger(rows.end, stored.stored_row + stored.rows)};
        cols = (struct span){smaller(cols.first, stored.stored_col),
                             larger(cols.end, stored.stored_col + stored.cols)};
        *part = *part ? *part : view->transposed ? YOKE_UPPER : YOKE_LOWER;
    }
    if (!output->partly || operands_in(request, output->view.storage) > 1)
        *part = YOKE_ALL;
    return rows_in(cols_in((struct view){.storage = output->view.storage}, cols), rows);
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
        yoke_uplo part;
        struct view used = proxy_view(run, used_part(request, operand, &part));
        if (back || operand->reads || operand->partly || operand->is_view ||
            proxy->whole.distribution.top > 0)
            regroup_in_place(run->local, used, part, back);
        proxy->is_in_blocks = back;
    }
}

void collectively(struct dag *dag, const struct arguments *all)
{
    static const struct executor spmd = {submit_on_owner, new_scratch, .outlasts_failure = true};
    const struct request *request = dag->request;
    struct run run = {dag_on_proxies(dag->op, &spmd, &run), .local = dag};
    /* Tags count from 0 again, since StarPU-MPI keeps a record of each. */
    memset(request->communicator->tags, 0, request->communicator->size * sizeof(int64_t));
    bool has_work = request->across_ranks && !dag->op->failed && prepare(&run);
    if (!agree_to_begin(dag->op) || !has_work)
        return;
    regroup_outputs(&run, false);
    request->across_ranks(&run.global,
                          &(struct arguments){proxy_view(&run, all->a), proxy_view(&run, all->b),
                                              proxy_view(&run, all->c), proxy_view(&run, all->d),
                                              .with = all->with});
    if (run.global.is_out_of_memory)
        messages_give_up(dag->op);
    scratch_release(run.global.scratch);
    regroup_outputs(&run, true);
    submit_lock();
    transfers_write_back(dag); /* now, since that can fail too */
    submit_unlock();
    agree_so_far(dag->op);
}

void take_leave(struct dag *dag, const struct arguments *unused)
{
    (void)unused;
    while (!agree_to_leave(dag->request->communicator))
        continue;
}

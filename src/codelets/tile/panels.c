/* Gathers each panel into one piece for its kernel, and scatters the result. */
#include "panels.h"

#include "codelets/common/sequence.h"
#include "runtime/base/types.h"
#include "runtime/matrix/storage.h"

#include <inttypes.h>

/* Passes d on as it is. With `finds_zero`, the info gives the first zero on the diagonal. */
static const char *run_on_panel(kernel *run, const struct kernel_call *call, bool finds_zero)
{
    struct sequence s = {.call = call};
    /* A GPU works on a copy, so that the tiles stay intact if one of its many launches fails. */
    bool wants_copy = call->processor == GPU && call->count == 0;
    struct block panel =
        wants_copy ? sequence_copy_of(&s, call->c) : sequence_in_one_piece(&s, call->c, true);
    sequence_run(&s, run, (struct blocks){.c = panel, .d = call->d}, call->with);
    if (finds_zero)
        sequence_scan(&s, FLAW_ZERO, block_diagonal(panel));
    sequence_put_back(&s, panel, call->c);
    return sequence_end(&s);
}

static const char *run_getrf(struct kernel_call *call)
{
    return run_on_panel(kernels_of(call)->getrf, call, true);
}

static const char *run_geqrt(struct kernel_call *call)
{
    return run_on_panel(kernels_of(call)->geqrt, call, false);
}

static const char *run_signed_lu(struct kernel_call *call)
{
    return run_on_panel(kernels_of(call)->signed_lu, call, false);
}

static const char *run_laswp(struct kernel_call *call)
{
    return kernels_of(call)->laswp(call);
}

static const char *run_larft(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    sequence_larft(&s, call->c);
    return sequence_end(&s);
}

static const char *run_map(struct kernel_call *call)
{
    struct parameters *with = &call->with;
    if (call->c.transposed) {
        call->a = block_transpose(call->a);
        call->c = block_transpose(call->c);
        if (with->map == MAP_NORMALIZE)
            *with = transposed_place(*with);
    }
    return kernels_of(call)->map(call);
}

/* Of a and c, one is a square and the other a column. */
static const char *run_copy_diagonal(struct kernel_call *call)
{
    struct sequence s = {.call = call};
    sequence_copy(&s, YOKE_ALL, call->a.cols > 1 ? block_diagonal(call->a) : call->a,
                  call->c.cols > 1 ? block_diagonal(call->c) : call->c);
    return sequence_end(&s);
}

static const char *run_check(struct kernel_call *call)
{
    if (call->with.flaw == FLAW_ZERO)
        call->a = block_diagonal(call->a);
    return kernels_of(call)->scan(call);
}

static struct failure *explain_zero(const struct request *request, const struct parameters *with,
                                    struct kernel_info info)
{
    int64_t order = with->row + info.code;
    return failure_new(YOKE_SINGULAR, order, request->function,
                       "A %s: entry %" PRId64 " on the diagonal of %s is exactly zero",
                       request->critical_path == QR_PANELS ? "does not have full rank"
                                                           : "is singular",
                       order, request->critical_path ? "its triangular factor" : "its triangle");
}

static struct failure *explain_pivot(const struct request *request, const struct parameters *with,
                                     struct kernel_info info)
{
    const struct operand *pivots = request->operands;
    while (!is_integer(pivots->view.storage->type))
        pivots++;
    return failure_new(YOKE_INVALID_ARGUMENT, -pivots->position, request->function,
                       "entry %" PRId64 " of %s is %.15g, but must be from 1 to %" PRId64,
                       with->row + info.code, pivots->name, info.value, with->rows);
}

static struct failure *explain_not_finite(const struct request *request,
                                          const struct parameters *with, struct kernel_info info)
{
    (void)with, (void)info;
    return failure_new(YOKE_NOT_FINITE, 1, request->function, "A holds NaN or infinity");
}

/* A wide panel takes many launches, and a narrow one only a few. */
static bool is_host_driven(struct view panel)
{
    return panel.cols > 64;
}

static double panel_flops(const struct dag *dag, struct view panel, double share)
{
    double width = (double)panel.cols;
    return flops_of(dag->request->type, share * width * width * ((double)panel.rows - width / 3));
}

void submit_getrf(struct dag *dag, int64_t row, struct view panel, struct view pivots)
{
    static const struct codelet getrf[] = {
        {"getrf", run_getrf, URGENT, 1, explain_zero, .finds_pivots = true,
         .needs = KERNEL(getrf) | KERNEL(scan)},
        {"getrf", run_getrf, HOST_DRIVEN, 1, explain_zero, .finds_pivots = true,
         .needs = KERNEL(getrf) | KERNEL(scan)}};
    task_submit(dag, &getrf[is_host_driven(panel)],
                &(struct arguments){.c = panel, .d = pivots, .with = {.row = row}},
                panel_flops(dag, panel, 0.5), false);
}

void submit_laswp(struct dag *dag, struct parameters with, struct view pivots, struct view c)
{
    static const struct codelet laswp = {
        .name = "laswp", .run = run_laswp, .kind = URGENT, .swaps = true};
    task_submit(dag, &laswp, &(struct arguments){.a = pivots, .c = c, .with = with}, 0, false);
}

void submit_stacked_laswp(struct dag *dag, struct parameters with, struct view pivots,
                          struct view above, struct view c)
{
    static const struct codelet laswp = {
        .name = "laswp", .run = run_laswp, .kind = URGENT, .stacks = true, .persists = true};
    if (is_empty(above))
        submit_laswp(dag, with, pivots, c);
    else
        task_submit(dag, &laswp, &(struct arguments){pivots, above, c, .with = with}, 0, false);
}

void submit_geqrt(struct dag *dag, struct view panel, struct view t, bool only_tau)
{
    static const struct codelet geqrt[] = {
        {"geqrt", run_geqrt, URGENT, .workspace = 1, .needs = KERNEL(geqrt)},
        {"geqrt", run_geqrt, HOST_DRIVEN, .workspace = 1, .needs = KERNEL(geqrt)}};
    task_submit(dag, &geqrt[is_host_driven(panel)],
                &(struct arguments){.c = panel, .d = t, .with = {.only_tau = only_tau}},
                panel_flops(dag, panel, 1), false);
}

void submit_larft(struct dag *dag, struct view t)
{
    static const struct codelet larft = {
        .name = "larft", .run = run_larft, .kind = URGENT, .in_steps = true, .needs = KERNEL(map)};
    task_submit(dag, &larft, &(struct arguments){.c = t}, panel_flops(dag, t, 0.75), false);
}

void submit_signed_lu(struct dag *dag, struct view c)
{
    static const struct codelet lu = {
        .name = "signed_lu", .run = run_signed_lu, .kind = URGENT, .needs = KERNEL(signed_lu)};
    task_submit(dag, &lu, &(struct arguments){.c = c}, panel_flops(dag, c, 0.5), false);
}

void submit_map(struct dag *dag, struct parameters with, struct view a, struct view c)
{
    static const struct codelet map = {
        .name = "map", .run = run_map, .triangular = true, .needs = KERNEL(map)};
    task_submit(dag, &map, &(struct arguments){.a = a, .c = c, .with = with}, 0,
                with.map == MAP_ADD_ROW || with.map == MAP_SIGN);
}

void submit_get_diagonal(struct dag *dag, struct view square, struct view column)
{
    static const struct codelet get = {.name = "diagonal", .run = run_copy_diagonal};
    task_submit(dag, &get, &(struct arguments){.a = square, .c = column}, 0, true);
}

void submit_set_diagonal(struct dag *dag, struct view column, struct view square)
{
    static const struct codelet set = {.name = "diagonal", .run = run_copy_diagonal};
    task_submit(dag, &set, &(struct arguments){.a = column, .c = square}, 0, false);
}

void submit_check_diagonal(struct dag *dag, int64_t row, struct view square, struct view token)
{
    static const struct codelet check = {
        .name = "check", .run = run_check, .needs = KERNEL(scan), .explain = explain_zero};
    task_submit(
        dag, &check,
        &(struct arguments){.a = square, .c = token, .with = {.flaw = FLAW_ZERO, .row = row}}, 0,
        false);
}

void submit_check_pivots(struct dag *dag, int64_t row, int64_t limit, struct view pivots,
                         struct view token)
{
    static const struct codelet check = {
        .name = "check", .run = run_check, .needs = KERNEL(scan), .explain = explain_pivot};
    struct parameters with = {.flaw = FLAW_OUTSIDE_ROWS, .row = row, .rows = limit};
    task_submit(dag, &check, &(struct arguments){.a = pivots, .c = token, .with = with}, 0, false);
}

void submit_check_finite(struct dag *dag, struct view number)
{
    static const struct codelet check = {.name = "check",
                                         .run = run_check,
                                         .needs = KERNEL(scan),
                                         .explain = explain_not_finite,
                                         .halts = true};
    task_submit(dag, &check,
                &(struct arguments){.a = number, .c = number, .with = {.flaw = FLAW_NOT_FINITE}}, 0,
                false);
}

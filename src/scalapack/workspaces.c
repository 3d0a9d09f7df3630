/* The least workspaces of ScaLAPACK's eigensolvers, as its manual gives them. The engine uses none,
 * but a call with less must get ScaLAPACK's error. */
#include "arguments.h"

#include "runtime/base/types.h"
#include "runtime/matrix/distribution.h"

struct lengths {
    int64_t complex_work, real_work, integer_work;
};

/* How many of `count` indices the line with that turn has. */
static int64_t held(int64_t count, int64_t block, int lines, int turn)
{
    return held_before(&(struct axis){count, block, lines, .rank_step = 1}, turn, count);
}

static struct lengths for_divide_and_conquer(const struct call *call)
{
    const struct process_grid *grid = &call->grid;
    const struct submatrix *a = call->engine.matrices;
    const int64_t n = a->rows, nb = a->nb;
    const int64_t down = (a->rsrc + a->top / nb) % grid->rows,
                  across = (a->csrc + a->left / nb) % grid->cols;
    const int64_t rows = held(n, nb, grid->rows, (int)(grid->my_row + grid->rows - down)),
                  cols = held(n, nb, grid->cols, (int)(grid->my_col + grid->cols - across));
    const int64_t reducing = 3 * n + nb * larger(rows + 1, 3);
    return (struct lengths){
        n + (rows + held(larger(n, larger(nb, 2)), nb, grid->cols, 0) + nb) * nb,
        is_complex(call->engine.type) ? 1 + 9 * n + 3 * rows * cols
                                      : larger(1 + 6 * n + 2 * rows * cols, reducing) + 2 * n,
        7 * n + 8L * grid->cols + 2};
}

static struct lengths for_relatively_robust(const struct call *call)
{
    const struct process_grid *grid = &call->grid;
    const int64_t n = call->n, nb = call->engine.matrices->nb, count = call->engine.value_count;
    const int64_t ranks = (int64_t)grid->rows * grid->cols, most = larger(larger(n, ranks + 1), 4);
    const int64_t rows = held(n, nb, grid->rows, 0), cols = held(count, nb, grid->cols, 0);
    const int64_t first = 2 + (is_complex(call->engine.type) ? 4 : 5) * n;
    if (!call->sizes.vectors)
        return (struct lengths){n + nb * larger(rows + 1, 3), first + 12 * n, 10 * most + 2 * n};
    return (struct lengths){n + nb * larger(rows + cols + nb, 3),
                            first + larger(18 * n, rows * cols + 2 * nb * nb) +
                                (divide_up(count, ranks) + 2) * n,
                            12 * most + 2 * n};
}

static struct lengths for_bisection(const struct call *call)
{
    const struct process_grid *grid = &call->grid;
    const bool is_pencil = call->engine.routine == HEGVX, has_rwork = is_complex(call->engine.type);
    const int64_t n = call->n, nb = call->engine.matrices->nb, count = call->engine.value_count;
    const int64_t ranks = (int64_t)grid->rows * grid->cols, nn = larger(n, larger(nb, 2));
    const int64_t rows = held(is_pencil ? nn : n, nb, grid->rows, 0),
                  cols = held(larger(count, larger(nb, 2)), nb, grid->cols, 0);
    const int64_t integers = 6 * larger(larger(n, ranks + 1), 4);
    if (!call->sizes.vectors || call->range == 'V')
        return (struct lengths){
            n + larger(nb * (rows + 1), 3),
            has_rwork ? 4 * n + 5 * nn : 5 * n + larger(5 * nn, nb * (rows + 1)), integers};
    return (struct lengths){n + (rows + (is_pencil ? cols : held(nn, nb, grid->cols, 0)) + nb) * nb,
                            (has_rwork ? 4 * n + larger(5 * nn, rows * cols)
                                       : 5 * n + larger(5 * nn, rows * cols + 2 * nb * nb)) +
                                divide_up(count, ranks) * nn,
                            integers};
}

void find_least_workspaces(struct call *call)
{
    const struct lengths least = (!call->range     ? for_divide_and_conquer
                                  : call->failures ? for_bisection
                                                   : for_relatively_robust)(call);
    call->workspaces[WORK].least =
        is_complex(call->engine.type) ? least.complex_work : least.real_work;
    call->workspaces[REAL_WORK].least = least.real_work;
    call->workspaces[INTEGER_WORK].least = least.integer_work;
}

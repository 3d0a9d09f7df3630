/* Ranks may differ in their settings and their GPUs. Making a grid is the one moment at which all
 * are sure to be present, so that is when they compare those. */
#include "grids.h"

#include "dropin/loader.h"
#include "runtime/base/base.h"
#include "settings.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

/* BLACS numbers its contexts from 0, and uses a number again. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct known {
    bool is_known;
    struct policy policy;
} * contexts;
static int context_count;

static struct import numroc = {.name = "numroc_"}, gridinfo = {.name = "Cblacs_gridinfo"},
                     largest = {.name = "Cigamx2d"}, get = {.name = "blacs_get_"};

/* Half of 2^32 + 4 rows, or of only 4. */
static bool has_narrow_integers(uintptr_t caller)
{
    int (*count_rows)(const int64_t *, const int64_t *, const int64_t *, const int64_t *,
                      const int64_t *) = program_find(&numroc, caller);
    const int64_t rows = (INT64_C(1) << 32) + 4, zero = 0, one = 1, two = 2;
    return count_rows && count_rows(&rows, &one, &zero, &zero, &two) == 2;
}

static bool locate(struct process_grid *grid)
{
    void (*ask)(int, int *, int *, int *, int *) = program_find(&gridinfo, grid->caller);
    if (ask)
        ask(grid->context, &grid->rows, &grid->cols, &grid->my_row, &grid->my_col);
    return ask && grid->rows > 0;
}

/* The other ranks will count on this one's record, so without memory for it the job must end. */
static void remember(int context, struct policy policy)
{
    pthread_mutex_lock(&lock);
    if (context >= context_count) {
        // NOLINTNEXTLINE(bugprone-suspicious-realloc-usage)
        contexts = realloc(contexts, (context + 1) * sizeof *contexts);
        if (!contexts)
            abort();
        while (context_count <= context)
            contexts[context_count++].is_known = false;
    }
    contexts[context] = (struct known){true, policy};
    pthread_mutex_unlock(&lock);
}

void grid_note_new(const int *context, uintptr_t caller)
{
    struct process_grid grid = {*context, .caller = caller};
    if (!has_narrow_integers(caller) || !locate(&grid) || !program_find(&largest, caller) ||
        !program_find(&get, caller))
        return;
    const struct minimums *mine = scalapack_settings();
    int all[] = {(int)smaller(mine->m, INT_MAX), (int)smaller(mine->n, INT_MAX),
                 (int)smaller(mine->k, INT_MAX),
                 mine->devices == DEVICES_CPU || !gpu_driver_is_present()};
    grid_take_largest(&grid, all, COUNT_OF(all));
    remember(*context, (struct policy){all[0], all[1], all[2], all[3]});
}

bool grid_find(int context, uintptr_t caller, struct process_grid *grid)
{
    pthread_mutex_lock(&lock);
    const struct known known =
        context >= 0 && context < context_count ? contexts[context] : (struct known){0};
    pthread_mutex_unlock(&lock);
    *grid = (struct process_grid){context, .policy = known.policy, .caller = caller};
    return known.is_known && locate(grid);
}

void grid_take_largest(const struct process_grid *grid, int *values, int count)
{
    enum { NO_PLACES = -1, EVERY_RANK = -1 };
    void (*reduce)(int, const char *, const char *, int, int, int *, int, int *, int *, int, int,
                   int) = program_find_or_exit(&largest, grid->caller);
    reduce(grid->context, "All", " ", count, 1, values, count, NULL, NULL, NO_PLACES, EVERY_RANK,
           EVERY_RANK);
}

int grid_communicator(const struct process_grid *grid)
{
    const int system_context = 10;
    void (*ask)(const int *, const int *, int *) = program_find_or_exit(&get, grid->caller);
    int handle;
    ask(&grid->context, &system_context, &handle);
    return handle;
}

/* The geometry of dirty regions. */
#include "dirty.h"

#include "runtime/base/base.h"

#include <pthread.h>

static struct span common(struct span a, struct span b)
{
    return (struct span){larger(a.first, b.first), smaller(a.end, b.end)};
}

static struct span hull(struct span a, struct span b)
{
    return (struct span){smaller(a.first, b.first), larger(a.end, b.end)};
}

static struct span moved(struct span span, int64_t by)
{
    return (struct span){span.first + by, span.end + by};
}

static struct span diagonals_of(struct span rows, struct span cols)
{
    return (struct span){rows.first - (cols.end - 1), rows.end - cols.first};
}

struct dirty dirty_part(struct view view, struct parameters with)
{
    with = view.transposed ? transposed_place(with) : with;
    view = as_stored(view);
    struct dirty dirty = {{view.stored_row, view.stored_row + view.rows},
                          .cols = {view.stored_col, view.stored_col + view.cols}};
    dirty.diagonals = diagonals_of(dirty.rows, dirty.cols);
    int64_t main_diagonal = (view.stored_row - with.row) - (view.stored_col - with.col);
    if (with.part == YOKE_LOWER)
        dirty.diagonals.first = larger(dirty.diagonals.first, main_diagonal);
    if (with.part == YOKE_UPPER)
        dirty.diagonals.end = smaller(dirty.diagonals.end, main_diagonal + 1);
    return dirty;
}

struct dirty dirty_in_tile(struct dirty dirty, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    dirty.rows = common(moved(dirty.rows, -row), (struct span){0, rows});
    dirty.cols = common(moved(dirty.cols, -col), (struct span){0, cols});
    dirty.diagonals =
        common(moved(dirty.diagonals, col - row), diagonals_of(dirty.rows, dirty.cols));
    return dirty;
}

/* The cores may share a chunk, and so its record. */
void dirty_add(struct dirty *dirty, struct dirty more)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (is_clean(&more) || length_of(more.cols) <= 0 || length_of(more.diagonals) <= 0)
        return;
    pthread_mutex_lock(&lock);
    *dirty = is_clean(dirty)
                 ? more
                 : (struct dirty){hull(dirty->rows, more.rows), hull(dirty->cols, more.cols),
                                  hull(dirty->diagonals, more.diagonals)};
    pthread_mutex_unlock(&lock);
}

struct span dirty_rows_in(const struct dirty *dirty, int64_t col)
{
    bool is_met = col >= dirty->cols.first && col < dirty->cols.end;
    return is_met ? common(dirty->rows, moved(dirty->diagonals, col)) : (struct span){0};
}

bool dirty_is_rectangle(const struct dirty *dirty)
{
    return length_of(dirty->diagonals) == length_of(diagonals_of(dirty->rows, dirty->cols));
}

bool dirty_covers(const struct dirty *dirty, int64_t rows, int64_t cols)
{
    return dirty->rows.first == 0 && dirty->rows.end >= rows && dirty->cols.first == 0 &&
           dirty->cols.end >= cols && dirty->diagonals.first <= 1 - cols &&
           dirty->diagonals.end >= rows;
}

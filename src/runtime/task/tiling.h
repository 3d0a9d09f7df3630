/* What a tile algorithm needs from the runtime. */
#pragma once

#include "runtime/base/base.h"
#include "runtime/operation/request.h"
#include "scratch.h"

#define VIEWS(...) (struct view[]){__VA_ARGS__}, COUNT_OF(((struct view[]){__VA_ARGS__}))

/* Walks down the rows of views that have as many, in spans that end wherever any of them crosses
 * the edge of a tile. For columns, pass the transpose. Views without storage are passed over. It
 * ends early if the operation is stopped. */
#define FOR_EACH_SPAN(name, dag, ...)                                                              \
    for (struct span name = {0}; next_span(dag, &(name), VIEWS(__VA_ARGS__));)
bool next_span(struct dag *dag, struct span *span, const struct view *views, int count);

/* The same spans, as a list. Without memory there are none. */
#define CUT_ROWS(dag, ...) cut_rows(dag, VIEWS(__VA_ARGS__))
struct cuts cut_rows(struct dag *dag, const struct view *views, int count);

struct tiled {
    struct view view;
    struct cuts rows, cols;
};

static inline struct view tile(struct tiled matrix, int64_t i, int64_t j)
{
    return rows_in(cols_in(matrix.view, span_at(matrix.cols, j)), span_at(matrix.rows, i));
}

/* The rows or columns of those pieces. */
static inline struct span span_over(struct cuts cuts, struct span pieces)
{
    return (struct span){cuts.at[pieces.first], cuts.at[pieces.end]};
}

/* For scratch that goes with a view. Any type serves for scratch that could not be made. */
yoke_type type_of(struct view view);

/* No block on the view's diagonal that lies within a tile is larger. */
int64_t widest_panel(struct view view);

/* The side of the square of its tiles that one task can take. */
int64_t tiles_at_once(const struct dag *dag, struct view view);

static inline bool is_distributed(const struct dag *dag)
{
    return dag->request->communicator;
}

/* How many tiles of the largest of these views a GPU can hold. If the operation is not out of core,
 * more than any matrix has. If it is distributed, none: a rank keeps few of the others' tiles, so
 * the slabs are as narrow as can be. */
#define TILES_THAT_FIT(dag, ...) tiles_that_fit(dag, VIEWS(__VA_ARGS__))
int64_t tiles_that_fit(const struct dag *dag, const struct view *views, int count);

/* The tasks that follow use these again and again, so other tiles are evicted first. Each call
 * replaces the last. */
void pin_both_on_gpu(struct dag *dag, struct view one, struct view other);

static inline void pin_on_gpu(struct dag *dag, struct view view)
{
    pin_both_on_gpu(dag, view, (struct view){0});
}

static inline void pin_nothing(struct dag *dag)
{
    pin_on_gpu(dag, (struct view){0});
}

/* The tasks that follow do not read this tile of scratch before they have written it. So it can be
 * evicted without a copy. */
void discard_scratch(struct dag *dag, struct view tile);

/* For the tasks that follow. Tasks of equal priority go in the order submitted, as uploads do. */
static inline void set_priority(struct dag *dag, struct priority priority)
{
    dag->priority = priority;
}

/* A gate: the tasks that follow begin only after those so far that write this tile. They are
 * dropped if the operation has a pending numerical error by then. */
static inline void gate_tasks(struct dag *dag, struct view tile)
{
    dag->gate = tile;
}

static inline void gate_on_last_pivot(struct dag *dag, struct view square)
{
    if (!is_empty(square))
        gate_tasks(dag, subview(square, square.rows - 1, square.cols - 1, 1, 1));
}

/* Whether the products that follow may use TF32. */
static inline void allow_tf32(struct dag *dag, bool allowed)
{
    dag->tf32 = allowed;
}

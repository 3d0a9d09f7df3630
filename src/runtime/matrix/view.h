/* Views: rectangles of a matrix, with transposing and conjugating as flags. */
#pragma once

#include "runtime/base/geometry.h"
#include <yoke.h>

/* Storage is always column-major: a row-major matrix is a transposed view. */
struct view {
    struct storage *storage;
    int64_t stored_row, stored_col; /* of the first element */
    int64_t rows, cols;             /* as seen through the flags */
    bool transposed, conjugated;
};

static inline struct view transpose(struct view view)
{
    int64_t rows = view.rows;
    view.rows = view.cols;
    view.cols = rows;
    view.transposed = !view.transposed;
    return view;
}

static inline struct view conjugate(struct view view)
{
    view.conjugated = !view.conjugated;
    return view;
}

static inline struct view adjoint(struct view view)
{
    return conjugate(transpose(view));
}

/* What reflecting in the diagonal means for a symmetric or a Hermitian matrix. */
static inline struct view mirror(struct view view, bool hermitian)
{
    return hermitian ? adjoint(view) : transpose(view);
}

static inline struct view as_stored(struct view view)
{
    return view.transposed ? transpose(view) : view;
}

static inline struct view subview(struct view view, int64_t row, int64_t col, int64_t rows,
                                  int64_t cols)
{
    view.stored_row += view.transposed ? col : row;
    view.stored_col += view.transposed ? row : col;
    view.rows = rows;
    view.cols = cols;
    return view;
}

static inline struct view rows_in(struct view view, struct span rows)
{
    return subview(view, rows.first, 0, length_of(rows), view.cols);
}

static inline struct view cols_in(struct view view, struct span cols)
{
    return subview(view, 0, cols.first, view.rows, length_of(cols));
}

static inline struct view rows_from(struct view view, int64_t first)
{
    return subview(view, first, 0, view.rows - first, view.cols);
}

static inline struct view cols_from(struct view view, int64_t first)
{
    return subview(view, 0, first, view.rows, view.cols - first);
}

static inline struct view top_rows(struct view view, int64_t count)
{
    return subview(view, 0, 0, count, view.cols);
}

static inline struct view left_cols(struct view view, int64_t count)
{
    return subview(view, 0, 0, view.rows, count);
}

static inline struct view diagonal_block(struct view view, struct span span)
{
    return rows_in(cols_in(view, span), span);
}

static inline int64_t shorter_side(struct view view)
{
    return view.rows < view.cols ? view.rows : view.cols;
}

static inline struct view leading_square(struct view view)
{
    return subview(view, 0, 0, shorter_side(view), shorter_side(view));
}

static inline bool is_empty(struct view view)
{
    return view.rows == 0 || view.cols == 0;
}

static inline double element_count(struct view view)
{
    return (double)view.rows * (double)view.cols;
}

static inline bool meets_part(yoke_uplo part, struct span rows, struct span cols)
{
    return part == YOKE_LOWER ? rows.end > cols.first : part != YOKE_UPPER || rows.first < cols.end;
}

/* The same elements, named from the transposed matrix. */
static inline yoke_uplo flip(yoke_uplo part)
{
    return part == YOKE_LOWER ? YOKE_UPPER : part == YOKE_UPPER ? YOKE_LOWER : part;
}

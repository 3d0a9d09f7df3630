/* The eigenproblem of a real symmetric tridiagonal matrix, by divide and conquer.
 *
 * The matrix is torn in halves, down to single entries. Each node of that tree merges its halves by
 * a secular equation, which needs only the first and last rows of their eigenvectors. So the values
 * come first. What each merge leaves, a few numbers for each row, defines an orthogonal matrix, and
 * the eigenvectors are the product of those, applied from the root down to the wanted columns. */
#pragma once

#include "band.h"

#include "codelets/common/merge.h"

/* Node i of a level has the rows from i n / 2^level on. Its eigenpairs take those places too. */
struct node {
    int level;
    int64_t index;
};

struct tridiagonal {
    const struct band *band;
    int64_t order;
    int depth;
    struct merge *merges; /* as a binary heap */
    bool has_vectors;     /* otherwise each level reuses the arrays of the one below */
    struct view arrays;   /* a tile for each level: see merge_in_column */

    /* By place, for the level that was merged last. */
    double *values, *first_row, *last_row;
    int *ascending; /* the places of each node, by value */

    double *off_diagonal, *spare_z;
    int *spare_places;

    /* The nodes of this level have their vectors formed once: their merges are too small for gemm.
     */
    int explicit_level;
    char *explicit_vectors;
};

enum { LARGEST_EXPLICIT = 256 };

static inline struct span rows_of_node(const struct tridiagonal *t, struct node node)
{
    return (struct span){node.index * t->order >> node.level,
                         (node.index + 1) * t->order >> node.level};
}

static inline struct merge *merge_of(const struct tridiagonal *t, struct node node)
{
    return &t->merges[(INT64_C(1) << node.level) + node.index];
}

static inline struct view arrays_of(const struct tridiagonal *t, int level)
{
    return subview(t->arrays, 0, t->has_vectors ? level : 0, t->arrays.rows, 1);
}

/* The first level whose nodes have at most that many rows. */
static inline int level_for_size(const struct tridiagonal *t, int64_t rows)
{
    int level = 0;
    while (divide_up(t->order, INT64_C(1) << level) > rows)
        level++;
    return level;
}

/* For what the chase will leave of the band. A bidiagonal matrix gives that of Golub and Kahan,
 * whose eigenvalues are its singular values with both signs. NULL if the graph has stopped. */
struct tridiagonal *tridiagonal_new(struct dag *dag, const struct band *band, bool has_vectors);

/* After the chase. A GPU may solve the merges of over `small` rows. */
void submit_merges(struct dag *dag, struct tridiagonal *t, int64_t small);

/* The column gets the eigenvalues, ascending; or the singular values, descending. */
void submit_values(struct dag *dag, struct tridiagonal *t, struct view column);

/* x gets columns of the node's matrix, from `first` on; at the root they count as the values do.
 * With `to_leaves`, it is multiplied by those of all the nodes below, which gives the eigenvectors,
 * and only the cores can do that.
 * `vectors` counts the columns of all such tasks. */
struct node_columns {
    struct node node;
    int64_t first, vectors;
    bool to_leaves;
};
void submit_node_columns(struct dag *dag, struct tridiagonal *t, struct node_columns which,
                         struct view x);

/* After the merges. */
void submit_explicit_vectors(struct dag *dag, struct tridiagonal *t);

/* The rows of x, the vectors of Golub and Kahan's matrix, go in turn to u and v. Either may have no
 * storage. */
void submit_deal_rows(struct dag *dag, struct view x, struct view u, struct view v);

/* The place of the value that is that far along the result. */
static inline int place_of_value(const struct tridiagonal *t, int64_t index)
{
    return t->ascending[t->band->is_hermitian ? index : t->order - 1 - index];
}

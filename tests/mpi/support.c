/* Distributed matrices for the tests, laid out by a formula that is not Yoke's. */
#include "support.h"

#include "cli/bench/entries.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MARGIN = 2, FRAME_VALUE = 77 };

struct world world;

void check_that(bool holds, const char *format, ...)
{
    if (holds || world.failed)
        return;
    char text[1000];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    printf("rank %d, tile %s, %s: %s\n", world.rank, yoke_get("tile"), world.case_name, text);
    world.failed = true;
}

void check_future(int line, yoke_future *future, yoke_status status, int64_t info,
                  const char *words)
{
    check_that(yoke_wait(future) == status && yoke_info(future) == info &&
                   strstr(yoke_message(future), words),
               "line %d: status %d, info %d: %s", line, yoke_wait(future), (int)yoke_info(future),
               yoke_message(future));
    yoke_release(future);
}

static void store_element(yoke_type type, void *data, int64_t at, double complex value)
{
    if (type == YOKE_F32)
        ((float *)data)[at] = (float)creal(value);
    else if (type == YOKE_F64)
        ((double *)data)[at] = creal(value);
    else if (type == YOKE_CF32)
        ((float complex *)data)[at] = (float complex)value;
    else
        ((double complex *)data)[at] = value;
}

static int64_t local_cols(struct distributed d)
{
    return d.is_replicated ? d.cols
                           : yoke_mpi_local_cols(world.grid, d.descriptor[N], d.descriptor[NB],
                                                 d.descriptor[CSRC]);
}

static int64_t local_count(struct distributed d)
{
    return d.descriptor[LLD] * local_cols(d);
}

/* Of the element at that place in this rank's array. False if it is in the frame. */
static bool locate(struct distributed d, int64_t at, int64_t *row, int64_t *col)
{
    const int *desc = d.descriptor;
    bool by_rows = world.order == YOKE_ROW_MAJOR;
    int my_row = by_rows ? world.rank / world.cols : world.rank % world.rows;
    int my_col = by_rows ? world.rank % world.cols : world.rank / world.rows;
    int64_t i = at % desc[LLD], j = at / desc[LLD];
    *row =
        (i / desc[MB] * world.rows + (my_row + world.rows - desc[RSRC]) % world.rows) * desc[MB] +
        i % desc[MB] - (d.ia - 1);
    *col =
        (j / desc[NB] * world.cols + (my_col + world.cols - desc[CSRC]) % world.cols) * desc[NB] +
        j % desc[NB] - (d.ja - 1);
    if (d.is_replicated)
        *row = i, *col = j;
    return *row >= 0 && *row < d.rows && *col >= 0 && *col < d.cols;
}

static double complex entry(struct distributed d, enum filling filling, int seed, int64_t i,
                            int64_t j)
{
    const int64_t prime = 7919;
    bool heavy = filling == DEFINITE
                     ? i == j
                     : filling == SHUFFLED && j < d.rows && i == (j * prime + seed) % d.rows;
    if (heavy)
        return (double)larger(d.rows, d.cols) + 1;
    return filling == DEFINITE && i < j ? conj(noise(is_complex(d.type), seed, j, i))
                                        : noise(is_complex(d.type), seed, i, j);
}

static void fill(struct distributed *d, enum filling filling, int seed)
{
    d->data = calloc(local_count(*d) + 1, element_bytes(d->type));
    d->ipiv = calloc(d->descriptor[LLD] + d->descriptor[MB], sizeof(int));
    for (int64_t at = 0, i, j; at < local_count(*d); at++)
        store_element(d->type, d->data, at,
                      locate(*d, at, &i, &j) ? entry(*d, filling, seed, i, j) : FRAME_VALUE);
}

struct distributed distribute(yoke_type type, int rows, int cols, struct layout layout,
                              enum filling filling, int seed)
{
    bool is_view = layout.top || layout.left;
    struct distributed d = {type,
                            rows,
                            cols,
                            layout.top + 1,
                            layout.left + 1,
                            .descriptor = {1, world.context, layout.top + rows + is_view * MARGIN,
                                           layout.left + cols + is_view * MARGIN, layout.mb,
                                           layout.nb, layout.rsrc % world.rows,
                                           layout.csrc % world.cols}};
    int *desc = d.descriptor;
    desc[LLD] = (int)yoke_mpi_local_rows(world.grid, desc[M], desc[MB], desc[RSRC]) + MARGIN;
    fill(&d, filling, seed);
    d.parent = yoke_mpi_wrap_descriptor(world.grid, type, local_count(d) ? d.data : NULL, desc);
    d.matrix = is_view ? yoke_view(d.parent, layout.top, layout.left, rows, cols) : d.parent;
    return d;
}

struct distributed replicate(yoke_type type, int rows, int cols, enum filling filling, int seed)
{
    struct distributed d = {type, rows, cols,
                            .descriptor = {[MB] = 1, [NB] = 1, [LLD] = rows + MARGIN},
                            .is_replicated = true};
    fill(&d, filling, seed);
    d.matrix = d.parent = yoke_wrap(type, YOKE_COL_MAJOR, rows, cols, d.data, rows + MARGIN);
    return d;
}

void wrap_pivots(struct distributed *d)
{
    const int64_t count = smaller(d->rows, d->cols);
    d->pivots = d->is_replicated ? yoke_wrap(YOKE_I32, YOKE_COL_MAJOR, count, 1, d->ipiv, count)
                                 : yoke_mpi_wrap_pivots(d->matrix, YOKE_I32, d->ipiv);
}

int pivot_at(struct distributed d, int row)
{
    int pivot = 0;
    for (int64_t at = 0, i, j; at < d.descriptor[LLD] - MARGIN; at++) {
        locate(d, at, &i, &j);
        pivot = i == row ? d.ipiv[at] : pivot;
    }
    MPI_Allreduce(MPI_IN_PLACE, &pivot, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return pivot;
}

double epsilon_of(yoke_type type)
{
    return is_single(type) ? FLT_EPSILON : DBL_EPSILON;
}

void set_entry(struct distributed d, int row, int col, double complex value)
{
    for (int64_t at = 0, i, j; at < local_count(d); at++)
        if (locate(d, at, &i, &j) && i == row && j == col)
            store_element(d.type, d.data, at, value);
}

void give_back(struct distributed d, yoke_status mark)
{
    yoke_unwrap(d.pivots);
    if (d.matrix != d.parent)
        yoke_unwrap(d.matrix);
    check(yoke_unwrap(d.parent) == mark);
    free(d.data);
    free(d.ipiv);
}

double complex *gathered(struct distributed d)
{
    double complex *all = calloc((size_t)d.rows * d.cols + 1, sizeof *all);
    for (int64_t at = 0, i, j; at < local_count(d); at++)
        if (locate(d, at, &i, &j))
            all[i + j * d.rows] = load_element(d.type, d.data, at);
        else
            check(load_element(d.type, d.data, at) == FRAME_VALUE);
    if (!d.is_replicated)
        MPI_Allreduce(MPI_IN_PLACE, all, 2 * d.rows * d.cols, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

void check_alike(struct distributed found, struct distributed expected, double roundings)
{
    double complex *one = gathered(found), *other = gathered(expected);
    double largest = 0, epsilon = epsilon_of(found.type);
    for (int i = 0; i < found.rows * found.cols; i++)
        largest = fmax(largest, cabs(other[i]));
    for (int i = 0; i < found.rows * found.cols; i++)
        check_that(cabs(one[i] - other[i]) <= roundings * epsilon * largest,
                   "(%d, %d) is %g%+gi, not %g%+gi", i % found.rows, i / found.rows, creal(one[i]),
                   cimag(one[i]), creal(other[i]), cimag(other[i]));
    free(one);
    free(other);
}

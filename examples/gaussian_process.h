/* What the two versions of gaussian_process.c's task share. */
#ifndef GAUSSIAN_PROCESS_H
#define GAUSSIAN_PROCESS_H

#include <math.h>
#include <yoke.h>

#ifdef __CUDACC__
#define ON_THIS_SIDE __device__
extern "C" yoke_cuda_function covariances_on_gpu;
#else
#define ON_THIS_SIDE
yoke_cuda_function covariances_on_gpu;
#endif

/* A tile, and the points of its rows and of its columns. */
struct covariances {
    double *k;
    const double *x, *y;
    int64_t rows, cols, ld, diagonal;
    double noise;
};

static inline struct covariances covariances_of(yoke_task *task, const void *noise)
{
    int64_t row = yoke_task_first_row(task), col = yoke_task_first_col(task);
    struct covariances tile = {(double *)yoke_task_data(task, 0),
                               (const double *)yoke_task_data(task, 1) + row,
                               (const double *)yoke_task_data(task, 2) + col,
                               yoke_task_rows(task, 0),
                               yoke_task_cols(task, 0),
                               yoke_task_ld(task, 0),
                               row - col,
                               *(const double *)noise};
    return tile;
}

static inline ON_THIS_SIDE void store_covariance(struct covariances tile, int64_t i, int64_t j)
{
    double distance = tile.x[i] - tile.y[j];
    tile.k[i + j * tile.ld] =
        exp(-distance * distance / 2) + (i + tile.diagonal == j ? tile.noise : 0);
}

#endif

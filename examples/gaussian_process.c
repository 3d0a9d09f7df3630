/* Gaussian-process regression on a line. Tasks of its own make the kernel matrices, and the
 * Cholesky factorization begins on their first tiles. With --wait it waits after every call.
 *
 *     cc gaussian_process.c $(pkg-config --cflags --libs yoke) -lm && ./a.out [N] [--wait]
 *
 * For a CUDA version of the task, define WITH_CUDA and add gaussian_process_gpu.cu.
 */
#include "gaussian_process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PREDICTIONS = 256, FEWEST = 200, MOST = 1 << 18 };

static bool waits;

static void covariances(yoke_task *task, void *noise)
{
    struct covariances tile = covariances_of(task, noise);
    for (int64_t j = 0; j < tile.cols; j++)
        for (int64_t i = 0; i < tile.rows; i++)
            store_covariance(tile, i, j);
}

#ifndef WITH_CUDA
#define covariances_on_gpu NULL
#endif

static void go_on(yoke_future *future)
{
    if (waits)
        yoke_wait(future);
    yoke_release(future);
}

/* K[i, j] is the covariance of x[i] and y[j], plus the noise on the diagonal. */
static yoke_future *fill(yoke_split tiles, yoke_matrix *K, yoke_matrix *x, yoke_matrix *y,
                         double noise)
{
    return yoke_submit("covariances", tiles, covariances, covariances_on_gpu, &noise, sizeof noise,
                       3, (yoke_matrix *[]){K, x, y},
                       (yoke_access[]){YOKE_WRITE, YOKE_READ_WHOLE, YOKE_READ_WHOLE});
}

static yoke_matrix *wrap(int64_t rows, int64_t cols, double *data)
{
    return yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, rows, cols, data, rows);
}

/* From the values y at x, the mean and the covariance at z. `work` has n (n + PREDICTIONS). */
static bool predict(int64_t n, double *x, double *y, double *z, double *mean, double *covariance,
                    double *work)
{
    const int64_t m = PREDICTIONS;
    yoke_matrix *X = wrap(n, 1, x), *Y = wrap(n, 1, y), *Z = wrap(m, 1, z);
    yoke_matrix *K = wrap(n, n, work), *V = wrap(n, m, work + n * n);
    yoke_matrix *Mean = wrap(m, 1, mean), *Covariance = wrap(m, m, covariance);

    go_on(fill(YOKE_EACH_LOWER_TILE, K, X, X, 1e-4));
    go_on(yoke_potrf(YOKE_LOWER, K));
    go_on(fill(YOKE_EACH_TILE, V, X, Z, 0));
    go_on(fill(YOKE_EACH_TILE, Covariance, Z, Z, 0));
    go_on(yoke_trsm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_NON_UNIT, 1, K, Y));
    go_on(yoke_trsm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_NON_UNIT, 1, K, V));
    go_on(yoke_gemv(YOKE_TRANS, 1, V, Y, 0, Mean));
    go_on(yoke_syrk(YOKE_LOWER, YOKE_TRANS, -1, V, 1, Covariance));

    /* Any failure above has reached one of the two. */
    bool good = (yoke_unwrap(Mean) | yoke_unwrap(Covariance)) == YOKE_OK;
    if (!good)
        fprintf(stderr, "%s\n", yoke_last_message());
    yoke_unwrap(X), yoke_unwrap(Y), yoke_unwrap(Z), yoke_unwrap(K), yoke_unwrap(V);
    return good;
}

static double seconds_now(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The function is a sine. Among so many points, both the error and the variance must be small. */
static bool run(int64_t n, double *x, double *y, double *work)
{
    static double z[PREDICTIONS], mean[PREDICTIONS], covariance[PREDICTIONS * PREDICTIONS];
    for (int64_t i = 0; i < n; i++) {
        x[i] = 20 * fmod(0.6180339887498949 * (double)i, 1);
        y[i] = sin(x[i]);
    }
    for (int j = 0; j < PREDICTIONS; j++)
        z[j] = 1 + 18.0 * j / PREDICTIONS;
    double start = seconds_now();
    if (!predict(n, x, y, z, mean, covariance, work))
        return false;
    double seconds = seconds_now() - start, error = 0;
    bool right = true;
    for (int64_t j = 0; j < PREDICTIONS; j++) {
        double variance = covariance[j + j * PREDICTIONS];
        error = fmax(error, fabs(mean[j] - sin(z[j])));
        right &= fabs(mean[j] - sin(z[j])) < 1e-3 && variance > 0 && variance < 1e-4;
    }
    printf("n = %ld: %.3f s, largest error %.1e (%s)\n", (long)n, seconds, error,
           right ? "right" : "WRONG");
    return right;
}

int main(int argc, char **argv)
{
    waits = strcmp(argv[argc - 1], "--wait") == 0;
    char *rest = "";
    int64_t n = argc - waits > 1 ? strtoll(argv[1], &rest, 10) : 2000;
    if (argc - waits > 2 || *rest || n < FEWEST || n > MOST) {
        fprintf(stderr, "usage: gaussian_process [N from %d to %d] [--wait]\n", FEWEST, MOST);
        return 2;
    }
    double *memory = malloc(n * (2 + n + PREDICTIONS) * sizeof *memory);
    if (!memory)
        perror("gaussian_process");
    bool right = memory;
    for (int round = 0; round < 2 && right; round++) /* the first also starts the engine */
        right = run(n, memory, memory + n, memory + 2 * n);
    free(memory);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

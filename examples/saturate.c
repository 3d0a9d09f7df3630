/* Keeps every core and the GPU computing at once, on a batch of small products, and prints the
 * share of each. The batch is page-locked, so the GPU fetches its part without help from the cores.
 *
 *     cc saturate.c $(pkg-config --cflags --libs yoke) && ./a.out [COUNT]
 */
#include <yoke.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ORDER = 64, ITEM = ORDER * ORDER, MOST = 1 << 20, ROUNDS_TO_SETTLE = 6, ROUNDS = 20 };

static double seconds_now(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Small whole numbers, so that every sum is exact. */
static void fill(double *values, int64_t count, uint64_t state)
{
    for (int64_t i = 0; i < count * ITEM; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (double)(state >> 61) - 3;
    }
}

/* C += A B in each item, that many times. */
static bool multiply(yoke_matrix *const x[3], int rounds)
{
    bool good = true;
    for (int round = 0; round < rounds && good; round++) {
        yoke_future *done = yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, x[0], x[1], 1, x[2]);
        good = yoke_wait(done) == YOKE_OK;
        if (!good)
            fprintf(stderr, "%s\n", yoke_message(done));
        yoke_release(done);
    }
    return good;
}

/* The entries of A B add up to A's column sums times B's row sums. */
static bool is_right(const double *a, const double *b, const double *c, int rounds)
{
    double expected = 0, found = 0;
    for (int k = 0; k < ORDER; k++) {
        double column = 0, row = 0;
        for (int i = 0; i < ORDER; i++) {
            column += a[i + k * ORDER];
            row += b[k + i * ORDER];
            found += c[i + k * ORDER];
        }
        expected += rounds * column * row;
    }
    return found == expected;
}

static bool run(double *const data[3], int64_t count)
{
    yoke_matrix *x[3];
    for (int i = 0; i < 3; i++)
        x[i] = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, ORDER, ORDER, data[i], ORDER, ITEM, count);
    fill(data[0], count, 1);
    fill(data[1], count, 2);
    yoke_release(yoke_laset(YOKE_ALL, 0, 0, x[2]));

    /* The first rounds load the GPU's kernels, and try out the routes. */
    bool good = multiply(x, ROUNDS_TO_SETTLE);
    double cores = yoke_counter("cpu_flops"), gpu = yoke_counter("gpu_flops"),
           start = seconds_now();
    good = good && multiply(x, ROUNDS);
    double seconds = seconds_now() - start;
    cores = yoke_counter("cpu_flops") - cores;
    gpu = yoke_counter("gpu_flops") - gpu;
    for (int i = 0; i < 3; i++)
        yoke_unwrap(x[i]);
    if (!good)
        return false;

    for (int64_t i = 0; i < count * ITEM && good; i += ITEM)
        good = is_right(data[0] + i, data[1] + i, data[2] + i, ROUNDS_TO_SETTLE + ROUNDS);
    printf("%d rounds of %ld products of order %d: %.3f s (%s)\n", ROUNDS, (long)count, ORDER,
           seconds, good ? "right" : "WRONG");
    printf("  cores %4.0f%%  %7.1f Gflop/s\n", 100 * cores / (cores + gpu), cores / seconds / 1e9);
    printf("  GPU   %4.0f%%  %7.1f Gflop/s%s\n", 100 * gpu / (cores + gpu), gpu / seconds / 1e9,
           yoke_gpu_count() > 0 ? "" : "  (there is none)");
    return good;
}

int main(int argc, char **argv)
{
    char *end = "";
    int64_t count = argc > 1 ? strtol(argv[1], &end, 10) : yoke_gpu_count() > 0 ? 16384 : 2048;
    if (argc > 2 || *end || count < 1 || count > MOST) {
        fprintf(stderr, "usage: saturate [COUNT], with a COUNT from 1 to %d\n", MOST);
        return 2;
    }
    double *data[3];
    for (int i = 0; i < 3; i++)
        data[i] = yoke_malloc(count * ITEM * sizeof(double));
    bool allocated = data[0] && data[1] && data[2], good = allocated && run(data, count);
    if (!allocated)
        fprintf(stderr, "%s\n", yoke_last_message());
    for (int i = 0; i < 3; i++)
        yoke_free(data[i]);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Yoke's main job: solve (I + X X') S = B, in ordinary malloc'ed memory, while doing other work.
 *
 *     cc solve.c $(pkg-config --cflags --libs yoke) -lm && ./a.out [N]
 */
#include <yoke.h>

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { RIGHT_HAND_SIDES = 256, SMALLEST = 2048, LARGEST = 32768 };

struct problem {
    int64_t n, k, r;
    double *x, *a, *b;
    double *b_sum; /* of B's columns, kept for the check */
};

static double seconds_now(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void fill_randomly(double *values, int64_t count, uint64_t state)
{
    for (int64_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (double)(state >> 11) * 0x1p-53 - 0.5;
    }
}

static void *allocate(int64_t count)
{
    void *memory = calloc(count, sizeof(double));
    if (!memory) {
        fputs("solve: not enough memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static void sum_rows(const struct problem *p, double *sums)
{
    for (int64_t i = 0; i < p->n; i++) {
        sums[i] = 0;
        for (int64_t j = 0; j < p->r; j++)
            sums[i] += p->b[i * p->r + j];
    }
}

static struct problem make_problem(int64_t n)
{
    int64_t k = (n + 7) / 8, r = RIGHT_HAND_SIDES;
    struct problem p = {n, k, r, allocate(n * k), allocate(n * n), allocate(n * r), allocate(n)};
    fill_randomly(p.x, n * k, 1);
    fill_randomly(p.b, n * r, 2);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            p.a[i + j * n] = i == j;
    sum_rows(&p, p.b_sum);
    return p;
}

/* Returns the seconds from the first call until the solution is in p->b. */
static double solve(const struct problem *p, long *other_work)
{
    yoke_matrix *X = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, p->n, p->k, p->x, p->n);
    yoke_matrix *A = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, p->n, p->n, p->a, p->n);
    yoke_matrix *B = yoke_wrap(YOKE_F64, YOKE_ROW_MAJOR, p->n, p->r, p->b, p->r);

    double start = seconds_now();
    yoke_release(yoke_gemm(YOKE_NO_TRANS, YOKE_TRANS, 1.0, X, X, 1.0, A)); /* A += X X' */
    yoke_release(yoke_potrf(YOKE_LOWER, A)); /* a failure reaches `solved` */
    yoke_future *solved = yoke_potrs(YOKE_LOWER, A, B);

    /* This thread is free meanwhile. Here it counts primes. */
    for (long candidate = 2; candidate < 200000; candidate++) {
        long divisor = 2;
        while (divisor * divisor <= candidate && candidate % divisor != 0)
            divisor++;
        *other_work += divisor * divisor > candidate;
    }

    if (yoke_wait(solved) != YOKE_OK) {
        fprintf(stderr, "%s\n", yoke_message(solved));
        exit(EXIT_FAILURE);
    }
    double seconds = seconds_now() - start;
    yoke_release(solved);
    yoke_unwrap(X);
    yoke_unwrap(A);
    yoke_unwrap(B);
    return seconds;
}

/* |(I + X X') s - b| / (|A| |s|), for the sums s and b of all the columns, without Yoke's help. */
static double residual(const struct problem *p)
{
    double *s = allocate(p->n), *error = allocate(p->n);
    sum_rows(p, s);
    for (int64_t i = 0; i < p->n; i++)
        error[i] = s[i] - p->b_sum[i];
    for (const double *column = p->x; column < p->x + p->n * p->k; column += p->n) {
        double dot = 0;
        for (int64_t i = 0; i < p->n; i++)
            dot += column[i] * s[i];
        for (int64_t i = 0; i < p->n; i++)
            error[i] += column[i] * dot;
    }
    double error_norm = 0, s_norm = 0;
    for (int64_t i = 0; i < p->n; i++) {
        error_norm = hypot(error_norm, error[i]);
        s_norm = hypot(s_norm, s[i]);
    }
    free(s);
    free(error);
    double a_norm = 1 + (double)p->n / 12; /* X's entries have a variance of 1/12 */
    return error_norm / (a_norm * s_norm);
}

static double run(int64_t n)
{
    struct problem p = make_problem(n);
    long primes = 0;
    double on_cpu = yoke_counter("cpu_flops"), on_gpu = yoke_counter("gpu_flops");
    double seconds = solve(&p, &primes), error = residual(&p);
    on_cpu = yoke_counter("cpu_flops") - on_cpu;
    on_gpu = yoke_counter("gpu_flops") - on_gpu;
    double flops = on_cpu + on_gpu;
    bool right = error < 10 * DBL_EPSILON * sqrt((double)n);
    printf("n = %5ld: %6.3f s, %8.1f Gflop/s, residual %.1e (%s), cores %3.0f%%, GPU %3.0f%%, "
           "%ld primes meanwhile\n",
           (long)n, seconds, flops / seconds / 1e9, error, right ? "right" : "WRONG",
           100 * on_cpu / flops, 100 * on_gpu / flops, primes);
    fflush(stdout);
    free(p.x);
    free(p.a);
    free(p.b);
    free(p.b_sum);
    if (!right)
        exit(EXIT_FAILURE);
    return seconds;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        char *end;
        long n = strtol(argv[1], &end, 10);
        if (argc > 2 || *end || n < 1 || n > 1000000) {
            fputs("usage: solve [N], with N from 1 to 1000000\n", stderr);
            return EXIT_FAILURE;
        }
        run(n);
        return EXIT_SUCCESS;
    }
    /* Doubles the order while that takes only seconds, and a third of the memory at most. */
    puts("gemm, potrf and potrs, waited for once. The first line includes the engine's start.");
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    run(SMALLEST);
    for (int64_t n = 2L * SMALLEST; n <= LARGEST && 3 * 9 * pow((double)n, 2) < memory; n *= 2)
        if (run(n) > 0.7)
            break;
    return EXIT_SUCCESS;
}

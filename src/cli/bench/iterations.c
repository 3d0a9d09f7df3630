/* yoke bench cg and resident-chain: iterations that are submitted whole, against plain cuBLAS. */
#include "iterations.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { CG_STEPS = 200, CHAIN_STEPS = 1000 };

static yoke_matrix *kept_matrix(const struct iteration *it)
{
    yoke_matrix *a = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, it->n, it->n, (double *)it->a, it->n);
    yoke_keep(a, true);
    return a;
}

static void submit_cg(int64_t steps, yoke_matrix *a, yoke_matrix *r, yoke_matrix *x)
{
    yoke_matrix *p = yoke_new(YOKE_F64, yoke_rows(a), 1), *ap = yoke_new(YOKE_F64, yoke_rows(a), 1);
    yoke_matrix *alpha = yoke_new(YOKE_F64, 1, 1);
    yoke_matrix *squares[] = {yoke_new(YOKE_F64, 1, 1), yoke_new(YOKE_F64, 1, 1)};
    yoke_release(yoke_laset(YOKE_ALL, 0, 0, x));
    yoke_release(yoke_lacpy(YOKE_ALL, r, p));
    yoke_release(yoke_dot(r, r, squares[0]));
    for (int64_t i = 0; i < steps; i++) {
        yoke_matrix *last = squares[i % 2], *next = squares[1 - i % 2];
        yoke_release(yoke_gemv(YOKE_NO_TRANS, 1, a, p, 0, ap));
        yoke_release(yoke_dot(p, ap, alpha));
        yoke_release(yoke_hadamard_quotient(YOKE_NO_TRANS, last, alpha, alpha));
        yoke_release(yoke_geadd_by(YOKE_NO_TRANS, 1, alpha, p, 1, NULL, x));
        yoke_release(yoke_geadd_by(YOKE_NO_TRANS, -1, alpha, ap, 1, NULL, r));
        yoke_release(yoke_dot(r, r, next));
        yoke_release(yoke_hadamard_quotient(YOKE_NO_TRANS, next, last, last));
        yoke_release(yoke_geadd_by(YOKE_NO_TRANS, 1, NULL, r, 1, last, p));
    }
    yoke_drop(p), yoke_drop(ap), yoke_drop(alpha), yoke_drop(squares[0]), yoke_drop(squares[1]);
}

/* One product before the clock starts takes the matrices to where they will stay. */
static const char *run_on_yoke(struct iteration *it, bool is_cg)
{
    yoke_matrix *a = kept_matrix(it);
    yoke_matrix *given = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, it->n, it->cols, it->x, it->n);
    yoke_matrix *x[] = {yoke_new(YOKE_F64, it->n, it->cols), yoke_new(YOKE_F64, it->n, it->cols)};
    yoke_release(yoke_lacpy(YOKE_ALL, given, x[0]));
    const char *error = await(is_cg ? yoke_gemv(YOKE_NO_TRANS, 1, a, x[0], 0, x[1])
                                    : yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, a, x[0], 0, x[1]));
    const double began = seconds_now();
    if (is_cg)
        submit_cg(it->steps, a, x[0], x[1]);
    for (int64_t i = 0; !is_cg && i < it->steps; i++)
        yoke_release(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, a, x[i % 2], 0, x[1 - i % 2]));
    error = error ? error : await(yoke_submitted());
    it->seconds = seconds_now() - began;
    error = error ? error : await(yoke_lacpy(YOKE_ALL, x[is_cg ? 1 : it->steps % 2], given));
    yoke_unwrap(a), yoke_unwrap(given), yoke_unwrap(x[0]), yoke_unwrap(x[1]);
    return error;
}

static const char *run_on_cublas(struct iteration *it, bool is_cg)
{
#ifdef YOKE_WITH_CUDA
    return is_cg ? cg_on_cublas(it) : products_on_cublas(it);
#else
    (void)it, (void)is_cg;
    return "cuBLAS needs a build of Yoke with CUDA";
#endif
}

/* Its condition number is under 380, so 200 steps leave a relative residual under 1e-7. */
static void make_definite(int64_t n, double *a)
{
    for (int64_t i = 0; i < n; i++)
        a[i] = pow(0.9, (double)i) + 1 / (double)n;
    for (int64_t j = 1; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            a[i + j * n] = a[llabs(i - j)];
}

static double right_hand_side(int64_t i)
{
    return cos((double)i * (double)i);
}

static bool is_solution(const struct iteration *it)
{
    double residual = 0, length = 0;
    for (int64_t j = 0; j < it->n; j++) {
        double rest = right_hand_side(j);
        length = hypot(length, rest);
        for (int64_t i = 0; i < it->n; i++)
            rest -= it->a[i + j * it->n] * it->x[i];
        residual = hypot(residual, rest);
    }
    return residual < 1e-7 * length;
}

/* A first run is not counted. */
static const char *time_best(struct iteration it, bool is_cg, bool on_yoke, int repeats,
                             double *best)
{
    *best = INFINITY;
    for (int run = 0; run <= repeats; run++) {
        for (int64_t i = 0; is_cg && i < it.n; i++)
            it.x[i] = right_hand_side(i);
        if (!is_cg)
            make_countable(it.n, it.x);
        const char *error = on_yoke ? run_on_yoke(&it, is_cg) : run_on_cublas(&it, is_cg);
        if (error)
            return error;
        if (is_cg ? !is_solution(&it) : !is_shifted(it.n, it.x, it.steps))
            return on_yoke ? "Yoke's result is wrong" : "cuBLAS's result is wrong";
        *best = run ? fmin(*best, it.seconds) : *best;
    }
    return NULL;
}

static int compare(const struct options *options, struct iteration it)
{
    const bool is_cg = options->command == CG;
    const bool has_baseline = options->wanted[RESIDENT] && yoke_gpu_count() > 0;
    double yoke, cublas = NAN;
    const char *error = time_best(it, is_cg, true, options->repeats, &yoke);
    if (!error && has_baseline)
        error = time_best(it, is_cg, false, options->repeats, &cublas);
    if (error)
        return complain("%s", error);
    if (options->json) {
        json_t *all = json_pack("{s:i, s:f, s:o*}", "cores", core_count(), "yoke_seconds", yoke,
                                "resident_seconds", json_real(cublas));
        return write_json(all) ? EXIT_SUCCESS : complain("the results could not be written");
    }
    printf("%d %s of order %d, verified; cores: %d\n  yoke      %9.4f s\n", (int)it.steps,
           is_cg ? "steps of conjugate gradients" : "dependent products", (int)it.n, core_count(),
           yoke);
    if (has_baseline)
        printf("  resident  %9.4f s; yoke has %.0f%% of its speed\n", cublas, 100 * cublas / yoke);
    return ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int iterations(const struct options *options)
{
    const bool is_cg = options->command == CG;
    const int64_t n = options->job.n, cols = is_cg ? 1 : n;
    const int64_t steps = is_cg ? CG_STEPS : options->job.k ? options->job.k : CHAIN_STEPS;
    double *memory = calloc(n * (n + cols), sizeof *memory);
    if (!memory)
        return complain("there is not enough memory");
    (is_cg ? make_definite : make_shift)(n, memory);
    const int status =
        compare(options, (struct iteration){n, cols, steps, memory, memory + n * n, 0});
    free(memory);
    return status;
}

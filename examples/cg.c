/* Conjugate gradients, with its scalars in matrices. The program waits only every 20 steps, to look
 * at the residual, and nothing else leaves the GPU.
 *
 *     cc cg.c $(pkg-config --cflags --libs yoke) -lm && ./a.out [order]
 */
#include <yoke.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS_AT_ONCE = 20, MOST_STEPS = 1000 };

struct solver {
    yoke_matrix *A, *x, *r, *p, *Ap;
    yoke_matrix *rr; /* 1 x 1: the square of the residual's length */
};

/* Its temporaries are dropped while the operations on them are still to run. */
static void submit_step(struct solver *s)
{
    yoke_matrix *alpha = yoke_new(YOKE_F64, 1, 1), *next = yoke_new(YOKE_F64, 1, 1), *beta = s->rr;
    yoke_release(yoke_gemv(YOKE_NO_TRANS, 1, s->A, s->p, 0, s->Ap));
    yoke_release(yoke_dot(s->p, s->Ap, alpha));
    yoke_release(yoke_hadamard_quotient(YOKE_NO_TRANS, s->rr, alpha, alpha));
    yoke_release(yoke_geadd_by(YOKE_NO_TRANS, 1, alpha, s->p, 1, NULL, s->x));
    yoke_release(yoke_geadd_by(YOKE_NO_TRANS, -1, alpha, s->Ap, 1, NULL, s->r));
    yoke_release(yoke_dot(s->r, s->r, next));
    yoke_release(yoke_hadamard_quotient(YOKE_NO_TRANS, next, s->rr, beta));
    yoke_release(yoke_geadd_by(YOKE_NO_TRANS, 1, NULL, s->r, 1, beta, s->p));
    s->rr = next;
    yoke_drop(alpha), yoke_drop(beta);
}

/* NaN if anything so far has failed. */
static double length_of(yoke_matrix *column)
{
    double length = NAN;
    yoke_matrix *result = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, &length, 1);
    yoke_release(yoke_lange(YOKE_FROBENIUS_NORM, column, result));
    if (yoke_unwrap(result) == YOKE_OK)
        return length;
    fprintf(stderr, "%s\n", yoke_last_message());
    return NAN;
}

int main(int argc, char **argv)
{
    const int64_t n = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
    double *a = n >= 100 && n <= 200000 ? malloc(n * n * sizeof *a) : NULL;
    if (!a) {
        fprintf(stderr, "usage: cg [an order from 100 up, whose matrix fits in memory]\n");
        return 2;
    }
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            a[i + j * n] = 1 / (1 + 0.1 * fabs((double)(i - j)));

    struct solver s = {yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, n, n, a, n),
                       yoke_new(YOKE_F64, n, 1),
                       yoke_new(YOKE_F64, n, 1),
                       yoke_new(YOKE_F64, n, 1),
                       yoke_new(YOKE_F64, n, 1),
                       yoke_new(YOKE_F64, 1, 1)};
    yoke_keep(s.A, true);
    yoke_release(yoke_laset(YOKE_ALL, 1, 1, s.r)); /* the right-hand side */
    yoke_release(yoke_lacpy(YOKE_ALL, s.r, s.p));
    yoke_release(yoke_dot(s.r, s.r, s.rr));
    const double small = 1e-10 * sqrt((double)n);
    int steps = 0;
    for (; steps < MOST_STEPS && length_of(s.r) > small; steps += STEPS_AT_ONCE)
        for (int i = 0; i < STEPS_AT_ONCE; i++)
            submit_step(&s);

    yoke_release(yoke_laset(YOKE_ALL, 1, 1, s.r));
    yoke_release(yoke_gemv(YOKE_NO_TRANS, -1, s.A, s.x, 1, s.r));
    const double residual = length_of(s.r);
    printf("%d steps, %.3g MB over the bus: the residual is %.1e (%s)\n", steps,
           (yoke_counter("uploaded_bytes") + yoke_counter("downloaded_bytes")) / 1e6, residual,
           residual < 2 * small ? "right" : "WRONG");
    yoke_drop(s.x), yoke_drop(s.r), yoke_drop(s.p), yoke_drop(s.Ap), yoke_drop(s.rr);
    yoke_unwrap(s.A);
    free(a);
    return !(residual < 2 * small);
}

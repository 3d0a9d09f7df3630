/* One call of each kind that overwrites its input, for tests of what surrounds the arithmetic. */
#ifndef YOKE_TESTS_SOLVES_H
#define YOKE_TESTS_SOLVES_H

#include "support.h"

enum solver { BY_POSV, BY_GESV, BY_GELS, BY_GETRI, BY_SYEV, BY_BATCH_POSV, SOLVERS };

/* A x = b, in FP64, for an x that is known. All its memory is allocated when it is made. */
struct solve {
    enum solver solver;
    int64_t order, count;
    double *a, *b, *original;
    int32_t *pivots;
    yoke_matrix *A, *B, *P;
};

struct solve solve_new(enum solver solver, int64_t order);
yoke_future *solve_submit(const struct solve *solve);

/* Once its future is ready. Neither allocates. */
bool solve_is_right(const struct solve *solve);
bool solve_is_untouched(const struct solve *solve);

/* From start to end. */
bool solves_rightly(enum solver solver, int64_t order);

#endif

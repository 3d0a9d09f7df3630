/* One step on one item, by untiled BLAS and LAPACK in complex FP64. */
#ifndef YOKE_TESTS_SERIAL_H
#define YOKE_TESTS_SERIAL_H

#include "program.h"

struct dense {
    double complex *at;
    int rows, cols, ld;
};

#define AT(dense, i, j) (dense).at[(i) + (int64_t)(j) * (dense).ld]
#define FOR_EACH(dense, i, j)                                                                      \
    for (int(j) = 0; (j) < (dense).cols; (j)++)                                                    \
        for (int(i) = 0; (i) < (dense).rows; (i)++)

struct serial_result {
    yoke_status status;
    int info;
    bool close_call; /* rounding could decide a pivot or the status otherwise */
};

/* What Yoke leaves unspecified becomes NaN. */
struct serial_result serial_step(const struct step *step, const struct dense operands[]);

struct serial_result serial_step_of_iteration(const struct step *s, const struct dense x[]);

void leave_unspecified(struct dense dense);

#endif

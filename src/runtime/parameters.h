/* The operands and options of an operation, of one of its tasks, and of that task's kernel. */
#ifndef YOKE_PARAMETERS_H
#define YOKE_PARAMETERS_H

#include "view.h"

/* How magnitudes are folded into one number. */
enum fold { FOLD_MAX, FOLD_SUM, FOLD_ROOT_SUM_SQUARES };

/* Each routine uses those that it needs; the rest stay zero. */
struct parameters {
    yoke_scalar alpha, beta;
    yoke_uplo part; /* of the triangular or symmetric operand, or of the output */
    bool unit;      /* the triangular operand has ones on its diagonal */
    bool hermitian; /* rather than symmetric */
    bool right;     /* the triangular or symmetric operand multiplies from the right */
    yoke_norm norm;
    enum fold fold;
    int64_t row, col; /* where a task's output lies in the operation's */
};

/* c is the output. An input that is not used has no storage. */
struct arguments {
    struct view a, b, c;
    struct parameters with;
};

#endif

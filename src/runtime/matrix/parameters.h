/* The operands and options of an operation, of one of its tasks, and of that task's kernel. */
#pragma once

#include "view.h"

/* How magnitudes are folded into one number. */
enum fold { FOLD_MAX, FOLD_SUM, FOLD_ROOT_SUM_SQUARES };

/* Small rearrangements that the factorizations need. */
enum map {
    MAP_ADD_ROW,        /* c = a + with.row */
    MAP_TIMES_DIAGONAL, /* each column of c is a's, times its entry on the diagonal */
    MAP_SIGN_ROWS,      /* each row of c is multiplied by alpha, and by the sign on a's diagonal */
    MAP_NORMALIZE, /* c is scaled by what brings the 1 x 1 a near 1, or with.backward scaled back */
    MAP_LOGARITHM, /* c = the complex logarithm of a, with its angle in half turns */
    MAP_COUNT_SWAPS, /* that angle grows by one where the pivot in a, at with.row, makes a swap */
    MAP_SIGN,        /* c has alpha times that angle of a, and the magnitude 1 or 0 */
};

/* What an element-wise step makes of its inputs a and b. The last two take indices from b. */
enum join { JOIN_NONE, JOIN_TIMES, JOIN_OVER, JOIN_PICK_ROWS, JOIN_PICK_COLS };

/* What makes an entry bad. */
enum flaw { FLAW_ZERO, FLAW_NAN, FLAW_NOT_FINITE, FLAW_NOT_BELOW_ONE, FLAW_OUTSIDE_ROWS };

/* What a kernel has to say about the numbers: LAPACK's info, and the entry at fault. */
struct kernel_info {
    int code;
    double value;
};

/* Each routine uses those that it needs; the rest stay zero. */
struct parameters {
    yoke_scalar alpha, beta;
    yoke_uplo part;     /* of the triangular or symmetric operand, or of the output */
    bool unit;          /* the triangular operand has ones on its diagonal */
    bool hermitian;     /* rather than symmetric */
    bool right;         /* the triangular or symmetric operand multiplies from the right */
    bool backward;      /* swaps or reflectors are undone */
    bool tf32;          /* products may round their factors to it */
    bool vectors;       /* as well as eigenvalues */
    bool only_tau;      /* of T, which is on its diagonal */
    bool only_failed;   /* of the items that a kernel takes at once: those whose info is not 0 */
    bool factored;      /* B of a generalized eigenproblem is its Cholesky factor already */
    bool on_diagonal;   /* of the output */
    bool by_column;     /* a sum has a total for each */
    bool repeated;      /* all of a batch's items are one */
    yoke_subset subset; /* of the eigenvalues */
    int itype;          /* of a generalized eigenproblem, as in LAPACK */
    int info_offset;    /* added to the order of a minor that is not definite */
    yoke_norm norm;
    enum fold fold;
    enum map map;
    enum join join;
    enum flaw flaw;
    int64_t row, col;  /* where a task's output lies in the operation's */
    int64_t top, rows; /* of the matrix that pivots refer to: the rows above c, and all its rows */
    const struct distribution *layout; /* for a task that moves elements between ranks' places */
    int64_t *counts;                   /* where it leaves the sizes of messages to come */
    void *state;                       /* that a task shares with its algorithm */
};

/* The same part and place, named from the transposed matrix. */
static inline struct parameters transposed_place(struct parameters with)
{
    int64_t row = with.row;
    with.part = flip(with.part);
    with.row = with.col;
    with.col = row;
    return with;
}

/* c is the output, and a task's d and e are further ones. What is not used has no storage. */
struct arguments {
    struct view a, b, c, d, e;
    struct parameters with;
};

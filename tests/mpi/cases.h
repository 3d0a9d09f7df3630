/* The cases of a test of numbers. The types, the layouts and the routine's variants take turns. */
#ifndef YOKE_TESTS_MPI_CASES_H
#define YOKE_TESTS_MPI_CASES_H

#include "support.h"

enum { LAYOUTS = 3, MOST_OPERANDS = 5 };

struct setting {
    const char *name;
    int m, n, k;
    struct layout layouts[LAYOUTS];
    bool suits_scalapack; /* whose factorizations want square blocks that line up */
};

extern const struct setting settings[];

/* One case has each operand twice: for the call that is tested, and for the reference. */
extern struct trial {
    int number, choices;
    const struct setting *setting;
    yoke_type type;
    struct distributed yoke[MOST_OPERANDS], other[MOST_OPERANDS];
    bool differs[MOST_OPERANDS]; /* the two need not be alike */
    int count;
    double roundings;
    yoke_scalar alpha, beta;
} t;

/* Compares the last case's operands, and gives them back. False after the last. */
bool next_case(const char *routine, int variants);

/* For routines of many steps: each variant comes once, and most of them in the second pass, whose
 * tiles are larger. */
bool next_long_case(const char *routine, int variants);

/* The next part of this case's variant, from 0 to count - 1. */
int choose(int count);

#endif

/* Long chains of dependent steps in FP64, on matrices that stay where they are computed. */
#pragma once

#include "bench.h"

/* The matrices lie by columns. Only the steps are timed, and not the copies before and after. */
struct iteration {
    int64_t n, cols, steps;
    const double *a; /* n x n */
    double *x;       /* n x cols: the start or the right-hand side, and then the result */
    double seconds;
};

/* Each returns NULL, or why it failed. */
typedef const char *iterator(struct iteration *it);
iterator cg_on_cublas, products_on_cublas;

/* small_chain.c. The shift, which starts as zeros, moves a matrix's rows down by one. So the result
 * of many products with it is exact, and counts them. */
void make_shift(int64_t n, double *shift);
void make_countable(int64_t n, double *x);
bool is_shifted(int64_t n, const double *x, int64_t times);

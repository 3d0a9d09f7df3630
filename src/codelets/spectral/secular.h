/* The eigenvalues of diag(poles) + rho z z^T, where rho is positive and no z is zero. */
#pragma once

#include "tridiagonal.h"

/* Sets the origin and the offset of the root above that pole. False if it did not converge. */
bool find_secular_root(const struct merge *m, int j);

/* The z for which the roots that were found are exact. Vectors made with it are orthogonal, however
 * close the roots are (Gu and Eisenstat, SIMAX 16, 1995). */
double z_for_roots(const struct merge *m, int i);

/* The ways to solve a problem. A failure leaves a wrong result, which the check then finds. */
#pragma once

#include "problem.h"

/* `context` is BLACS's. */
typedef void solver(const struct problem *problem, int context);

/* The second is for one rank. */
solver solve_with_yoke, solve_without_mpi, solve_with_dropin, solve_with_scalapack;

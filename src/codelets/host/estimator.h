/* LAPACK's estimator of the 1-norm of an inverse, as tasks on the cores between the solves. */
#pragma once

#include "runtime/task/dag.h"

struct estimator;

/* What is to be done to the vector before the next step. */
enum wish { WISHES_NOTHING, WISHES_SOLVE, WISHES_ADJOINT_SOLVE };

/* For vectors like the plain column x. NULL without memory. */
struct estimator *estimator_new(struct dag *dag, struct view x);

/* Submits a step and waits for it. The first fails the operation if the 1 x 1 anorm is no norm. */
enum wish estimator_step(struct dag *dag, struct estimator *estimator, struct view anorm,
                         struct view x);

/* Whether a solve gave NaN, infinity or only zeros. */
bool estimator_broke_down(const struct estimator *estimator);

/* The reciprocal of the condition number. */
double estimator_result(const struct estimator *estimator);

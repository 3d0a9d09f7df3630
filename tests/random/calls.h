/* A step as a call of Yoke's. */
#ifndef YOKE_TESTS_CALLS_H
#define YOKE_TESTS_CALLS_H

#include "program.h"

/* With the step's settings, on any thread. `m` has a handle for each of its windows. */
yoke_future *call_yoke(const struct program *program, const struct step *step,
                       yoke_matrix *const m[]);

#endif

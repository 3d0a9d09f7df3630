/* The environment as the engine's threads see it. The program's setenv can free the real one under
 * a reader, so they read a copy, which is taken on the program's thread. */
#pragma once

#include <stdbool.h>

/* Before each attempt to start the engine. False without memory. */
bool environment_copy(void);

/* NULL if it is not set, or if the program runs with raised privileges. */
const char *environment_get(const char *name);

struct variable {
    const char *name, *value; /* a NULL value hides the variable */
};

/* For options that StarPU takes from nowhere else. The list ends with a NULL name, lasts for ever,
 * and replaces any earlier one. */
void environment_override(const struct variable *variables);

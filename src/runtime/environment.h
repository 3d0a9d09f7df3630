/* Changes the environment for a moment, for options that StarPU takes from nowhere else. */
#ifndef YOKE_ENVIRONMENT_H
#define YOKE_ENVIRONMENT_H

struct variable {
    const char *name, *value; /* a NULL value hides the variable */
};

/* Once in a process. The variables must last until environment_restore. NULL without memory. */
struct environment *environment_override(const struct variable *variables, int count);
void environment_restore(struct environment *saved);

#endif

/* yoke run. */
#pragma once

#include <stdbool.h>

/* As the shell and env have them. */
enum { EXIT_CANNOT_PREPARE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* The libyoke_blas beside the libyoke that is in use. */
const char *dropin_path(void);

/* NULL for a build without MPI. */
const char *scalapack_dropin_path(void);

/* In an environment variable that is a list with colons. False without memory. */
bool put_first(const char *variable, const char *entry);

/* The program and its arguments, ending with NULL. It returns only if that cannot be started. */
int run_program(char **words, bool with_dropin);

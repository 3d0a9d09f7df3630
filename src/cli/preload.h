/* yoke run. */
#ifndef YOKE_CLI_PRELOAD_H
#define YOKE_CLI_PRELOAD_H

/* The libyoke_blas beside the libyoke that is in use. */
const char *dropin_path(void);

/* The program and its arguments, ending with NULL. It returns only if that cannot be started. */
int run_program(char **words);

#endif

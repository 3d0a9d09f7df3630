/* Starts StarPU so that it behaves as a guest. */
#ifndef YOKE_STARPU_SETUP_H
#define YOKE_STARPU_SETUP_H

struct engine;

/* Returns NULL, or why it could not. */
const char *starpu_setup_and_start(const struct engine *planned);

#endif

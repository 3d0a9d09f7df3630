/* Starts StarPU so that it behaves as a guest. */
#pragma once

#include <stdbool.h>

struct resources;

/* Returns NULL, or why it could not. */
const char *starpu_setup_and_start(const struct resources *planned);

/* Waits for a start that the program has begun, and keeps its starpu_shutdown from stopping the
 * workers under Yoke's tasks and tiles. */
bool starpu_setup_join(const struct resources *planned);

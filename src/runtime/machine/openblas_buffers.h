/* The work buffers of both copies of OpenBLAS. */
#pragma once

/* What a thread maps for itself: its buffer, and malloc's arena. */
enum { OPENBLAS_THREAD_BYTES = 200 << 20 };

/* Makes up to that many, as far as memory allows, and returns how many there are. One is enough for
 * any number of workers, since they then take turns. */
int openblas_buffers_ensure(int wanted);

/* The threads that a build has tables for, from what openblas_get_config says. */
int openblas_most_threads(const char *configuration);

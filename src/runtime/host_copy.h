/* Copying between host buffers that this core will not read again. */
#ifndef YOKE_HOST_COPY_H
#define YOKE_HOST_COPY_H

#include <stdint.h>

/* The next copy is expected to read from `from + next_run`. */
void host_copy(char *to, const char *from, int64_t bytes, int64_t next_run);

/* Makes this thread's copies visible to other cores and to devices. */
void host_copy_fence(void);

#endif

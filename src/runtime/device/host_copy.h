/* Keeps host buffers that the cores will not read again out of their caches. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The next copy is expected to read from `from + next_run`. A split copy works on four parts at
 * once. */
void host_copy(char *to, const char *from, int64_t bytes, int64_t next_run, bool is_split);

/* Whether this processor makes a split copy faster, when the source is in no cache. */
bool host_gains_by_splitting(void);

/* Asking is slow in a virtual machine. */
bool host_can_flush(void);

/* Sends those bytes from every core's cache to memory. */
void host_flush(char *start, int64_t bytes);

/* Makes this thread's copies visible to other cores and to devices. */
void host_copy_fence(void);

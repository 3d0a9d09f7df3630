/* Host memory that is quick to page-lock. */
#pragma once

#include <stddef.h>

/* Zeroed memory, on huge pages where the system allows. With `threads` above zero, that many fault
 * it in. NULL if there is not enough. */
void *huge_pages_map(size_t bytes, int threads);
void huge_pages_unmap(void *memory, size_t bytes);

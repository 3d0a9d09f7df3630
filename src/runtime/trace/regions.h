/* Each thread's stack of regions, and their bars in the trace. A bar runs from when the first of
 * the region's operations is under way until the last has finished, those of inner regions
 * included. If none ran, it shows the thread's time in the region. */
#pragma once

#include "runtime/base/label.h"

#include <stdbool.h>
#include <stdint.h>

enum { DEEPEST_REGION = 16 };

/* Past the limit it returns false, and the depth goes on, so that each end matches its beginning.
 */
bool region_begin(const struct label *label);

/* False if the thread is in none. */
bool region_end(void);

/* The innermost that the calling thread is in, or an empty label. */
struct label current_region(void);

/* For an operation that the calling thread submits. NULL without a region, a trace or memory, and
 * the others take that too. The bar is written once its region has ended and all have left. */
struct region_bar *region_bar_join(void);
void region_bar_note_under_way(struct region_bar *bar);
void region_bar_leave(struct region_bar *bar);

/* The measurements of yoke tune. */
#pragma once

#include "runtime/base/tune_file.h"

/* Each adds its figures and prints them. It goes to larger sizes only while it expects to end by
 * the deadline, a time from seconds_now. Returns NULL, or why it failed. */
typedef const char *tune_stage(struct tune_file *results, double deadline);
tune_stage tune_kernels, tune_copies, tune_tiles, tune_crossovers;

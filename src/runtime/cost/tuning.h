/* What yoke tune has measured on this machine, and its effect on the engine's choices. */
#pragma once

#include "runtime/operation/plan.h"

#include <stdio.h>

/* As the engine starts: reads the cache, and sets up the cost model with or without it. */
void tuning_load(void);

/* The setting. It takes effect with tuning_apply, which sets the cost model up for that many
 * cores. No operation may be admitted then. */
bool tuning_switch(bool on);
bool tuning_is_applied(int cores);
void tuning_apply(int cores);

/* The order of the square tiles that were best for a matrix about that long, or 0. */
int64_t tuning_tile(enum processor where, yoke_type type, bool factors, int64_t length);

/* After the start. NULL if the environment names no cache directory. */
const char *tuning_path(void);
void tuning_describe(FILE *text);

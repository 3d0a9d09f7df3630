/* The timing history, which corrects estimates. The cores and the GPU's copies are both bound by
 * the host's memory, which differs twofold between hosts of one kind, and with their neighbours'
 * load. A `kind` is the same for calls that are alike, and never 0. */
#pragma once

#include "estimate.h"

#include <stdint.h>

/* The time that a call took, over its estimate. */
void history_note(uint64_t kind, enum route route, double ratio);

/* That ratio for the next call. Until a route has run twice, it is at most `untried`. */
double history_ratio(uint64_t kind, enum route route, double untried);

/* The route that should be fastest. Those that are close are tried in turn, and the first call of a
 * kind goes by the estimates alone. An estimate is infinite for a route that must not be taken. */
enum route history_choose(uint64_t kind, const double estimates[ROUTES]);

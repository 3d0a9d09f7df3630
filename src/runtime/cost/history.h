/* What the routes of batches have taken in this process. The cores and the GPU's copies are both
 * bound by the host's memory, which differs twofold between hosts of one kind, and with their
 * neighbours' load. No estimate can know that, so routes that are close are tried in turn. */
#ifndef YOKE_HISTORY_H
#define YOKE_HISTORY_H

#include "runtime/operation/plan.h"

/* `kind` is the same for operations that are alike, and never 0. An estimate is infinite for a
 * route that must not be taken. The first of a kind goes by the estimates alone. */
enum route history_choose(uint64_t kind, const double estimates[ROUTES]);

/* The time that it took, over the estimate. */
void history_note(uint64_t kind, enum route route, double ratio);

#endif

/* What the cost model needs to know of the machine and the program. */
#pragma once

#include "costs.h"
#include "minimums.h"

/* Before the first long call, this times the program's own BLAS on small products: it may be the
 * reference, or be held to one thread. */
struct circumstances circumstances_of(const struct call *call, const struct minimums *settings);

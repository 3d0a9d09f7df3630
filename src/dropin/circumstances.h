/* What the cost model needs to know of the machine and the program. */
#pragma once

#include "costs.h"
#include "minimums.h"
#include "runtime/base/tune_file.h"

/* Before the first long call, this times the program's own BLAS on small products: it may be the
 * reference, or be held to one thread. */
struct circumstances circumstances_of(const struct call *call, const struct minimums *settings);

/* The tune cache. It is read once, and has no entries if there is none to read. */
const struct tune_file *latest_tuning(void);

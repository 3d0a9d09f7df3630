/* The settings that the drop-in acts on. */
#ifndef YOKE_DROPIN_MINIMUMS_H
#define YOKE_DROPIN_MINIMUMS_H

#include "runtime/parse.h"

struct minimums {
    int64_t m, n, k; /* all 0 if the cost model decides */
    int64_t devices;
};

/* The calling thread's. */
struct minimums minimums_now(void);

/* No thread hands the engine a call whose m * n * k is below this. 0 until the settings are read.
 */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t always_forwarded_below;

#endif

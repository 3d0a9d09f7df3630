/* The tune cache, for the drop-in. */
#ifndef YOKE_DROPIN_LATEST_TUNING_H
#define YOKE_DROPIN_LATEST_TUNING_H

#include "runtime/base/tune_file.h"

/* It is read once, and has no entries if there is none to read. */
const struct tune_file *latest_tuning(void);

#endif

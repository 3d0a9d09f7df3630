/* The tune cache, for the drop-in. */
#pragma once

#include "runtime/base/tune_file.h"

/* It is read once, and has no entries if there is none to read. */
const struct tune_file *latest_tuning(void);

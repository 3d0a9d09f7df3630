/* The user's labels on regions and futures. */
#pragma once

#include "runtime/base/label.h"

/* The innermost that the calling thread is in, or an empty one. */
struct label current_region(void);

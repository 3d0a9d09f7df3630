/* The user's labels on regions and futures. */
#ifndef YOKE_LABELS_H
#define YOKE_LABELS_H

#include "runtime/base/label.h"

/* The innermost that the calling thread is in, or an empty one. */
struct label current_region(void);

#endif

/* The limit on busy threads that the setting cores puts on the running operations. Operations that
 * overlap share the highest of their limits. */
#ifndef YOKE_CORE_LIMIT_H
#define YOKE_CORE_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether that setting, which is 0 for no limit, would leave the limit as it is. */
bool core_limit_equals(int64_t cores);

/* Under order_lock, for an operation that is being planned. */
void core_limit_set(int64_t cores, bool may_lower);

/* How many of the workers, of the hardware threads, and of the staging threads may be busy. */
int allowed_workers(void);
int allowed_threads(void);
int allowed_staging_threads(void);

#endif

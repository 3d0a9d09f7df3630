/* Every live wrap that is not empty, and which of them share elements. All under order_lock. */
#pragma once

#include "storage.h"

/* One that shares elements with the newcomer and has writes pending, or NULL. */
struct storage *wraps_find_written(const struct storage *newcomer);

/* One that has some of those bytes, or NULL. */
struct storage *wraps_find_over(const struct footprint *bytes, bool only_if_lent);

/* Once wraps_find_written finds nothing for it. It inherits any sticky error on its elements. */
void wraps_add(struct storage *storage);

/* These three take any storage. */
void wraps_remove(struct storage *storage);
void wraps_note_write(struct storage *storage); /* whenever a write or an error is queued */
bool wraps_is_shared(struct storage *storage);  /* with a wrap that has not been dropped */

/* For one that is shared. */
int64_t wraps_first_shared_item(const struct storage *storage);

/* Another that shares its elements and has been dropped, but still has operations; or NULL. */
struct storage *wraps_find_leaving(const struct storage *storage);

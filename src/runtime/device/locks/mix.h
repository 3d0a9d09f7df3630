/* Which pieces are page-locked in place, and which are left to be staged. */
#pragma once

#include "table.h"

/* In bytes a second, as measured, so that they reflect what else the cores are doing. */
struct feed_rates {
    double locking, unlocking; /* by one thread: the driver lets no more work at once */
    double staging;
    double locking_and_unlocking_on_a_core, staging_on_a_core; /* by processor time */
    double share_of_cores;                                     /* that the staging threads get */
    bool has_one_core; /* so locking and staging cannot overlap */
    bool is_crowded;   /* the program computes on the same cores */
};

/* Of the pieces that should be locked and are not, the one to do next, and its region.
 * NULL if none. */
struct lock_piece *lock_mix_next(const struct feed_rates *rates, bool uploads_wait,
                                 struct lock_region **its_region);

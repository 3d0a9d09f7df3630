/* What the leases and the locker's thread share. All of it is under locker.lock. */
#pragma once

#include "lease.h"
#include "mix.h"
#include "runtime/base/moving_rate.h"

#include <starpu.h>

struct lease {
    LIST_ENTRY(lease) in_list;
    struct operation *op;
    struct {
        const struct storage *storage;
        struct lock_region *region;
    } of[MAX_OPERANDS];
    int count;
    bool is_open, has_gates;
    int64_t copies;
    double bytes_left;
    double enough_rate; /* of staging, at which the operation would hardly wait for it */
    double most_delay;  /* that staging alone was expected to cause */
};

extern struct locker {
    pthread_mutex_t lock;
    pthread_cond_t news, all_unlocked;
    LIST_HEAD(, lease) leases;
    struct starpu_task_list gates; /* each has in its tag_id the number of copies before it */
    int64_t copies_added, pieces_locked;
    const struct lock_region *at_work_on;
    int forks;
    bool is_running, has_context;
    double delay_so_far; /* for want of that context */
    struct thread_rate locking, unlocking;
} locker;

/* Before the first lease, and without the lock. */
void locker_prepare(void);

/* Sets the thread to work if locks would pay. It says whether uploads should then wait for them. */
bool locker_consider(void);

/* No copy of its own is left, and none will come. */
static inline bool lease_is_drained(const struct lease *lease)
{
    return !lease->is_open && lease->copies == 0;
}

/* A locked piece in its matrices that no copy is waiting for, or any before a fork; or NULL. */
struct lock_piece *lease_spent_piece(const struct lease *lease, struct lock_region **its_region);

/* True if it has ended, and then locker.lock was let go meanwhile. */
bool lease_end_if_done(struct lease *lease);

/* The thread that locks and unlocks, and whether it should. */
#include "locker.h"

#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"
#include "runtime/device/cuda_api.h"
#include "runtime/device/staging.h"
#include "runtime/machine/binding.h"
#include "runtime/machine/resources.h"
#include "runtime/machine/threads.h"
#include "runtime/trace/counters.h"

#include <math.h>
#include <stdlib.h>

/* To make the context that locks are taken in. It is made once it would have paid. */
static const double CONTEXT_SECONDS = 0.15;

struct locker locker = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                        PTHREAD_COND_INITIALIZER,
                        .locking = {MOVING_RATE_FROM(25e9), MOVING_RATE_FROM(25e9)},
                        .unlocking = {MOVING_RATE_FROM(50e9), MOVING_RATE_FROM(50e9)}};

/* ---- Whether to lock ---- */

/* The least rates are so that locking is tried, and measured, again after a bad spell. */
static struct feed_rates rates_now(void)
{
    const double given = lock_limits.staging_rate;
    const struct staging_rates staging =
        given ? (struct staging_rates){given, given, given, 1} : staging_rates();
    const bool is_crowded = staging.share_of_cores < 0.9 && binding_program_computes();
    const double least_locking = 5e9, least_unlocking = 12e9;
    return (struct feed_rates){
        .locking = fmax(moving_rate_of(locker.locking.by_clock), least_locking),
        .unlocking = fmax(moving_rate_of(locker.unlocking.by_clock), least_unlocking),
        .locking_and_unlocking_on_a_core =
            1 / (1 / fmax(moving_rate_of(locker.locking.by_cpu_time), least_locking) +
                 1 / fmax(moving_rate_of(locker.unlocking.by_cpu_time), least_unlocking)),
        .staging = is_crowded ? staging.of_all_yielding : staging.of_all,
        .staging_on_a_core = staging.of_a_core,
        .share_of_cores = staging.share_of_cores,
        .has_one_core = allowed_threads() == 1,
        .is_crowded = is_crowded};
}

/* Locking has the rate of about four staging threads. If staging has that of eight, locks add less
 * than is lost in waiting for them. */
static bool locks_would_pay(const struct feed_rates *rates)
{
    if (locker.forks > 0 || rates->staging >= FEW_CORES * rates->staging_on_a_core)
        return false;
    double delay = 0;
    struct lease *lease;
    LIST_FOREACH (lease, &locker.leases, in_list)
        if (lease->bytes_left > 0 && rates->staging < lease->enough_rate && !lease->op->failed) {
            double own = lease->bytes_left * (1 / rates->staging - 1 / lease->enough_rate);
            lease->most_delay = fmax(lease->most_delay, own);
            delay += own;
        }
    return delay > 0 && (locker.has_context || locker.delay_so_far + delay >= CONTEXT_SECONDS);
}

static struct lock_piece *next_to_lock(struct lock_region **region)
{
    struct feed_rates rates = rates_now();
    return locks_would_pay(&rates)
               ? lock_mix_next(&rates, !starpu_task_list_empty(&locker.gates), region)
               : NULL;
}

static struct lock_piece *next_to_unlock(bool only_if_awaited, struct lock_region **region)
{
    struct lock_piece *piece = NULL;
    const struct lease *lease;
    LIST_FOREACH (lease, &locker.leases, in_list)
        if (!piece && (!only_if_awaited || lease_is_drained(lease) || locker.forks > 0))
            piece = lease_spent_piece(lease, region);
    return piece;
}

/* ---- The thread. Its steps let go of the lock meanwhile. ---- */

static void lock_piece(struct lock_region *region, struct lock_piece *piece)
{
    const bool is_blank = region->is_blank, had_context = locker.has_context;
    locker.at_work_on = region;
    pthread_mutex_unlock(&locker.lock);
    if (!region->is_examined)
        region->is_anonymous = lock_region_is_anonymous(region);
    region->is_examined = true;
    bool is_own = region->is_anonymous && (is_blank || lock_piece_has_own_pages(piece));
    if (is_own && !had_context)
        cuda_open_lock_context();
    int64_t start = nanoseconds_now(), cpu_start = thread_nanoseconds(), since = event_clock();
    bool is_locked = is_own && cuda_lock_piece(piece);
    event_fed(FEED_LOCKING, is_locked ? since : 0, piece->bytes);
    pthread_mutex_lock(&locker.lock);
    locker.at_work_on = NULL;
    locker.has_context |= is_own;
    piece->is_refused = !is_locked;
    if (!is_locked)
        return;
    counter_add(LOCKED_BYTES, (double)piece->bytes);
    if (!is_blank) /* or it may have had to make the pages, which staging would have to as well */
        thread_rate_add(&locker.locking, piece->bytes, nanoseconds_now() - start,
                        thread_nanoseconds() - cpu_start);
    lock_piece_mark(piece, true);
    locker.pieces_locked++;
}

static void unlock_piece(struct lock_region *region, struct lock_piece *piece)
{
    lock_piece_mark(piece, false);
    locker.at_work_on = region;
    pthread_mutex_unlock(&locker.lock);
    int64_t start = nanoseconds_now(), cpu_start = thread_nanoseconds(), since = event_clock();
    cuda_unlock_piece(piece);
    event_fed(FEED_UNLOCKING, since, piece->bytes);
    pthread_mutex_lock(&locker.lock);
    locker.at_work_on = NULL;
    thread_rate_add(&locker.unlocking, piece->bytes, nanoseconds_now() - start,
                    thread_nanoseconds() - cpu_start);
    locker.pieces_locked--;
}

static bool open_gates_before(int64_t copy)
{
    bool any = false;
    for (struct starpu_task *gate;
         (gate = starpu_task_list_front(&locker.gates)) && (int64_t)gate->tag_id <= copy;) {
        starpu_task_list_pop_front(&locker.gates);
        pthread_mutex_unlock(&locker.lock);
        if (starpu_task_submit(gate) != 0) /* which needs no worker, so it cannot be refused */
            abort();
        pthread_mutex_lock(&locker.lock);
        any = true;
    }
    return any;
}

static bool end_a_lease(void)
{
    struct lease *lease;
    LIST_FOREACH (lease, &locker.leases, in_list)
        if (lease_end_if_done(lease))
            return true;
    return false;
}

/* An operation that only waits for its unlocking goes first, and then the uploads. */
static bool take_a_step(void)
{
    struct lock_region *region;
    if (end_a_lease())
        return true;
    struct lock_piece *piece = next_to_unlock(true, &region);
    if (!piece) {
        piece = next_to_lock(&region);
        /* Copies that are added while the gates open have not been considered. */
        if (open_gates_before(smaller(piece ? piece->needed_at : INT64_MAX, locker.copies_added)))
            return true;
        if (piece) {
            lock_piece(region, piece);
            return true;
        }
        piece = next_to_unlock(false, &region);
    }
    if (piece)
        unlock_piece(region, piece);
    return piece;
}

static void *lock_in_turn(void *unused)
{
    pthread_mutex_lock(&locker.lock);
    while (!exit_state.has_left_work) { /* CUDA is about to be torn down */
        if (locker.pieces_locked == 0)
            pthread_cond_broadcast(&locker.all_unlocked);
        if (!take_a_step())
            pthread_cond_wait(&locker.news, &locker.lock);
    }
    locker.is_running = false;
    pthread_cond_broadcast(&locker.all_unlocked);
    pthread_mutex_unlock(&locker.lock);
    return unused;
}

/* ---- Forks ---- */

/* A fork copies every locked page at once. Before Linux 5.12 it shares them instead, and the
 * parent's next write then parts it from the page that the bus writes. */
static void unlock_all_for_fork(void)
{
    pthread_mutex_lock(&locker.lock);
    locker.forks++;
    pthread_cond_signal(&locker.news);
    while (locker.is_running && (locker.pieces_locked > 0 || locker.at_work_on))
        pthread_cond_wait(&locker.all_unlocked, &locker.lock);
    pthread_mutex_unlock(&locker.lock);
}

static void resume_after_fork(void)
{
    pthread_mutex_lock(&locker.lock);
    locker.forks--;
    pthread_mutex_unlock(&locker.lock);
    pthread_cond_signal(&locker.news);
}

IN_FORKED_CHILD(forget_locker)
{
    locker.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    locker.news = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    locker.is_running = false;
}

/* The latest handler for forks runs first, so this one waits before the others take their locks. */
static void watch_forks(void)
{
    pthread_atfork(unlock_all_for_fork, resume_after_fork, NULL);
}

void locker_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
}

/* Where staging is the faster, an upload is better staged than kept waiting for its lock. */
bool locker_consider(void)
{
    struct feed_rates rates = rates_now();
    bool is_wanted = locks_would_pay(&rates) && !exit_state.has_begun;
    staging_yield_to_program(is_wanted && rates.is_crowded);
    if (!is_wanted)
        return false;
    locker.is_running = locker.is_running || thread_start("yoke-locker", lock_in_turn, NULL);
    pthread_cond_signal(&locker.news);
    /* The locker may have had a core to itself when it was last timed. It never rests, so a
     * busy program leaves it half of one. */
    const double share = rates.is_crowded ? 0.5 : rates.share_of_cores,
                 shared = moving_rate_of(locker.locking.by_cpu_time) * share;
    return locker.is_running && rates.staging < fmin(rates.locking, shared);
}

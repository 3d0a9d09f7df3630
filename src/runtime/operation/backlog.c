/* Counts unfinished operations. A caller waits while the backlog is full, unless only something
 * outside Yoke could shorten it. */
#include "backlog.h"

#include "runtime/base/fork.h"
#include "runtime/future/order.h"
#include "runtime/machine/topology.h"
#include "runtime/matrix/storage.h"

enum { LIMIT = 65536, PATIENCE_NANOSECONDS = 1000000000 };

static long unfinished, under_way, finished;
static int64_t stuck_since; /* 0 unless a caller has found it full, with nothing under way */
static struct wakeup changed;
int64_t most_dropped_bytes;

IN_FORKED_CHILD(forget_backlog)
{
    unfinished = under_way = stuck_since = 0;
}

/* Tiny operations are submitted faster than they run, and would fill the backlog, and the caches,
 * for no gain. So a caller that is far ahead pauses, for as long as that shortens it quickly. */
static void keep_pace(void)
{
    enum { FAR_AHEAD = 4096, PAUSE_NANOSECONDS = 1000000, QUICKLY = 10, TRIES = 10 };
    static long pause_at = FAR_AHEAD, tries_in_vain;
    pause_at = unfinished < FAR_AHEAD ? FAR_AHEAD : pause_at;
    if (unfinished < pause_at)
        return;
    long before = finished;
    order_wait_as_caller(&changed, nanoseconds_now() + PAUSE_NANOSECONDS);
    tries_in_vain = finished - before < QUICKLY ? tries_in_vain + 1 : 0;
    if (tries_in_vain == TRIES) {
        pause_at *= 2;
        tries_in_vain = 0;
    }
}

/* The operations that fill a loop's temporaries need not wait for each other, so without this all
 * of those could be in memory at once. */
static void let_dropped_matrices_go(void)
{
    enum { SHARE_OF_MEMORY = 8, PAUSE_NANOSECONDS = 1000000 };
    if (storage_dropped_bytes() > 0 && !most_dropped_bytes)
        most_dropped_bytes = memory_allowed(cgroup_membership, cgroup_mount) / SHARE_OF_MEMORY;
    while (storage_dropped_bytes() > most_dropped_bytes && under_way > 0)
        order_wait_as_caller(&changed, nanoseconds_now() + PAUSE_NANOSECONDS);
}

struct failure *backlog_wait_for_room(const char *function)
{
    if (yoke_in_task())
        return NULL;
    keep_pace();
    let_dropped_matrices_go();
    while (unfinished >= LIMIT) {
        if (under_way == 0 && !stuck_since)
            stuck_since = nanoseconds_now();
        if (stuck_since && nanoseconds_now() >= stuck_since + PATIENCE_NANOSECONDS)
            return failure_new(YOKE_INVALID_ARGUMENT, 0, function,
                               "%d operations, the limit, are held by yoke_after; let its future "
                               "get ready before you submit more",
                               LIMIT);
        order_wait_as_caller(&changed, stuck_since ? stuck_since + PATIENCE_NANOSECONDS : FOREVER);
    }
    return NULL;
}

struct failure *backlog_add(const char *function)
{
    if (unfinished >= 2L * LIMIT)
        return failure_new(YOKE_INVALID_ARGUMENT, 0, function,
                           "%d operations are unfinished, which is twice the limit", 2 * LIMIT);
    unfinished++;
    return NULL;
}

long backlog_length(void)
{
    return unfinished;
}

void backlog_note_begun(void)
{
    under_way++;
}

void backlog_note_finished(void)
{
    under_way--;
    finished++;
    if (--unfinished == LIMIT / 2 || unfinished == 0)
        wake_all(&changed);
}

void backlog_note_rest(void)
{
    if (under_way > 0 || unfinished < LIMIT)
        stuck_since = 0;
    if (under_way == 0)
        wake_all(&changed);
}

void backlog_wait_until_empty(int64_t deadline)
{
    while (unfinished > 0 && order_wait_for(&changed, deadline))
        continue;
}

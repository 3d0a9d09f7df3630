/* A caller waits while the backlog is full, unless only something outside Yoke could shorten it. */
#include "backlog.h"

#include "future.h"
#include "process.h"

enum { LIMIT = 65536, PATIENCE_NANOSECONDS = 1000000000 };

static long unfinished, under_way;
static int64_t stuck_since; /* 0 unless a caller has found it full, with nothing under way */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

struct failure *backlog_wait_for_room(const char *function)
{
    while (unfinished >= LIMIT && !process_is_forked() && !yoke_in_task()) {
        if (under_way == 0 && !stuck_since)
            stuck_since = nanoseconds_now();
        if (stuck_since && nanoseconds_now() >= stuck_since + PATIENCE_NANOSECONDS)
            return failure_new(YOKE_INVALID_ARGUMENT, 0, function,
                               "%d operations, the limit, are held by yoke_after; let its future "
                               "get ready before you submit more",
                               LIMIT);
        order_wait(&changed, stuck_since ? stuck_since + PATIENCE_NANOSECONDS : FOREVER);
    }
    return NULL;
}

bool backlog_add(void)
{
    if (unfinished >= 2L * LIMIT)
        return false;
    unfinished++;
    return true;
}

void backlog_note_begun(void)
{
    under_way++;
}

void backlog_note_finished(void)
{
    under_way--;
    if (--unfinished == LIMIT / 2 || unfinished == 0)
        pthread_cond_broadcast(&changed);
}

void backlog_note_rest(void)
{
    if (under_way > 0 || unfinished < LIMIT)
        stuck_since = 0;
    if (under_way == 0)
        pthread_cond_broadcast(&changed);
}

/* A task that calls exit never ends, so then the others get only a moment to. */
void backlog_wait_until_empty(void)
{
    int64_t deadline = yoke_in_task() ? nanoseconds_now() + PATIENCE_NANOSECONDS : FOREVER;
    while (unfinished > 0 && !process_is_forked() && order_wait(&changed, deadline))
        continue;
}

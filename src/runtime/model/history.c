/* Keeps each route's latest ratios. A first run loads kernels and faults in pages, so it is
 * believed only if it was quick. From the second on, their median counts. */
#include "history.h"

#include "runtime/base/fork.h"

#include <math.h>
#include <string.h>

enum { RECORDS = 1024, RUNS_TO_TRUST = 2, RUNS_KEPT = 5, CHOICES_BETWEEN_RETRIES = 100 };

/* Of an untried route's estimate. It bounds what a trial can lose, if the estimates are right. */
static const double OPTIMISM = 0.7;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
FREED_BY_FORK(lock);

static struct record {
    uint64_t kind;
    int choices;
    struct runs {
        int count;
        double ratios[RUNS_KEPT]; /* latest first */
    } of[ROUTES];
} records[RECORDS];

static struct record *lock_record(uint64_t kind)
{
    struct record *record = &records[(kind * UINT64_C(0x9e3779b97f4a7c15) >> 32) % RECORDS];
    pthread_mutex_lock(&lock);
    if (record->kind != kind)
        *record = (struct record){.kind = kind};
    return record;
}

/* The lower one: a single slow run moves it no more than a single quick one. */
static double median(const struct runs *runs)
{
    for (int i = 0; i < runs->count; i++) {
        int below = 0;
        for (int j = 0; j < runs->count; j++)
            below +=
                runs->ratios[j] < runs->ratios[i] || (runs->ratios[j] == runs->ratios[i] && j < i);
        if (below == (runs->count - 1) / 2)
            return runs->ratios[i];
    }
    return INFINITY;
}

static double expected(const struct runs *runs, double untried)
{
    return runs->count >= RUNS_TO_TRUST ? median(runs) : fmin(median(runs), untried);
}

double history_ratio(uint64_t kind, enum route route, double untried)
{
    double ratio = expected(&lock_record(kind)->of[route], untried);
    pthread_mutex_unlock(&lock);
    return ratio;
}

enum route history_choose(uint64_t kind, const double estimates[ROUTES])
{
    struct record *record = lock_record(kind);
    struct runs *of = record->of;
    double hope =
        OPTIMISM; /* a host that beats one route's estimate may beat the others' as much */
    for (enum route route = ON_CPU; route < ROUTES; route++)
        if (of[route].count >= RUNS_TO_TRUST)
            hope = fmin(hope, OPTIMISM * median(&of[route]));
    enum route best = ON_CPU;
    for (enum route route = ON_GPU; route < ROUTES; route++)
        if (estimates[route] * expected(&of[route], hope) <
            estimates[best] * expected(&of[best], hope))
            best = route;
    /* The load changes, so the losers get another run now and then. */
    record->choices = (record->choices + 1) % CHOICES_BETWEEN_RETRIES;
    for (enum route route = ON_CPU; record->choices == 0 && route < ROUTES; route++)
        if (route != best && of[route].count >= RUNS_TO_TRUST)
            of[route].count = RUNS_TO_TRUST - 1;
    pthread_mutex_unlock(&lock);
    return best;
}

void history_note(uint64_t kind, enum route route, double ratio)
{
    struct runs *runs = &lock_record(kind)->of[route];
    memmove(runs->ratios + 1, runs->ratios, (RUNS_KEPT - 1) * sizeof *runs->ratios);
    runs->ratios[0] = ratio;
    runs->count += runs->count < RUNS_KEPT;
    pthread_mutex_unlock(&lock);
}

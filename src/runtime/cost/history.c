/* Corrects a route's estimate by its past times. A route is thought well of until it has run twice,
 * since a first run loads kernels and faults in pages. From then on the better of its last two runs
 * counts. */
#include "history.h"

#include "runtime/base/fork.h"

#include <math.h>
#include <pthread.h>

enum { RECORDS = 256, RUNS_TO_TRUST = 2, CHOICES_BETWEEN_RETRIES = 100 };

/* Of an untried route's estimate. It bounds what a trial can lose, if the estimates are right. */
static const double OPTIMISM = 0.7;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
FREED_BY_FORK(lock);
static struct record {
    uint64_t kind;
    int choices;
    struct runs {
        int count;
        double latest, before;
    } of[ROUTES];
} records[RECORDS];

static struct record *record_of(uint64_t kind)
{
    struct record *record = &records[(kind * UINT64_C(0x9e3779b97f4a7c15) >> 32) % RECORDS];
    if (record->kind != kind)
        *record = (struct record){.kind = kind};
    return record;
}

static double ratio_trusted(struct runs runs)
{
    return runs.count >= RUNS_TO_TRUST ? fmin(runs.latest, runs.before) : INFINITY;
}

/* A host that beats the estimate for one route may beat the others' as much. */
static double ratio_expected(const struct record *record, enum route route)
{
    struct runs runs = record->of[route];
    if (runs.count >= RUNS_TO_TRUST)
        return ratio_trusted(runs);
    double hope = OPTIMISM;
    for (enum route other = ON_CPU; other < ROUTES; other++)
        hope = fmin(hope, OPTIMISM * ratio_trusted(record->of[other]));
    return runs.count > 0 ? fmin(runs.latest, hope) : hope;
}

enum route history_choose(uint64_t kind, const double estimates[ROUTES])
{
    pthread_mutex_lock(&lock);
    struct record *record = record_of(kind);
    enum route best = ON_CPU;
    for (enum route route = ON_GPU; route < ROUTES; route++)
        if (estimates[route] * ratio_expected(record, route) <
            estimates[best] * ratio_expected(record, best))
            best = route;
    /* The load changes, so the losers get another run now and then. */
    record->choices = (record->choices + 1) % CHOICES_BETWEEN_RETRIES;
    for (enum route route = ON_CPU; record->choices == 0 && route < ROUTES; route++)
        record->of[route].count -= route != best && record->of[route].count == RUNS_TO_TRUST;
    pthread_mutex_unlock(&lock);
    return best;
}

void history_note(uint64_t kind, enum route route, double ratio)
{
    pthread_mutex_lock(&lock);
    struct runs *runs = &record_of(kind)->of[route];
    *runs = (struct runs){runs->count + (runs->count < RUNS_TO_TRUST), ratio, runs->latest};
    pthread_mutex_unlock(&lock);
}

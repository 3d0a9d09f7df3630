/* The profile's sums. They take the same memory however long the run is. */
#include "profile.h"

#include "regions.h"
#include "runtime/base/fork.h"
#include "runtime/machine/gpus.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct profile *sums;
static atomic_bool is_on;
static unsigned round_number; /* an operation counts only in the round that it was submitted in */

bool profile_is_on(void)
{
    return is_on && !process_is_forked();
}

bool profile_switch(bool on)
{
    if (process_is_forked())
        return true;
    struct profile *fresh = on ? calloc(1, sizeof *fresh) : NULL;
    if (on && !fresh)
        return false;
    gpus_flush_events(); /* also those that were timed for a trace, which belong to no new round */
    pthread_mutex_lock(&lock);
    if (on) {
        free(sums);
        sums = fresh;
    }
    round_number++;
    is_on = on;
    pthread_mutex_unlock(&lock);
    return true;
}

static void reach(struct profile *profile, int64_t start, int64_t end)
{
    profile->first = profile->first ? smaller(profile->first, start) : start;
    profile->last = larger(profile->last, end);
}

static void enter(struct profile_row *row, int64_t now)
{
    if (row && row->under_way++ == 0)
        row->since = now;
}

static void leave(struct profile_row *row, int64_t now)
{
    if (row && --row->under_way == 0)
        row->nanoseconds += now - row->since;
}

static void cut_short(struct profile_row *rows, int count, int64_t now)
{
    for (struct profile_row *row = rows; row < rows + count; row++)
        row->nanoseconds += row->under_way > 0 ? now - row->since : 0;
}

struct profile *profile_copy(void)
{
    struct profile *copy = calloc(1, sizeof *copy);
    if (!copy || process_is_forked())
        return copy;
    if (is_on)
        gpus_flush_events();
    pthread_mutex_lock(&lock);
    if (sums)
        *copy = *sums;
    pthread_mutex_unlock(&lock);
    if (is_on && copy->all.under_way > 0)
        copy->last = nanoseconds_now();
    cut_short(&copy->all, 1, copy->last);
    cut_short(copy->operations, COUNT_OF(copy->operations), copy->last);
    cut_short(copy->regions, COUNT_OF(copy->regions), copy->last);
    return copy;
}

int64_t profile_clock(void)
{
    return profile_is_on() ? nanoseconds_now() : 0;
}

static void spend(enum cost cost, int64_t nanoseconds, double amount)
{
    sums->spent[cost].nanoseconds += nanoseconds;
    sums->spent[cost].amount += amount;
}

void profile_add_cost(enum cost cost, int64_t since, double bytes)
{
    if (since)
        profile_add_span(cost, since, nanoseconds_now(), bytes);
}

void profile_add_span(enum cost cost, int64_t start, int64_t end, double bytes)
{
    if (!profile_is_on())
        return;
    pthread_mutex_lock(&lock);
    spend(cost, end - start, bytes);
    reach(sums, start, end);
    if (sums->all.under_way == 0) /* as in yoke_malloc: the time is Yoke's all the same */
        sums->all.nanoseconds += end - start;
    pthread_mutex_unlock(&lock);
}

void profile_note_residues(enum residue_verdict verdict, double flops)
{
    if (!profile_is_on())
        return;
    pthread_mutex_lock(&lock);
    sums->residue_flops[verdict] += flops;
    pthread_mutex_unlock(&lock);
}

void profile_add_event(const struct event *event, int64_t start, int64_t end)
{
    pthread_mutex_lock(&lock);
    if (event->lane >= CORE_LANES) {
        spend(CORES_COMPUTING, event->busy ? event->busy : end - start, event->flops);
    } else if (!is_copy_lane(event->lane)) {
        sums->each_gpu[event->lane / LANES_A_GPU].flops += event->flops;
        overlap_add(&sums->each_gpu[event->lane / LANES_A_GPU].busy, COMPUTING, start, end);
        spend(GPU_COMPUTING, end - start, event->flops);
        overlap_add(&sums->gpu, COMPUTING, start, end);
    } else {
        bool up = event->lane % LANES_A_GPU == COPY_LANES + UP;
        spend(up ? UPLOAD : DOWNLOAD, end - start, event->bytes);
        overlap_add(&sums->gpu, up ? UPLOADING : DOWNLOADING, start, end);
    }
    reach(sums, start, end);
    pthread_mutex_unlock(&lock);
}

/* The last row takes whatever finds no other. */
static struct profile_row *row_named(struct profile_row *rows, int count, const struct label *name)
{
    struct profile_row *row = rows, *last = rows + count - 1;
    while (row < last && *row->name.text && strcmp(row->name.text, name->text) != 0)
        row++;
    row->name = row < last ? *name : (struct label){"(others)"};
    return row;
}

static bool lock_for(const struct profiled_call *call)
{
    if (!call->round || process_is_forked())
        return false;
    pthread_mutex_lock(&lock);
    if (call->round == round_number)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

void profile_note_submitted(struct profiled_call *call, const char *routine, const char *type,
                            const struct label *region)
{
    call->bar = region_bar_join();
    if (!profile_is_on())
        return;
    struct label name;
    snprintf(name.text, sizeof name.text, "%s %s", routine, type);
    int64_t now = nanoseconds_now();
    pthread_mutex_lock(&lock);
    call->round = round_number;
    call->rows[0] = row_named(sums->operations, COUNT_OF(sums->operations), &name);
    if (*region->text)
        call->rows[1] = row_named(sums->regions, COUNT_OF(sums->regions), region);
    enter(&sums->all, now);
    reach(sums, now, now);
    pthread_mutex_unlock(&lock);
}

void profile_note_under_way(struct profiled_call *call)
{
    region_bar_note_under_way(call->bar);
    if (call->under_way || !lock_for(call))
        return;
    int64_t now = nanoseconds_now();
    for (int i = 0; i < COUNT_OF(call->rows) && !call->under_way; i++)
        enter(call->rows[i], now);
    call->under_way = true;
    pthread_mutex_unlock(&lock);
}

static void count(struct profile_row *row, double flops, bool failed)
{
    if (!row)
        return;
    row->calls++;
    row->failed += failed;
    row->flops += flops;
}

void profile_note_finished(struct profiled_call *call, double flops, bool failed,
                           const struct failure *cause, struct call_traits traits)
{
    region_bar_leave(call->bar);
    if (!lock_for(call))
        return;
    int64_t now = nanoseconds_now();
    for (int i = 0; i < COUNT_OF(call->rows); i++) {
        count(call->rows[i], flops, failed);
        if (call->under_way)
            leave(call->rows[i], now);
    }
    count(&sums->all, flops, failed);
    leave(&sums->all, now);
    reach(sums, now, now);
    sums->kept_from_gpu += traits.is_kept_from_gpu;
    sums->batches += traits.is_batch;
    sums->with_tile_set += traits.has_tile_set;
    if (cause && cause->status == YOKE_NO_ROUTE && sums->no_route++ == 0)
        snprintf(sums->first_no_route, sizeof sums->first_no_route, "%s: %s", cause->function,
                 cause->reason);
    pthread_mutex_unlock(&lock);
}

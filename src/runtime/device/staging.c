/* The threads that fill and drain the rings, and that flush the caches for unstaged copies. All of
 * them work on one chunk at a time, so that the first chunk is ready early. */
#include "staging.h"

#include "host_copy.h"
#include "runtime/base/base.h"
#include "runtime/base/fork.h"
#include "runtime/base/moving_rate.h"
#include "runtime/base/reserve.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/resources.h"
#include "runtime/machine/threads.h"
#include "runtime/machine/topology.h"
#include "runtime/trace/event.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 256 << 10, LARGE_PIECE_BYTES = 1 << 20, TRIES_BEFORE_NAPPING = 8 };

/* A burst is well within Linux's time slice. The rest after it is REST times as long. */
enum { BURST_NANOSECONDS = 800000 };
static const double REST = 2.25;

struct job {
    struct job *next;
    struct transfer transfer;
    int64_t taken; /* bytes of the packed image */
};

struct line {
    struct job *first, *last;
};

struct piece {
    struct way *way; /* NULL for a flush */
    struct transfer transfer;
    uint32_t chunk;
    int64_t offset, bytes;
    bool is_for_few_cores;
};

struct way {
    struct ring *ring;
    struct line jobs;
    uint32_t chunks_added, chunks_begun;
    int64_t bytes_left[SLOTS]; /* of each chunk begun */
};

static struct staging {
    pthread_mutex_t lock;
    pthread_cond_t job_added, limit_raised, flushes_ended;
    int threads, threads_begun, most_threads, allowed_threads;
    bool can_flush, others_unwoken, yields;
    struct way ways[DIRECTIONS];
    struct line flushes;
    int threads_flushing, threads_ending; /* no flush is added while a thread is ending them */
    char near[PCI_ADDRESS_BYTES];

    struct thread_rate rate; /* of one thread */
} stagings[MAX_GPUS];
static int staging_count;

IN_FORKED_CHILD(forget_stagings)
{
    staging_count = 0;
}

static bool add_job(struct line *line, const struct transfer *transfer)
{
    struct job *job = reserve_malloc(sizeof *job);
    if (!job)
        return false;
    *job = (struct job){.transfer = *transfer};
    *(line->first ? &line->last->next : &line->first) = job;
    line->last = job;
    return true;
}

static void remove_first_job(struct line *line)
{
    struct job *job = line->first;
    line->first = job->next;
    free(job);
}

/* It ends at a multiple of the size, and so within its chunk. */
static struct piece cut_piece(struct line *line, int64_t size)
{
    struct job *job = line->first;
    int64_t remaining = transfer_image_bytes(&job->transfer) - job->taken;
    struct piece piece = {.transfer = job->transfer,
                          .offset = job->taken,
                          .bytes = smaller(remaining, size - job->taken % size)};
    job->taken += piece.bytes;
    if (piece.bytes == remaining)
        remove_first_job(line);
    return piece;
}

static bool take_piece(struct way *way, struct piece *piece)
{
    const struct job *job = way->jobs.first;
    if (!job)
        return false;
    if (job->taken % SLOT_BYTES == 0) {
        if (!has_reached(way->ring->bus_done,
                         count_needed(job->transfer.direction == UP, way->chunks_begun)))
            return false;
        way->bytes_left[way->chunks_begun++ % SLOTS] =
            smaller(transfer_image_bytes(&job->transfer) - job->taken, SLOT_BYTES);
    }
    /* Small pieces let many idle cores share a chunk. Large ones take less of a core's time. */
    const bool is_for_few_cores = cores_are_scarce();
    *piece = cut_piece(&way->jobs, is_for_few_cores && !job->transfer.is_brief ? LARGE_PIECE_BYTES
                                                                               : PIECE_BYTES);
    piece->way = way;
    piece->is_for_few_cores = is_for_few_cores;
    piece->chunk = way->chunks_begun - 1;
    return true;
}

static void copy_stretch(char *host, int64_t packed_at, int64_t bytes, const void *argument)
{
    const struct piece *piece = argument;
    const struct transfer *transfer = &piece->transfer;
    char *staged = ring_slot(piece->way->ring, piece->chunk) + packed_at % SLOT_BYTES;
    /* memcpy leaves a long upload's slots in the shared cache, where the bus reads them faster. A
     * short one would stay in the cores' own caches, so it uses streaming stores. So does one that
     * waits for the cores and not for the bus. */
    if (transfer->direction == DOWN)
        host_copy(host, staged, bytes, transfer->runs > 1 ? transfer->device_pitch : bytes, false);
    else if (transfer->is_brief || piece->is_for_few_cores)
        host_copy(staged, host, bytes, transfer->runs > 1 ? transfer->host_pitch : bytes,
                  !transfer->is_brief && host_gains_by_splitting());
    else
        memcpy(staged, host, bytes);
}

static void flush_stretch(char *host, int64_t packed_at, int64_t bytes, const void *argument)
{
    (void)packed_at, (void)argument;
    host_flush(host, bytes);
}

static void work_through(const struct piece *piece, stretch_visitor *visit)
{
    transfer_visit(&piece->transfer, (struct span){piece->offset, piece->offset + piece->bytes},
                   visit, piece);
    host_copy_fence();
}

static void finish_piece(const struct piece *piece)
{
    struct way *way = piece->way;
    way->bytes_left[piece->chunk % SLOTS] -= piece->bytes;
    while (way->ring->cores_done != way->chunks_begun &&
           way->bytes_left[way->ring->cores_done % SLOTS] == 0)
        way->ring->cores_done++;
}

/* Under the lock, which it lets go meanwhile. */
static void flush_a_piece(struct staging *s)
{
    struct piece piece = cut_piece(&s->flushes, PIECE_BYTES);
    bool wakes_others = s->others_unwoken;
    s->others_unwoken = false;
    s->threads_flushing++;
    pthread_mutex_unlock(&s->lock);
    if (wakes_others)
        pthread_cond_broadcast(&s->job_added);
    work_through(&piece, flush_stretch);
    pthread_mutex_lock(&s->lock);
    if (--s->threads_flushing == 0)
        pthread_cond_broadcast(&s->flushes_ended);
}

/* The bus cannot wake a thread, so its count is polled. */
static void wait_for_bus(int tries)
{
    if (cores_are_scarce())
        nap(smaller(20L * tries, 400));
    else if (tries > TRIES_BEFORE_NAPPING)
        nap(10);
    else
        for (int64_t until = nanoseconds_now() + 3000; nanoseconds_now() < until;)
            spin_pause();
}

/* Linux would switch threads only every few milliseconds, and in mid-piece. For that long the
 * ring would stand still, or else the program's barriers. So a thread gives its core back between
 * pieces. Returns how long it then waited for one. Under the lock, which it lets go meanwhile. */
static int64_t rest_after(struct staging *s, int64_t burst)
{
    const int64_t timer_slack = 100000, length = (int64_t)(REST * (double)burst);
    pthread_mutex_unlock(&s->lock);
    const int64_t due = nanoseconds_now() + length + timer_slack;
    nap(length / 1000);
    const int64_t late = larger(0, nanoseconds_now() - due);
    pthread_mutex_lock(&s->lock);
    return late;
}

/* Under the lock, which it lets go meanwhile. A small call's bytes come from the caches, so they
 * say nothing of the rate. */
static void copy_a_piece(struct staging *s, const struct piece *piece)
{
    static _Thread_local int64_t burst;
    const bool is_timed = !piece->transfer.is_brief;
    pthread_mutex_unlock(&s->lock);
    int64_t start = nanoseconds_now(), cpu_time = is_timed ? thread_nanoseconds() : 0;
    work_through(piece, copy_stretch);
    cpu_time = is_timed ? thread_nanoseconds() - cpu_time : 0;
    int64_t elapsed = nanoseconds_now() - start;
    event_fed(FEED_STAGING, events_are_wanted() ? start : 0, piece->bytes);
    pthread_mutex_lock(&s->lock);
    finish_piece(piece);
    /* While the cores share a batch, few threads stage anyway, so those do not rest. */
    burst = s->yields && s->most_threads == INT_MAX ? burst + cpu_time : 0;
    if (burst >= BURST_NANOSECONDS) {
        elapsed += rest_after(s, burst);
        burst = 0;
    }
    if (is_timed)
        thread_rate_add(&s->rate, piece->bytes, elapsed, cpu_time);
}

static int64_t working_threads(const struct staging *s)
{
    return smaller(s->most_threads, smaller(s->threads, s->allowed_threads));
}

static void *stage(void *argument)
{
    struct staging *s = argument;
    if (*s->near)
        topology_bind_thread_near(s->near);
    int tries = 0;
    pthread_mutex_lock(&s->lock);
    const int number = s->threads_begun++;
    for (;;) {
        struct piece piece;
        while (number >= working_threads(s))
            pthread_cond_wait(&s->limit_raised, &s->lock);
        /* Uploads come first, since kernels wait for them; but downloads must never starve. While
         * the cores compute too, a backlog of results would be left when they end. */
        enum direction first = number == 1 || s->most_threads < INT_MAX ? DOWN : UP;
        if (take_piece(&s->ways[first], &piece) ||
            take_piece(&s->ways[first == UP ? DOWN : UP], &piece)) {
            copy_a_piece(s, &piece);
            tries = 0;
        } else if (s->flushes.first) {
            flush_a_piece(s);
        } else if (s->ways[UP].jobs.first || s->ways[DOWN].jobs.first) {
            pthread_mutex_unlock(&s->lock);
            wait_for_bus(++tries);
            pthread_mutex_lock(&s->lock);
        } else {
            pthread_cond_wait(&s->job_added, &s->lock);
        }
    }
    return NULL;
}

/* A thread that loses its core slows its own copy, and holds up the others in the ring too. So the
 * total is scaled by the share once more. */
struct staging_rates staging_rates(void)
{
    struct staging_rates rates = {0};
    for (struct staging *s = stagings; s < stagings + staging_count; s++) {
        pthread_mutex_lock(&s->lock);
        double each = moving_rate_of(s->rate.by_clock);
        rates.of_a_core = moving_rate_of(s->rate.by_cpu_time);
        rates.share_of_cores = each / rates.of_a_core;
        const double threads = (double)smaller(s->threads, s->allowed_threads);
        rates.of_all += threads * each * rates.share_of_cores;
        rates.of_all_yielding += threads / (1 / each + REST / rates.of_a_core);
        pthread_mutex_unlock(&s->lock);
    }
    return rates;
}

struct staging *staging_start(struct ring rings[DIRECTIONS], int threads, const char *near)
{
    const struct moving_rate guess = MOVING_RATE_FROM(4e9);
    struct staging *s = &stagings[staging_count];
    *s = (struct staging){PTHREAD_MUTEX_INITIALIZER,
                          PTHREAD_COND_INITIALIZER,
                          PTHREAD_COND_INITIALIZER,
                          PTHREAD_COND_INITIALIZER,
                          .most_threads = INT_MAX,
                          .allowed_threads = INT_MAX,
                          .can_flush = host_can_flush(),
                          .threads = threads,
                          .rate = {guess, guess},
                          .ways = {[UP].ring = &rings[UP], [DOWN].ring = &rings[DOWN]}};
    snprintf(s->near, sizeof s->near, "%s", near ? near : "");
    bool any = false;
    for (int i = 0; i < threads; i++)
        any |= thread_start("yoke-staging", stage, s);
    staging_count += any;
    return any ? s : NULL;
}

void staging_limit_threads(int most)
{
    for (struct staging *s = stagings; s < stagings + staging_count; s++) {
        int each = most == INT_MAX ? most : (int)divide_up(most, staging_count);
        pthread_mutex_lock(&s->lock);
        if (each > s->most_threads)
            pthread_cond_broadcast(&s->limit_raised);
        s->most_threads = each;
        pthread_mutex_unlock(&s->lock);
    }
}

void staging_allow_threads(int most)
{
    for (struct staging *s = stagings; s < stagings + staging_count; s++) {
        pthread_mutex_lock(&s->lock);
        s->allowed_threads = (int)divide_up(most, staging_count);
        pthread_cond_broadcast(&s->limit_raised);
        pthread_cond_broadcast(&s->job_added); /* those beyond it must not take a wake-up */
        pthread_mutex_unlock(&s->lock);
    }
}

void staging_yield_to_program(bool yields)
{
    for (struct staging *s = stagings; s < stagings + staging_count; s++) {
        pthread_mutex_lock(&s->lock);
        s->yields = yields;
        pthread_mutex_unlock(&s->lock);
    }
}

bool staging_add(struct staging *s, const struct transfer *transfer, uint32_t *first_chunk)
{
    struct way *way = &s->ways[transfer->direction];
    pthread_mutex_lock(&s->lock);
    bool added = add_job(&way->jobs, transfer);
    *first_chunk = way->chunks_added;
    way->chunks_added +=
        added ? (uint32_t)divide_up(transfer_image_bytes(transfer), SLOT_BYTES) : 0;
    pthread_mutex_unlock(&s->lock);
    pthread_cond_broadcast(&s->job_added);
    return added;
}

/* The caller has copies to queue, so it wakes one thread, and that one the others. */
void staging_flush(struct staging *s, const struct transfer *transfer)
{
    pthread_mutex_lock(&s->lock);
    bool is_first = !s->flushes.first;
    bool added = s->can_flush && s->threads_ending == 0 && add_job(&s->flushes, transfer);
    s->others_unwoken |= added && is_first;
    pthread_mutex_unlock(&s->lock);
    if (added && is_first)
        pthread_cond_signal(&s->job_added);
}

void staging_end_flushes(void)
{
    for (struct staging *s = stagings; s < stagings + staging_count; s++) {
        pthread_mutex_lock(&s->lock);
        while (s->flushes.first)
            remove_first_job(&s->flushes);
        s->threads_ending++;
        while (s->threads_flushing > 0)
            pthread_cond_wait(&s->flushes_ended, &s->lock);
        s->threads_ending--;
        pthread_mutex_unlock(&s->lock);
    }
}

/* StarPU-MPI calls MPI from a thread of its own, so it cannot serve these programs. */
#include "funnel.h"

#include "runtime/base/base.h"
#include "transport.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

/* A reduction goes through the queue as a message to nobody. */
enum { EVERYONE = -1 };

struct funnel {
    struct communicator communicator; /* first, so that it leads back here */
    MPI_Comm ranks;
    int64_t tag_count;

    pthread_mutex_t lock;
    pthread_cond_t has_queued;
    struct message *first_queued, **end_of_queue;

    /* The caller's own: what MPI has been given. */
    struct message **messages;
    MPI_Request *requests;
    int *ended, count, room;
};

/* Matrices may point to one after their call, so they are kept, and used again. */
static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;
static struct communicator *spares;

static void post(struct communicator *communicator, struct message *message)
{
    struct funnel *funnel = (struct funnel *)communicator;
    message->next = NULL;
    pthread_mutex_lock(&funnel->lock);
    *funnel->end_of_queue = message;
    funnel->end_of_queue = &message->next;
    pthread_mutex_unlock(&funnel->lock);
    pthread_cond_signal(&funnel->has_queued);
}

struct reduction {
    struct message message; /* first, so that it leads back here */
    sem_t ended;
};

static void reduction_ended(struct message *message)
{
    sem_post(&((struct reduction *)message)->ended);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI writes them
static void take_largest(struct communicator *communicator, int64_t *values, int count)
{
    struct reduction reduction = {
        .message = {
            .peer = EVERYONE, .data = (char *)values, .rows = count, .ended = reduction_ended}};
    sem_init(&reduction.ended, 0, 0);
    post(communicator, &reduction.message);
    while (sem_wait(&reduction.ended) != 0)
        continue;
    sem_destroy(&reduction.ended);
}

static void end_job(struct communicator *communicator)
{
    MPI_Abort(((struct funnel *)communicator)->ranks, EXIT_FAILURE);
}

static struct funnel *take_spare(int size)
{
    pthread_mutex_lock(&spares_lock);
    struct communicator **place = &spares;
    while (*place && (*place)->size != size)
        place = &(*place)->next;
    struct communicator *found = *place;
    *place = found ? found->next : NULL;
    pthread_mutex_unlock(&spares_lock);
    return (struct funnel *)found;
}

struct communicator *funnel_open(MPI_Comm duplicate)
{
    int size, *last_tag, is_known;
    MPI_Comm_size(duplicate, &size);
    struct funnel *funnel = take_spare(size);
    if (!funnel && (funnel = malloc(sizeof *funnel)))
        *funnel = (struct funnel){
            {.size = size, .post = post, .take_largest = take_largest, .abort = end_job},
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .has_queued = PTHREAD_COND_INITIALIZER,
            .end_of_queue = &funnel->first_queued};
    if (!funnel)
        return NULL;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&last_tag, &is_known);
    MPI_Comm_rank(duplicate, &funnel->communicator.rank);
    funnel->communicator.wraps = 0;
    funnel->ranks = duplicate;
    funnel->tag_count = 1L + *last_tag;
    return &funnel->communicator;
}

void funnel_close(struct communicator *communicator)
{
    pthread_mutex_lock(&spares_lock);
    communicator->next = spares;
    spares = communicator;
    pthread_mutex_unlock(&spares_lock);
}

static void make_room(struct funnel *funnel)
{
    funnel->room = 2 * funnel->room + 256;
    // NOLINTBEGIN(bugprone-suspicious-realloc-usage, bugprone-sizeof-expression): it ends the job
    funnel->messages = realloc(funnel->messages, funnel->room * sizeof *funnel->messages);
    funnel->requests = realloc(funnel->requests, funnel->room * sizeof *funnel->requests);
    funnel->ended = realloc(funnel->ended, funnel->room * sizeof *funnel->ended);
    // NOLINTEND(bugprone-suspicious-realloc-usage, bugprone-sizeof-expression)
    if (funnel->messages && funnel->requests && funnel->ended)
        return;
    fprintf(stderr, "yoke: rank %d has no memory left, and the others cannot go on without it\n",
            funnel->communicator.rank);
    end_job(&funnel->communicator);
    abort();
}

/* A synchronous send waits for its receive. Any other would be buffered there, without bound. */
static void begin(struct funnel *funnel, struct message *message)
{
    if (funnel->count == funnel->room)
        make_room(funnel);
    funnel->messages[funnel->count] = message;
    MPI_Request *request = &funnel->requests[funnel->count++];
    if (message->peer == EVERYONE) {
        MPI_Iallreduce(MPI_IN_PLACE, message->data, (int)message->rows, MPI_INT64_T, MPI_MAX,
                       funnel->ranks, request);
        return;
    }
    const int tag = (int)(message->tag % funnel->tag_count);
    MPI_Datatype block;
    MPI_Type_create_hvector((int)message->cols, (int)(message->rows * message->element_bytes),
                            message->ld * message->element_bytes, MPI_BYTE, &block);
    MPI_Type_commit(&block);
    if (message->is_sent)
        MPI_Issend(message->data, 1, block, message->peer, tag, funnel->ranks, request);
    else
        MPI_Irecv(message->data, 1, block, message->peer, tag, funnel->ranks, request);
    MPI_Type_free(&block);
}

/* Waits up to that long for any. False if there were none. */
static bool begin_queued(struct funnel *funnel, int64_t nanoseconds)
{
    const int64_t until = nanoseconds_now() + nanoseconds;
    pthread_mutex_lock(&funnel->lock);
    if (!funnel->first_queued && nanoseconds > 0)
        pthread_cond_clockwait(&funnel->has_queued, &funnel->lock, CLOCK_MONOTONIC,
                               &(struct timespec){until / 1000000000, until % 1000000000});
    struct message *const first = funnel->first_queued;
    funnel->first_queued = NULL;
    funnel->end_of_queue = &funnel->first_queued;
    pthread_mutex_unlock(&funnel->lock);
    for (struct message *message = first; message; message = message->next)
        begin(funnel, message);
    return first;
}

static bool end_any(struct funnel *funnel)
{
    int ended = 0, kept = 0;
    if (funnel->count > 0)
        MPI_Testsome(funnel->count, funnel->requests, &ended, funnel->ended, MPI_STATUSES_IGNORE);
    if (ended <= 0)
        return false;
    for (int i = 0; i < funnel->count; i++) {
        if (funnel->requests[i] == MPI_REQUEST_NULL) {
            funnel->messages[i]->ended(funnel->messages[i]);
            continue;
        }
        funnel->messages[kept] = funnel->messages[i];
        funnel->requests[kept++] = funnel->requests[i];
    }
    funnel->count = kept;
    return true;
}

/* It shares a core with a worker, so it rests, for longer the longer nothing has happened. But MPI
 * moves a large block in fragments, for which both ends must keep polling. It does not say when it
 * is at that, except by taking longer. */
void funnel_serve(struct communicator *communicator)
{
    enum { IDLE_POLL = 2000, EACH_REQUEST = 10 }; /* nanoseconds */
    struct funnel *funnel = (struct funnel *)communicator;
    int64_t last_activity = nanoseconds_now(), pause = 0;
    while (communicator->unfinished > 0) {
        const bool has_begun = begin_queued(funnel, pause);
        const int64_t before = nanoseconds_now();
        const bool has_ended = end_any(funnel);
        const int64_t now = nanoseconds_now();
        if (has_begun || has_ended || now - before > IDLE_POLL + EACH_REQUEST * funnel->count)
            last_activity = now;
        pause = last_activity == now ? 0 : polling_pause_after(now - last_activity);
    }
}

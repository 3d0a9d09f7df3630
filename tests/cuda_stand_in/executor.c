/* The thread that runs all streams' work. It picks among the streams that are ready at random, so
 * that a missing dependency can show. */
#include "parts.h"

#include <fenv.h>
#include <signal.h>
#include <time.h>

cudaStream_t all_streams;
_Thread_local int running_on;
_Thread_local const char *running_for;

static pthread_cond_t more_to_do = PTHREAD_COND_INITIALIZER, progress = PTHREAD_COND_INITIALIZER;
static bool is_started, is_paused;

static void wait_briefly(pthread_cond_t *condition)
{
    enum { NANOSECONDS = 100000, SECOND = 1000000000 };
    int64_t end = nanoseconds_now() + NANOSECONDS;
    pthread_cond_clockwait(condition, &lock, CLOCK_MONOTONIC,
                           &(struct timespec){end / SECOND, end % SECOND});
}

static bool is_reached(struct point point)
{
    return !point.stream || point.stream->done >= point.jobs;
}

void wait_until(struct point point)
{
    while (!is_reached(point))
        pthread_cond_wait(&progress, &lock);
}

/* A caller that spins would take the core that the work needs. */
bool poll_for(struct point point)
{
    if (!is_reached(point))
        wait_briefly(&progress);
    return is_reached(point);
}

static void start_thread(void *(*function)(void *), void *argument)
{
    sigset_t all, previous;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) != 0)
        die("no thread can be started");
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_setname_np(thread, "cuda stand-in");
    pthread_detach(thread);
}

static void run_first(cudaStream_t stream)
{
    struct job *job = stream->first;
    running_on = stream->device;
    running_for = job->function;
    devices[running_on].has_computed |=
        job->function && strncmp(job->function, "cublas", strlen("cublas")) == 0;
    if (job->run) {
        pthread_mutex_unlock(&lock);
        job->run(job->data);
        pthread_mutex_lock(&lock);
    }
    stream->first = job->next;
    stream->done++;
    free(job->data);
    free(job);
    pthread_cond_broadcast(&progress);
}

static void *run_host_function(void *argument)
{
    LOCKED;
    cudaStream_t stream = argument;
    run_first(stream);
    stream->in_host_function = false;
    pthread_cond_signal(&more_to_do);
    return NULL;
}

static cudaStream_t pick(bool *must_poll)
{
    static unsigned seed;
    cudaStream_t picked = NULL;
    int ready = 0;
    for (cudaStream_t stream = all_streams; stream && !is_paused; stream = stream->next) {
        const struct job *job = stream->first;
        if (!job || stream->in_host_function || !is_reached(job->after))
            continue;
        if (job->counter && (int32_t)(*job->counter - job->count) < 0)
            *must_poll = true;
        else if (rand_r(&seed) % ++ready == 0)
            picked = stream;
    }
    return picked;
}

__attribute__((noreturn)) static void *execute(void *unused)
{
    (void)unused;
    fesetenv(FE_DFL_ENV);
    pthread_mutex_lock(&lock);
    for (;;) {
        bool must_poll = false;
        cudaStream_t stream = pick(&must_poll);
        if (stream && stream->first->may_block) {
            stream->in_host_function = true;
            start_thread(run_host_function, stream);
        } else if (stream) {
            run_first(stream);
        } else if (must_poll) {
            wait_briefly(&more_to_do);
        } else {
            pthread_cond_wait(&more_to_do, &lock);
        }
    }
}

void executor_add(cudaStream_t stream, struct job job)
{
    if (!is_started)
        start_thread(execute, NULL);
    is_started = true;
    struct job *added = copy_of(&job, sizeof job);
    *(stream->first ? &stream->last->next : &stream->first) = added;
    stream->last = added;
    stream->queued++;
    pthread_cond_signal(&more_to_do);
}

void executor_pause(bool paused)
{
    is_paused = paused;
    pthread_cond_signal(&more_to_do);
}

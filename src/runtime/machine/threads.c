/* Starts threads as a guest in the program should. */
#include "threads.h"

#include "runtime/base/fork.h"
#include "topology.h"

#include <errno.h>
#include <fenv.h>
#include <glob.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Thread_local bool belongs_to_engine;

/* Each thread counts itself once it has begun, and until just before it ends. */
static atomic_long threads_begun, threads_ended;

IN_FORKED_CHILD(forget_threads)
{
    belongs_to_engine = false;
    threads_begun = threads_ended = 0;
}

bool is_engine_thread(void)
{
    return belongs_to_engine;
}

bool has_drivers_name(void)
{
    char name[16] = "";
    return prctl(PR_GET_NAME, name) == 0 && strcmp(name, DRIVER_THREAD) == 0;
}

static void count_end(void *unused)
{
    (void)unused;
    threads_ended++;
}

static void *begin(void *handed_over)
{
    struct thread_work work = *(struct thread_work *)handed_over;
    free(handed_over);
    belongs_to_engine = true;
    if (work.name || has_drivers_name()) /* or it would be counted twice */
        pthread_setname_np(pthread_self(), work.name ? work.name : "yoke-library");
    threads_begun++;
    if (work.name) {
        fesetenv(FE_DFL_ENV); /* not the rounding or the traps of whoever called first */
        topology_unbind_thread();
    }
    if (work.prologue)
        work.prologue();
    void *result;
    pthread_cleanup_push(count_end, NULL);
    result = work.body(work.argument);
    pthread_cleanup_pop(true);
    return result;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* The user's tasks get the stack that ulimit -s asks for, unless addresses are scarce. */
static int create_with_stack(__typeof__(pthread_create) *create, pthread_t *thread,
                             void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    size_t usual = 0;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    pthread_attr_getstacksize(&attributes, &usual);
    if (usual <= LEAST_STACK_BYTES || is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA) ||
        create(thread, &attributes, body, argument) != 0) {
        pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);
        error = create(thread, &attributes, body, argument);
    }
    pthread_attr_destroy(&attributes);
    return error;
}

int thread_create(__typeof__(pthread_create) *create, pthread_t *thread,
                  const pthread_attr_t *attributes, struct thread_work work)
{
    struct thread_work *handed_over = malloc(sizeof *handed_over);
    if (!handed_over)
        return EAGAIN;
    *handed_over = work;
    int error = attributes ? create(thread, attributes, begin, handed_over)
                           : create_with_stack(create, thread, begin, handed_over);
    if (error)
        free(handed_over);
    return error;
}

/* Faults stay deliverable, so that debuggers and sanitizers still see them. */
static sigset_t block_signals(void)
{
    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    return previous;
}

static bool start(pthread_t *thread, const char *name, void *(*body)(void *), void *argument)
{
    sigset_t previous = block_signals();
    int error = thread_create(pthread_create, thread, NULL,
                              (struct thread_work){.body = body, argument, name});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return !error;
}

bool thread_start(const char *name, void *(*body)(void *), void *argument)
{
    pthread_t thread;
    return start(&thread, name, body, argument) && pthread_detach(thread) == 0;
}

void thread_run(const char *name, void *(*body)(void *), void *argument)
{
    pthread_t thread;
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    if (start(&thread, name, body, argument))
        pthread_join(thread, NULL);
    else
        body(argument);
    pthread_setcancelstate(cancellable, NULL);
}

int thread_lend(int (*body)(void))
{
    const bool belonged = belongs_to_engine;
    sigset_t previous = block_signals();
    belongs_to_engine = true;
    int result = body();
    belongs_to_engine = belonged;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return result;
}

/* As in sched_setattr(2), which glibc lacks. Before Linux 6.12 the slice is ignored. */
void thread_ask_for_short_turns(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice, deadline, period;
    } attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.slice = 500000; /* nanoseconds */
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static long driver_threads(void)
{
    glob_t names = {0};
    long count = 0;
    glob("/proc/self/task/*/comm", GLOB_NOSORT, NULL, &names);
    for (size_t i = 0; i < names.gl_pathc; i++) {
        char name[32];
        FILE *file = fopen(names.gl_pathv[i], "re");
        count += file && fgets(name, sizeof name, file) && strcmp(name, DRIVER_THREAD "\n") == 0;
        if (file)
            fclose(file);
    }
    globfree(&names);
    return count;
}

/* The main thread stays on as a zombie. */
bool only_engine_threads_remain(void)
{
    const long begun = threads_begun;
    char line[128], state = 0;
    long threads = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status))
        if (sscanf(line, "State: %c", &state) != 1 &&
            strncmp(line, "Threads:", strlen("Threads:")) == 0)
            threads = strtol(line + strlen("Threads:"), NULL, 10);
    if (status)
        fclose(status);
    return state == 'Z' && threads - 1 - driver_threads() == begun - threads_ended;
}

static void *pass_lock(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

static int try_threads(int wanted, size_t bytes_each, pthread_mutex_t *lock)
{
    pthread_t thread;
    void *memory =
        wanted ? mmap(NULL, bytes_each, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
               : MAP_FAILED;
    bool started =
        memory != MAP_FAILED && create_with_stack(pthread_create, &thread, pass_lock, lock) == 0;
    int count = started ? 1 + try_threads(wanted - 1, bytes_each, lock) : 0;
    if (started)
        pthread_join(thread, NULL);
    else
        pthread_mutex_unlock(lock); /* all that could start are there at once */
    if (memory != MAP_FAILED)
        munmap(memory, bytes_each);
    return count;
}

int threads_available(int wanted, size_t bytes_each)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    return try_threads(wanted, bytes_each, &lock);
}

/* Binds the workers to their cores, or lets them go. Workers that keep to their cores are about a
 * tenth faster. But one that shares its core with a busy thread stalls for milliseconds while
 * others idle, so they are let go while the program computes. */
#include "binding.h"

#include "resources.h"
#include "runtime/base/base.h"
#include "topology.h"

#include <dirent.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUSY_AFTER = 1000000,  /* nanoseconds in which the program neither waits nor submits */
    LOOSE_FOR = 100000000, /* which outlasts the short waits between its own steps */
};

static atomic_int waiters;
static _Atomic int64_t last_seen, loose_until;
static _Thread_local bool is_bound;

void binding_note_caller(int change_in_waiters)
{
    last_seen = nanoseconds_now();
    waiters += change_in_waiters;
}

bool binding_program_computes(void)
{
    return waiters == 0 && nanoseconds_now() - last_seen > BUSY_AFTER;
}

struct thread_status {
    char name[16], state;
};

/* Zeros if it cannot be read. */
static struct thread_status status_of(long thread)
{
    char path[64];
    struct thread_status status = {0};
    snprintf(path, sizeof path, "/proc/self/task/%ld/stat", thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return status;
    if (fscanf(file, "%*s (%15[^)]) %c", status.name, &status.state) != 2)
        status.state = 0;
    fclose(file);
    return status;
}

/* The engine and StarPU name their threads. The program's mostly inherit its own name, which may
 * look the same. */
static bool is_programs(const char *name, const char *program)
{
    return strcmp(name, program) == 0 ||
           !(strstr(name, "yoke-") == name || strstr(name, "CPU ") == name ||
             strstr(name, "CUDA ") == name);
}

/* A program that awaits a callback seems to compute too, so its running threads are counted. */
bool binding_program_fills_cores(int64_t patience)
{
    for (const int64_t start = nanoseconds_now();
         waiters == 0 && nanoseconds_now() - start < smaller(patience, 2L * BUSY_AFTER);)
        nap(100);
    DIR *threads = binding_program_computes() ? opendir("/proc/self/task") : NULL;
    if (!threads)
        return false;
    int running = 0;
    const struct thread_status program = status_of(getpid());
    for (const struct dirent *each; (each = readdir(threads));) {
        const struct thread_status thread = status_of(strtol(each->d_name, NULL, 10));
        running += thread.state == 'R' && is_programs(thread.name, program.name);
    }
    closedir(threads);
    return 2 * running >= allowed_threads();
}

void binding_loosen(void)
{
    topology_unbind_thread();
    is_bound = false;
}

void binding_follow_program(int index)
{
    int64_t now = nanoseconds_now();
    if (binding_program_computes() && loose_until - now < LOOSE_FOR / 2)
        loose_until = now + LOOSE_FOR;
    /* Under a limit, every process would crowd onto the first cores. */
    bool should_be_bound = now >= loose_until && allowed_workers() == resources.cpu_workers;
    if (should_be_bound == is_bound)
        return;
    if (should_be_bound)
        topology_bind_thread(index);
    else
        topology_unbind_thread();
    is_bound = should_be_bound;
}

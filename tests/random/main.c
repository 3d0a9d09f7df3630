/* Random programs against a serial model: see docs/building.md. */
#include "execute.h"
#include "faults.h"

#include "../support/cost_support.h"

#include <dirent.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: programs [--both | --gpu | --locked] [--only-cuda] [--without-dependency TASK] MODE "
    "FIRST_SEED COUNT\n"
    "  run      that many programs, three at a time\n"
    "  print    list them; print-short lists those of faults and start\n"
    "  twice    run each twice, and compare the bits\n"
    "  faults   run short ones, with each request for memory and each kernel failing in turn\n"
    "  start    likewise for the requests of a process's first program\n"
    "  routines likewise for a call of each routine; the seeds are places in their table\n"
    "  soak     run for COUNT seconds, and watch memory, threads and file descriptors\n";

static _Atomic uint64_t next_seed;
static uint64_t end_seed;
static atomic_long mismatches;
static void (*bias_the_costs)(void); /* starts the engine */

static struct report checked(struct report report)
{
    if (*report.mismatch && ++mismatches <= 20)
        puts(report.mismatch);
    return report;
}

static void *run_in_turn(void *twice)
{
    for (uint64_t seed; (seed = next_seed++) < end_seed && mismatches < 20;) {
        struct program *program = program_new(seed, false);
        for (int i = 0; twice && i < program->step_count;
             i++) /* when a change takes effect depends on timing */
            program->steps[i].tile = seed % 2 ? program->steps[0].tile : 0;
        uint64_t bits = checked(execute(program, false)).bits;
        if (twice && checked(execute(program, false)).bits != bits && ++mismatches)
            printf("seed %" PRIu64 ": two runs gave different bits\n", seed);
        program_free(program);
    }
    return NULL;
}

/* Each thread keeps an OpenBLAS buffer, so these are reused for the whole run. */
static pthread_t threads[3];

static void start_threads(bool twice)
{
    for (int i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, run_in_turn, twice ? threads : NULL);
}

static void join_threads(void)
{
    for (int i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void run_under_faults(void)
{
    long faults = 0, reported = 0;
    yoke_gpu_count();
    for (uint64_t seed = next_seed; seed < end_seed && mismatches < 20; seed++) {
        struct program *program = program_new(seed, true);
        faults_forget();
        for (bool struck = true; struck; faults += struck) {
            faults_begin(faults % 3 == 0);
            reported += checked(execute(program, true)).faults_reported > 0;
            struck = faults_end();
        }
        checked(execute(program, false));
        program_free(program);
    }
    printf("%ld faults at %d sites, of which %ld failed an operation\n", faults,
           faults_site_count(), reported);
    mismatches += reported == 0;
}

enum { REQUESTS_TO_START = 60, NEVER_MADE = 3 };

/* In a new process. Returns its exit status. */
static int start_with_fault_at(int request, struct program *program)
{
    mismatches = 0;
    faults_begin_at(request);
    if (bias_the_costs && yoke_gpu_count() > 0)
        bias_the_costs();
    checked(execute(program, true));
    bool struck = faults_end();
    checked(execute(program, false));
    program_free(program);
    return mismatches > 0 ? 1 : struck ? 0 : NEVER_MADE;
}

static void start_under_faults(void)
{
    long faults = 0;
    for (uint64_t seed = next_seed; seed < end_seed; seed++) {
        struct program *program = program_new(seed, true);
        for (int request = 1, status = -1; request <= REQUESTS_TO_START; request++, faults++) {
            fflush(stdout);
            if (fork() == 0)
                exit(start_with_fault_at(request, program));
            if (wait(&status) > 0 && status == W_EXITCODE(NEVER_MADE, 0))
                break;
            if (status != 0)
                printf("request %d: the process ended with status %#x\n", request, status);
            mismatches += status != 0;
        }
        program_free(program);
    }
    printf("%ld faults, each in a process of its own\n", faults);
    mismatches += faults == 0;
}

static long entries_in(const char *path)
{
    long count = -2;
    DIR *folder = opendir(path);
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

struct footprint {
    long kib, threads, files;
};

static struct footprint footprint_now(void)
{
    long pages = 0;
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && fgets(line, sizeof line, file))
        pages = strtol(strchr(line, ' '), NULL, 10);
    if (file)
        fclose(file);
    return (struct footprint){pages * (sysconf(_SC_PAGESIZE) / KIB), entries_in("/proc/self/task"),
                              entries_in("/proc/self/fd")};
}

/* The smallest footprint over that time: memory in flight comes and goes, but a leak stays. */
static struct footprint least_footprint(double seconds)
{
    struct footprint least = footprint_now();
    for (int64_t end = nanoseconds_now() + (int64_t)(1e9 * seconds); nanoseconds_now() < end;) {
        nap(20000);
        struct footprint now = footprint_now();
        least = (struct footprint){smaller(least.kib, now.kib), smaller(least.threads, now.threads),
                                   smaller(least.files, now.files)};
    }
    return least;
}

static void soak(double seconds)
{
    enum { PERIODS = 10, WARM = 3 };
    struct footprint seen[PERIODS];
    uint64_t first = next_seed;
    end_seed = UINT64_MAX / 2;
    start_threads(false);
    for (int i = 0; i < PERIODS; i++) {
        seen[i] = least_footprint(seconds / PERIODS);
        printf("%6.0f s  %8" PRIu64 " programs  %7ld KiB  %3ld threads  %3ld files\n",
               seconds * (i + 1) / PERIODS, next_seed - first, seen[i].kib, seen[i].threads,
               seen[i].files);
    }
    next_seed = end_seed;
    join_threads();
    struct footprint warm = seen[WARM], last = seen[PERIODS - 1];
    if (last.kib > warm.kib + warm.kib / 5 || last.threads > warm.threads + 2 ||
        last.files > warm.files) {
        puts("it grew");
        mismatches++;
    }
}

static bool run_mode(const char *mode, uint64_t count)
{
    end_seed = next_seed + count;
    if (bias_the_costs && strcmp(mode, "start") != 0)
        bias_the_costs();
    if (strcmp(mode, "run") == 0 || strcmp(mode, "twice") == 0) {
        start_threads(strcmp(mode, "twice") == 0);
        join_threads();
    } else if (strcmp(mode, "print") == 0 || strcmp(mode, "print-short") == 0) {
        for (uint64_t seed = next_seed; seed < end_seed; seed++) {
            struct program *program = program_new(seed, strcmp(mode, "print") != 0);
            program_print(program);
            program_free(program);
        }
    } else if (strcmp(mode, "faults") == 0) {
        run_under_faults();
    } else if (strcmp(mode, "start") == 0) {
        start_under_faults();
    } else if (strcmp(mode, "routines") == 0) {
        mismatches += each_routine_under_faults((int)next_seed, (int)end_seed);
    } else if (strcmp(mode, "soak") == 0) {
        soak((double)count);
    } else {
        return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    setenv("XDG_CACHE_HOME", "/proc/none", 1); /* or a tune cache would change the routes */
    bool understood = argc >= 4;
    for (int i = 1; i < argc - 3 && understood; i++)
        if (strcmp(argv[i], "--both") == 0)
            bias_the_costs = level_the_devices;
        else if (strcmp(argv[i], "--gpu") == 0)
            bias_the_costs = favour_the_gpus;
        else if (strcmp(argv[i], "--locked") == 0)
            bias_the_costs = lock_in_place;
        else if (strcmp(argv[i], "--only-cuda") == 0)
            faults_only_in_cuda();
        else if (strcmp(argv[i], "--without-dependency") == 0)
            faults_drop_dependency(argv[++i]);
        else
            understood = false;
    next_seed = understood ? strtoull(argv[argc - 2], NULL, 10) : 0;
    if (!understood || !run_mode(argv[argc - 3], strtoull(argv[argc - 1], NULL, 10))) {
        fputs(usage, stderr);
        return 2;
    }
    printf("%ld mismatches; %.0f tasks on the cores, %.0f on GPUs; %.0f bytes locked\n", mismatches,
           yoke_counter("cpu_tasks"), yoke_counter("gpu_tasks"), yoke_counter("locked_bytes"));
    return mismatches > 0;
}

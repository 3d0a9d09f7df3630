/* yoke bench first-call: what Yoke's first call costs beyond a later one, against the same for a
 * bare CUDA program. Each sample is a fresh process, which writes its extra time to a pipe. */
#include "bench.h"

#include "runtime/base/base.h"
#include "runtime/base/parse.h"

#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum program { WITH_YOKE, BARE, PROGRAMS };
static const char *const program_names[] = {"yoke", "cuda", NULL};

/* Unlike the usual runners' times, these include wraps, contexts, handles and allocations. */
static const char *run_whole(runner *go, struct run *run)
{
    double start = seconds_now();
    const char *error = go(run);
    run->seconds = seconds_now() - start;
    return error;
}

static const char *run_with_yoke(struct run *run)
{
    return run_whole(run_on_gpu, run);
}

static const char *run_bare(struct run *run)
{
#ifdef YOKE_WITH_CUDA
    return run_whole(run_copy_compute_copy, run);
#else
    (void)run;
    return "first-call needs a build of Yoke with CUDA";
#endif
}

int first_call_sample(int argc, char **argv)
{
    int64_t program, order;
    if (argc != 3 || !parse_choice(argv[1], program_names, &program) ||
        !parse_count(argv[2], &order))
        return complain("this is run by yoke bench first-call");
    double seconds[3];
    const char *error = time_auxiliary(
        GEMM, order, YOKE, program == BARE ? run_bare : run_with_yoke, COUNT_OF(seconds), seconds);
    if (error)
        return complain("%s", error);
    return printf("%.9f\n", seconds[0] - fmin(seconds[1], seconds[2])) < 0;
}

static bool sample(enum program program, int64_t order, double *extra)
{
    char text[32] = "", order_text[32];
    snprintf(order_text, sizeof order_text, "%lld", (long long)order);
    char *words[] = {"yoke-measure", "first-call-sample", (char *)program_names[program],
                     order_text, NULL};
    int ends[2], status;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    bool good = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
                posix_spawn(&child, "/proc/self/exe", &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    good = good && waitpid(child, &status, 0) == child && status == 0 &&
           read(ends[0], text, sizeof text - 1) > 0;
    close(ends[0]);
    char *end;
    *extra = strtod(text, &end);
    return good && *end == '\n';
}

int first_call(const struct options *options)
{
    static double samples[PROGRAMS][MAX_REPEATS];
    const int count = options->repeats;
    for (int i = 0; i < count; i++)
        for (enum program program = 0; program < PROGRAMS; program++)
            if (!sample(program, options->job.n, &samples[program][i]))
                return complain("first-call: the process for %s failed", program_names[program]);
    double yoke = median_of(samples[WITH_YOKE], count), bare = median_of(samples[BARE], count);
    if (!options->json)
        return printf("the first gemm of order %d on the GPU, less a later one: the median of %d, "
                      "verified; cores: %d\n"
                      "  yoke        %7.3f s, from %.3f to %.3f\n"
                      "  bare CUDA   %7.3f s, from %.3f to %.3f\n"
                      "  difference  %7.3f s\n",
                      (int)options->job.n, count, core_count(), yoke, samples[WITH_YOKE][0],
                      samples[WITH_YOKE][count - 1], bare, samples[BARE][0],
                      samples[BARE][count - 1], yoke - bare) < 0;
    json_t *all = json_pack("{s:i, s:f, s:f, s:f}", "cores", core_count(), "yoke_extra_seconds",
                            yoke, "cuda_extra_seconds", bare, "difference_seconds", yoke - bare);
    return write_json(all) ? EXIT_SUCCESS : complain("the results could not be written");
}

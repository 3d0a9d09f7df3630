/* yoke bench list: many jobs in one process, which spares each the start of CUDA and its libraries.
 */
#include "bench.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 32 };

/* The fastest baseline that starts and ends in host memory, as Yoke does. */
static enum contender best_rival(const struct results *results)
{
    enum contender best = YOKE;
    for (enum contender who = COPY_COMPUTE_COPY; who <= LOOP; who++)
        if (results->of[who].ran &&
            (best == YOKE || results->of[who].seconds < results->of[best].seconds))
            best = who;
    return best;
}

static void print_ratio(const struct results *results, enum contender who)
{
    if (who != YOKE && results->of[who].ran)
        printf("  %5.2f x %s", results->of[who].seconds / results->of[YOKE].seconds,
               contender_names[who]);
}

static bool print_line(const struct options *options, const struct results *results)
{
    const struct job *job = &options->job;
    char shape[64];
    snprintf(shape, sizeof shape, "%lldx%lldx%lld", (long long)job->m, (long long)job->n,
             (long long)job->k);
    printf("%-6s %-4s %-11s %s %-18s %3d cores %9.3f ms %9.3f CPU ms %7.3f TF/s %3.0f%% GPU",
           job_names[job->routine], type_names[job->type - YOKE_F32], memory_names[options->memory],
           options->row_major ? "row" : "col", shape, core_count(), 1e3 * results->of[YOKE].seconds,
           1e3 * results->of[YOKE].cpu_seconds, job->flops / results->of[YOKE].seconds / 1e12,
           100 * results->gpu_share);
    print_ratio(results, best_rival(results));
    for (enum contender who = CORES_ALONE; who <= RESIDENT; who++)
        print_ratio(results, who);
    if (options->beside_loop)
        printf("  beside the loop %.0f%%, the loop %.0f%%", 100 * kept_by_yoke(results),
               100 * kept_by_loop(results));
    return putchar('\n') != EOF;
}

static int run_line(char *line)
{
    char *words[MAX_WORDS + 1] = {"bench"}, *rest;
    int count = 1;
    line[strcspn(line, "#")] = '\0';
    for (char *word = strtok_r(line, " \t\r\n", &rest); word;
         word = strtok_r(NULL, " \t\r\n", &rest)) {
        if (count == MAX_WORDS)
            return complain("a job has at most %d words", MAX_WORDS - 1);
        words[count++] = word;
    }
    if (count == 1)
        return EXIT_SUCCESS;
    struct options options;
    optind = 0; /* getopt starts afresh */
    int status = parse_options(count, words, &options);
    if (status >= 0)
        return status;
    if (options.command != ONE_JOB || options.slow_gpu > 0)
        return complain("a list takes neither sweep, small-chain, first-call, cg, resident-chain "
                        "nor --slow-gpu");
    return bench_job(&options, options.json ? print_json : print_line);
}

int bench_list(void)
{
    char *line = NULL;
    size_t room = 0;
    int status = EXIT_SUCCESS;
    for (long number = 1; getline(&line, &room, stdin) >= 0; number++) {
        if (run_line(line) != EXIT_SUCCESS)
            status = complain("line %ld of the list failed", number);
        if (fflush(stdout) != 0)
            status = complain("the results could not be written");
    }
    free(line);
    return ferror(stdin) ? complain("the list could not be read") : status;
}

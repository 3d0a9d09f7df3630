/* Finds the other ranks on this node. Each launcher has its own variables for a rank's number on
 * its node. */
#include "local_ranks.h"

#include "runtime/base/base.h"
#include "runtime/base/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 1 << 16 };

/* Slurm is last, since the others may run under it. */
static const struct launcher {
    const char *rank_in_job, *rank, *count;
    const char *node; /* then the count is a list, for all nodes */
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", .count = "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK", .count = "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "MPI_LOCALRANKID", .count = "MPI_LOCALNRANKS"},
    {"PALS_RANKID", "PALS_LOCAL_RANKID", .count = "PALS_LOCAL_SIZE"},
    {"SLURM_PROCID", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_NODEID"},
};

static long number_in(const char *variable)
{
    const char *text = environment_get(variable);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return text && end > text && !*end ? number : -1;
}

/* In a list such as 4(x2),3. */
static long count_for_node(const char *list, long node)
{
    for (char *end; list && node >= 0; list = *end == ',' ? end + 1 : NULL) {
        long count = strtol(list, &end, 10), nodes = 1;
        if (strncmp(end, "(x", 2) == 0) {
            nodes = larger(1, strtol(end + 2, &end, 10));
            end += *end == ')';
        }
        if (node < nodes)
            return count;
        node -= nodes;
    }
    return -1;
}

/* The rest of the first record that begins with the prefix, as a number; or -1. */
static long find_in_process(pid_t process, const char *file_name, int separator, const char *prefix)
{
    char path[64], *record = NULL;
    size_t capacity = 0;
    long number = -1;
    snprintf(path, sizeof path, "/proc/%d/%s", process, file_name);
    FILE *file = fopen(path, "re");
    while (file && number < 0 && getdelim(&record, &capacity, separator, file) > 0)
        if (strncmp(record, prefix, strlen(prefix)) == 0)
            number = strtol(record + strlen(prefix), NULL, 10);
    free(record);
    if (file)
        fclose(file);
    return number;
}

/* A script between it and this process has the variable too. */
static pid_t launcher_of(const char *variable)
{
    char prefix[64];
    snprintf(prefix, sizeof prefix, "%s=", variable);
    pid_t process = getppid();
    while (process > 0 && find_in_process(process, "environ", '\0', prefix) >= 0)
        process = (pid_t)find_in_process(process, "status", '\n', "PPid:");
    return (pid_t)larger(0, process);
}

struct local_ranks local_ranks_find(void)
{
    for (const struct launcher *each = launchers; each < launchers + COUNT_OF(launchers); each++) {
        long rank = number_in(each->rank);
        long count = each->node
                         ? count_for_node(environment_get(each->count), number_in(each->node))
                         : number_in(each->count);
        if (rank >= 0 && rank < count && count <= MOST_RANKS)
            return (struct local_ranks){(int)rank, (int)count, launcher_of(each->rank)};
    }
    return (struct local_ranks){.count = 1};
}

long local_ranks_rank_in_job(void)
{
    long rank = -1;
    for (int i = 0; i < COUNT_OF(launchers) && rank < 0; i++)
        rank = number_in(launchers[i].rank_in_job);
    return larger(0, rank);
}

struct span local_ranks_part(struct local_ranks ranks, int things)
{
    int64_t first = (int64_t)ranks.rank * things / ranks.count;
    return (struct span){first, larger(first + 1, (ranks.rank + 1L) * things / ranks.count)};
}

int local_ranks_sharing(struct local_ranks ranks, int things)
{
    if (things == 0 || things >= ranks.count)
        return 1;
    int64_t thing = local_ranks_part(ranks, things).first;
    return (int)(divide_up((thing + 1) * ranks.count, things) -
                 divide_up(thing * ranks.count, things));
}

/* Finds the other ranks on this node. Each launcher has its own variables for a rank's number on
 * its node. */
#include "local_ranks.h"

#include "runtime/base/base.h"
#include "runtime/base/environment.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 1 << 16, MOST_APART = 63 };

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

static long as_number(const char *text)
{
    return strtol(text, NULL, 10);
}

/* A bit for each number in a list such as 2,3. Large numbers share bits; -1 if it is no list. */
static long as_set(const char *list)
{
    long set = 0;
    for (char *end; list; list = *end == ',' ? end + 1 : NULL) {
        set |= 1L << strtoul(list, &end, 10) % MOST_APART;
        if (end == list || (*end && *end != ','))
            return -1;
    }
    return set;
}

/* The rest of the first record that begins with the prefix, parsed; or -1. */
static long find_in_process(pid_t process, const char *file_name, int separator, const char *prefix,
                            long (*parse)(const char *text))
{
    char path[64], *record = NULL;
    size_t capacity = 0;
    long number = -1;
    snprintf(path, sizeof path, "/proc/%d/%s", process, file_name);
    FILE *file = fopen(path, "re");
    while (file && number < 0 && getdelim(&record, &capacity, separator, file) > 0)
        if (strncmp(record, prefix, strlen(prefix)) == 0)
            number = parse(record + strlen(prefix));
    free(record);
    if (file)
        fclose(file);
    return number;
}

static long variable_of(pid_t process, const char *variable, long (*parse)(const char *text))
{
    char prefix[64];
    snprintf(prefix, sizeof prefix, "%s=", variable);
    return find_in_process(process, "environ", '\0', prefix, parse);
}

/* A script between it and this process has the variable too. */
static pid_t launcher_of(const char *variable)
{
    pid_t process = getppid();
    while (process > 0 && variable_of(process, variable, as_number) >= 0)
        process = (pid_t)find_in_process(process, "status", '\n', "PPid:", as_number);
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
            return (struct local_ranks){(int)rank, (int)count, launcher_of(each->rank),
                                        .are_slurms = each->node != NULL};
    }
    return (struct local_ranks){.count = 1};
}

/* srun does not export its --gpus-per-task or --gpu-bind, and under cgroups every task's GPU is
 * number 0. But SLURM_STEP_GPUS has a task's GPUs by the node's own numbers, so this compares the
 * ranks' lists. A rank that cannot be found may have any GPU. */
int local_ranks_own_gpus(struct local_ranks ranks)
{
    const long mine = as_set(environment_get("SLURM_STEP_GPUS")), job = number_in("SLURM_JOB_ID"),
               step = number_in("SLURM_STEP_ID");
    if (!ranks.are_slurms || ranks.count == 1 || ranks.count > MOST_APART || mine <= 0 || job < 0)
        return 0;
    uint64_t apart = 0;
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const pid_t process = (pid_t)as_number(entry->d_name);
        if (variable_of(process, "SLURM_JOB_ID", as_number) != job ||
            variable_of(process, "SLURM_STEP_ID", as_number) != step)
            continue;
        const long rank = variable_of(process, "SLURM_LOCALID", as_number);
        if (rank >= 0 && rank < ranks.count && rank != ranks.rank &&
            !(variable_of(process, "SLURM_STEP_GPUS", as_set) & mine))
            apart |= UINT64_C(1) << rank;
    }
    if (processes)
        closedir(processes);
    return __builtin_popcountll(apart) == ranks.count - 1 ? __builtin_popcountl(mine) : 0;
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

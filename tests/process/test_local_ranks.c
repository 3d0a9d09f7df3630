/* How ranks on one machine share it out. */
#include "../support/support.h"

#include "runtime/engine/engine.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/trace/trace_file.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

START_TEST(each_launcher_is_understood)
{
    static const struct {
        char *variables[6];
        int rank, count;
    } cases[] = {
        {{"OMPI_COMM_WORLD_LOCAL_RANK=2", "OMPI_COMM_WORLD_LOCAL_SIZE=4"}, 2, 4},
        {{"MPI_LOCALRANKID=1", "MPI_LOCALNRANKS=3"}, 1, 3},
        {{"SLURM_LOCALID=3", "SLURM_STEP_TASKS_PER_NODE=4(x2),3", "SLURM_NODEID=1"}, 3, 4},
        {{"SLURM_LOCALID=1", "SLURM_STEP_TASKS_PER_NODE=4(x2),3", "SLURM_NODEID=2"}, 1, 3},
        {{"SLURM_LOCALID=0", "SLURM_STEP_TASKS_PER_NODE=1", "SLURM_NODEID=0", "MPI_LOCALRANKID=5",
          "MPI_LOCALNRANKS=6"},
         5,
         6},
        {{"SLURM_LOCALID=0", "SLURM_NODEID=0"}, 0, 1}, /* a batch script */
        {{"SLURM_LOCALID=1", "SLURM_STEP_TASKS_PER_NODE=2(x", "SLURM_NODEID=9"}, 0, 1},
        {{"OMPI_COMM_WORLD_LOCAL_RANK=4", "OMPI_COMM_WORLD_LOCAL_SIZE=4"}, 0, 1},
        {{"OMPI_COMM_WORLD_LOCAL_RANK=one", "OMPI_COMM_WORLD_LOCAL_SIZE=4"}, 0, 1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        clearenv();
        for (char *const *each = cases[i].variables; *each; each++)
            putenv(*each);
        struct local_ranks found = local_ranks_find();
        ck_assert_msg(found.rank == cases[i].rank && found.count == cases[i].count, "case %d", i);
        ck_assert_int_eq(found.launcher, found.count > 1 ? getppid() : 0);
    }
}
END_TEST

START_TEST(everything_is_taken_and_sharers_know_their_number)
{
    for (int count = 1; count <= 9; count++)
        for (int things = 1; things <= 9; things++) {
            int takers[9] = {0};
            for (int rank = 0; rank < count; rank++) {
                struct span part =
                    local_ranks_part((struct local_ranks){rank, .count = count}, things);
                ck_assert(length_of(part) > 0 && length_of(part) <= divide_up(things, count));
                for (int64_t thing = part.first; thing < part.end; thing++)
                    takers[thing]++;
            }
            for (int thing = 0; thing < things; thing++)
                ck_assert(takers[thing] > 0 && takers[thing] <= divide_up(count, things));
            for (int rank = 0; rank < count; rank++) {
                struct local_ranks own = {rank, .count = count};
                ck_assert_int_eq(local_ranks_sharing(own, things),
                                 takers[local_ranks_part(own, things).first]);
            }
        }
}
END_TEST

static void note_processors(yoke_task *task, void *processors)
{
    (void)task;
    sched_getaffinity(0, sizeof(cpu_set_t), processors);
}

static void be_rank(const char *rank, const char *count)
{
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", rank, 1);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", count, 1);
}

/* Rank 0 has the machine's first core, and the other rank has not, unless there is no other. */
START_TEST(workers_keep_to_their_ranks_cores_and_the_program_is_left_alone)
{
    cpu_set_t before, after, workers;
    sched_getaffinity(0, sizeof before, &before);
    be_rank(_i ? "1" : "0", "2");
    yoke_set("devices", "cpu");
    assert_succeeds(
        yoke_submit("look", YOKE_ONCE, note_processors, NULL, &workers, 0, 0, NULL, NULL));
    int first = 0;
    while (!CPU_ISSET(first, &before))
        first++;
    bool is_cut =
        resources.topology.why_fewer && strstr(resources.topology.why_fewer, "other ranks");
    ck_assert(is_cut || CPU_COUNT(&before) < 2 || resources.topology.why_fewer ||
              resources.topology.all_cores == 1);
    ck_assert(!is_cut || CPU_COUNT(&workers) < CPU_COUNT(&before));
    ck_assert(!is_cut || _i == 0 || !CPU_ISSET(first, &workers));
    sched_getaffinity(0, sizeof after, &after);
    ck_assert(CPU_EQUAL(&before, &after));
}
END_TEST

START_TEST(ranks_beyond_the_gpus_share_their_memory)
{
    be_rank("63", "64");
    ck_assert_int_eq(yoke_gpu_count(), 1);
    const struct gpu *gpu = gpus.used[0];
    ck_assert_int_ge(gpu->sharers, 64 / MAX_GPUS);
    ck_assert_int_lt(gpu_memory_available(gpu, 0), gpu->memory / gpu->sharers);
    ck_assert_int_gt(gpu_memory_available(gpu, gpu->memory), gpu->memory / gpu->sharers);
}
END_TEST

/* It has begun when this returns, and ends with this process. */
static void start_slurm_task(const char *variables)
{
    int ends[2];
    char byte = 0, command[256];
    snprintf(command, sizeof command, "exec env -i SLURM_JOB_ID=%d SLURM_STEP_ID=0 %s cat",
             getpid(), variables);
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    if (fork() == 0) {
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    ck_assert(write(ends[0], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1);
}

#define TASK(rank, gpus) "SLURM_LOCALID=" #rank " SLURM_STEP_GPUS=" gpus

/* This process is the last of three tasks. */
static const struct slurm_case {
    const char *given, *visible, *others[2];
    int used, sharers;
    bool under_mpirun;
} slurm_cases[] = {
    {"2", "1", {TASK(0, "0"), TASK(1, "1")}, 1, .sharers = 1},
    {"4,5", "2", {TASK(0, "0,1"), TASK(1, "2,3")}, 2, .sharers = 1},
    {"0", "1", {TASK(0, "0"), TASK(1, "0")}, 1, .sharers = 3},
    {"0,1,2", "3", {TASK(0, "0,1,2"), TASK(1, "0,1,2")}, 1, .sharers = 1},
    {"2", "1", {TASK(0, "0"), TASK(1, "1,2")}, 1, .sharers = 3},
    {"2", "3", {TASK(0, "0"), TASK(1, "1")}, 1, .sharers = 1}, /* it sees the others' too */
    {"2", "1", {TASK(0, "0"), TASK(0, "0")}, 1, .sharers = 3}, /* rank 1 cannot be found */
    {"2", "1", {TASK(0, "0"), "SLURM_LOCALID=1"}, 1, .sharers = 3},
    {"2", "1", {TASK(0, "0"), TASK(1, "1") " SLURM_STEP_ID=1"}, 1, .sharers = 3},
    {"2", "1", {TASK(0, "0"), TASK(1, "1") " SLURM_JOB_ID=0"}, 1, .sharers = 3},
    {"2", "1", {TASK(0, "0"), TASK(1, "1")}, 1, 3, .under_mpirun = true},
};

START_TEST(a_task_of_slurm_takes_its_gpus_whole_only_if_no_other_has_them)
{
    const struct slurm_case *c = &slurm_cases[_i];
    char job[16];
    snprintf(job, sizeof job, "%d", getpid());
    for (int i = 0; i < COUNT_OF(c->others); i++)
        start_slurm_task(c->others[i]);
    const char *const variables[][2] = {{"SLURM_JOB_ID", job},
                                        {"SLURM_STEP_ID", "0"},
                                        {"SLURM_NODEID", "0"},
                                        {"SLURM_LOCALID", "2"},
                                        {"SLURM_STEP_TASKS_PER_NODE", "3"},
                                        {"SLURM_STEP_GPUS", c->given},
                                        {"CUDA_STAND_IN_DEVICES", c->visible}};
    for (int i = 0; i < COUNT_OF(variables); i++)
        setenv(variables[i][0], variables[i][1], 1);
    if (c->under_mpirun)
        be_rank("2", "3");
    ck_assert_int_eq(yoke_gpu_count(), c->used);
    ck_assert_int_eq(gpus.used[0]->sharers, c->sharers);
}
END_TEST

START_TEST(ranks_write_traces_of_their_own)
{
    ck_assert_str_eq(trace_path_for_rank("run.json"), "run.json");
    setenv("SLURM_PROCID", "12", 1);
    ck_assert_str_eq(trace_path_for_rank(" a.b/run.json\r\n"), "a.b/run.12.json");
    ck_assert_str_eq(trace_path_for_rank("a.b/run"), "a.b/run.12");
    ck_assert_str_eq(trace_path_for_rank("/dev/stderr"), "/dev/stderr");
    ck_assert_str_eq(trace_path_for_rank(" "), " ");
}
END_TEST

SUITE(local_ranks, DEFAULT_MODE, ONCE(each_launcher_is_understood),
      ONCE(everything_is_taken_and_sharers_know_their_number),
      TIMES(workers_keep_to_their_ranks_cores_and_the_program_is_left_alone, 2),
      ON_A_GPU(ranks_beyond_the_gpus_share_their_memory),
      ON_THE_STAND_IN(a_task_of_slurm_takes_its_gpus_whole_only_if_no_other_has_them,
                      COUNT_OF(slurm_cases)),
      ONCE(ranks_write_traces_of_their_own));

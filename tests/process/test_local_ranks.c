/* How ranks on one machine share it out. */
#include "../support/support.h"

#include "runtime/engine/engine.h"
#include "runtime/machine/gpu_memory.h"
#include "runtime/trace/trace_file.h"

#include <sched.h>
#include <stdlib.h>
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
                struct span part = local_ranks_part((struct local_ranks){rank, count, 0}, things);
                ck_assert(length_of(part) > 0 && length_of(part) <= divide_up(things, count));
                for (int64_t thing = part.first; thing < part.end; thing++)
                    takers[thing]++;
            }
            for (int thing = 0; thing < things; thing++)
                ck_assert(takers[thing] > 0 && takers[thing] <= divide_up(count, things));
            for (int rank = 0; rank < count; rank++) {
                struct local_ranks own = {rank, count, 0};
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
      ON_A_GPU(ranks_beyond_the_gpus_share_their_memory), ONCE(ranks_write_traces_of_their_own));

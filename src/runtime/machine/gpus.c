/* Finds the GPUs, and opens those that are wanted. */
#include "gpus.h"

#include "gpu_choice.h"
#include "gpu_presence.h"
#include "resources.h"
#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"

#include <starpu.h>
#include <stdio.h>
#include <string.h>

enum { MAX_STAGING_THREADS = 16 };

struct gpus gpus = {.likeliest = CUDA_BACK_END};

const char *const back_end_names[BACK_ENDS] = {"cpu", "cuda", "opencl"};

static const struct gpu_driver *const *drivers;

static const char NOT_CHOSEN[] = "the setting gpus does not name it";
static const char *_Atomic fault;

const struct gpu_driver *driver_of(const struct gpu *gpu)
{
    return drivers[gpu->back_end];
}

/* Looking loads every vendor's driver. */
static bool is_worth_a_look(enum back_end_id back_end)
{
    return back_end != OPENCL_BACK_END ||
           (gpu_choice_is_auto() ? other_vendors_gpu_is_present() : gpu_choice_names(back_end));
}

static void find(enum back_end_id back_end)
{
    const char **why = &gpus.why_unused[back_end];
    const int most = MAX_FOUND_EACH;
    if (!drivers[back_end])
        *why = back_end == CUDA_BACK_END ? "this build of Yoke has no CUDA"
                                         : "this build of Yoke has no OpenCL";
    else if (!is_worth_a_look(back_end))
        *why = gpu_choice_is_auto() ? "the system shows no GPU that is not NVIDIA's" : NOT_CHOSEN;
    else
        gpus.seen[back_end] = drivers[back_end]->find(gpus.found + gpus.found_count, most, why);
    for (int i = 0; i < smaller(gpus.seen[back_end], most); i++) {
        struct gpu *gpu = &gpus.found[gpus.found_count++];
        snprintf(gpu->label, sizeof gpu->label, "%s:%d", back_end_names[back_end], i);
    }
}

/* NVIDIA's driver gives a GPU the same UUID in both back ends. */
static bool is_wanted_under_another_name(const struct gpu *gpu)
{
    static const unsigned char none[sizeof gpu->uuid];
    for (const struct gpu *other = gpus.found; other < gpu; other++)
        if (!other->why_unused && other->back_end != gpu->back_end &&
            memcmp(gpu->uuid, none, sizeof none) != 0 &&
            memcmp(gpu->uuid, other->uuid, sizeof none) == 0)
            return true;
    return false;
}

/* StarPU's tables have a place for every device that it sees, in use or not. */
static bool is_beyond_starpu(const struct gpu *gpu)
{
    int before = gpu->back_end == CUDA_BACK_END ? 0 : gpus.seen[CUDA_BACK_END];
    const int most[] = {
        [CUDA_BACK_END] = STARPU_MAXCUDADEVS, [OPENCL_BACK_END] = STARPU_MAXOPENCLDEVS};
    return gpu->number >= most[gpu->back_end] ||
           STARPU_MAXNUMANODES + before + gpu->number >= STARPU_MAXNODES;
}

static const char *why_unwanted(const struct gpu *gpu, int wanted_so_far)
{
    if (!gpu_choice_includes(gpu))
        return gpu->is_processor
                   ? "it is a processor, which is used only if the setting gpus gives "
                     "its number"
                   : NOT_CHOSEN;
    if (gpu->why_unused)
        return gpu->why_unused;
    if (is_wanted_under_another_name(gpu))
        return "CUDA drives it";
    return wanted_so_far == MAX_GPUS || is_beyond_starpu(gpu) ? "there are too many devices" : NULL;
}

/* A back end with no device in use has the reason of the last that was asked for. */
static void explain_back_ends(void)
{
    for (enum back_end_id back_end = CUDA_BACK_END; back_end < BACK_ENDS; back_end++)
        if (gpus.seen[back_end] > 0)
            gpus.why_unused[back_end] = gpu_choice_is_auto()
                                            ? "it has no GPU"
                                            : "the setting gpus names none of its devices";
    for (struct gpu *gpu = gpus.found; gpu < gpus.found + gpus.found_count; gpu++)
        if (gpu_choice_includes(gpu))
            gpus.why_unused[gpu->back_end] = gpu->why_unused;
    FOR_EACH_GPU (gpu, ALL_GPUS)
        if (!gpu->why_unused)
            gpus.why_unused[gpu->back_end] = NULL;
}

static enum back_end_id likeliest_back_end(void)
{
    bool only_opencl = gpu_choice_is_auto()
                           ? !gpus.seen[CUDA_BACK_END] && other_vendors_gpu_is_present()
                           : !gpu_choice_names(CUDA_BACK_END) && gpu_choice_names(OPENCL_BACK_END);
    return only_opencl ? OPENCL_BACK_END : CUDA_BACK_END;
}

/* Returns how many stay wanted. */
static int leave_gpus_to(struct local_ranks ranks, int wanted)
{
    /* One that sees more than it was given sees other ranks' too. */
    if (wanted > 0 &&
        local_ranks_own_gpus(ranks) == larger(gpus.seen[CUDA_BACK_END], gpus.seen[OPENCL_BACK_END]))
        ranks = (struct local_ranks){.count = 1};
    struct span mine = local_ranks_part(ranks, wanted);
    int place = 0;
    for (struct gpu *gpu = gpus.found; gpu < gpus.found + gpus.found_count; gpu++) {
        if (gpu->why_unused)
            continue;
        gpu->sharers = local_ranks_sharing(ranks, wanted);
        gpu->why_unused =
            place < mine.first || place >= mine.end ? "it is left to another rank" : NULL;
        place++;
    }
    return (int)smaller(wanted, length_of(mine));
}

void gpus_open(const struct gpu_driver *const built[BACK_ENDS], int hardware_threads,
               struct local_ranks ranks)
{
    drivers = built;
    gpu_choice_close();
    for (enum back_end_id back_end = CUDA_BACK_END; back_end < BACK_ENDS; back_end++)
        find(back_end);
    gpus.likeliest = likeliest_back_end();
    struct gpu *end = gpus.found + gpus.found_count;
    int wanted = 0;
    for (struct gpu *gpu = gpus.found; gpu < end; gpu++)
        wanted += !(gpu->why_unused = why_unwanted(gpu, wanted));
    wanted = leave_gpus_to(ranks, wanted);
    /* One processor is for each thread that drives a GPU, and one for the program. Among few those
     * threads mostly sleep, and share one with the locker. */
    int64_t each =
        (hardware_threads - 1 - (hardware_threads > FEW_CORES ? wanted : 0)) / larger(1, wanted);
    each = larger(1, smaller(each, MAX_STAGING_THREADS));
    for (struct gpu *gpu = gpus.found; gpu < end; gpu++) {
        gpu->index = gpus.count;
        if (!gpu->why_unused)
            gpu->why_unused = driver_of(gpu)->open(gpu, (int)each, wanted > 1);
        if (!gpu->why_unused)
            gpus.used[gpus.count++] = gpu;
    }
    explain_back_ends();
}

static const char *connect(struct gpu *gpu)
{
    enum starpu_worker_archtype kind =
        gpu->back_end == CUDA_BACK_END ? STARPU_CUDA_WORKER : STARPU_OPENCL_WORKER;
    gpu->first_worker = starpu_worker_get_by_devid(kind, gpu->number);
    if (gpu->first_worker < 0)
        return "StarPU started no worker for it";
    gpu->node = (int)starpu_worker_get_memory_node(gpu->first_worker);
    return driver_of(gpu)->connect ? driver_of(gpu)->connect(gpu) : NULL;
}

/* One that fails this late keeps its index, and is left out of gpus_of. */
void gpus_connect(void)
{
    FOR_EACH_GPU (gpu, ALL_GPUS)
        gpu->why_unused = connect(gpu);
    explain_back_ends();
}

void gpus_adopt_thread(void)
{
    FOR_EACH_GPU (gpu, ALL_GPUS)
        if (driver_of(gpu)->adopt_thread)
            driver_of(gpu)->adopt_thread(gpu);
}

void gpus_do_without(const char *why)
{
    gpu_choice_close();
    FOR_EACH_GPU (gpu, ALL_GPUS)
        gpu->why_unused = why;
    gpus.count = 0;
    for (enum back_end_id back_end = CUDA_BACK_END; back_end < BACK_ENDS; back_end++)
        gpus.why_unused[back_end] = why;
}

const char *gpus_why_none(void)
{
    return gpus.why_unused[CUDA_BACK_END] && gpus.why_unused[OPENCL_BACK_END]
               ? gpus.why_unused[gpus.likeliest]
               : NULL;
}

unsigned gpus_of(enum back_end_id back_end)
{
    unsigned set = 0;
    FOR_EACH_GPU (gpu, ALL_GPUS)
        set |= gpu->back_end == back_end && !gpu->why_unused ? bit_of(gpu) : 0;
    return set;
}

const struct gpu *gpu_numbered(enum back_end_id back_end, int number)
{
    FOR_EACH_GPU (gpu, ALL_GPUS)
        if (gpu->back_end == back_end && gpu->number == number)
            return gpu;
    return NULL;
}

const struct gpu *gpu_at_node(unsigned node)
{
    FOR_EACH_GPU (gpu, ALL_GPUS)
        if (gpu->node == (int)node && node != STARPU_MAIN_RAM)
            return gpu;
    return NULL;
}

const struct gpu *gpu_of_worker(int worker)
{
    return gpu_at_node(starpu_worker_get_memory_node(worker));
}

const char *why_cuda_gpu_is_unused(int number)
{
    for (const struct gpu *gpu = gpus.found; gpu < gpus.found + gpus.found_count; gpu++)
        if (gpu->back_end == CUDA_BACK_END && gpu->number == number)
            return gpu->why_unused;
    return gpus.why_unused[CUDA_BACK_END] ? gpus.why_unused[CUDA_BACK_END]
                                          : "there are too many devices";
}

const struct gpu *gpu_for_callers_memory(int number)
{
    return why_cuda_gpu_is_unused(number) ? NULL : gpu_numbered(CUDA_BACK_END, number);
}

const char *gpus_fault(void)
{
    return fault;
}

void gpus_note_fault(const char *error)
{
    fault = error;
}

void gpus_flush_events(void)
{
    for (int i = 0; drivers && i < BACK_ENDS && !process_is_forked() && !exit_state.has_left_work;
         i++)
        if (drivers[i])
            drivers[i]->flush_events();
}

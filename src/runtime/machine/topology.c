/* Counts and binds processors with hwloc, within the affinity mask and the cgroup's quota. */
#include "topology.h"

#include "runtime/base/base.h"
#include "runtime/base/environment.h"
#include "runtime/base/fork.h"

#include <ctype.h>
#include <dlfcn.h>
#include <hwloc.h>
#include <hwloc/linux.h>
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static const char UNNAMED[] = "an unnamed processor";

static hwloc_topology_t machine;
static hwloc_cpuset_t usable;
static atomic_bool discovered;
static bool leaves_choice_open;
static short core_of_processor[8192]; /* as many as Linux supports */

static int core_depth(void)
{
    return hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE);
}

static hwloc_obj_t next_usable_core(hwloc_obj_t previous)
{
    return hwloc_get_next_obj_covering_cpuset_by_depth(machine, usable, core_depth(), previous);
}

static int count_usable_cores(void)
{
    int cores = 0;
    for (hwloc_obj_t core = next_usable_core(NULL); core; core = next_usable_core(core))
        cores++;
    return cores;
}

static void number_usable_cores(void)
{
    short index = 0;
    for (hwloc_obj_t core = NULL; (core = next_usable_core(core)); index++)
        for (int processor = hwloc_bitmap_first(core->cpuset);
             processor >= 0 && processor < COUNT_OF(core_of_processor);
             processor = hwloc_bitmap_next(core->cpuset, processor))
            core_of_processor[processor] = index;
}

/* The number of affinity masks, each as large as this process's, that the launcher's mask holds. */
static int masks_given(pid_t launcher)
{
    hwloc_cpuset_t all = hwloc_bitmap_alloc();
    int masks = 1;
    if (all && launcher && hwloc_get_proc_cpubind(machine, launcher, all, 0) == 0 &&
        hwloc_bitmap_and(all, all, hwloc_topology_get_allowed_cpuset(machine)) == 0 &&
        hwloc_bitmap_or(all, all, usable) == 0)
        masks = (int)divide_up(hwloc_bitmap_weight(all), larger(1, hwloc_bitmap_weight(usable)));
    hwloc_bitmap_free(all);
    return masks;
}

/* Returns how many of the cores that stay usable are this rank's. Of ranks that the launcher has
 * bound together, as to a socket, none can tell its place among them. */
static int leave_cores_to(struct local_ranks ranks, int cores)
{
    int masks = masks_given(ranks.launcher);
    if (masks > 1)
        return (int)larger(1, cores / divide_up(ranks.count, masks));
    struct span mine = local_ranks_part(ranks, cores);
    hwloc_obj_t core = NULL;
    for (int i = 0; (core = next_usable_core(core)); i++)
        if (i < mine.first || i >= mine.end)
            hwloc_bitmap_andnot(usable, usable, core->cpuset);
    return (int)length_of(mine);
}

/* Under OMP_PROC_BIND, GNU OpenMP binds the main thread to one place as it loads. Its places
 * together are the mask that the process had before. */
static void add_openmp_places(void)
{
    void *library = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    int (*count_places)(void) = dlsym(library, "omp_get_num_places");
    int (*size_of)(int place) = dlsym(library, "omp_get_place_num_procs");
    void (*list)(int place, int *processors) = dlsym(library, "omp_get_place_proc_ids");
    for (int place = 0; count_places && size_of && list && place < count_places(); place++) {
        int size = size_of(place), *processors = calloc(size, sizeof *processors);
        if (processors)
            list(place, processors);
        for (int i = 0; processors && i < size; i++)
            hwloc_bitmap_set(usable, processors[i]);
        free(processors);
    }
    dlclose(library);
}

bool topology_discover(struct topology *topology, void (*on_plug_ins_loaded)(void))
{
    usable = hwloc_bitmap_alloc();
    if (!usable || hwloc_topology_init(&machine) != 0)
        return false;
    on_plug_ins_loaded();
    if (hwloc_topology_load(machine) != 0)
        return false;
    if (hwloc_get_cpubind(machine, usable, HWLOC_CPUBIND_PROCESS) != 0)
        hwloc_bitmap_fill(usable);
    if (environment_get("OMP_PROC_BIND") || environment_get("OMP_PLACES") ||
        environment_get("GOMP_CPU_AFFINITY"))
        add_openmp_places();
    hwloc_bitmap_and(usable, usable, hwloc_topology_get_allowed_cpuset(machine));

    struct local_ranks ranks = local_ranks_find();
    int in_mask = count_usable_cores(), own = leave_cores_to(ranks, in_mask);
    int cores = (int)larger(1, count_usable_cores());
    int quota = cgroup_cpu_quota(cgroup_membership, cgroup_mount);
    int64_t limit = quota ? larger(1, quota / ranks.count) : INT_MAX;
    leaves_choice_open = smaller(own, limit) < cores;

    hwloc_obj_t package = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    *topology = (struct topology){
        .cores = (int)larger(1, smaller(own, limit)),
        .hardware_threads =
            (int)larger(1, smaller(hwloc_bitmap_weight(usable) * own / cores, limit)),
        .all_cores = (int)hwloc_get_nbobjs_by_depth(machine, core_depth()),
        .all_numa_nodes = (int)larger(1, hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE)),
        .ranks = ranks,
        .model = model ? model : UNNAMED,
    };
    if (topology->cores < topology->all_cores)
        topology->why_fewer =
            limit < own     ? "the cgroup's CPU quota allows no more"
            : own < in_mask ? "they are left to the other ranks"
            : ranks.count > 1
                ? "they are outside the affinity mask, which the launcher may have set"
                : "they are outside the process's affinity mask";
    number_usable_cores();
    discovered = true;
    return true;
}

/* The parent may have been inside hwloc, and the child may have a mask of its own. */
IN_FORKED_CHILD(forget_machine)
{
    discovered = false;
}

void topology_inherit(struct topology *topology)
{
    cpu_set_t mask;
    int allowed = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : INT_MAX;
    if (!topology->model)
        *topology = (struct topology){
            .cores = allowed == INT_MAX ? 1 : allowed, .ranks.count = 1, .model = UNNAMED};
    topology->cores = topology->hardware_threads = (int)smaller(topology->cores, allowed);
    topology->all_cores = (int)larger(topology->all_cores, topology->cores);
    topology->why_fewer = "they are outside what this forked process may use";
}

int topology_duplicate(struct hwloc_topology **copy)
{
    return hwloc_topology_dup(copy, machine);
}

void topology_bind_thread(int index)
{
    /* Containers under a quota, like ranks with one mask, would all crowd onto the first ones. */
    if (leaves_choice_open)
        return;
    hwloc_obj_t core = next_usable_core(NULL);
    while (core && index-- > 0)
        core = next_usable_core(core);
    hwloc_cpuset_t place = core ? hwloc_bitmap_alloc() : NULL;
    if (place && hwloc_bitmap_and(place, core->cpuset, usable) == 0)
        hwloc_set_cpubind(machine, place, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(place);
}

int topology_current_core(void)
{
    const int processor = discovered ? sched_getcpu() : -1;
    return processor >= 0 && processor < COUNT_OF(core_of_processor) ? core_of_processor[processor]
                                                                     : 0;
}

/* As hwloc's own helper for CUDA does, since discovering the devices would take far longer. */
void topology_bind_thread_near(const char *pci_address)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpus", pci_address);
    for (char *letter = path; *letter; letter++)
        *letter = (char)tolower(*letter);
    hwloc_cpuset_t place = hwloc_bitmap_alloc();
    if (place && hwloc_linux_read_path_as_cpumask(path, place) == 0 &&
        hwloc_bitmap_and(place, place, usable) == 0 && !hwloc_bitmap_iszero(place))
        hwloc_set_cpubind(machine, place, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(place);
}

void topology_unbind_thread(void)
{
    if (discovered)
        hwloc_set_cpubind(machine, usable, HWLOC_CPUBIND_THREAD);
}

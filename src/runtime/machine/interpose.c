/* The functions that stand between the engine's libraries and the system. */
#include "interpose.h"

#include "driver_loads.h"
#include "gpus.h"
#include "runtime/base/environment.h"
#include "runtime/base/exit_state.h"
#include "runtime/base/fork.h"
#include "runtime/base/relocations.h"
#include "runtime/base/reserve.h"
#include "threads.h"
#include "topology.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <hwloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct redirection {
    const char *name; /* NULL ends a list */
    void *to;
};

/* What the libraries would have called. */
static struct {
    __typeof__(getenv) *getenv, *secure_getenv;
    __typeof__(pthread_create) *pthread_create;
    __typeof__(setenv) *setenv;
    __typeof__(putenv) *putenv;
    __typeof__(malloc) *malloc;
    __typeof__(calloc) *calloc;
    __typeof__(realloc) *realloc;
    __typeof__(posix_memalign) *posix_memalign;
    int (*__cxa_atexit)(void (*handler)(void *), void *argument, void *library); // NOLINT
    int (*clGetPlatformIDs)(unsigned most, void *platforms, unsigned *count);
    int (*cudaDeviceReset)(void);
} real;

/* ---- For all of them ---- */

static char *get_variable(const char *name)
{
    return is_engine_thread() ? (char *)environment_get(name) : real.getenv(name);
}

static char *get_variable_securely(const char *name)
{
    return is_engine_thread() ? (char *)environment_get(name) : real.secure_getenv(name);
}

static int create_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                         void *argument)
{
    return is_engine_thread() ? thread_create(real.pthread_create, thread, attributes,
                                              (struct thread_work){.body = body, argument})
                              : real.pthread_create(thread, attributes, body, argument);
}

/* Handlers run latest first, and the engine must stop before a library is torn down. */
static int add_exit_handler(void (*handler)(void *), void *argument, void *library)
{
    fork_hold();
    int error = real.__cxa_atexit(handler, argument, library);
    fork_allow();
    exit_go_first();
    return error;
}

static const struct redirection for_all[] = {{"getenv", get_variable},
                                             {"secure_getenv", get_variable_securely},
                                             {"pthread_create", create_thread},
                                             {"__cxa_atexit", add_exit_handler},
                                             {"dlopen", driver_loads_open},
                                             {"dlclose", driver_loads_close},
                                             {0}};

/* ---- For StarPU ---- */

/* It aborts if it is refused memory, so the reserve gives way, and then it waits for a while. */
static bool is_worth_retrying(size_t bytes, int *naps)
{
    enum { MOST_NAPS = 2000 };
    if (reserve_give_way(bytes))
        return true;
    nap(1000);
    return ++*naps < MOST_NAPS;
}

#define UNTIL_GIVEN(allocation, bytes)                                                             \
    void *memory;                                                                                  \
    for (int naps = 0;                                                                             \
         !(memory = (allocation)) && (bytes) > 0 && is_worth_retrying(bytes, &naps);)              \
        continue;                                                                                  \
    return memory

static void *allocate(size_t bytes)
{
    UNTIL_GIVEN(real.malloc(bytes), bytes);
}

static void *allocate_zeros(size_t count, size_t each)
{
    UNTIL_GIVEN(real.calloc(count, each), count * each);
}

static void *reallocate(void *old, size_t bytes)
{
    UNTIL_GIVEN(real.realloc(old, bytes), bytes);
}

static int allocate_aligned(void **memory, size_t alignment, size_t bytes)
{
    int error, naps = 0;
    while ((error = real.posix_memalign(memory, alignment, bytes)) == ENOMEM &&
           is_worth_retrying(bytes, &naps))
        continue;
    return error;
}

static int create_worker(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                         void *argument)
{
    if (!is_engine_thread())
        return real.pthread_create(thread, attributes, body, argument);
    const struct thread_work work = {.prologue = gpus_adopt_thread, body, argument};
    int error, naps = 0;
    while ((error = thread_create(real.pthread_create, thread, attributes, work)) == EAGAIN &&
           is_worth_retrying(LEAST_STACK_BYTES, &naps))
        continue;
    return error;
}

/* It measures the bus, and resets the GPUs, unless it counts the cores and devices as Yoke did for
 * its bus files. So it gets Yoke's topology, and sees OpenCL's devices only if Yoke uses one. */
static int init_topology(hwloc_topology_t *topology)
{
    return is_engine_thread() ? topology_duplicate(topology) : hwloc_topology_init(topology);
}

static int load_topology(hwloc_topology_t topology)
{
    return is_engine_thread() ? 0 : hwloc_topology_load(topology);
}

static int list_platforms(unsigned most, void *platforms, unsigned *count)
{
    if (!is_engine_thread() || gpus_of(OPENCL_BACK_END))
        return real.clGetPlatformIDs(most, platforms, count);
    *count = 0;
    return 0;
}

/* A wheel's StarPU serves the engine alone, and has the function under another name. */
static int reset_device(void)
{
    return is_engine_thread() || !real.cudaDeviceReset ? 0 : real.cudaDeviceReset();
}

static const struct redirection for_starpu[] = {{"getenv", get_variable},
                                                {"pthread_create", create_worker},
                                                {"malloc", allocate},
                                                {"calloc", allocate_zeros},
                                                {"realloc", reallocate},
                                                {"posix_memalign", allocate_aligned},
                                                {"hwloc_topology_init", init_topology},
                                                {"hwloc_topology_load", load_topology},
                                                {"clGetPlatformIDs", list_platforms},
                                                {"cudaDeviceReset", reset_device},
                                                {0}};

/* ---- For the program ---- */

pthread_rwlock_t environ_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

IN_FORKED_CHILD(free_environ_lock)
{
    environ_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

/* It gives up in the end, since the caller may hold what the start needs: the loader's lock. */
static bool lock_environ(void)
{
    const struct timespec end = {time(NULL) + 10, 0};
    return !is_engine_thread() && pthread_rwlock_timedrdlock(&environ_lock, &end) == 0;
}

static int set_variable(const char *name, const char *value, int overwrite)
{
    bool locked = lock_environ();
    int result = real.setenv(name, value, overwrite);
    if (locked)
        pthread_rwlock_unlock(&environ_lock);
    return result;
}

static int put_variable(char *entry)
{
    bool locked = lock_environ();
    int result = real.putenv(entry);
    if (locked)
        pthread_rwlock_unlock(&environ_lock);
    return result;
}

static _Thread_local bool fork_has_lock, fork_holds_loads;

/* The start itself may wait for a driver's thread that forks. */
static void before_fork(void)
{
    fork_holds_loads = !has_drivers_name();
    fork_has_lock = fork_holds_loads && lock_environ();
    if (fork_holds_loads)
        driver_loads_hold();
}

static void after_fork_in_parent(void)
{
    if (fork_holds_loads)
        driver_loads_allow();
    if (fork_has_lock)
        pthread_rwlock_unlock(&environ_lock);
}

bool fork_may_wait_for_start(void)
{
    return strverscmp(gnu_get_libc_version(), "2.36") >= 0;
}

__attribute__((constructor)) static void make_forks_wait(void)
{
    if (fork_may_wait_for_start())
        pthread_atfork(before_fork, after_fork_in_parent, NULL);
}

static const struct redirection for_program[] = {
    {"setenv", set_variable}, {"putenv", put_variable}, {0}};

/* ---- Finding them ---- */

/* OpenMP is among them since a user's task may start a pool of threads that never ends. */
static const struct redirection *redirections_for(const char *path)
{
    static const char *const prefixes[] = {
        "libhwloc",     "hwloc_",         "libfxt",     "libcuda",      "libcublas",
        "libcusolver",  "libcusparse",    "libnvidia-", "libnvJitLink", "libOpenCL",
        "libclblast",   "libpocl",        "libLLVM",    "libclang-cpp", "libamdocl",
        "libamd_comgr", "libhsa-runtime", "libigdrcl",  "libigc",       "libRusticlOpenCL",
        "libgomp",      "libomp",         "libiomp5"};
    const char *name = basename(path);
    if (strncmp(name, "libstarpu", strlen("libstarpu")) == 0)
        return for_starpu;
    for (int i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return for_all;
    return NULL;
}

/* An import with a value is the function's address for the whole process, and so in `real` too. */
static void redirect(const struct import *import, const void *list)
{
    bool is_import = import->symbol->st_shndx == SHN_UNDEF && !import->symbol->st_value;
    for (const struct redirection *each = list; is_import && each->name; each++)
        if (strcmp(import->name, each->name) == 0)
            import_redirect(import, each->to);
}

static void note_setter(const struct import *import, const void *sets)
{
    for (const struct redirection *each = for_program; each->name; each++)
        *(bool *)sets |= strcmp(import->name, each->name) == 0;
}

struct found {
    bool of_program;
    int count;
    struct dl_phdr_info libraries[64];
};

static int note_library(struct dl_phdr_info *library, size_t size, void *argument)
{
    (void)size;
    struct found *found = argument;
    bool is_engines = redirections_for(library->dlpi_name),
         is_wanted = is_engines && !found->of_program;
    if (found->of_program && !is_engines)
        for_each_import(library, note_setter, &is_wanted);
    if (is_wanted)
        found->libraries[found->count++] = *library;
    return found->count == COUNT_OF(found->libraries);
}

static void find_real_functions(void)
{
#define FIND(name) real.name = dlsym(RTLD_DEFAULT, #name)
    FIND(getenv), FIND(secure_getenv), FIND(pthread_create), FIND(__cxa_atexit);
    FIND(malloc), FIND(calloc), FIND(realloc), FIND(posix_memalign);
    FIND(clGetPlatformIDs), FIND(cudaDeviceReset), FIND(setenv), FIND(putenv);
}

/* To open one waits until another thread has finished loading it. The engine's stay open. */
static void interpose(bool on_program)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_once(&once, find_real_functions);
    struct found found = {.of_program = on_program};
    dl_iterate_phdr(note_library, &found);
    for (const struct dl_phdr_info *each = found.libraries; each < found.libraries + found.count;
         each++) {
        void *library = dlopen(each->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        pthread_mutex_lock(&lock);
        for_each_import(each, redirect,
                        on_program ? for_program : redirections_for(each->dlpi_name));
        pthread_mutex_unlock(&lock);
        if (on_program)
            dlclose(library);
    }
    dlerror();
}

void interpose_on_libraries(void)
{
    interpose(false);
    exit_go_first();
}

void interpose_on_program(void)
{
    static atomic_bool has_begun;
    if (!atomic_exchange(&has_begun, true) && !process_is_forked())
        interpose(true);
}

int yoke_private_as_engine(int (*body)(void))
{
    interpose_on_libraries();
    return thread_lend(body);
}

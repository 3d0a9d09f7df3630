/* Stands between a wheel's engine and CUDA's libraries, so that the engine loads without them.
 * Each function is one jump, in cuda_jumps.S, through the table that is filled here. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From CUDA's headers. The first is what its runtime says on a machine with no driver. */
enum { INSUFFICIENT_DRIVER = 35, NOT_INITIALIZED = 1 };

struct function {
    void *address;
    const char *name, *library;
};

/* In groups by library, each after those that it needs. A NULL name ends it. */
extern struct function cuda_functions[];

/* ---- Without the libraries ---- */

static char reason[512];

static int refuse_as_runtime(void)
{
    return INSUFFICIENT_DRIVER;
}

static int refuse_as_library(void)
{
    return NOT_INITIALIZED;
}

static const char *give_reason(void)
{
    return reason;
}

/* The engine shows the reason only if there is a driver. */
static int get_driver_version(int *version)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*ask)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
    *version = 0;
    return ask ? ask(version) : 0;
}

static void *substitute_for(const struct function *function)
{
    if (strcmp(function->name, "cudaDriverGetVersion") == 0)
        return get_driver_version;
    if (strstr(function->name, "GetErrorString") || strstr(function->name, "GetStatusString"))
        return give_reason;
    return strstr(function->library, "cudart") ? refuse_as_runtime : refuse_as_library;
}

/* ---- With them ---- */

/* `folders` has colons between them, and may be NULL. */
static void *open_in(const char *folders, const char *subfolder, const char *library)
{
    void *handle = NULL;
    for (const char *folder = folders; folder && *folder && !handle;) {
        const int length = (int)strcspn(folder, ":");
        char *path;
        if (length && asprintf(&path, "%.*s%s/%s", length, folder, subfolder, library) >= 0) {
            handle = dlopen(path, RTLD_LAZY);
            free(path);
        }
        folder += length + (folder[length] == ':');
    }
    return handle;
}

/* The loader knows a library by its name, so the program gets whichever copy was loaded first.
 * Hence NVIDIA's wheels come before the system's: a later import of PyTorch expects those. */
static void *open_library(const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    handle = handle ? handle : open_in(secure_getenv("YOKE_CUDA_PATH"), "", library);
    handle = handle ? handle : open_in(secure_getenv("CUDA_HOME"), "/lib64", library);
    return handle ? handle : dlopen(library, RTLD_LAZY);
}

static bool find_functions(void)
{
    void *handle = NULL;
    for (struct function *each = cuda_functions; each->name; each++) {
        if (!handle || strcmp(each->library, each[-1].library) != 0)
            handle = open_library(each->library);
        each->address = handle ? dlsym(handle, each->name) : NULL;
        if (each->address)
            continue;
        if (handle)
            snprintf(reason, sizeof reason, "CUDA is too old: %s", dlerror());
        else
            snprintf(reason, sizeof reason,
                     "%s could not be loaded. Install yoke[cuda13] with pip, or set CUDA_HOME",
                     each->library);
        return false;
    }
    return true;
}

/* It is all or none, so that no GPU is opened that would fail in the middle of a call. */
__attribute__((constructor)) static void fill_table(void)
{
    if (!find_functions())
        for (struct function *each = cuda_functions; each->name; each++)
            each->address = substitute_for(each);
    dlerror();
}

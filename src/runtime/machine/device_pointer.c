/* Asks CUDA's driver, if the program has loaded it: otherwise there is no device memory. */
#include "device_pointer.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

/* From cuda.h, which a build need not have. */
enum { MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_ORDINAL = 9, MEMORY_OF_DEVICE = 2 };
enum { CONCURRENT_MANAGED_ACCESS = 89 };
typedef int attributes_of(unsigned count, const int *which, void **values, const void *address);

static attributes_of *_Atomic ask_driver;
static int (*_Atomic ask_of_device)(int *value, int which, int device);
static _Atomic unsigned long long loads_without_driver;

struct search {
    unsigned long long loads;
    const char *driver;
};

static int look_at(struct dl_phdr_info *library, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    search->loads = library->dlpi_adds;
    if (search->loads == loads_without_driver)
        return 1;
    search->driver = strstr(library->dlpi_name, "/libcuda.so") ? library->dlpi_name : NULL;
    return search->driver != NULL;
}

/* dlopen alone would search the disk at every call, under a lock that constructors hold. */
static attributes_of *find_driver(void)
{
    struct search search = {0};
    dl_iterate_phdr(look_at, &search);
    void *handle = search.driver ? dlopen(search.driver, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    attributes_of *found = handle ? dlsym(handle, "cuPointerGetAttributes") : NULL;
    if (found) {
        ask_of_device = dlsym(handle, "cuDeviceGetAttribute");
        ask_driver = found;
    } else {
        loads_without_driver = search.loads;
    }
    return found;
}

/* Without this, a core that touches managed memory while any kernel runs gets SIGBUS. */
static bool shares_managed_memory(int device)
{
    int concurrent = 1;
    if (ask_of_device)
        ask_of_device(&concurrent, CONCURRENT_MANAGED_ACCESS, device);
    return concurrent;
}

int device_holding(const void *address)
{
    attributes_of *ask = ask_driver ? ask_driver : find_driver();
    unsigned type = 0, managed = 0;
    int device = ON_HOST;
    bool known = ask && ask(3, (const int[]){MEMORY_TYPE, IS_MANAGED, DEVICE_ORDINAL},
                            (void *[]){&type, &managed, &device}, address) == 0;
    return known && (managed ? !shares_managed_memory(device) : type == MEMORY_OF_DEVICE) ? device
                                                                                          : ON_HOST;
}

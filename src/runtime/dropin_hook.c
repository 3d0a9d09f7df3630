/* Finds the drop-ins in the process, however they came in. */
#include "dropin_hook.h"

#include "base.h"

#include <dlfcn.h>
#include <link.h>

static int count_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = object->dlpi_adds;
    return 1;
}

/* Looking for a library that is not loaded searches the disk, so that is done only after a load. */
void dropin_tell_of_settings(void)
{
    static const char *const libraries[] = {"libyoke_blas.so.0", "libyoke_blas64.so.0"};
    static __typeof__(DROPIN_HOOK) *_Atomic hooks[COUNT_OF(libraries)];
    static _Atomic unsigned long long loads_when_looked;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    for (int i = 0; i < COUNT_OF(libraries); i++) {
        if (!hooks[i] && loads != loads_when_looked) {
            void *handle = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
            if (handle)
                hooks[i] = dlsym(handle, DROPIN_HOOK_NAME);
            dlerror();
        }
        if (hooks[i])
            hooks[i](yoke_get);
    }
    loads_when_looked = loads;
}

/* Finds the drop-ins in the process, however they came in. */
#include "dropin_hook.h"

#include "runtime/base/private_symbols.h"

#include <dlfcn.h>
#include <link.h>

static int count_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = object->dlpi_adds;
    return 1;
}

/* Looking for a library that is not loaded searches the disk, so that is done only after a load. */
static void *function_in(int dropin, const char *name)
{
    static const char *const libraries[DROPINS] = {"libyoke_blas.so.0", "libyoke_blas64.so.0"};
    static void *_Atomic handles[DROPINS];
    static _Atomic unsigned long long loads_when_looked[DROPINS];
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (!handles[dropin] && loads != loads_when_looked[dropin]) {
        handles[dropin] = dlopen(libraries[dropin], RTLD_LAZY | RTLD_NOLOAD);
        dlerror();
    }
    loads_when_looked[dropin] = loads;
    return handles[dropin] ? dlsym(handles[dropin], name) : NULL;
}

#define FUNCTION_IN(dropin, name) ((__typeof__(name) *)function_in(dropin, #name))

void dropin_tell_of_settings(void)
{
    for (int i = 0; i < DROPINS; i++) {
        __typeof__(yoke_private_settings_changed) *tell =
            FUNCTION_IN(i, yoke_private_settings_changed);
        if (tell)
            tell(yoke_get);
    }
}

struct forwarded_calls *dropin_forwarded_calls(int dropin)
{
    __typeof__(yoke_private_forwarded_calls) *get =
        FUNCTION_IN(dropin, yoke_private_forwarded_calls);
    return get ? get() : NULL;
}

/* A definition is never changed or freed, so no lock is needed. */
#include "program.h"

#include "dropin/binding/libraries.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct definition {
    uintptr_t first_caller, end_of_callers;
    void *address;
    struct definition *next;
};

static void *unless_own(void *address)
{
    struct library self;
    const bool is_own = library_holding((uintptr_t)unless_own, &self) &&
                        (uintptr_t)address - self.start < self.end - self.start;
    return is_own ? NULL : address;
}

/* A plug-in's libraries are hidden from RTLD_NEXT. After a tail call the caller is not the plug-in,
 * and then the first that has one must do. */
static struct definition look_up(const char *name, uintptr_t caller)
{
    struct definition found = {0, UINTPTR_MAX, .address = dlsym(RTLD_NEXT, name)};
    struct library library;
    if (!found.address && library_holding(caller, &library)) {
        const struct library root = library_root(library);
        found = (struct definition){library.start, library.end,
                                    .address = unless_own(library_symbol(&root, name))};
    }
    for (int i = 0; !found.address && library_at(i, &library); i++)
        found.address = unless_own(library_symbol(&library, name));
    dlerror();
    return found;
}

void *program_find(struct import *import, uintptr_t caller)
{
    for (const struct definition *each = import->known; each; each = each->next)
        if (caller >= each->first_caller && caller < each->end_of_callers)
            return each->address;
    const struct definition found = look_up(import->name, caller);
    struct definition *kept = found.address ? malloc(sizeof *kept) : NULL;
    if (kept) {
        library_pin((uintptr_t)found.address);
        *kept = found;
        while (!atomic_compare_exchange_weak(&import->known, &kept->next, kept))
            continue;
    }
    return found.address;
}

void *program_find_or_exit(struct import *import, uintptr_t caller)
{
    enum { AS_THE_LOADER = 127 };
    void *address = program_find(import, caller);
    if (address)
        return address;
    fprintf(stderr, "yoke: no library has %s. Link a shared ScaLAPACK after libyoke_scalapack.\n",
            import->name);
    _exit(AS_THE_LOADER);
}

/* Questions to the dynamic loader. Each copies its answer out, since the loader may not be called
 * from within its own walk. */
#include "libraries.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    int index; /* negative to search by address */
    uintptr_t address;
    struct library *found;
};

static int visit(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (start == UINTPTR_MAX) /* they ascend */
            start = object->dlpi_addr + segment->p_vaddr;
        end = object->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    if (search->index < 0 ? search->address < start || search->address >= end : search->index-- > 0)
        return 0;
    snprintf(search->found->path, PATH_MAX, "%s", object->dlpi_name);
    search->found->start = start;
    search->found->end = end;
    return 1;
}

bool library_at(int index, struct library *library)
{
    return dl_iterate_phdr(visit, &(struct search){.index = index, .found = library});
}

bool library_holding(uintptr_t address, struct library *library)
{
    return dl_iterate_phdr(visit, &(struct search){-1, address, library});
}

static void *open_again(const struct library *library)
{
    return dlopen(*library->path ? library->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

void *library_symbol(const struct library *library, const char *name)
{
    void *handle = open_again(library);
    if (!handle)
        return NULL;
    void *address = dlsym(handle, name);
    dlclose(handle);
    return address;
}

void library_pin(uintptr_t address)
{
    struct library library;
    if (library_holding(address, &library))
        open_again(&library);
}

static bool preloaded[2];

/* Other libraries' constructors can call before this one's has run. */
bool dropin_is_preloaded(int width)
{
    const char *list = getenv("LD_PRELOAD");
    return preloaded[width == 8] ||
           (list && strstr(list, width == 8 ? "libyoke_blas64." : "libyoke_blas."));
}

/* Programs may clear the variable, to keep it from their children. */
__attribute__((constructor)) static void note_preloading(void)
{
    preloaded[false] = dropin_is_preloaded(4);
    preloaded[true] = dropin_is_preloaded(8);
}

/* Questions to the dynamic loader. Each copies its answer out, since the loader may not be called
 * from within its own walk. */
#include "libraries.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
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

void *library_global_symbol(const char *name)
{
    return dlsym(dlopen(NULL, RTLD_LAZY), name);
}

bool program_is_linked_with(const char *soname)
{
    struct link_map *program;
    if (dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &program) != 0)
        return false;
    const char *names = NULL;
    for (const ElfW(Dyn) *entry = program->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB) /* glibc has relocated it, if it could write there */
            names = (const char *)entry->d_un.d_ptr + // NOLINT(performance-no-int-to-ptr)
                    (entry->d_un.d_ptr < program->l_addr ? program->l_addr : 0);
    for (const ElfW(Dyn) *entry = program->l_ld; names && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(names + entry->d_un.d_val, soname) == 0)
            return true;
    return false;
}

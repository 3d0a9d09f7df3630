/* Questions to the dynamic loader. Each copies its answer out, since the loader may not be called
 * from within its own walk. */
#include "libraries.h"

#include "runtime/base/relocations.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool object_needs(const struct dl_phdr_info *object, const char *name)
{
    const char *names = object_table(object, DT_STRTAB);
    for (const ElfW(Dyn) *entry = object_dynamic_section(object); entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(basename(names + entry->d_un.d_val), name) == 0)
            return true;
    return false;
}

struct search {
    int index; /* negative to search by address */
    uintptr_t address;
    struct library *found;
    char *path; /* if not NULL, it gets the path, when that fits */
    size_t path_bytes;
    int visited;
};

static int visit(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    int index = search->visited++;
    if (index < search->index)
        return 0;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (start == UINTPTR_MAX) /* they ascend */
            start = object->dlpi_addr + segment->p_vaddr;
        end = object->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    if (search->index < 0 && (search->address < start || search->address >= end))
        return 0;
    size_t bytes = strlen(object->dlpi_name) + 1;
    *search->found = (struct library){index, start, end, .path_bytes = bytes, .object = *object};
    strncpy(search->found->name, basename(object->dlpi_name), NAME_MAX);
    if (search->path && bytes <= search->path_bytes)
        memcpy(search->path, object->dlpi_name, bytes);
    return 1;
}

bool library_at(int index, struct library *library)
{
    return dl_iterate_phdr(visit, &(struct search){.index = index, .found = library});
}

bool library_holding(uintptr_t address, struct library *library)
{
    return dl_iterate_phdr(visit, &(struct search){-1, address, .found = library});
}

struct need {
    const char *name;
    int before, visited;
    int needed_by; /* the first's index, or -1 */
};

static int visit_for_need(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct need *need = argument;
    if (need->visited == need->before)
        return 1;
    if (strcmp(basename(object->dlpi_name), need->name) == 0) {
        need->needed_by = -1; /* another library of that name satisfies the dependency */
        return 1;
    }
    if (need->needed_by < 0 && object_needs(object, need->name))
        need->needed_by = need->visited;
    need->visited++;
    return 0;
}

static int first_to_need(const char *name, int before)
{
    struct need need = {name, before, .needed_by = -1};
    dl_iterate_phdr(visit_for_need, &need);
    return need.needed_by;
}

struct library library_root(struct library library)
{
    for (int index; (index = first_to_need(library.name, library.index)) >= 0;)
        if (!library_at(index, &library))
            break;
    return library;
}

bool program_is_linked_with(const char *soname)
{
    return first_to_need(soname, 1) == 0;
}

/* The path takes only the stack that it needs, since the caller's may be small. */
static void *open_again(const struct library *library)
{
    if (library->index == 0)
        return dlopen(NULL, RTLD_LAZY);
    struct library again;
    char path[library->path_bytes];
    *path = '\0';
    dl_iterate_phdr(visit, &(struct search){-1, library->start, &again, path, sizeof path, 0});
    return *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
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

static int count(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct census *census = argument;
    *census = (struct census){census->loaded + 1, object->dlpi_adds};
    return 0;
}

struct census library_census(void)
{
    struct census census = {0};
    dl_iterate_phdr(count, &census);
    return census;
}

void *library_open_beside(const char *name)
{
    static const char in_this_library = 0;
    Dl_info info;
    void *self, *handle = NULL;
    const size_t room = strlen(name) + sizeof "/";
    char *path = malloc(PATH_MAX + room); /* the caller's stack may be small */
    if (path && dladdr1(&in_this_library, &info, &self, RTLD_DL_LINKMAP) &&
        dlinfo(self, RTLD_DI_ORIGIN, path) == 0) {
        snprintf(path + strlen(path), room, "/%s", name);
        handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    free(path);
    return handle;
}

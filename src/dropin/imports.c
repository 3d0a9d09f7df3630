/* Rewrites the words that the dynamic loader has filled, or would fill at a first call, with the
 * drop-in's symbols. */
#include "imports.h"

#include "fork_gate.h"
#include "libraries.h"
#include "runtime/base.h"
#include "stubs.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier, performance-no-int-to-ptr)

extern __attribute__((visibility("hidden"))) struct export __start_yoke_exports[],
    __stop_yoke_exports[];

static atomic_int loaded_at_startup;

bool is_from_startup(uintptr_t address)
{
    struct library library;
    return library_holding(address, &library) && library.index < loaded_at_startup;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct export *)a)->name, ((const struct export *)b)->name);
}

static const struct export *export_named(const char *name)
{
    static bool sorted;
    struct export *table = __start_yoke_exports;
    size_t count = ((uintptr_t)__stop_yoke_exports - (uintptr_t)table) / sizeof *table;
    if (!*name || !strchr("cdisz", *name))
        return NULL;
    if (!sorted)
        qsort(table, count, sizeof *table, by_name);
    sorted = true;
    return bsearch(&(struct export){.name = name}, table, count, sizeof *table, by_name);
}

static bool is_in_writable_segment(const struct dl_phdr_info *object, uintptr_t address)
{
    for (const ElfW(Phdr) *x = object->dlpi_phdr; x < object->dlpi_phdr + object->dlpi_phnum; x++)
        if (x->p_type == PT_LOAD && address - object->dlpi_addr - x->p_vaddr < x->p_memsz)
            return x->p_flags & PF_W;
    return false;
}

/* The loader has made the whole pages of PT_GNU_RELRO read-only by now. */
static void store(const struct dl_phdr_info *object, uintptr_t slot, void *value)
{
    const ElfW(Phdr) *relro = object_segment(object, PT_GNU_RELRO);
    const uintptr_t page = getpagesize(), start = relro ? object->dlpi_addr + relro->p_vaddr : 0;
    bool sealed = relro && slot >= start && slot < (start + relro->p_memsz) / page * page;
    void *first = (void *)(slot / page * page);
    size_t bytes = slot % page + sizeof value;
    if (!is_in_writable_segment(object, slot) ||
        (sealed && mprotect(first, bytes, PROT_READ | PROT_WRITE) != 0))
        return;
    memcpy((void *)slot, &value, sizeof value);
    if (sealed)
        mprotect(first, bytes, PROT_READ);
}

/* Until its first call, a lazy slot points into its own module's PLT. */
static bool leads_to(const struct export *symbol, const struct library *module, uintptr_t slot,
                     const ElfW(Sym) * import, bool may_be_lazy)
{
    uintptr_t value;
    memcpy(&value, (void *)slot, sizeof value);
    if (value == (uintptr_t)symbol->address)
        return true;
    return may_be_lazy && value >= module->start && value < module->end &&
           value != module->object.dlpi_addr + import->st_value &&
           library_global_symbol(symbol->name) == symbol->address;
}

static void bind_table(const struct library *module, int64_t table_tag, int64_t size_tag)
{
    const struct dl_phdr_info *object = &module->object;
    const ElfW(Rela) *table = object_table(object, table_tag);
    const ElfW(Sym) *imports = object_table(object, DT_SYMTAB);
    const char *names = object_table(object, DT_STRTAB);
    /* Most relocations name no symbol, and those come first. */
    size_t first = table_tag == DT_RELA ? object_value(object, DT_RELACOUNT) : 0;
    size_t count = table ? object_value(object, size_tag) / sizeof *table : 0;
    for (size_t i = first; i < count; i++) {
        const ElfW(Sym) *import = &imports[ELF64_R_SYM(table[i].r_info)];
        const struct export *symbol = export_named(names + import->st_name);
        uintptr_t slot = object->dlpi_addr + table[i].r_offset;
        if (!symbol || !leads_to(symbol, module, slot, import, table_tag == DT_JMPREL) ||
            is_alike_for_all_callers(symbol->name))
            continue;
        void *stub = stub_for(module->start, symbol);
        if (stub)
            store(object, slot, stub);
    }
}

/* The newest are last. To bind one again changes nothing. */
static void bind_newest(int64_t count, int loaded)
{
    struct library module;
    for (int i = (int)larger(loaded_at_startup, loaded - count); library_at(i, &module); i++) {
        bind_table(&module, DT_RELA, DT_RELASZ);
        bind_table(&module, DT_JMPREL, DT_PLTRELSZ);
    }
    dlerror();
}

/* The _init of every library calls this, if it is defined, before the library's constructors. In a
 * dlopen, all the new libraries are relocated by then, and the loader's lock is held. */
__attribute__((visibility("default"), weak)) void __gmon_start__(void)
{
    static uint64_t seen;
    hold_forks_at_once();
    struct census now = library_census();
    if (!loaded_at_startup) {
        loaded_at_startup = now.loaded;
        seen = now.ever_loaded;
    } else if (!is_from_startup((uintptr_t)__builtin_return_address(0))) {
        bind_newest((int64_t)(now.ever_loaded - seen), now.loaded);
        seen = now.ever_loaded;
    }
    allow_forks();
}

// NOLINTEND(bugprone-reserved-identifier, performance-no-int-to-ptr)

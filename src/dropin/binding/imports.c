/* Rewrites the words that the dynamic loader has filled, or would fill at a first call, with the
 * drop-in's symbols. */
#include "program_blas.h"

#include "fork_gate.h"
#include "libraries.h"
#include "runtime/base/base.h"
#include "runtime/base/relocations.h"
#include "stubs.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier)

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

/* Until its first call, a lazy slot points into its own module's PLT. */
static bool leads_to(const struct export *symbol, const struct library *module,
                     const struct import *import)
{
    uintptr_t value = import_address(import);
    if (value == (uintptr_t)symbol->address)
        return true;
    return import->may_be_lazy && value >= module->start && value < module->end &&
           value != module->object.dlpi_addr + import->symbol->st_value &&
           library_global_symbol(symbol->name) == symbol->address;
}

static void bind_import(const struct import *import, const void *context)
{
    const struct library *module = context;
    const struct export *symbol = export_named(import->name);
    if (!symbol || !leads_to(symbol, module, import) || is_alike_for_all_callers(symbol->name))
        return;
    void *stub = stub_for(module->start, symbol);
    if (stub)
        import_redirect(import, stub);
}

/* The newest are last. To bind one again changes nothing. */
static void bind_newest(int64_t count, int loaded)
{
    struct library module;
    for (int i = (int)larger(loaded_at_startup, loaded - count); library_at(i, &module); i++)
        for_each_import(&module.object, bind_import, &module);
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

// NOLINTEND(bugprone-reserved-identifier)

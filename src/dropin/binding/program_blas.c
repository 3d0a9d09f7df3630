/* Looks for a routine behind the drop-in, then among the caller's libraries, then in any library
 * that is loaded, and last in OpenBLAS. */
#include "program_blas.h"

#include "fork_gate.h"
#include "libraries.h"
#include "runtime/base/base.h"
#include "runtime/base/private_symbols.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* This reference makes the linker export a program's own. */
extern void xerbla_(void) __attribute__((weak));
extern void xerbla_64_(void) __attribute__((weak));

struct name {
    char text[48];
};

static struct name spell(struct spelling spelling, bool cblas, const char *stem)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s%s%s%s", spelling.prefix, cblas ? "cblas_" : "", stem,
             cblas ? spelling.cblas_suffix : spelling.fortran_suffix);
    return name;
}

/* As the loader does for a symbol that it cannot bind. */
static _Noreturn void give_up(const struct symbol *symbol, const char *why)
{
    fprintf(stderr, "yoke: %s %s\n", symbol->stem, why);
    _exit(127);
}

static bool is_named(const struct library *library, const char *start)
{
    return strncmp(library->name, start, strlen(start)) == 0;
}

/* 0 unless it is one of the two drop-ins. */
static int width_of_dropin(const struct library *library)
{
    if ((uintptr_t)&plain_width - library->start < library->end - library->start)
        return plain_width;
    return is_named(library, "libyoke_blas64") ? 8 : is_named(library, "libyoke_blas") ? 4 : 0;
}

/* Julia's trampolines can be pointed at the drop-in at any time. */
static bool may_lead_back(const struct library *library)
{
    return width_of_dropin(library) || is_named(library, "libblastrampoline");
}

static void *unless_it_may_lead_back(void *address)
{
    struct library library;
    return library_holding((uintptr_t)address, &library) && !may_lead_back(&library) ? address
                                                                                     : NULL;
}

/* Probes the integer width of the library that holds the address. The probe's length is 3 as 32
 * bits, and negative as 64. */
static int width_at(void *address)
{
    typedef int32_t isamax(const int64_t *length, const float *x, const int64_t *step);
    struct library library;
    if (!library_holding((uintptr_t)address, &library))
        return UNKNOWN_WIDTH;
    if (may_lead_back(&library)) /* libblastrampoline's are always narrow */
        return (int)larger(4, width_of_dropin(&library));
    isamax *probe = unless_it_may_lead_back(library_symbol(&library, "isamax_"));
    const int64_t length = 3 - (INT64_C(1) << 32), step = 1;
    return !probe ? UNKNOWN_WIDTH : probe(&length, (const float[]){0, 1, 0}, &step) == 0 ? 8 : 4;
}

static int width_of(void *address, struct spelling spelling)
{
    return spelling.width == PLAIN ? width_at(address) : spelling.width;
}

static void *in_any_loaded(struct spelling spelling, const struct symbol *symbol, int width)
{
    struct name name = spell(spelling, symbol->cblas, symbol->stem);
    struct library library;
    for (int i = 0; library_at(i, &library); i++) {
        void *address = unless_it_may_lead_back(library_symbol(&library, name.text));
        if (address && width_of(address, spelling) == width)
            return address;
    }
    return NULL;
}

#define LISTED(prefix, fortran, cblas, width, ...) {#prefix, #fortran, #cblas, width},
static const struct spelling spellings[] = {SPELLINGS(LISTED, )};

static void *under_any_spelling(const struct symbol *symbol, int width)
{
    void *address = in_any_loaded(symbol->spelling, symbol, width);
    for (int i = 0; !address && i < COUNT_OF(spellings); i++)
        address = in_any_loaded(spellings[i], symbol, width);
    return address;
}

/* Its routines call each other by their plain names, which must not bind to the other width. */
static bool load_openblas(int width)
{
    int how = RTLD_NOW | RTLD_LOCAL | (width == plain_width ? 0 : RTLD_DEEPBIND);
    return width == 4 ? dlopen("libopenblas.so.0", how) != NULL
                      : dlopen("libopenblas64_.so.0", how) || dlopen("libopenblas64.so.0", how);
}

/* Whether the address is in a drop-in that the program did not ask for. */
static bool is_in_unchosen_dropin(void *address)
{
    struct library library;
    int width = library_holding((uintptr_t)address, &library) ? width_of_dropin(&library) : 0;
    return width &&
           !program_is_linked_with(width == 8 ? "libyoke_blas64.so.0" : "libyoke_blas.so.0");
}

/* Whether this library takes calls that were meant for another, as it does when it is preloaded. */
static bool is_imposed(void)
{
    void *first = library_global_symbol("yoke_private_settings_changed");
    return first == (void *)yoke_private_settings_changed && is_in_unchosen_dropin(first);
}

/* For a caller that links no BLAS, as when a module made a tail call. Any BLAS will do for it,
 * unless there are both widths and that matters. */
static void *for_unknown_caller(const struct symbol *symbol)
{
    void *narrow = in_any_loaded(symbol->spelling, symbol, 4);
    void *wide = in_any_loaded(symbol->spelling, symbol, 8);
    if (narrow && wide && symbol->needs_width)
        give_up(symbol,
                "cannot tell its caller's integers, since libraries of both widths are loaded; "
                "run this program without the drop-in");
    if (narrow || wide)
        return narrow ? narrow : wide;
    return in_any_loaded(symbol->spelling, symbol, UNKNOWN_WIDTH);
}

/* In the scope that all modules share, past the other drop-in if that is preloaded too. */
static void *behind_dropin(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    if (!is_in_unchosen_dropin(next))
        return next;
    struct library library;
    for (int i = 1; library_at(i, &library) && is_from_startup(library.start); i++)
        if ((next = library_symbol(&library, name)) && !is_in_unchosen_dropin(next))
            return next;
    return NULL;
}

bool is_alike_for_all_callers(const char *name)
{
    return is_from_startup((uintptr_t)behind_dropin(name));
}

/* What the module would have been bound to without this library. The loader tries the shared scope
 * first, but a library may have joined that since, and is of no use in another width. */
static void *displaced(const char *name, struct spelling spelling, const struct library *module)
{
    struct library root = library_root(*module), holder;
    void *shared = behind_dropin(name), *private = library_symbol(&root, name);
    bool has_own_scope =
        private && !(is_from_startup(root.start) && private == library_global_symbol(name));
    if (!has_own_scope || is_from_startup((uintptr_t)shared))
        return shared;
    bool came_first = library_holding((uintptr_t)shared, &holder) && holder.index < root.index;
    return came_first && width_of(shared, spelling) == width_of(private, spelling) ? shared
                                                                                   : private;
}

/* Sets the width, and narrows `blas` to the callers that share the answer. A module that is known
 * only by a return address is pinned, or another could be loaded at its address and inherit the
 * answer. */
static void *for_module(const struct symbol *symbol, const struct library *module, bool by_stub,
                        struct program_routine *blas)
{
    struct spelling spelling = symbol->spelling;
    void *address = displaced(spell(spelling, symbol->cblas, symbol->stem).text, spelling, module);
    /* Its BLAS may lack just this routine, such as a batch. */
    void *any_of_its_blas =
        address ? address : displaced(spell(spelling, false, "dgemm").text, spelling, module);
    if (!any_of_its_blas && !is_imposed())
        return NULL;
    if (!any_of_its_blas) {
        blas->until_load = library_census().ever_loaded;
        any_of_its_blas = address = for_unknown_caller(symbol);
    }
    if (any_of_its_blas)
        blas->width = width_of(any_of_its_blas, spelling);
    if (!by_stub) {
        blas->first_caller = module->start;
        blas->caller_span = module->end - module->start;
        library_pin(module->start);
    }
    return address;
}

static bool is_from_openblas(void *routine)
{
    static const char *const names[] = {"openblas_get_config", "openblas_get_config64_",
                                        "scipy_openblas_get_config",
                                        "scipy_openblas_get_config64_"};
    struct library library;
    bool known = library_holding((uintptr_t)routine, &library), found = false;
    for (int i = 0; known && !found && i < COUNT_OF(names); i++)
        found = library_symbol(&library, names[i]);
    return found;
}

static struct program_routine search(const struct symbol *symbol, uintptr_t caller, bool by_stub)
{
    struct spelling spelling = symbol->spelling;
    struct name name = spell(spelling, symbol->cblas, symbol->stem);
    struct program_routine blas = {.caller_span = UINTPTR_MAX,
                                   .width = spelling.width == PLAIN ? plain_width : spelling.width};
    const uintptr_t page = getpagesize();
    struct library module = {.start = caller / page * page, .end = caller / page * page + page};
    library_holding(caller, &module); /* code in no library has the program's scope */
    bool imposed = is_imposed();
    void *address = imposed ? behind_dropin(name.text) : dlsym(RTLD_NEXT, name.text);
    if (by_stub || (imposed && !is_alike_for_all_callers(name.text)))
        address = for_module(symbol, &module, by_stub, &blas);
    else if (imposed) /* the program never chose this library's width */
        blas.width = width_of(address, spelling);
    blas.threads = thread_counter_for(address); /* even a trampoline's */
    int found = address ? width_of(address, spelling) : blas.width;
    address =
        found == blas.width || found == UNKNOWN_WIDTH ? unless_it_may_lead_back(address) : NULL;
    if (!address && blas.width != UNKNOWN_WIDTH)
        address = under_any_spelling(symbol, blas.width);
    if (!address && blas.width != UNKNOWN_WIDTH && load_openblas(blas.width))
        address = under_any_spelling(symbol, blas.width);
    if (!blas.threads)
        blas.threads = thread_counter_for(address);
    blas.is_openblas = is_from_openblas(address);
    /* A module's own dependencies outlive its stubs. */
    if (!by_stub || address != library_symbol(&module, name.text))
        library_pin((uintptr_t)address);
    dlerror(); /* or the program's next check would find one of these failures */
    blas.ways[FORWARD] = (any_routine *)address;
    return blas;
}

static bool is_outdated(const struct program_routine *blas)
{
    if (!blas->until_load)
        return false;
    hold_forks();
    bool outdated = blas->until_load != library_census().ever_loaded;
    allow_forks();
    return outdated;
}

struct program_routine program_routine_for(const struct symbol *symbol, struct binding *binding,
                                           uintptr_t caller)
{
    const struct program_routine *blas = binding->all;
    while (blas && !serves(blas, caller))
        blas = blas->next;
    if (!blas || is_outdated(blas)) {
        hold_forks();
        struct program_routine found =
            search(symbol, binding->importer ? binding->importer : caller, binding->importer);
        allow_forks();
        found.ways[CONSIDER] = binding->unbound.ways[CONSIDER];
        struct program_routine *kept = malloc(sizeof found);
        if (!kept)
            return found;
        *kept = found;
        while (!atomic_compare_exchange_weak(&binding->all, &kept->next, kept))
            continue;
        blas = kept;
    }
    if (blas->ways[FORWARD] && !blas->until_load && binding->latest != blas)
        binding->latest = blas;
    return *blas;
}

any_routine *program_sibling(const struct program_routine *blas, const char *stem)
{
    struct library library;
    void *address = NULL;
    hold_forks();
    bool known = library_holding((uintptr_t)blas->ways[FORWARD], &library);
    for (int i = 0; known && !address && i < COUNT_OF(spellings); i++)
        address = unless_it_may_lead_back(
            library_symbol(&library, spell(spellings[i], false, stem).text));
    dlerror();
    allow_forks();
    return (any_routine *)address;
}

void program_reserve_buffer(const struct program_routine *blas)
{
    struct library library;
    hold_forks();
    bool known = library_holding((uintptr_t)blas->ways[FORWARD], &library);
    void *(*take)(int) = known ? library_symbol(&library, "blas_memory_alloc") : NULL;
    void (*give_back)(void *) = known ? library_symbol(&library, "blas_memory_free") : NULL;
    dlerror();
    if (take && give_back)
        give_back(take(0));
    allow_forks();
}

void *program_routine_or_exit(const struct symbol *symbol, struct binding *binding,
                              uintptr_t caller)
{
    struct program_routine blas = program_routine_for(symbol, binding, caller);
    if (!blas.ways[FORWARD])
        give_up(symbol, "found no BLAS with its caller's integers, not even OpenBLAS");
    return (void *)blas.ways[FORWARD];
}

static any_routine *find_xerbla(const struct symbol *symbol)
{
    struct library program;
    if (*symbol->spelling.prefix)
        return NULL; /* the wheels' libraries always call their own */
    if (symbol->spelling.width == PLAIN)
        return unless_it_may_lead_back((void *)xerbla_);
    if (xerbla_64_)
        return unless_it_may_lead_back((void *)xerbla_64_);
    bool in_program = library_holding((uintptr_t)xerbla_, &program) && program.index == 0;
    return in_program ? (any_routine *)xerbla_ : NULL;
}

any_routine *visible_xerbla(const struct symbol *symbol)
{
    hold_forks();
    any_routine *xerbla = find_xerbla(symbol);
    allow_forks();
    return xerbla;
}

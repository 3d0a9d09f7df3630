/* Looks for a routine behind the drop-in, then among the caller's libraries, then in any library
 * that is loaded, and last in OpenBLAS. */
#include "program_blas.h"

#include "fork_gate.h"
#include "imports.h"
#include "libraries.h"
#include "runtime/base/base.h"
#include "runtime/engine/dropin_hook.h"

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

/* Of the plain names in the library that holds the address. The length is 3 in its low half, and
 * negative as a whole. */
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

/* For a caller with no BLAS of its own, which a module has jumped past. Any BLAS will do for it,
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

/* Sets the width, and narrows `own` to the callers that share the answer. A module that is known
 * only by a return address stays, or another could be loaded in its place and inherit that. */
static void *for_module(const struct symbol *symbol, const struct library *module, bool by_stub,
                        struct own_routine *own)
{
    struct spelling spelling = symbol->spelling;
    void *address = displaced(spell(spelling, symbol->cblas, symbol->stem).text, spelling, module);
    /* Its BLAS may lack just this routine, such as a batch. */
    void *blas =
        address ? address : displaced(spell(spelling, false, "dgemm").text, spelling, module);
    if (!blas && !is_imposed())
        return NULL;
    if (!blas) {
        own->until_load = library_census().ever_loaded;
        blas = address = for_unknown_caller(symbol);
    }
    if (blas)
        own->width = width_of(blas, spelling);
    if (!by_stub) {
        own->first_caller = module->start;
        own->caller_span = module->end - module->start;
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

static struct own_routine search(const struct symbol *symbol, uintptr_t caller, bool by_stub)
{
    struct spelling spelling = symbol->spelling;
    struct name name = spell(spelling, symbol->cblas, symbol->stem);
    struct own_routine own = {.caller_span = UINTPTR_MAX,
                              .width = spelling.width == PLAIN ? plain_width : spelling.width};
    const uintptr_t page = getpagesize();
    struct library module = {.start = caller / page * page, .end = caller / page * page + page};
    library_holding(caller, &module); /* code in no library has the program's scope */
    bool imposed = is_imposed();
    void *address = imposed ? behind_dropin(name.text) : dlsym(RTLD_NEXT, name.text);
    if (by_stub || (imposed && !is_alike_for_all_callers(name.text)))
        address = for_module(symbol, &module, by_stub, &own);
    else if (imposed) /* the program never chose this library's width */
        own.width = width_of(address, spelling);
    own.threads = thread_counter_for(address); /* even a trampoline's */
    int found = address ? width_of(address, spelling) : own.width;
    address =
        found == own.width || found == UNKNOWN_WIDTH ? unless_it_may_lead_back(address) : NULL;
    if (!address && own.width != UNKNOWN_WIDTH)
        address = under_any_spelling(symbol, own.width);
    if (!address && own.width != UNKNOWN_WIDTH && load_openblas(own.width))
        address = under_any_spelling(symbol, own.width);
    if (!own.threads)
        own.threads = thread_counter_for(address);
    own.is_openblas = is_from_openblas(address);
    /* A module's own dependencies outlive its stubs. */
    if (!by_stub || address != library_symbol(&module, name.text))
        library_pin((uintptr_t)address);
    dlerror(); /* or the program's next check would find one of these failures */
    own.ways[FORWARD] = (any_routine *)address;
    return own;
}

static bool is_outdated(const struct own_routine *own)
{
    if (!own->until_load)
        return false;
    hold_forks();
    bool outdated = own->until_load != library_census().ever_loaded;
    allow_forks();
    return outdated;
}

struct own_routine own_routine(const struct symbol *symbol, struct binding *binding,
                               uintptr_t caller)
{
    const struct own_routine *own = binding->all;
    while (own && !serves(own, caller))
        own = own->next;
    if (!own || is_outdated(own)) {
        hold_forks();
        struct own_routine found =
            search(symbol, binding->importer ? binding->importer : caller, binding->importer);
        allow_forks();
        found.ways[CONSIDER] = binding->unbound.ways[CONSIDER];
        struct own_routine *kept = malloc(sizeof found);
        if (!kept)
            return found;
        *kept = found;
        while (!atomic_compare_exchange_weak(&binding->all, &kept->next, kept))
            continue;
        own = kept;
    }
    if (own->ways[FORWARD] && !own->until_load && binding->latest != own)
        binding->latest = own;
    return *own;
}

any_routine *own_sibling(const struct own_routine *own, const char *stem)
{
    struct library library;
    void *address = NULL;
    hold_forks();
    bool known = library_holding((uintptr_t)own->ways[FORWARD], &library);
    for (int i = 0; known && !address && i < COUNT_OF(spellings); i++)
        address = unless_it_may_lead_back(
            library_symbol(&library, spell(spellings[i], false, stem).text));
    dlerror();
    allow_forks();
    return (any_routine *)address;
}

void own_reserve_buffer(const struct own_routine *own)
{
    struct library library;
    hold_forks();
    bool known = library_holding((uintptr_t)own->ways[FORWARD], &library);
    void *(*take)(int) = known ? library_symbol(&library, "blas_memory_alloc") : NULL;
    void (*give_back)(void *) = known ? library_symbol(&library, "blas_memory_free") : NULL;
    dlerror();
    if (take && give_back)
        give_back(take(0));
    allow_forks();
}

void *own_routine_or_exit(const struct symbol *symbol, struct binding *binding, uintptr_t caller)
{
    struct own_routine own = own_routine(symbol, binding, caller);
    if (!own.ways[FORWARD])
        give_up(symbol, "found no BLAS with its caller's integers, not even OpenBLAS");
    return (void *)own.ways[FORWARD];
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

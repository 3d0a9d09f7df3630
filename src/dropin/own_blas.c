/* Looks for a routine behind the drop-in, then among the caller's libraries, then in any library
 * that is loaded, and last in OpenBLAS. */
#include "own_blas.h"

#include "libraries.h"
#include "runtime/base.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* This reference makes the linker export a program's own. */
extern void xerbla_(void) __attribute__((weak));
extern void xerbla_64_(void) __attribute__((weak));

enum { ANY_WIDTH = -1 };

struct name {
    char text[32];
};

static struct name spell(struct spelling spelling, bool cblas, const char *stem)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s%s%s%s", spelling.prefix, cblas ? "cblas_" : "", stem,
             cblas ? spelling.cblas_suffix : spelling.fortran_suffix);
    return name;
}

static bool is_named(const struct library *library, const char *start)
{
    return strncmp(basename(library->path), start, strlen(start)) == 0;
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
        return 4;
    if (width_of_dropin(&library))
        return width_of_dropin(&library);
    isamax *probe = unless_it_may_lead_back(library_symbol(&library, "isamax_"));
    const int64_t length = 3 - (INT64_C(1) << 32), step = 1;
    return probe && probe(&length, (const float[]){0, 1, 0}, &step) == 0 ? 8 : 4;
}

/* Gives the address back if calls of that width may go there. */
static void *if_usable(void *address, struct spelling spelling, int width)
{
    if (!unless_it_may_lead_back(address))
        return NULL;
    int found = spelling.width == PLAIN ? width_at(address) : spelling.width;
    return width == ANY_WIDTH || width == found ? address : NULL;
}

static void *in_any_loaded(struct spelling spelling, const struct symbol *symbol, int width)
{
    struct name name = spell(spelling, symbol->cblas, symbol->stem);
    struct library library;
    void *address = NULL;
    for (int i = 0; !address && library_at(i, &library); i++)
        address = if_usable(library_symbol(&library, name.text), spelling, width);
    return address;
}

static void *under_any_spelling(const struct symbol *symbol, int width)
{
#define LISTED(prefix, fortran, cblas, width, ...) {#prefix, #fortran, #cblas, width},
    static const struct spelling spellings[] = {SPELLINGS(LISTED, )};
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

/* Narrows `own` to the callers that share the answer. */
static void *in_callers_libraries(const char *name, uintptr_t caller, struct own_routine *own)
{
    const uintptr_t page = getpagesize();
    struct library library;
    bool known = library_holding(caller, &library);
    own->first_caller = known ? library.start : caller / page * page;
    own->caller_span = known ? library.end - library.start : page;
    return known ? library_symbol(&library, name) : NULL;
}

static bool is_in_preloaded_dropin(void *address)
{
    struct library library;
    return library_holding((uintptr_t)address, &library) && width_of_dropin(&library) &&
           dropin_is_preloaded(width_of_dropin(&library));
}

/* What the caller would have reached without LD_PRELOAD, given what is next behind this library. */
static void *displaced(void *next, const struct symbol *symbol, uintptr_t caller,
                       struct own_routine *own)
{
    bool behind_twin = is_in_preloaded_dropin(next);
    if (next && !behind_twin)
        return next;
    struct name name = spell(symbol->spelling, symbol->cblas, symbol->stem);
    void *address = in_callers_libraries(name.text, caller, own);
    if (address && !(behind_twin && is_in_preloaded_dropin(address)))
        return address;
    return in_any_loaded(symbol->spelling, symbol, ANY_WIDTH);
}

static struct own_routine search(const struct symbol *symbol, uintptr_t caller)
{
    struct spelling spelling = symbol->spelling;
    struct own_routine own = {.caller_span = UINTPTR_MAX,
                              .width = spelling.width == PLAIN ? plain_width : spelling.width};
    void *address = dlsym(RTLD_NEXT, spell(spelling, symbol->cblas, symbol->stem).text);
    if (dropin_is_preloaded(plain_width)) {
        address = displaced(address, symbol, caller, &own);
        /* The program never chose this library's width, so it has that of its own BLAS. */
        if (address && spelling.width == PLAIN)
            own.width = width_at(address);
    }
    address = if_usable(address, spelling, own.width);
    if (!address)
        address = under_any_spelling(symbol, own.width);
    if (!address && load_openblas(own.width))
        address = under_any_spelling(symbol, own.width);
    library_pin((uintptr_t)address);
    dlerror(); /* or the program's next check would find one of these failures */
    own.ways[FORWARD] = (any_routine *)address;
    return own;
}

struct own_routine own_routine(const struct symbol *symbol, struct binding *binding,
                               uintptr_t caller)
{
    const struct own_routine *own = binding->all;
    while (own && !serves(own, caller))
        own = own->next;
    if (!own) {
        struct own_routine found = search(symbol, caller), *kept = malloc(sizeof found);
        found.ways[CONSIDER] = binding->unbound.ways[CONSIDER];
        if (!kept)
            return found;
        *kept = found;
        while (!atomic_compare_exchange_weak(&binding->all, &kept->next, kept))
            continue;
        own = kept;
    }
    if (own->ways[FORWARD] && binding->latest != own)
        binding->latest = own;
    return *own;
}

void *own_routine_or_exit(const struct symbol *symbol, struct binding *binding, uintptr_t caller)
{
    struct own_routine own = own_routine(symbol, binding, caller);
    if (own.ways[FORWARD])
        return (void *)own.ways[FORWARD];
    fprintf(stderr, "yoke: %s needs a BLAS with %d-bit integers, and not even OpenBLAS was found\n",
            symbol->stem, 8 * own.width);
    _exit(127);
}

any_routine *visible_xerbla(const struct symbol *symbol)
{
    struct library program;
    if (*symbol->spelling.prefix)
        return NULL; /* the wheels' libraries always call their own */
    if (symbol->spelling.width == PLAIN)
        return unless_it_may_lead_back((void *)xerbla_);
    if (xerbla_64_)
        return unless_it_may_lead_back((void *)xerbla_64_);
    bool in_program = library_holding((uintptr_t)xerbla_, &program) && !*program.path;
    return in_program ? (any_routine *)xerbla_ : NULL;
}

/* A fixed pool of stubs, since a process may be forbidden to make code. */
#include "stubs.h"

#include "libraries.h"

#include <stdlib.h>

#define STUBS 8192
#define STUB_BYTES 32

/* Each has two, since a batch needs gemm's as well as its own. */
static struct binding *bindings_of[STUBS] __asm__("bindings_of") __attribute__((used));

/* Stub i puts bindings_of[i] in the third register for reals, and jumps to its entry. */
#if defined __x86_64__
#define STUB "endbr64; mov bindings_of + 8 * i(%rip), %r11; movq %r11, %xmm2; jmp *(%r11)"
#elif defined __aarch64__
#define STUB                                                                                       \
    "hint 34; adrp x16, bindings_of + 8 * i; ldr x16, [x16, :lo12:bindings_of + 8 * i];"           \
    "fmov d2, x16; ldr x17, [x16]; br x17"
#else
#error "the drop-in knows only the calling conventions of x86-64 and AArch64"
#endif

#define TEXT(number) #number
#define VALUE(macro) TEXT(macro)
// clang-format off
__asm__(".pushsection .text; .balign " VALUE(STUB_BYTES) "; stubs: .set i, 0\n"
        ".rept " VALUE(STUBS) "\n" STUB "; .balign " VALUE(STUB_BYTES) "; .set i, i + 1\n"
        ".endr; .popsection");
// clang-format on
extern __attribute__((visibility("hidden"))) char stubs[STUBS][STUB_BYTES];

static bool is_unloaded(uintptr_t module)
{
    struct library library;
    return !library_holding(module, &library) || library.start != module;
}

/* Prefers the stub of a module at that address, then an unused one, then one whose module is
 * unloaded. STUBS if there is none. */
static int choose(uintptr_t module, const struct export *symbol)
{
    static int oldest;
    for (int i = 0; i < STUBS; i++)
        if (!bindings_of[i] ||
            (bindings_of[i]->importer == module && bindings_of[i]->entry == symbol->entry))
            return i;
    for (int tries = 0; tries < STUBS; tries++, oldest = (oldest + 1) % STUBS)
        if (is_unloaded(bindings_of[oldest]->importer))
            return oldest;
    return STUBS;
}

void *stub_for(uintptr_t module, const struct export *symbol)
{
    int i = choose(module, symbol);
    if (i == STUBS || !(bindings_of[i] || (bindings_of[i] = calloc(2, sizeof **bindings_of))))
        return NULL;
    for (struct binding *binding = bindings_of[i]; binding < bindings_of[i] + 2; binding++) {
        for (struct program_routine *blas = binding->all, *next; blas; blas = next) {
            next = blas->next;
            free(blas);
        }
        *binding = (struct binding)BINDING(*binding, symbol->consider);
        binding->entry = symbol->entry;
        binding->importer = module;
    }
    return stubs[i];
}

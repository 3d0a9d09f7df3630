/* The names that libyoke_scalapack exports. */
#include "dispatch.h"

#define WORD_NAME(i) word##i
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define EXPORTED(name)                                                                             \
    __attribute__((visibility("default"))) any_routine name;                                       \
    void name(WORDS(WORD_PARAMETER))

#define ROUTINE_NAMED(full, type, routine, arguments)                                              \
    EXPORTED(full)                                                                                 \
    {                                                                                              \
        static struct symbol symbol = {{.name = #full}, type, routine, arguments};                 \
        dispatch(&symbol, CALLER, (void *[]){WORDS(WORD_NAME)});                                   \
    }
#define COMPLEX_TYPES(real, complex, ...)                                                          \
    ROUTINE_NAMED(pc##complex##_, YOKE_CF32, __VA_ARGS__)                                          \
    ROUTINE_NAMED(pz##complex##_, YOKE_CF64, __VA_ARGS__)
#define EVERY_TYPE(real, complex, ...)                                                             \
    ROUTINE_NAMED(ps##real##_, YOKE_F32, __VA_ARGS__)                                              \
    ROUTINE_NAMED(pd##real##_, YOKE_F64, __VA_ARGS__)                                              \
    COMPLEX_TYPES(real, complex, __VA_ARGS__)
#define ROW(types, ...) types(__VA_ARGS__)
#include "routines.def"

/* The first argument of each is the new context. gridinit may call gridmap, on every rank. */
static void make_grid(struct import *import, uintptr_t caller, void *const words[WORD_COUNT])
{
    static _Thread_local int depth;
    depth++;
    call_with_words(program_find_or_exit(import, caller), words);
    if (--depth == 0)
        grid_note_new(words[0], caller);
}

#define GRID_MAKER(full)                                                                           \
    EXPORTED(full)                                                                                 \
    {                                                                                              \
        static struct import import = {.name = #full};                                             \
        make_grid(&import, CALLER, (void *[]){WORDS(WORD_NAME)});                                  \
    }
GRID_MAKER(Cblacs_gridinit)
GRID_MAKER(Cblacs_gridmap)
GRID_MAKER(blacs_gridinit_)
GRID_MAKER(blacs_gridmap_)

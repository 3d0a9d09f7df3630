/* The exported symbols: each DROPIN and WATCHED row of the table of routines, in each of its types
 * and spellings. A small call costs two comparisons and a jump. */
#include "batch.h"
#include "dispatch.h"
#include "dropin/binding/stubs.h"
#include "forward.h"
#include "minimums.h"
#include "routines.h"

#include <stdatomic.h>

/* libblastrampoline learns a library's conventions from these. They only pass the call on.
 * each(result, name, whether it gives back integers) */
// clang-format off
#define PROBES(each) \
    each(int64_t, isamax, true) each(float, sdot, false) each(float _Complex, cdotc, false) \
    each(double _Complex, zdotc, false) each(void, ilaver, true)
// clang-format on

#define WORD(i) word##i
#define ARGUMENTS WORDS(WORD), real0, real1
/* What lies beyond a routine's last argument may be the end of a coroutine's stack. */
#define IF_GIVEN(i) ((i) < WORDS_GIVEN ? word##i : NULL)
#define FRAME (&(struct frame){{WORDS(IF_GIVEN)}, {{real0}, {real1}}})
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define EXPORTED __attribute__((visibility("default")))

/* The low half of a size is enough to tell that a call is small: any call may be forwarded. CBLAS
 * has one more argument before the sizes, which positions counted from 1 happen to allow for. */
#define SIZE_false(position) ((uint64_t) * (const uint32_t *)((void *[]){0, WORDS(WORD)})[position])
#define SIZE_true(position) ((uint64_t)(uint32_t)(uintptr_t)word##position)
#define SIZE(at, a, b, c, d) (at(a) * at(b) * (at(c) | at(d)))

#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)

/* The binding travels as a third real number, in a register that no routine uses. */
union passed {
    struct binding *binding;
    double real;
};
#define BOUND_PARAMETERS PARAMETERS, double real2
#define BOUND ((union passed){.real = real2}.binding)
#define GO(result, routine) ((result(*)(BOUND_PARAMETERS))(void *)(routine))(ARGUMENTS, real2)

/* Stubs jump to enter_NAME with their own bindings. The symbol itself has `bindings`. */
#define ENTRY(result, name)                                                                        \
    static inline __attribute__((always_inline)) result enter_##name(BOUND_PARAMETERS)
#define EXPORT(result, name, bindings, consider)                                                   \
    EXPORTED result name(PARAMETERS)                                                               \
    {                                                                                              \
        return enter_##name(ARGUMENTS, (union passed){bindings}.real);                             \
    }                                                                                              \
    static struct export export_##name                                                             \
        __attribute__((used, section("yoke_exports"), aligned(8))) = {                             \
            #name, (void *)(name), (void *)enter_##name, (void *)(consider)};

/* With no branch, gcc makes this a jump that leaves the arguments where they are. With one, it
 * copies them all twice, which a 4 x 4 product would notice. */
#define DEFINE(name, spelling, stem, cblas, is_lapack, type, routine, words, a, b, c, d)           \
    static void consider_##name(BOUND_PARAMETERS)                                                  \
    {                                                                                              \
        enum { WORDS_GIVEN = (words) };                                                            \
        dispatch(&(struct symbol){spelling, #stem, cblas, type, &routine##_routine, is_lapack,     \
                                  SIZE(SIZE_##cblas, a, b, c, d) < NEVER_WORTH_A_TRIP},            \
                 BOUND, CALLER, FRAME);                                                            \
    }                                                                                              \
    ENTRY(void, name)                                                                              \
    {                                                                                              \
        const struct program_routine *blas = PEEK(BOUND->latest);                                  \
        uint64_t size = SIZE(SIZE_##cblas, a, b, c, d);                                            \
        GO(void, blas->ways[serves(blas, CALLER) & (size < PEEK(always_forwarded_below))]);        \
    }                                                                                              \
    static struct binding binding_##name = BINDING(binding_##name, consider_##name);               \
    EXPORT(void, name, &binding_##name, consider_##name)

#define SPELLING(prefix, fortran, cblas, width)                                                    \
    ((struct spelling){#prefix, #fortran, #cblas, width})
#define LAPACK(prefix, fortran, cblas, width, stem, ...)                                           \
    DEFINE(prefix##stem##fortran, SPELLING(prefix, fortran, cblas, width), stem, false, true,      \
           __VA_ARGS__)
#define BLAS(prefix, fortran, cblas, width, stem, ...)                                             \
    DEFINE(prefix##stem##fortran, SPELLING(prefix, fortran, cblas, width), stem, false, false,     \
           __VA_ARGS__)                                                                            \
    DEFINE(prefix##cblas_##stem##cblas, SPELLING(prefix, fortran, cblas, width), stem, true,       \
           false, __VA_ARGS__)
#define COMPLEX_TYPES(library, name, complex_name, ...)                                            \
    SPELLINGS(library, c##complex_name, YOKE_CF32, name, __VA_ARGS__)                              \
    SPELLINGS(library, z##complex_name, YOKE_CF64, name, __VA_ARGS__)
#define EVERY_TYPE(library, name, complex_name, ...)                                               \
    SPELLINGS(library, s##name, YOKE_F32, name, __VA_ARGS__)                                       \
    SPELLINGS(library, d##name, YOKE_F64, name, __VA_ARGS__)                                       \
    COMPLEX_TYPES(library, name, complex_name, __VA_ARGS__)

/* Unless every call is being looked at, it is only a jump. */
#define DEFINE_WATCHED(name, spelling, stem, words, lwork)                                         \
    static void consider_##name(BOUND_PARAMETERS)                                                  \
    {                                                                                              \
        enum { WORDS_GIVEN = (words) };                                                            \
        forward_watched(&(struct symbol){spelling, #stem, .needs_width = true}, BOUND, CALLER,     \
                        FRAME, lwork);                                                             \
    }                                                                                              \
    ENTRY(void, name)                                                                              \
    {                                                                                              \
        const struct program_routine *blas = PEEK(BOUND->latest);                                  \
        GO(void, blas->ways[serves(blas, CALLER) & (0 < PEEK(always_forwarded_below))]);           \
    }                                                                                              \
    static struct binding binding_##name = BINDING(binding_##name, consider_##name);               \
    EXPORT(void, name, &binding_##name, consider_##name)
#define WATCH(prefix, fortran, cblas, width, stem, ...)                                            \
    DEFINE_WATCHED(prefix##stem##fortran, SPELLING(prefix, fortran, cblas, width), stem,           \
                   __VA_ARGS__)

#define DROPIN(library, types, ...) types(library, __VA_ARGS__)
#define WATCHED(name, complex_name, words, lwork, complex_lwork)                                   \
    SPELLINGS(WATCH, s##name, words, lwork)                                                        \
    SPELLINGS(WATCH, d##name, words, lwork)                                                        \
    SPELLINGS(WATCH, c##complex_name, words, complex_lwork)                                        \
    SPELLINGS(WATCH, z##complex_name, words, complex_lwork)
#include "routines/table.def"

#define DEFINE_BATCH(name, spelling, letter, stem, type, strided)                                  \
    ENTRY(void, name)                                                                              \
    {                                                                                              \
        enum { WORDS_GIVEN = (strided) ? 18 : 16 };                                                \
        dispatch_batch(                                                                            \
            &(struct batch_symbol){                                                                \
                {spelling, #letter #stem, true, type, &gemm_batch_routine, !(strided), false},     \
                {spelling, #letter "gemm", true, type, &gemm_routine, !(strided), false},          \
                BOUND,                                                                             \
                BOUND + 1,                                                                         \
                strided},                                                                          \
            CALLER, FRAME);                                                                        \
    }                                                                                              \
    static struct binding bindings_##name[2];                                                      \
    EXPORT(void, name, bindings_##name, NULL)
#define BATCH(prefix, fortran, cblas, width, letter, stem, ...)                                    \
    DEFINE_BATCH(prefix##cblas_##letter##stem##cblas, SPELLING(prefix, fortran, cblas, width),     \
                 letter, stem, __VA_ARGS__)
#define BATCHES(letter, type)                                                                      \
    SPELLINGS(BATCH, letter, gemm_batch, type, false)                                              \
    SPELLINGS(BATCH, letter, gemm_batch_strided, type, true)

// clang-format off
BATCHES(s, YOKE_F32) BATCHES(d, YOKE_F64) BATCHES(c, YOKE_CF32) BATCHES(z, YOKE_CF64)
// clang-format on

#define DEFINE_PROBE(result, name, spelling, stem, gives_integers)                                 \
    static result find_##name(BOUND_PARAMETERS)                                                    \
    {                                                                                              \
        struct symbol symbol = {spelling, #stem, .needs_width = (gives_integers)};                 \
        return GO(result, program_routine_or_exit(&symbol, BOUND, CALLER));                        \
    }                                                                                              \
    ENTRY(result, name)                                                                            \
    {                                                                                              \
        const struct program_routine *blas = PEEK(BOUND->latest);                                  \
        return GO(result, blas->ways[serves(blas, CALLER)]);                                       \
    }                                                                                              \
    static struct binding binding_##name = BINDING(binding_##name, find_##name);                   \
    EXPORT(result, name, &binding_##name, find_##name)
#define PROBE(result, stem, gives_integers)                                                        \
    DEFINE_PROBE(result, stem##_, SPELLING(, _, , PLAIN), stem, gives_integers)                    \
    DEFINE_PROBE(result, stem##_64_, SPELLING(, _64_, 64_, 8), stem, gives_integers)

    PROBES(PROBE)

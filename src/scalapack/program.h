/* The program's own ScaLAPACK and BLACS: what a caller would have reached without the drop-in. */
#pragma once

#include <stdint.h>

/* One signature serves every routine: see dropin/binding/symbol.h. None takes a real number by
 * value. pzhegvx has 36 arguments, and the lengths of three strings. */
enum { WORD_COUNT = 39 };
#define NINE_WORDS(each, tens)                                                                     \
    each(tens##0), each(tens##1), each(tens##2), each(tens##3), each(tens##4), each(tens##5),      \
        each(tens##6), each(tens##7), each(tens##8)
#define WORDS(each)                                                                                \
    NINE_WORDS(each, ), each(9), NINE_WORDS(each, 1), each(19), NINE_WORDS(each, 2), each(29),     \
        NINE_WORDS(each, 3)
typedef void *word;
#define WORD_PARAMETER(i) word word##i
typedef void any_routine(WORDS(WORD_PARAMETER));

static inline void call_with_words(void *routine, void *const words[WORD_COUNT])
{
#define WORD_AT(i) words[i]
    ((any_routine *)routine)(WORDS(WORD_AT));
}

/* Starts as {name}. Plug-ins may each have loaded another ScaLAPACK. */
struct import {
    const char *name;
    struct definition *_Atomic known;
};

/* NULL if no library has it. */
void *program_find(struct import *import, uintptr_t caller);

/* Without one it ends the process, as the loader does for a missing symbol. */
void *program_find_or_exit(struct import *import, uintptr_t caller);

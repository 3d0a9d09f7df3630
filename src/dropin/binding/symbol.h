/* What an exported symbol stands for, and the arguments that it was called with. */
#pragma once

#include <yoke.h>

/* The names that programs import: each(prefix, Fortran's suffix, CBLAS's suffix, bytes in an
 * integer, ...). The plain names exist in both widths. */
#define SPELLINGS(each, ...)                                                                       \
    each(, _, , PLAIN, __VA_ARGS__) each(, _64_, 64_, 8, __VA_ARGS__)                              \
        each(scipy_, _, , 4, __VA_ARGS__) each(scipy_, _64_, 64_, 8, __VA_ARGS__)
enum { PLAIN = 0 };

/* The bytes in an integer of the plain names: libyoke_blas and libyoke_blas64 differ only in
 * this. */
extern const int plain_width;

struct spelling {
    const char *prefix, *fortran_suffix, *cblas_suffix;
    int width;
};

struct symbol {
    struct spelling spelling;
    const char *stem; /* "dgemm" */
    bool cblas;
    yoke_type type;
    const struct routine *routine;
    bool needs_width; /* it writes integers, or reads arrays of them */
    bool is_tiny;     /* this call is too small for the engine, whatever the costs */
};

/* One signature serves every routine, in either width. The ABIs of x86-64 and AArch64 give each
 * pointer or integer a word of its own, with the low half first, and pass real numbers apart from
 * them. A C caller's missing string lengths are passed on, and never used. */
_Static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the drop-in needs a 64-bit, little-endian machine");
typedef void *word;
#define WORDS(each)                                                                                \
    each(0), each(1), each(2), each(3), each(4), each(5), each(6), each(7), each(8), each(9),      \
        each(10), each(11), each(12), each(13), each(14), each(15), each(16), each(17), each(18),  \
        each(19), each(20), each(21), each(22), each(23), each(24), each(25), each(26)
#define WORD_PARAMETER(i) word word##i
#define PARAMETERS WORDS(WORD_PARAMETER), double real0, double real1
enum { WORD_COUNT = 27 }; /* zhegvx has 24, and the lengths of three strings */

/* An integer that was passed by value. Above a narrow one, the word may hold anything. */
static inline int64_t integer_in_word(word value, int width)
{
    return width == 8 ? (intptr_t)value : (int32_t)(intptr_t)value;
}

typedef void any_routine(PARAMETERS);

struct frame {
    void *words[WORD_COUNT];
    union {
        double whole;
        float low_half;
    } reals[2];
};

static inline void call_with_frame(any_routine *routine, const struct frame *frame)
{
#define FROM_FRAME(i) frame->words[i]
    routine(WORDS(FROM_FRAME), frame->reals[0].whole, frame->reals[1].whole);
}

/* The calls that a drop-in has forwarded while the profile was on. The drop-in fills it. The engine
 * reports it, or else the drop-in does, if there is no engine. */
#ifndef YOKE_FORWARDED_CALLS_H
#define YOKE_FORWARDED_CALLS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum reason {
    TOO_SMALL,
    BELOW_MINIMUM,
    NO_GPU,
    CORES_ASKED_FOR,
    OWN_IS_FASTER,
    START_UNPAID,
    ENGINE_CLOSED,
    ODD_ROUNDING,
    ENGINE_REFUSED,
    NOT_TO_COMPUTE,
    WIDTH_UNKNOWN,
    WAITS_FOR_USER,
    REASONS
};

extern const struct reason_words {
    const char *why, *advice;
} reason_words[REASONS];

/* There are fewer routines. It has no lock, so neither threads nor a fork can hold a call up. */
enum { TALLY_ROWS = 128 };

struct tally {
    _Atomic int64_t first, last; /* times */
    _Atomic int64_t covered;     /* with any of the calls under way */
    atomic_bool reported;
    struct tally_row {
        const char *_Atomic routine; /* such as "dgemm" */
        _Atomic int64_t calls[REASONS], nanoseconds[REASONS];
    } rows[TALLY_ROWS];
};

struct tally_start {
    int64_t time, covered;
};

struct tally_start tally_begin(const struct tally *tally, int64_t now);
void tally_end(struct tally *tally, const char *routine, enum reason reason,
               struct tally_start start, int64_t now);
void tally_clear(struct tally *tally);

/* Of one or more tallies. It starts as zeros. */
struct tally_sum {
    double calls, seconds, seconds_for[REASONS]; /* the last count each thread's */
};

void tally_add_up(const struct tally *tally, struct tally_sum *sum);
void tally_print(const struct tally *tally, FILE *text);

#define OWN_CODE_INCLUDES                                                                          \
    "That includes routines that Yoke does not take, such as dgeev and Level 1 BLAS"

/* The profile's last words, if forwarded calls took the most of so many seconds. */
void tally_print_bottleneck(const struct tally_sum *sum, double seconds, FILE *text);

#endif

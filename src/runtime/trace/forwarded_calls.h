/* The calls that a drop-in has forwarded while the profile was on. The drop-in fills it. The engine
 * reports it, or else the drop-in does, if there is no engine. */
#pragma once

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
    NOT_TAKEN,
    NOT_FINITE_INPUT,
    MOSTLY_ON_CORES,
    REASONS
};

extern const struct reason_words {
    const char *why, *advice;
} reason_words[REASONS];

/* There are fewer routines. It has no lock, so neither threads nor a fork can hold a call up. */
enum { FORWARDED_ROWS = 512 };

struct forwarded_calls {
    _Atomic int64_t first, last; /* times */
    _Atomic int64_t covered;     /* with any of the calls under way */
    atomic_bool reported, has_used_engine;
    struct forwarded_row {
        const char *_Atomic routine; /* such as "dgemm" */
        _Atomic int64_t calls[REASONS], nanoseconds[REASONS];
    } rows[FORWARDED_ROWS];
};

struct forwarded_start {
    int64_t time, covered;
};

struct forwarded_start forwarded_begin(const struct forwarded_calls *forwarded, int64_t now);
void forwarded_end(struct forwarded_calls *forwarded, const char *routine, enum reason reason,
                   struct forwarded_start start, int64_t now);
void forwarded_clear(struct forwarded_calls *forwarded);

/* Of one or more tallies. It starts as zeros. */
struct forwarded_sum {
    double calls, seconds, seconds_for[REASONS]; /* the last count each thread's */
    struct longest {
        const char *routine;
        double seconds;
    } longest_for[REASONS];
    bool has_batches, has_used_engine;
};

void forwarded_add_up(const struct forwarded_calls *forwarded, struct forwarded_sum *sum);
void forwarded_print(const struct forwarded_calls *forwarded, FILE *text);

/* For a program that reaches Yoke only through the drop-in. */
#define ADVICE_ON_OWN_CODE                                                                         \
    "That is all but the calls above: its own loops and copies, and any other BLAS or LAPACK. "    \
    "perf can tell which."

/* The profile's last words, if forwarded calls took the most of so many seconds. */
void forwarded_print_bottleneck(const struct forwarded_sum *sum, double seconds, FILE *text);

/* Runs a program on Yoke, and compares all that can be seen with the serial run. */
#ifndef YOKE_TESTS_EXECUTE_H
#define YOKE_TESTS_EXECUTE_H

#include "program.h"

struct report {
    char mismatch[512]; /* the first, or "" */
    uint64_t bits;      /* a hash of every value that was compared */
    int faults_reported;
};

/* With `under_faults`, any step may fail with out of memory or a system error. The steps that
 * succeed must still be right. */
struct report execute(struct program *program, bool under_faults);

#endif

/* One step of a job as a call of a Fortran symbol, made ready so that only the call is timed. */
#pragma once

#include "cli/bench/job.h"

typedef void routine_of_pointers(const void *, ...);

struct fortran_call {
    routine_of_pointers *routine;
    struct pointers {
        const void *to[27];
    } arguments; /* some point to the fields below, so the call must not move */
    int m, n, k, nrhs, lda, ldb, ldc, lwork, found, info;
    const struct job *job;
    char *workspace;
};

/* Returns NULL, or why not. `library` is from dlopen, and may be NULL. */
const char *fortran_call_prepare(struct fortran_call *call, void *library, const struct job *job,
                                 struct step step);

/* Frees the workspace. Returns NULL, or what went wrong in the latest run. */
const char *fortran_call_end(struct fortran_call *call);

/* For a call on an item of a batch: that one and those after it. */
void fortran_call_each(struct fortran_call *call, int64_t count);

void fortran_call_lange(const struct fortran_call *call);

static inline void fortran_call_with(const struct fortran_call *call, const struct pointers *all)
{
    const void *const *x = all->to;
    call->routine(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11], x[12],
                  x[13], x[14], x[15], x[16], x[17], x[18], x[19], x[20], x[21], x[22], x[23],
                  x[24], x[25], x[26]);
}

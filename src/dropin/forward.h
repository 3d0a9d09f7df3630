/* Passing a call on to the program's own BLAS, and keeping account of why. */
#pragma once

#include "call.h"
#include "dropin/binding/program_blas.h"
#include "minimums.h"
#include "runtime/trace/forwarded_calls.h"

void forward(const struct call *call, any_routine *blas, enum reason reason,
             const struct minimums *settings);

/* Whether that library is making this call itself, in the course of another. */
bool is_within_forwarded(const struct call *call);

/* Passes on a call of a routine that Yoke does not take, and times it if the profile is on. */
void forward_watched(const struct symbol *symbol, struct binding *binding, uintptr_t caller,
                     const struct frame *frame, int position_of_lwork);

/* After each call that this thread has handed over. */
void note_time_in_engine(int64_t nanoseconds);

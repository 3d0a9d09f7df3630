/* Passing a call on to the program's own BLAS, and keeping account of why. */
#pragma once

#include "call.h"
#include "minimums.h"
#include "runtime/trace/forwarded_calls.h"

void forward(const struct call *call, any_routine *blas, enum reason reason,
             const struct minimums *settings);

/* Whether that library is making this call itself, in the course of another. */
bool is_within_forwarded(const struct call *call);

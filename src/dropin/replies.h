/* What a call gives back beside its matrices: info, the lengths of workspaces, and errors. */
#pragma once

#include "call.h"

void reply_with_info(const struct call *call, int64_t info);

/* `xerbla` may never return. With NULL, the program's is looked for, or else a line is printed. */
void reply_with_bad_argument(const struct call *call, any_routine *xerbla);

/* False if the engine gave no answer, and left the inputs intact. */
bool reply_with_outcome(struct call *call, yoke_status status, int64_t info, const char *message);

/* BLAS has no way to fail, so a result that cannot be had becomes NaN, and is reported. */
void reply_with_loss(const struct call *call, const char *why);

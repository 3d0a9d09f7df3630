/* Every call that is not plainly small comes here. */
#pragma once

#include "call.h"
#include "dropin/binding/program_blas.h"

void dispatch(const struct symbol *symbol, struct binding *binding, uintptr_t caller,
              const struct frame *frame);

/* For a call with valid arguments. If the program's routine is single-threaded, the engine may beat
 * it without a GPU. */
void dispatch_checked(struct call *call, any_routine *blas, bool blas_has_threads);

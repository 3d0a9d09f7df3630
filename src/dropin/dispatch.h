/* Every call that is not plainly small comes here. */
#ifndef YOKE_DROPIN_DISPATCH_H
#define YOKE_DROPIN_DISPATCH_H

#include "call.h"
#include "dropin/binding/program_blas.h"

void dispatch(const struct symbol *symbol, struct binding *binding, uintptr_t caller,
              const struct frame *frame);

/* For a call that has been read and found good. If `own` has no threads, the cores may beat it. */
void dispatch_checked(struct call *call, any_routine *own, bool own_has_threads);

#endif

/* Every call that is not plainly small comes here. */
#ifndef YOKE_DROPIN_DISPATCH_H
#define YOKE_DROPIN_DISPATCH_H

#include "own_blas.h"

void dispatch(const struct symbol *symbol, struct binding *binding, uintptr_t caller,
              const struct frame *frame);

#endif

/* The tasks of a batch: each is a whole operation, on some of its items. */
#ifndef YOKE_CHUNK_H
#define YOKE_CHUNK_H

#include "runtime/operation/operation.h"

void submit_chunks(struct dag *dag);

#endif

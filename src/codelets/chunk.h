/* The task of a batch: a whole operation, on some of its items. */
#ifndef YOKE_CHUNK_H
#define YOKE_CHUNK_H

#include "runtime/operation.h"

void submit_chunk(struct operation *op, struct span items);

#endif

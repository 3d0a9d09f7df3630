/* The tasks of a batch: each is a whole operation, on some of its items. */
#pragma once

#include "runtime/operation/operation.h"

void submit_chunks(struct dag *dag);

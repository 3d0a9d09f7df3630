/* Bounds the host memory that an operation allocates. */
#ifndef YOKE_HOST_NEEDS_H
#define YOKE_HOST_NEEDS_H

#include "runtime/base/reserve.h"
#include "runtime/operation/operation.h"

/* It has its tiles and its route. */
struct claim host_needs_of(const struct operation *op);

#endif

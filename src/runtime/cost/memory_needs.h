/* Bounds the memory that an operation takes. */
#pragma once

#include "runtime/base/reserve.h"
#include "runtime/operation/operation.h"

/* On the host. It has its tiles and its route. */
struct claim host_needs_of(const struct operation *op);

/* On a GPU, for any one call of the user's function. */
double gpu_bytes_of_user_task(const struct request *request);

/* What a view takes once it is in one piece. */
double bytes_gathered(struct view view);

/* Which GPUs an operation may use. */
#pragma once

#include "runtime/operation/operation.h"

/* Why a back end cannot serve a request. */
struct obstacle {
    enum back_end_id back_end;
    const char *why; /* NULL if there is none */
};

struct obstacle obstacle_for_cores(const struct request *request);

/* If the set is empty, `obstacle` says why. */
struct device_set device_set_for(const struct request *request, struct obstacle *obstacle);

/* A set to choose tiles by, which depends on neither the request nor the free memory. It is
 * empty. */
struct device_set device_set_for_any_tiles(const struct settings *settings);

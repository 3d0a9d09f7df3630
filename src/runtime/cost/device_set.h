/* Which GPUs an operation may use. */
#ifndef YOKE_DEVICE_SET_H
#define YOKE_DEVICE_SET_H

#include "runtime/operation/operation.h"

/* Why a back end cannot serve a request. */
struct obstacle {
    enum back_end_id back_end;
    const char *why; /* NULL if there is none */
};

struct obstacle obstacle_for_cores(const struct request *request);

/* With no member, it sets the obstacle. */
struct device_set device_set_for(const struct request *request, struct obstacle *obstacle);

/* What to cut tiles for, whatever the request and the memory that is free. It has no members. */
struct device_set device_set_for_any_tiles(const struct settings *settings);

#endif

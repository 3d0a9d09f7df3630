/* A list of the memory and the matrices that an operation has taken for itself. */
#pragma once

#include <stddef.h>

struct scratch {
    struct scratch *next;
    struct storage *matrix; /* or NULL */
    max_align_t memory[];
};

/* Zeroed. NULL without memory. */
struct scratch *scratch_add(struct scratch **list, size_t bytes);

/* Under order_lock, if any has a matrix. */
void scratch_release(struct scratch *list);

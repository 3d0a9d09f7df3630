/* Address space that is set aside before an operation's first write. Under a limit on memory, an
 * operation is then refused with its operands intact, or else has what it needs to end. The reserve
 * has no pages: it is unmapped, piece by piece, when an allocation fails. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct claim {
    int64_t submission; /* bytes that are allocated while its tasks are submitted */
    int64_t kernels;    /* and by those that run at once; all operations share these */
};

/* False, with nothing claimed, if there is not that much. */
bool reserve_claim(struct claim claim);
void reserve_note_submitted(struct claim claim);

/* When no operation is left. */
void reserve_relax(void);

/* Unmaps enough for such an allocation. False if nothing is left. */
bool reserve_give_way(size_t bytes);

/* Whether the reserve has had to shrink since the engine was last idle. */
bool reserve_is_drawn_on(void);

/* For what an operation allocates once it has been admitted. Either is freed with free. Kernels use
 * reserve_free, which takes the memory back into the reserve. */
void *reserve_malloc(size_t bytes);
void *reserve_calloc(size_t count, size_t each);
void reserve_free(void *memory);

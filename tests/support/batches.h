/* Batches placed in memory in every arrangement, with NaN between their items. */
#ifndef YOKE_TESTS_BATCHES_H
#define YOKE_TESTS_BATCHES_H

#include "residuals.h"

enum arrangement { PACKED, SPACED, PADDED, SIDE_BY_SIDE, AS_VIEW, POINTERS, ARRANGEMENTS };

struct batch {
    yoke_matrix *matrix, *parent;
    yoke_type type;
    yoke_layout layout;
    int64_t count, *rows, *cols, *ld;
    void **data;
    char *memory;
    int64_t bytes;
};

/* The type may be one of indices. Items of different sizes are always given by pointers. */
struct batch place_batch_as(enum arrangement arrangement, yoke_type type, yoke_layout layout,
                            const struct plain *items, int64_t count);

/* In a random arrangement and layout. */
struct batch place_batch(yoke_type type, const struct plain *items, int64_t count);

/* `count` times the same. */
const struct plain *copies_of(struct plain item, int64_t count);

struct plain item_in(struct batch batch, int64_t i);
void overwrite_item(struct batch batch, int64_t i, struct plain values);

/* Unwraps it, and checks its mark and that nothing between the items was written. */
void give_back_batch(struct batch batch, yoke_status status);

#endif

/* The exact bytes that a matrix or a batch takes up. */
#pragma once

#include "address_range.h"
#include "items.h"

/* `runs` runs of `run_bytes` bytes, `pitch` bytes apart. */
struct patch {
    int64_t start, run_bytes, runs, pitch;
    int64_t item; /* that its last byte belongs to */
};

/* Patches in the order of their addresses. There are none if it is empty. */
struct footprint {
    int64_t count;
    struct patch *list; /* owned; no two reach into each other */
    struct patch first; /* without a list, each is this one, moved on by the step */
    int64_t step;
};

/* Two items that share an element; or twice the same number, if none do. */
struct clash {
    int64_t one, other;
};

/* False without memory, which only a list of items needs. */
bool footprint_of(const struct items *items, struct footprint *footprint, struct clash *clash);
struct footprint footprint_of_item(struct item item, int64_t element_bytes);

/* A range that holds all of it. */
struct address_range footprint_bounds(const struct footprint *footprint);

bool footprints_overlap(const struct footprint *a, const struct footprint *b);

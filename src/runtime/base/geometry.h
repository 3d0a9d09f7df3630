/* Ranges of indices, and sizes. */
#pragma once

#include <stdint.h>

/* From `first` up to, but without, `end`. */
struct span {
    int64_t first, end;
};

static inline int64_t length_of(struct span span)
{
    return span.end - span.first;
}

struct shape {
    int64_t rows, cols;
};

/* Piece i of a dimension runs from at[i] to at[i + 1]. */
struct cuts {
    int64_t count;
    int64_t *at;
};

static inline struct span span_at(struct cuts cuts, int64_t i)
{
    return (struct span){cuts.at[i], cuts.at[i + 1]};
}

/* Several kernels in a row, with their workspace. After an error, later steps do nothing. */
#pragma once

#include "kernels.h"

enum { MAX_WORKSPACES = 8 };

/* Starts as {.call = call}. */
struct sequence {
    const struct kernel_call *call;
    bool has_put_back;
    const char *error;
    void *workspaces[MAX_WORKSPACES];
    int workspace_count;
};

struct blocks {
    struct block a, b, c, d, e;
};

static inline bool is_plain(struct block block)
{
    return !block.transposed && !block.conjugated;
}

/* Releases the workspace, and returns the first error. */
const char *sequence_end(struct sequence *s);

void sequence_run(struct sequence *s, kernel *run, struct blocks blocks, struct parameters with);

void *sequence_memory(struct sequence *s, size_t bytes);

/* For each of the call's items. Outside a batch it has a spare column: see spectral/library.c. */
struct block sequence_workspace(struct sequence *s, yoke_type type, int64_t rows, int64_t cols);

/* with.part of to = alpha from + beta to. Either may be in pieces, or transposed. */
void sequence_add(struct sequence *s, struct parameters with, struct block from, struct block to);
void sequence_copy(struct sequence *s, yoke_uplo part, struct block from, struct block to);
struct block sequence_copy_of(struct sequence *s, struct block block);

/* Returns the block if it is plain and contiguous; otherwise workspace, filled from it if
 * `is_read`, which sequence_put_back copies back. Both ignore a block without data. */
struct block sequence_in_one_piece(struct sequence *s, struct block block, bool is_read);
void sequence_put_back(struct sequence *s, struct block piece, struct block block);

/* Zeros in that part of a plain block, with or without the diagonal. */
void sequence_clear(struct sequence *s, yoke_uplo part, bool diagonal_too, struct block block);

/* c = alpha a b + beta c */
void sequence_gemm(struct sequence *s, yoke_scalar alpha, struct block a, struct block b,
                   yoke_scalar beta, struct block c);

/* Makes a block reflector's T, from tau on the diagonal of t and V^H V above it. */
void sequence_larft(struct sequence *s, struct block t);

void sequence_scan(struct sequence *s, enum flaw flaw, struct block column);

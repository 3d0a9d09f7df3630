/* The routines: how each reads its arguments, hands them to the engine, and what it costs. */
#pragma once

#include "call.h"
#include "loader.h"

/* Rough figures for the first calls, until the program's BLAS and the engine have been timed. */
struct pace {
    double own_share, gpu_share; /* of the rate of a large product */
    double column_seconds;       /* on the GPU, for each of k steps that cannot overlap */
};

struct routine {
    void (*read)(struct call *call);
    enum routine_id id; /* the engine's routine that answers it */
    struct pace pace;
    /* If not NULL, it is called instead of that routine. x has the call's arrays, wrapped. */
    yoke_future *(*submit)(const struct api *yoke, struct call *call, yoke_matrix *const x[]);
    int info_if_not_finite; /* where the call cannot be forwarded */
    int own_threads_of_use; /* if not 0, LAPACK gains from no more, and own_share is of their rate
                             */
    /* If not NULL, it wraps that array instead. */
    yoke_matrix *(*wrap)(const struct api *yoke, const struct call *call, int array);
};

#define DROPIN(library, types, name, ...) extern const struct routine name##_routine;
#include "routines/table.def"
extern const struct routine gemm_batch_routine;

/* The matrix is unwrapped when the call ends, even by longjmp or exit. */
static inline yoke_matrix *keep_until_done(struct call *call, yoke_matrix *matrix)
{
    return call->matrices[call->matrix_count++] = matrix;
}

/* LAPACK's QR streams such a matrix from memory for each column, and the engine's has leaves. */
static inline bool is_very_tall(int64_t m, int64_t n)
{
    return n >= 64 && m / 256 >= n;
}

static inline double volume(int64_t m, int64_t n, int64_t k)
{
    return (double)m * (double)n * (double)k;
}

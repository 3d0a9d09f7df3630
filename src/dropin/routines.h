/* The routines: how each reads its arguments, hands them to the engine, and what it costs. */
#ifndef YOKE_DROPIN_ROUTINES_H
#define YOKE_DROPIN_ROUTINES_H

#include "call.h"
#include "loader.h"

/* Rough figures for the first calls, until both sides have been timed. */
struct pace {
    double own_share, gpu_share; /* of the rate of a large product */
    double column_seconds;       /* on the GPU, for each of k steps that cannot overlap */
};

struct routine {
    void (*read)(struct call *call);
    /* x has the call's arrays, wrapped. */
    yoke_future *(*submit)(const struct api *yoke, struct call *call, yoke_matrix *const x[]);
    struct pace pace;
    int info_if_not_finite;
    /* If not NULL, it wraps that array instead. */
    yoke_matrix *(*wrap)(const struct api *yoke, const struct call *call, int array);
};

/* For a routine that is one operation of the same name. */
#define SUBMIT(name, ...)                                                                          \
    static yoke_future *submit_##name(const struct api *yoke, struct call *call,                   \
                                      yoke_matrix *const x[])                                      \
    {                                                                                              \
        (void)call;                                                                                \
        return yoke->name(__VA_ARGS__);                                                            \
    }

extern const struct routine gemm_routine, symm_routine, hemm_routine, syrk_routine, herk_routine,
    syr2k_routine, her2k_routine, trmm_routine, trsm_routine;
extern const struct routine gemm_batch_routine;
extern const struct routine potrf_routine, potrs_routine, posv_routine, getrf_routine,
    getrs_routine, gesv_routine, getri_routine;
extern const struct routine geqrf_routine, orgqr_routine, ormqr_routine, gels_routine;
extern const struct routine syev_routine, syevd_routine, gesvd_routine, gesdd_routine;

/* It is unwrapped when the call ends, however that comes about. */
static inline yoke_matrix *keep_until_done(struct call *call, yoke_matrix *matrix)
{
    return call->matrices[call->matrix_count++] = matrix;
}

static inline double volume(int64_t m, int64_t n, int64_t k)
{
    return (double)m * (double)n * (double)k;
}

/* Multiply-adds of applying k reflectors of m rows to n columns, and of making them from those. */
static inline double reflection_work(int64_t m, int64_t n, int64_t k)
{
    return 2 * volume(m, n, k) - volume(k, n, k);
}

static inline double factoring_work(int64_t m, int64_t n)
{
    int64_t k = smaller(m, n);
    return volume(m, n, k) - volume(k, k, k) / 3;
}

#endif

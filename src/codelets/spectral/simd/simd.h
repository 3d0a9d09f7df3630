/* The eigensolver's inner loops on the cores. They are written once, in the .inc files, and
 * compiled for each width of vector. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A band's width is a multiple of BAND_UNIT, up to WIDEST_BAND. */
enum { BAND_UNIT = 8, WIDEST_BAND = 128 };

/* ---- Bulge chasing, in FP64. Real and imaginary parts lie apart, so that they fill vectors. */

struct column {
    _Alignas(64) double re[WIDEST_BAND], im[WIDEST_BAND];
};

/* I - tau v v^H, where v starts with 1. */
struct reflector {
    struct column v;
    double tau_re, tau_im;
};

/* A diagonal block of the band, column-major. The imaginary parts lie `to_im` further on. */
struct square {
    double *re;
    int64_t ld, to_im;
    int order;
};

/* A step of a sweep: see chase.c. It takes the previous step's `right` unless it is the first. A
 * Hermitian band has the same reflector on both sides, and only `right` is used. */
typedef void chase_step(struct square block, bool is_first, struct reflector *left,
                        struct reflector *right);

/* ---- The chase's back-transformation */

enum { SWEEPS_AT_ONCE = 4, MOST_SWEEPS = 128 };

/* Applies one reflector from each sweep, the last first, to `count` strips of vectors. The sweeps
 * are a multiple of SWEEPS_AT_ONCE. `reflectors` has a column of `width` for each, with tau in
 * place of the 1. Each starts a row below the one before. A strip is row-major, and each row has
 * its real parts before any imaginary ones. */
typedef void strip_kernel(const void *reflectors, int64_t width, int sweeps, void *strips,
                          int64_t count, int64_t bytes_apart);

/* ---- The secular equation. An eigenvalue is origin + offset: see common/merge.h. */

struct secular_sum {
    double value, slope;
};

struct simd_kernels {
    chase_step *hermitian_step[2], *general_step[2]; /* real, complex */
    strip_kernel *reflect_strips[4];                 /* by type, from YOKE_F32 on */
    int strip_bytes[2];                              /* of a row: real, complex */

    /* The sum of z^2 / (pole - eigenvalue), and its derivative. */
    struct secular_sum (*secular_sum)(int64_t count, const double *poles, const double *z,
                                      double origin, double offset);

    /* The product of (eigenvalue - pole) / (the eigenvalue's own pole - pole). */
    double (*ratio_product)(int64_t count, const double *poles, const double *origins,
                            const double *offsets, double pole);

    /* vector = factor z / (pole - eigenvalue) */
    void (*secular_vector)(int64_t count, const double *poles, const double *z, double origin,
                           double offset, double factor, double *vector);

    /* Adds x^2, x y and x z to the sums. */
    void (*three_dots)(int64_t count, const double *x, const double *y, const double *z,
                       double sums[3]);
};

/* Widest first, from the first that this processor can run. The list ends with NULL. */
const struct simd_kernels *const *simd_choices(void);

/* The first of those, unless a test changes it. */
extern const struct simd_kernels *simd;

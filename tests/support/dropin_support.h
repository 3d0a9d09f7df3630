/* Calling the drop-in as a program does. It loads libyoke.so, an engine apart from the tests' own.
 */
#ifndef YOKE_TESTS_DROPIN_SUPPORT_H
#define YOKE_TESTS_DROPIN_SUPPORT_H

#include "residuals.h"

#include <stdlib.h>

typedef void blas_routine(const void *, ...);

/* Each type has another spelling: sgemm_, dgemm_64_, scipy_cgemm_, and zgemm_ in libyoke_blas64. */
blas_routine *routine(yoke_type type, const char *if_real, const char *if_complex);
#define BLAS(type, name, ...) routine(type, #name, #name)(__VA_ARGS__)

blas_routine *symbol_in(const char *library, const char *name);

/* An integer that either width reads rightly, and the value of one that either has written. */
#define INT(value) (&(int64_t){value})
static inline int written(int64_t integer)
{
    return (int32_t)integer;
}

const void *scalar(yoke_type type, double complex value);
struct placed in_columns(yoke_type type, struct plain values);
#define WITH_LD(placed) first_of(placed), INT((placed).ld)

/* With a minimum of 1, and small tiles. */
void hand_everything_over(void);

/* The engine's counter; 0 while it is not loaded. */
double dropin_counter(const char *name);
bool engine_is_loaded(void);

/* Whether the engine has computed since this was last asked. */
bool engine_answered(void);

/* Makes a product with dgemm_, checks it, and returns whether the engine answered. */
bool product_goes_to_engine(int64_t m, int64_t n, int64_t k);

/* What has gone to stdout and stderr since the first call of this. */
const char *printed(void);

#endif

/* The cores' kernels that come from LAPACK. */
#ifndef YOKE_CPU_LAPACK_H
#define YOKE_CPU_LAPACK_H

#include "kernels.h"

kernel cpu_potrf, cpu_getrf, cpu_signed_lu, cpu_geqrt, cpu_syev, cpu_gesvd;

#endif

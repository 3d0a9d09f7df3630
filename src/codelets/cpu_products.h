/* The cores' products that memory sets the pace of, and that a team shares. */
#ifndef YOKE_CPU_PRODUCTS_H
#define YOKE_CPU_PRODUCTS_H

#include "kernels.h"

kernel cpu_gemv, cpu_spmm;

#endif

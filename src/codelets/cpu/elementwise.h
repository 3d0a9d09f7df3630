/* The cores' kernels that go element by element, with no library. */
#ifndef YOKE_CPU_ELEMENTWISE_H
#define YOKE_CPU_ELEMENTWISE_H

#include "codelets/common/kernels.h"

kernel cpu_add, cpu_fill, cpu_fold, cpu_map, cpu_scan;

/* swaps.c */
kernel cpu_laswp;

#endif

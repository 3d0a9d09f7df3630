/* The cores' kernels that go element by element, with no library. */
#pragma once

#include "codelets/common/kernels.h"

kernel cpu_add, cpu_fill, cpu_fold, cpu_map, cpu_scan;

/* swaps.c */
kernel cpu_laswp;

/* cblas_?gemm_batch and cblas_?gemm_batch_strided, with the arguments of MKL and OpenBLAS. */
#pragma once

#include "dropin/binding/program_blas.h"

struct batch_symbol {
    struct symbol batch, gemm;
    struct binding *of_batch, *of_gemm;
    bool strided;
};

void dispatch_batch(const struct batch_symbol *symbol, uintptr_t caller, const struct frame *frame);

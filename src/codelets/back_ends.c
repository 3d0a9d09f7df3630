/* The back end of each kind of processor. */
#include "kernels.h"

enum { EVERY_TYPE = 1 << YOKE_F32 | 1 << YOKE_F64 | 1 << YOKE_CF32 | 1 << YOKE_CF64 };

#ifdef YOKE_WITH_CUDA
#define IF_CUDA(table) (table)
#else
#define IF_CUDA(table) NULL
#endif

struct back_end back_ends[PROCESSOR_KINDS] = {
    [CPU] = {"cpu",
             &cpu_kernels,
             &cpu_kernels,
             EVERY_TYPE,
             {"OpenBLAS", "OpenBLAS", "Yoke's kernels", "Yoke's kernels"}},
    [GPU] = {"cuda",
             IF_CUDA(&cuda_kernels),
             IF_CUDA(&cuda_batch_kernels),
             EVERY_TYPE,
             {"cuBLAS", "cuSOLVER", "cuSPARSE", "Yoke's kernels"}},
};

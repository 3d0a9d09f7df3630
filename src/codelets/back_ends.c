/* The back ends, whether or not this build has their kernels. */
#include "codelets/common/kernels.h"

enum { EVERY_TYPE = 1 << YOKE_F32 | 1 << YOKE_F64 | 1 << YOKE_CF32 | 1 << YOKE_CF64 };

#ifdef YOKE_WITH_CUDA
#define IF_CUDA(table) (table)
#else
#define IF_CUDA(table) NULL
#endif

#ifdef YOKE_WITH_OPENCL
#define IF_OPENCL(table) (table)
#else
#define IF_OPENCL(table) NULL
#endif

struct back_end back_ends[BACK_ENDS] = {
    [CPU_BACK_END] = {&cpu_kernels,
                      &cpu_kernels,
                      EVERY_TYPE,
                      {"OpenBLAS", "OpenBLAS", "Yoke's kernels", "Yoke's kernels"}},
    [CUDA_BACK_END] = {IF_CUDA(&cuda_kernels),
                       IF_CUDA(&cuda_batch_kernels),
                       EVERY_TYPE,
                       {"cuBLAS", "cuSOLVER", "cuSPARSE", "Yoke's kernels"}},
    [OPENCL_BACK_END] = {IF_OPENCL(&opencl_kernels),
                         IF_OPENCL(&opencl_batch_kernels),
                         EVERY_TYPE,
                         {"CLBlast", "CLBlast", "CLBlast", "Yoke's kernels"}},
};

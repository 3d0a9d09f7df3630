/* Yoke's own CUDA kernels. Each queues its work and returns NULL, or CUDA's words for an error. */
#ifndef YOKE_CUDA_ELEMENTWISE_H
#define YOKE_CUDA_ELEMENTWISE_H

#include "elements.h"

#ifdef __cplusplus
extern "C" {
#endif

const char *launch_update(struct elementwise e, void *stream);
const char *launch_fold(struct elementwise e, void *stream);

/* Passes cuSOLVER's info for the factor in c to the host, lowered to the first NaN pivot. */
const char *launch_potrf_verdict(struct elementwise e, const int *solver_info, int *info,
                                 void *stream);

#ifdef __cplusplus
}
#endif
#endif

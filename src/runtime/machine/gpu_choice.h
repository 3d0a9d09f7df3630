/* The setting gpus. */
#pragma once

#include "gpu.h"

#define GPU_CHOICE_EXPECTED                                                                        \
    "auto, none, or a list such as 0,1 or cuda,opencl:2, and set before the engine starts"

/* Takes trimmed text. False, with errno 0, if it is bad or a change comes too late. */
bool gpu_choice_set(const char *text);

/* The engine has begun to start. */
void gpu_choice_close(void);

bool gpu_choice_is_auto(void);
bool gpu_choice_names(enum back_end_id back_end);
bool gpu_choice_includes(const struct gpu *gpu);

/* Its devices that are named by number, with a bit for each. */
uint64_t gpu_choice_numbers(enum back_end_id back_end);

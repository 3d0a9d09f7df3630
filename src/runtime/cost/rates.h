/* This machine's rates, and the times of single tasks and copies on it. */
#pragma once

#include "runtime/machine/gpu.h"
#include "runtime/model/estimate.h"

/* Filled by cost_set_up and tuning.c, and constant while any operation is admitted. Its GPU is the
 * first that is in use. */
extern struct rates cost_model;
void cost_set_up(int cores);

bool cores_have_avx512(void);

/* As a multiple of that GPU's. */
double gpu_relative_rate(const struct gpu *gpu, yoke_type type);
double gpus_relative_rate(unsigned set, yoke_type type);

/* One side is left out when it is this many times slower: the cores then pay more by staging, and a
 * single task of theirs could hold up the end. */
enum { NOT_WORTH_SHARING = 8 };
bool cost_gpu_dwarfs_cores(yoke_type type);

double cost_rate(enum processor where, yoke_type type);
double cost_of_transfer(double bytes);

/* On that GPU, or without one on a core. */
double cost_of_task(const struct gpu *gpu, yoke_type type, double flops, double bytes);

/* Of the rate that all the staging threads reach together. */
double cost_share_of_staging(int threads);

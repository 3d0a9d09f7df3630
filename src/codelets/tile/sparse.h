/* The tile operations of a sparse matrix. */
#pragma once

#include "runtime/operation/operation.h"

/* c = alpha a b + beta c, where a is one chunk of a sparse matrix's rows, with any flags. b and c
 * are one tile wide, and any number high. */
void submit_spmm(struct dag *dag, yoke_scalar alpha, struct view a, struct view b, yoke_scalar beta,
                 struct view c);

/* Halts the operation unless every index of its sparse a is in range and in order. */
void submit_check_indices(struct dag *dag);

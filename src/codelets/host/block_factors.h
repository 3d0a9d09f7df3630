/* Between tau and the triangles T of LAPACK's geqrt, whose blocks of reflectors have any size. */
#pragma once

#include "runtime/task/dag.h"

/* For the reflectors below v's diagonal. t is plain, and becomes zero outside its triangle. */
void submit_block_factor(struct dag *dag, struct view v, struct view tau, struct view t);

/* t has the blocks' triangles side by side. */
void submit_tau_from_blocks(struct dag *dag, struct view t, struct view tau);

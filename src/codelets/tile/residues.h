/* Tasks for products on the INT8 units: see docs/int8.md. */
#pragma once

#include "runtime/task/dag.h"

extern bool residues_are_unguarded; /* for the test that shows the need for the guard */

/* Scratch for the residues of up to that many vectors and terms. */
struct view room_for_residues(struct dag *dag, yoke_type type, int64_t vectors, int64_t depth);

/* The vectors are the columns of x, which may span tiles. */
void submit_to_residues(struct dag *dag, struct view x, struct view residues);

/* c = alpha a b + beta c, where d has the residues of a's rows, and e those of b's columns. If the
 * guard refuses those, it multiplies a and b themselves. */
void submit_residue_product(struct dag *dag, const struct arguments *all);

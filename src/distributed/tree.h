/* Gives every rank the merges that one has made. Ranks that each made their own could differ in
 * rounding, and then the vectors of close eigenvalues would not be orthogonal. */
#pragma once

#include "codelets/spectral/tridiagonal.h"
#include "spmd.h"

/* Scratch for what the tree keeps outside its tiles. */
struct view tree_envelope(struct dag *dag, const struct tridiagonal *t);

void tree_broadcast(struct run *run, int root, struct tridiagonal *t, struct view envelope);

/* Eigenvalues and singular values, each as one task over all of a finite, square matrix. */
#pragma once

#include "runtime/operation/operation.h"

/* The order from which each gains from more than one core. */
enum { SMALLEST_FOR_ALL_CORES = 384 };

/* Only a's lower triangle is read. `vectors` may alias a, or have no storage. */
void submit_syev(struct dag *dag, struct view a, struct view values, struct view vectors);

/* For a balanced a. The values are as for yoke_geev, and the vectors may have no storage. */
void submit_geev(struct dag *dag, struct view a, struct view values, struct view left,
                 struct view right);

/* a = u diag(values) vt. Either of u and vt may have no storage. */
void submit_gesvd(struct dag *dag, struct view a, struct view values, struct view u,
                  struct view vt);

/* Whether a product takes the INT8 units, and in what pieces: see docs/int8.md. */
#pragma once

#include "runtime/base/types.h"
#include "runtime/operation/operation.h"

/* Enough for the guard to accept dense random matrices. */
static inline int residue_moduli(yoke_type type)
{
    return is_single(type) ? 7 : is_complex(type) ? 15 : 14;
}

/* A panel's planes, each with a byte an entry: one of magnitudes, and then the residues. */
static inline int residue_planes(yoke_type type)
{
    return 1 + residue_moduli(type) * (is_complex(type) ? 3 : 1);
}

/* For an operation that has its route. It has no panels if it should take the FP units. */
struct residue_plan residue_plan_for(const struct operation *op);

double residue_bytes(const struct request *request, struct residue_plan plan);

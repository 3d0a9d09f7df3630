/* Whether a product takes the INT8 units, and in what pieces: see docs/int8.md. */
#pragma once

#include "runtime/base/residue_verdict.h"
#include "runtime/base/types.h"
#include "runtime/operation/operation.h"

/* For the tests, whose products are too small to gain. */
extern struct residue_trials {
    bool always_pay, spare_moduli;
} residue_trials;

/* Enough for the guard to accept dense random matrices, unless there are some to spare. */
static inline int residue_moduli(struct residue_plan plan, yoke_type type)
{
    return is_single(type)         ? SINGLE_MODULI
           : plan.has_spare_moduli ? MOST_MODULI
           : is_complex(type)      ? 15
                                   : 14;
}

/* A panel's planes, each with a byte an entry: one of magnitudes, and then the residues. */
static inline int residue_planes(struct residue_plan plan, yoke_type type)
{
    return 1 + residue_moduli(plan, type) * (is_complex(type) ? 3 : 1);
}

/* Whether a call may stop using residues for reasons that follow timing. */
static inline bool may_give_up_residues(const struct request *request)
{
    return request->settings.arithmetic == ARITHMETIC_AUTO && !request->settings.reproducible;
}

/* For an operation that has its route. It has no panels if it should take the FP units. */
struct residue_plan residue_plan_for(const struct operation *op);

double residue_bytes(const struct request *request, struct residue_plan plan);

struct product_shape {
    yoke_type type;
    int64_t rows, cols, terms;
};

/* The rest are for an operation that has panels. */

/* The time of such a product on the INT8 units, over its time the other way. */
double residue_ratio(const struct operation *op, struct product_shape shape);
bool residue_ratio_pays(double ratio);

/* The columns in a slab, for an algorithm along a triangle's diagonal that updates `cols` columns;
 * or 0 if it should take the FP units. */
int64_t residue_slab_width(const struct operation *op, yoke_type type, int64_t order, int64_t cols);

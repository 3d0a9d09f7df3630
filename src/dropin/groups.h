/* The arguments of a batch of products, seen as groups of ordinary CBLAS calls. A strided batch is
 * one group. */
#pragma once

#include "batch.h"
#include "call.h"

enum { FACTOR_A, FACTOR_B, RESULT, PRODUCT_ARRAYS };

/* Some of a call's groups. */
struct groups {
    const struct batch_symbol *symbol;
    const struct frame *frame;
    int width;
    int64_t first, end, items_before, items;
    any_routine *blas_batch, *blas_gemm; /* either may be NULL */
};

int64_t group_count(const struct groups *groups);
int64_t group_size(const struct groups *groups, int64_t group);

/* Of a strided batch. */
void *strided_data(const struct groups *groups, int array);
int64_t stride_of(const struct groups *groups, int array);

/* The position of the first bad argument in the batch's own list, and its group; or 0. */
int first_bad_argument(const struct groups *groups, int64_t *group);

/* The call for any item of the group, but with no data. It reads `frame`, which it fills. */
struct call group_call(const struct groups *groups, int64_t group, struct frame *frame);

/* Visits each item as a call of its own, counted from the first of these groups. */
typedef void item_visitor(const struct call *item, int64_t number, void *context);
void groups_visit(const struct groups *groups, item_visitor *visit, void *context);

/* It looks only at the first item of each group. */
bool groups_have_device_memory(const struct groups *groups);

/* The batch's arguments for just these groups. */
struct frame groups_frame(const struct groups *groups);

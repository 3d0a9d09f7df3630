/* Walks through the shapes that the items of a call have, so that each is checked once. */
#include "call.h"

#include <stdlib.h>

static uint64_t hash_of_sizes(const struct request *call, int64_t item)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = 0;
    for (int i = 0; i < call->operand_count; i++) {
        struct view view = view_in_item(call->operands[i].view, item);
        hash = ((hash + view.rows) * odd + view.cols) * odd;
    }
    return hash >> 32;
}

static bool have_one_shape(const struct request *call, int64_t one, int64_t other)
{
    for (int i = 0; i < call->operand_count; i++) {
        struct view a = view_in_item(call->operands[i].view, one);
        struct view b = view_in_item(call->operands[i].view, other);
        if (a.rows != b.rows || a.cols != b.cols)
            return false;
    }
    return true;
}

bool call_has_mixed_sizes(const struct request *call)
{
    for (int i = 0; i < call->operand_count; i++)
        if (call->operands[i].view.storage->mixed)
            return true;
    return false;
}

static bool begin_mixture(struct request *call)
{
    if (!call_has_mixed_sizes(call))
        return false;
    call->mixture = calloc(1, sizeof *call->mixture + (item_count(call) + 1) * sizeof(double));
    if (!call->mixture)
        call->refusal = failure_out_of_memory();
    return call->mixture;
}

/* Moves to the next item with an unchecked shape, or returns false. flops_before holds each item's
 * flops until then, and their running sums after. */
static bool find_new_shape(struct request *call)
{
    struct mixture *mixture = call->mixture;
    struct view first = call->operands[0].view;
    double *flops = mixture->flops_before + 1;
    mixture->arguments[first.rows < first.cols] = call->arguments;
    flops[call->item_checked] = call->flops;
    for (int64_t item = call->item_checked + 1; item < item_count(call); item++) {
        int32_t *known = &mixture->checked[hash_of_sizes(call, item) % COUNT_OF(mixture->checked)];
        if (!have_one_shape(call, item, *known)) {
            call->item_checked = *known = (int32_t)item;
            return true;
        }
        flops[item] = flops[*known];
    }
    for (int64_t item = 0; item < item_count(call); item++)
        call->flops = flops[item] += flops[item - 1];
    return false;
}

bool call_next_shape(struct request *call)
{
    if (call->shapes_checked++ == 0)
        return true;
    if (!call->refusal && (call->mixture || begin_mixture(call)) && find_new_shape(call)) {
        call->operand_count = 0;
        return true;
    }
    for (int i = 0; i < call->operand_count; i++) {
        struct view *view = &call->operands[i].view;
        if (view->storage->mixed)
            *view = view->transposed ? transpose(whole(view->storage)) : whole(view->storage);
    }
    return false;
}

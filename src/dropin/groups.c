/* Reads the arguments of a batch. Each is found by its position in gemm's list, which the grouped
 * routine shares. */
#include "groups.h"

#include "routines.h"

#include <string.h>

enum { LAYOUT = 1, TRANS_A, TRANS_B, M, N, K, ALPHA, A, LDA, B, LDB, BETA, C, LDC, COUNT, SIZES };

static const int arrays[PRODUCT_ARRAYS] = {A, B, C};

static yoke_type type_of(const struct groups *groups)
{
    return groups->symbol->gemm.type;
}

/* Real scalars that are passed by value take no word. */
static int word_at(int position, int beta_position, bool scalars_by_value)
{
    return position - 1 - (scalars_by_value ? (position > ALPHA) + (position > beta_position) : 0);
}

/* In the strided routine, a stride follows each leading dimension. */
static int batch_position(const struct groups *groups, int position)
{
    return position +
           (groups->symbol->strided ? (position > LDA) + (position > LDB) + (position > LDC) : 0);
}

static word batch_word(const struct groups *groups, int position)
{
    bool by_value = groups->symbol->strided && !is_complex(type_of(groups));
    return groups->frame->words[word_at(position, batch_position(groups, BETA), by_value)];
}

static word argument(const struct groups *groups, int position)
{
    return batch_word(groups, batch_position(groups, position));
}

static int64_t integer_in(const struct groups *groups, word value)
{
    return integer_in_word(value, groups->width);
}

/* Of an entry, in one of the grouped routine's arrays. */
static int64_t entry_bytes(const struct groups *groups, int position)
{
    if (position == ALPHA || position == BETA)
        return element_bytes(type_of(groups));
    if (position == A || position == B || position == C)
        return sizeof(void *);
    return position <= TRANS_B ? (int64_t)sizeof(int) : groups->width;
}

static char *entry(const struct groups *groups, int position, int64_t i)
{
    return (char *)argument(groups, position) + i * entry_bytes(groups, position);
}

static word entry_as_word(const struct groups *groups, int position, int64_t i)
{
    word value = NULL;
    memcpy(&value, entry(groups, position, i), entry_bytes(groups, position));
    return value;
}

int64_t group_count(const struct groups *groups)
{
    return groups->symbol->strided ? 1 : integer_in(groups, argument(groups, COUNT));
}

int64_t group_size(const struct groups *groups, int64_t group)
{
    return integer_in(groups, groups->symbol->strided ? argument(groups, COUNT)
                                                      : entry_as_word(groups, SIZES, group));
}

void *strided_data(const struct groups *groups, int array)
{
    return argument(groups, arrays[array]);
}

int64_t stride_of(const struct groups *groups, int array)
{
    return integer_in(groups, batch_word(groups, batch_position(groups, arrays[array] + 1) + 1));
}

static word *gemm_word(const struct groups *groups, struct frame *frame, int position)
{
    return &frame->words[word_at(position, BETA, !is_complex(type_of(groups)))];
}

struct call group_call(const struct groups *groups, int64_t group, struct frame *frame)
{
    static const int integers[] = {TRANS_A, TRANS_B, M, N, K, LDA, LDB, LDC};
    const bool strided = groups->symbol->strided;
    *frame = (struct frame){{argument(groups, LAYOUT)},
                            {groups->frame->reals[0], groups->frame->reals[1]}};
    for (int i = 0; i < COUNT_OF(integers); i++)
        *gemm_word(groups, frame, integers[i]) =
            strided ? argument(groups, integers[i]) : entry_as_word(groups, integers[i], group);
    for (int i = 0; i < 2; i++) {
        int position = i ? BETA : ALPHA;
        if (is_complex(type_of(groups)))
            *gemm_word(groups, frame, position) = entry(groups, position, group);
        else if (!strided)
            memcpy(&frame->reals[i], entry(groups, position, group), entry_bytes(groups, position));
    }
    struct call call = {&groups->symbol->gemm, frame, type_of(groups), .width = groups->width};
    read_layout(&call);
    gemm_routine.read(&call);
    return call;
}

int first_bad_argument(const struct groups *groups, int64_t *group)
{
    *group = 0;
    if (group_count(groups) < 0)
        return COUNT;
    for (; *group < group_count(groups); ++*group) {
        struct frame frame;
        struct call call = group_call(groups, *group, &frame);
        if (call.bad_position && !call.is_extension)
            return batch_position(groups, call.bad_position);
        for (int i = 0; groups->symbol->strided && i < PRODUCT_ARRAYS; i++)
            if (stride_of(groups, i) < 0)
                return batch_position(groups, arrays[i] + 1) + 1;
        if (group_size(groups, *group) < 0)
            return groups->symbol->strided ? batch_position(groups, COUNT) : SIZES;
    }
    return 0;
}

static void *data_of(const struct groups *groups, int array, int64_t number)
{
    if (!groups->symbol->strided)
        return entry_as_word(groups, arrays[array], groups->items_before + number);
    return (char *)strided_data(groups, array) +
           number * stride_of(groups, array) * element_bytes(type_of(groups));
}

void groups_visit(const struct groups *groups, item_visitor *visit, void *context)
{
    for (int64_t group = groups->first, number = 0; group < groups->end; group++) {
        struct frame frame;
        struct call item = group_call(groups, group, &frame);
        for (int64_t end = number + group_size(groups, group); number < end; number++) {
            for (int i = 0; i < PRODUCT_ARRAYS; i++)
                item.arrays[i].data = *gemm_word(groups, &frame, arrays[i]) =
                    data_of(groups, i, number);
            visit(&item, number, context);
        }
    }
}

bool groups_have_device_memory(const struct groups *groups)
{
    for (int64_t group = groups->first, number = 0; group < groups->end; group++) {
        struct frame frame;
        struct call item = group_call(groups, group, &frame);
        for (int i = 0; i < PRODUCT_ARRAYS && group_size(groups, group) > 0; i++) {
            item.arrays[i].data = data_of(groups, i, number);
            if (is_on_device(&item.arrays[i]))
                return true;
        }
        number += group_size(groups, group);
    }
    return false;
}

struct frame groups_frame(const struct groups *groups)
{
    struct frame frame = *groups->frame;
    int64_t count = groups->end - groups->first;
    for (int position = TRANS_A; !groups->symbol->strided && position <= SIZES; position++) {
        bool by_item = position == A || position == B || position == C;
        if (position == COUNT)
            memcpy(&frame.words[position - 1], &count, sizeof count);
        else
            frame.words[position - 1] =
                entry(groups, position, by_item ? groups->items_before : groups->first);
    }
    return frame;
}

/* Placing batches, and reading them back. */
#include "batches.h"

#include "codelets/common/elements.h"
#include "device_support.h"

static int64_t place_of(struct batch b, int64_t item, int64_t i, int64_t j)
{
    return b.layout == YOKE_COL_MAJOR ? i + j * b.ld[item] : i * b.ld[item] + j;
}

void overwrite_item(struct batch b, int64_t item, struct plain values)
{
    FOR_EACH (values, i, j)
        store_any(b.type, b.data[item], place_of(b, item, i, j),
                  number_of(creal(AT(values, i, j)), cimag(AT(values, i, j))));
}

struct plain item_in(struct batch b, int64_t item)
{
    struct plain values = constant(b.rows[item], b.cols[item], 0);
    FOR_EACH (values, i, j) {
        struct number x = load_any(b.type, b.data[item], place_of(b, item, i, j));
        AT(values, i, j) = CMPLX(x.re, x.im);
    }
    return values;
}

const struct plain *copies_of(struct plain item, int64_t count)
{
    struct plain *items = lasting(count * sizeof *items);
    for (int64_t i = 0; i < count; i++)
        items[i] = item;
    return items;
}

static void wrap(struct batch *b, enum arrangement arrangement, int64_t stride)
{
    int64_t margin = arrangement == AS_VIEW, m = *b->rows, n = *b->cols;
    char *corner = (char *)*b->data - margin * (*b->ld + 1) * element_bytes(b->type);
    b->matrix =
        arrangement == POINTERS
            ? yoke_wrap_pointers(b->type, b->layout, b->rows, b->cols, b->data, b->ld, b->count)
            : yoke_wrap_batch(b->type, b->layout, m + 2 * margin, n + 2 * margin, corner, *b->ld,
                              stride, b->count);
    if (margin) {
        b->parent = b->matrix;
        b->matrix = yoke_view(b->parent, 1, 1, m, n);
    }
}

struct batch place_batch_as(enum arrangement arrangement, yoke_type type, yoke_layout layout,
                            const struct plain *items, int64_t count)
{
    size_t list = count * sizeof(int64_t);
    struct batch b = {NULL,          NULL,          type,
                      layout,        count,         lasting(list),
                      lasting(list), lasting(list), .data = lasting(list)};
    int64_t run = 0, runs = 0, size = element_bytes(type);
    for (int64_t i = 0; i < count; i++) {
        b.rows[i] = items[i].rows, b.cols[i] = items[i].cols;
        run = larger(run, layout == YOKE_COL_MAJOR ? b.rows[i] : b.cols[i]);
        runs = larger(runs, layout == YOKE_COL_MAJOR ? b.cols[i] : b.rows[i]);
        arrangement = b.rows[i] == *b.rows && b.cols[i] == *b.cols ? arrangement : POINTERS;
    }
    int64_t ld = arrangement <= SPACED         ? run
                 : arrangement == SIDE_BY_SIDE ? (run + 1) * count
                                               : run + 3;
    int64_t gap = arrangement == PACKED    ? 0
                  : arrangement >= AS_VIEW ? 2 * ld + 1
                                           : 5 * random_below(2);
    int64_t stride = arrangement == SIDE_BY_SIDE ? run + 1 : ld * runs + gap;
    b.bytes = (stride * count + ld * (runs + 3) + 1) * size;
    b.memory =
        memset((arrangement == POINTERS ? lasting : lasting_for_matrix)(b.bytes), 0xff, b.bytes);
    for (int64_t i = 0; i < count; i++) {
        int64_t slot = arrangement == POINTERS ? count - 1 - i : i;
        b.ld[i] = arrangement == POINTERS ? ld - i / 3 % 2 : ld;
        b.data[i] = b.memory + (ld + 1 + slot * stride) * size;
        overwrite_item(b, i, items[i]);
    }
    wrap(&b, arrangement, stride);
    return b;
}

struct batch place_batch(yoke_type type, const struct plain *items, int64_t count)
{
    return place_batch_as(random_below(ARRANGEMENTS), type, YOKE_ROW_MAJOR + random_below(2), items,
                          count);
}

void give_back_batch(struct batch b, yoke_status status)
{
    int64_t size = element_bytes(b.type), untouched = 0;
    ck_assert_int_eq(yoke_unwrap(b.matrix), status);
    yoke_unwrap(b.parent);
    for (int64_t item = 0; item < b.count; item++)
        FOR_EACH (((struct plain){b.rows[item], .cols = b.cols[item]}), i, j)
            memset((char *)b.data[item] + place_of(b, item, i, j) * size, 0xff, size);
    while (untouched < b.bytes && b.memory[untouched] == (char)0xff)
        untouched++;
    ck_assert_msg(untouched == b.bytes, "%s: memory between the items was written", case_name);
}

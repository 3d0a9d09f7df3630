/* Finds the stretches of memory that a copy moves. */
#include "transfer.h"

#include "runtime/base/base.h"

enum { SHORT_RUN = 4096 }; /* the bus is slow on these */

struct transfer transfer_of_items(enum direction direction, const struct items *items, char *image)
{
    const struct item *first = &items->first;
    int64_t bytes = items_packed_bytes(items), runs = 1, pitch = 0;
    bool solid = first->ld == first->rows || first->cols == 1;
    if (items->list || (solid && items->stride < first->rows * first->cols && items->count > 1)) {
        pitch = -1;
    } else if (!solid) {
        runs = items->count * first->cols;
        pitch = items->count == 1 || items->stride == first->ld * first->cols ? first->ld : -1;
    } else if (items->stride != first->rows * first->cols) {
        runs = items->count;
        pitch = items->stride;
    }
    if (pitch < 0 || bytes == 0)
        return (struct transfer){direction, NULL,  image, bytes,
                                 bytes,     bytes, 1,     .scattered = items};
    return (struct transfer){
        direction,    first->data,  image, pitch * items->element_bytes,
        bytes / runs, bytes / runs, runs,  .wants_packing = runs > 1 && bytes / runs < SHORT_RUN};
}

struct transfer transfer_part(const struct transfer *transfer, int64_t done, int64_t extent)
{
    struct transfer part = *transfer;
    int64_t run = done / part.run_bytes, within = done % part.run_bytes;
    part.host += run * part.host_pitch + within;
    part.device += run * part.device_pitch + within;
    part.runs -= run;
    if (within > 0 || extent < part.run_bytes) {
        part.run_bytes = part.device_pitch = smaller(part.run_bytes - within, extent);
        part.runs = 1;
    } else if (part.runs > 1) {
        part.runs = smaller(part.runs, (extent - part.run_bytes) / part.host_pitch + 1);
    }
    return part;
}

bool transfer_is_ragged(const struct transfer *transfer)
{
    return transfer->scattered || (transfer->is_partial && !dirty_is_rectangle(&transfer->part));
}

struct transfer transfer_rectangle(const struct transfer *transfer)
{
    struct transfer all = *transfer;
    if (!all.is_partial)
        return all;
    int64_t top = all.part.rows.first * all.element_bytes, left = all.part.cols.first;
    all.host += top + left * all.host_pitch;
    all.device += top + left * all.device_pitch;
    all.run_bytes = length_of(all.part.rows) * all.element_bytes;
    all.runs = length_of(all.part.cols);
    all.is_partial = false;
    return all;
}

/* The image of these runs begins at `start`. */
static void visit_runs(const struct transfer *t, int64_t start, struct span image,
                       stretch_visitor *visit, const void *context)
{
    int64_t run = larger(0, image.first - start) / t->device_pitch;
    for (int64_t at; run < t->runs && (at = start + run * t->device_pitch) < image.end; run++) {
        struct span rows = t->is_partial ? dirty_rows_in(&t->part, run) : (struct span){0};
        int64_t first = rows.first * t->element_bytes;
        int64_t end =
            t->is_partial ? smaller(rows.end * t->element_bytes, t->run_bytes) : t->run_bytes;
        first = larger(first, image.first - at);
        end = smaller(end, image.end - at);
        if (first < end)
            visit(t->host + run * t->host_pitch + first, at + first, end - first, context);
    }
}

void transfer_visit(const struct transfer *transfer, struct span image, stretch_visitor *visit,
                    const void *context)
{
    const struct items *items = transfer->scattered;
    if (!items) {
        visit_runs(transfer, 0, image, visit, context);
        return;
    }
    struct transfer one = *transfer;
    const int64_t size = items->element_bytes;
    for (int64_t i = items_within(items, image.first); i < items->count; i++) {
        struct item item = item_at(items, i);
        if (item.packed_at * size >= image.end)
            return;
        one.is_partial = transfer->is_partial && !dirty_covers(&one.part, item.rows, item.cols);
        bool is_one_run = item.ld == item.rows && !one.is_partial;
        one.host = item.data;
        one.host_pitch = item.ld * size;
        one.runs = is_one_run ? 1 : item.cols;
        one.run_bytes = one.device_pitch = item.rows * (is_one_run ? item.cols : 1) * size;
        if (one.run_bytes > 0)
            visit_runs(&one, item.packed_at * size, image, visit, context);
    }
}

/* Finds footprints, and whether they overlap. Items may interleave with each other and with other
 * wraps, so that is decided exactly. A strided batch is one patch or a few, whatever its count. */
#include "footprint.h"

#include "runtime/base/base.h"

#include <stdlib.h>

static int64_t end_of(struct patch patch)
{
    return patch.start + (patch.runs - 1) * patch.pitch + patch.run_bytes;
}

static struct address_range range_of(struct patch patch)
{
    return (struct address_range){.start = patch.start,
                                  .run_bytes = patch.run_bytes,
                                  .runs = patch.runs,
                                  .pitch = patch.pitch};
}

static bool patches_overlap(struct patch a, struct patch b)
{
    struct address_range one = range_of(a), other = range_of(b);
    return ranges_overlap(&one, &other);
}

/* Runs that touch or overlap become one. */
static struct patch repeated(struct patch run, int64_t times, int64_t pitch)
{
    bool joined = times == 1 || pitch <= run.run_bytes;
    run.run_bytes += joined ? (times - 1) * pitch : 0;
    run.runs = joined ? 1 : times;
    run.pitch = joined ? run.run_bytes : pitch;
    return run;
}

static struct patch first_column(struct item item, int64_t element_bytes)
{
    return (struct patch){.start = (intptr_t)item.data, .run_bytes = item.rows * element_bytes};
}

struct footprint footprint_of_item(struct item item, int64_t element_bytes)
{
    return (struct footprint){
        .count = item.rows > 0 && item.cols > 0,
        .first = repeated(first_column(item, element_bytes), item.cols, item.ld * element_bytes)};
}

static struct footprint strided(const struct items *items)
{
    const struct item *item = &items->first;
    int64_t bytes = items->element_bytes;
    bool side_by_side = items->stride < item->ld; /* the shorter step goes within the patch */
    int64_t within = side_by_side ? items->count : item->cols;
    int64_t beyond = side_by_side ? item->cols : items->count;
    int64_t step = larger(items->stride, item->ld) * bytes;
    struct patch patch =
        repeated(first_column(*item, bytes), within, smaller(items->stride, item->ld) * bytes);
    if (patch.runs == 1)
        return (struct footprint){1, .first = repeated(patch, beyond, step)};
    if (beyond == 1 || step == patch.runs * patch.pitch) {
        patch.runs *= beyond;
        beyond = 1;
    }
    return (struct footprint){beyond, .first = patch, .step = step};
}

/* Any two items lie as the first does to some other. */
static struct clash strided_clash(const struct items *items)
{
    struct patch first = footprint_of_item(items->first, items->element_bytes).first, later = first;
    for (int64_t i = 1; i < items->count && later.start < end_of(first); i++) {
        later.start += items->stride * items->element_bytes;
        if (patches_overlap(first, later))
            return (struct clash){0, i};
    }
    return (struct clash){0};
}

static int by_start(const void *one, const void *other)
{
    const struct patch *a = one, *b = other;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->item > b->item) - (a->item < b->item);
}

static void sort(struct footprint *footprint)
{
    for (int64_t i = 1; i < footprint->count; i++)
        if (footprint->list[i].start < footprint->list[i - 1].start) {
            qsort(footprint->list, footprint->count, sizeof *footprint->list, by_start);
            return;
        }
}

/* Joins the patches that overlap. False if some reach into each other that cannot be joined. */
static bool join(struct footprint *footprint, struct clash *clash)
{
    bool apart = true;
    int64_t kept = smaller(1, footprint->count);
    sort(footprint);
    for (int64_t i = 1; i < footprint->count; i++) {
        struct patch *last = &footprint->list[kept - 1], next = footprint->list[i];
        bool reaches = next.start < end_of(*last);
        bool same = next.start == last->start && next.run_bytes == last->run_bytes &&
                    next.runs == last->runs && next.pitch == last->pitch;
        if (!same && !(reaches && last->runs == 1 && next.runs == 1)) {
            apart &= !reaches;
            footprint->list[kept++] = next;
            continue;
        }
        if (clash->one == clash->other)
            *clash = (struct clash){smaller(last->item, next.item), larger(last->item, next.item)};
        if (end_of(next) > end_of(*last)) {
            last->run_bytes = last->pitch = end_of(next) - last->start;
            last->item = next.item;
        }
    }
    footprint->count = kept;
    return apart;
}

static bool split_into_runs(struct footprint *footprint)
{
    int64_t total = 0, count = 0;
    for (int64_t i = 0; i < footprint->count; i++)
        total += footprint->list[i].runs;
    struct patch *runs = reallocarray(NULL, larger(1, total), sizeof *runs);
    for (int64_t i = 0; runs && i < footprint->count; i++) {
        struct patch patch = footprint->list[i];
        for (int64_t run = 0; run < patch.runs; run++)
            runs[count++] = (struct patch){patch.start + run * patch.pitch, patch.run_bytes, 1,
                                           patch.run_bytes, patch.item};
    }
    free(footprint->list);
    *footprint = (struct footprint){count, .list = runs};
    return runs;
}

static bool listed(const struct items *items, struct footprint *footprint, struct clash *clash)
{
    footprint->list = reallocarray(NULL, items->count, sizeof *footprint->list);
    if (!footprint->list)
        return false;
    for (int64_t i = 0; i < items->count; i++) {
        struct footprint one = footprint_of_item(items->list[i], items->element_bytes);
        one.first.item = i;
        footprint->list[footprint->count] = one.first;
        footprint->count += one.count;
    }
    return join(footprint, clash) || (split_into_runs(footprint) && join(footprint, clash));
}

bool footprint_of(const struct items *items, struct footprint *footprint, struct clash *clash)
{
    *footprint = (struct footprint){0};
    *clash = (struct clash){0};
    if (items_packed_bytes(items) == 0)
        return true;
    if (items->list)
        return listed(items, footprint, clash);
    *footprint = strided(items);
    *clash = strided_clash(items);
    return true;
}

static struct patch patch_at(const struct footprint *footprint, int64_t i)
{
    if (footprint->list)
        return footprint->list[i];
    struct patch patch = footprint->first;
    patch.start += i * footprint->step;
    return patch;
}

struct address_range footprint_bounds(const struct footprint *footprint)
{
    struct patch all = patch_at(footprint, 0);
    if (footprint->count > 1) {
        all.run_bytes = all.pitch = end_of(patch_at(footprint, footprint->count - 1)) - all.start;
        all.runs = 1;
    }
    return range_of(all);
}

static bool meets(const struct footprint *footprint, struct patch patch)
{
    int64_t low = 0, high = footprint->count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (end_of(patch_at(footprint, middle)) <= patch.start)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < footprint->count && patch_at(footprint, low).start < end_of(patch); low++)
        if (patches_overlap(patch_at(footprint, low), patch))
            return true;
    return false;
}

bool footprints_overlap(const struct footprint *a, const struct footprint *b)
{
    if (a->count > b->count)
        return footprints_overlap(b, a);
    /* With equal steps the pattern repeats, so the first patch of each decides. */
    if (a->count > 1 && !a->list && !b->list && a->step == b->step)
        return meets(b, a->first) || meets(a, b->first);
    for (int64_t i = 0; i < a->count; i++)
        if (meets(b, patch_at(a, i)))
            return true;
    return false;
}

/* The memory that CUDA knows of, and which device can reach it. */
#include "parts.h"

#include <search.h>
#include <sys/mman.h>

/* Larger allocations mostly serve to fill the device, and the rest of them gets no pages. */
static const int64_t MOST_GARBAGE = 32 * MIB;

static void *tree;
static int64_t locked_bytes;

static int compare(const void *one, const void *other)
{
    const struct range *a = one, *b = other;
    return a->start + a->bytes <= b->start ? -1 : b->start + b->bytes <= a->start;
}

struct range *range_at(const void *address, size_t bytes)
{
    struct range **found =
        tfind(&(struct range){.start = (char *)address, .bytes = bytes}, &tree, compare);
    return found ? *found : NULL;
}

bool range_holds(const struct range *range, const void *address, size_t bytes)
{
    const char *first = address;
    return first >= range->start && first + bytes <= range->start + range->bytes;
}

static bool is_on_host(const struct range *range)
{
    return range && (range->kind == HOST_ALLOCATED || range->kind == REGISTERED);
}

/* The OpenBLAS that plays cuSOLVER reads one stride past the end of a complex row. */
static size_t mapped_bytes(const struct range *range)
{
    return 2 * range->bytes;
}

void *range_add(struct range range)
{
    if (!range.start) {
        range.start = mmap(NULL, mapped_bytes(&range), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (range.start == MAP_FAILED)
            return NULL;
        memset(range.start, 0xff, smaller((int64_t)range.bytes, MOST_GARBAGE)); /* NaN, or -1 */
    }
    tsearch(copy_of(&range, sizeof range), &tree, compare);
    locked_bytes += is_on_host(&range) ? (int64_t)range.bytes : 0;
    return range.start;
}

void range_remove(struct range *range)
{
    tdelete(range, &tree, compare);
    locked_bytes -= is_on_host(range) ? (int64_t)range->bytes : 0;
    if (range->kind != REGISTERED)
        munmap(range->start, mapped_bytes(range));
    free(range);
}

int64_t page_locked_bytes(void)
{
    return locked_bytes;
}

bool is_page_locked(const void *address)
{
    return is_on_host(range_at(address, 1));
}

static bool can_use(int device, const struct range *range)
{
    if (range->pool)
        return range->pool->users >> device & 1;
    return range->kind != ON_DEVICE || range->device == device ||
           devices[device].peers >> range->device & 1;
}

void reach(const void *address, size_t bytes)
{
    LOCKED;
    const struct range *range = range_at(address, 1);
    if (bytes == 0)
        return;
    if (!range)
        die("%s: device %d is given %p, which is pageable or freed", running_for, running_on,
            address);
    if (!can_use(running_on, range))
        die("%s: device %d is given %p, but has no access to that memory of device %d", running_for,
            running_on, address, range->device);
    if (!range_holds(range, address, bytes))
        die("%s: %zu bytes at %p overrun the allocation of %zu at %p", running_for, bytes, address,
            range->bytes, (void *)range->start);
}

/* Cuts matrices into pieces, and finds the piece at an address. */
#include "table.h"

#include "runtime/base/fork.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The largest takes 3 ms to lock. */
enum { LARGEST_PIECE = 64 << 20, PIECES_TO_MIX = 16 };

pthread_rwlock_t lock_table_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
struct lock_regions lock_regions;

IN_FORKED_CHILD(forget_regions)
{
    LIST_INIT(&lock_regions);
}

static struct lock_region *region_meeting(const char *start, const char *end)
{
    struct lock_region *region;
    LIST_FOREACH (region, &lock_regions, in_table)
        if (region->start < end && start < region->end)
            break;
    return region;
}

/* Only pages that are wholly the matrix's are locked, and never its first. CUDA refuses a copy that
 * begins in one lock and goes beyond it, so this keeps the program's copy of the whole matrix
 * working. */
struct lock_region *lock_region_for(char *data, int64_t bytes, int64_t smallest_piece)
{
    const int64_t page = smaller(getpagesize(), smallest_piece); /* tests pretend */
    char *start = data + page - (uintptr_t)data % page;
    char *end = data + bytes - (uintptr_t)(data + bytes) % page;
    struct lock_region *region = region_meeting(start, end);
    if (region || start >= end)
        return region && region->start == start && region->end == end ? region : NULL;

    int64_t each =
        smaller(round_up(divide_up(bytes, PIECES_TO_MIX), smallest_piece), LARGEST_PIECE);
    int64_t count = divide_up(end - start, each);
    region = calloc(1, sizeof *region + count * sizeof *region->pieces);
    if (!region)
        return NULL;
    *region =
        (struct lock_region){.start = start, .end = end, .piece_bytes = each, .piece_count = count};
    FOR_EACH_PIECE (piece, region) {
        piece->start = start + (piece - region->pieces) * each;
        piece->bytes = smaller(each, end - piece->start);
    }
    pthread_rwlock_wrlock(&lock_table_lock);
    LIST_INSERT_HEAD(&lock_regions, region, in_table);
    pthread_rwlock_unlock(&lock_table_lock);
    return region;
}

void lock_region_remove(struct lock_region *region)
{
    pthread_rwlock_wrlock(&lock_table_lock);
    LIST_REMOVE(region, in_table);
    pthread_rwlock_unlock(&lock_table_lock);
    free(region);
}

void lock_piece_mark(struct lock_piece *piece, bool is_locked)
{
    pthread_rwlock_wrlock(&lock_table_lock);
    piece->is_locked = is_locked;
    pthread_rwlock_unlock(&lock_table_lock);
}

/* The bus would write a file's pages without the file system's knowledge. */
bool lock_region_is_anonymous(const struct lock_region *region)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    uintptr_t covered = (uintptr_t)region->start;
    char *line = NULL;
    size_t capacity = 0;
    while (maps && covered < (uintptr_t)region->end && getline(&line, &capacity, maps) > 0) {
        char *rest, access[8], inode[24];
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (end <= covered)
            continue;
        if (start > covered || sscanf(rest, "%7s %*s %*s %23s", access, inode) != 2 ||
            access[1] != 'w' || access[3] != 'p' || strcmp(inode, "0") != 0)
            break;
        covered = end;
    }
    free(line);
    if (maps)
        fclose(maps);
    return covered >= (uintptr_t)region->end;
}

/* A lock is taken for writing, which copies the zero page and pages shared with a parent. Only
 * memory is at stake, so samples are enough, and so is no answer. The bits are those of the
 * kernel's admin-guide/mm/pagemap. */
bool lock_piece_has_own_pages(const struct lock_piece *piece)
{
    enum { SAMPLES = 4, EXCLUSIVE = 56, PRESENT = 63 };
    const uint64_t own = UINT64_C(1) << PRESENT | UINT64_C(1) << EXCLUSIVE;
    int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (map < 0)
        return true;
    uint64_t entry = own;
    for (int i = 0; i < SAMPLES && (entry & own) == own; i++) {
        uintptr_t address = (uintptr_t)piece->start + (piece->bytes - 1) * i / (SAMPLES - 1);
        if (pread(map, &entry, sizeof entry, (off_t)(address / getpagesize() * sizeof entry)) <= 0)
            entry = own;
    }
    close(map);
    return (entry & own) == own;
}

bool lock_table_meets(const char *start, int64_t bytes)
{
    return region_meeting(start, start + bytes);
}

struct lock_piece *lock_table_find(const char *address, int64_t *bytes)
{
    *bytes = INT64_MAX;
    struct lock_region *region;
    LIST_FOREACH (region, &lock_regions, in_table)
        for (int64_t i = larger(0, address - region->start) / region->piece_bytes;
             address < region->end && i < region->piece_count; i++) {
            struct lock_piece *piece = &region->pieces[i];
            if (!piece->is_locked)
                continue;
            if (piece->start <= address) {
                *bytes = piece->start + piece->bytes - address;
                return piece;
            }
            *bytes = smaller(*bytes, piece->start - address);
            break;
        }
    return NULL;
}

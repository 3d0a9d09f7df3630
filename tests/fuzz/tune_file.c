/* Fuzzes the tune cache's reader. An input is a file, which is written in the current folder. */
#include "fuzz.h"

#include "runtime/base/tune_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define KEY "0a-1b"
#define PATH TUNE_FILE_PREFIX KEY

enum { MOST_BYTES = 64 * 1024 };
static int descriptor;

static bool is_read(const void *text, size_t size, struct tune_file *file)
{
    if (pwrite(descriptor, text, size, 0) != (ssize_t)size || ftruncate(descriptor, (off_t)size))
        abort();
    char why[TUNE_WHY_BYTES] = "";
    file->count = -1;
    bool good = tune_file_read(PATH, file, why);
    assert(good || (file->count == 0 && *why));
    return good;
}

/* From docs/profiling.md, and not from the reader's own table. */
static bool is_in_range(const char *name, double value)
{
    if (strcasestr(name, "flops.") == name)
        return value >= 1e6 && value <= 1e17;
    if (strcasestr(name, "bus.") == name)
        return value >= 1e7 && value <= 1e14;
    if (strcasestr(name, "tile.") == name)
        return value >= 128 && value <= 8192;
    return value >= 1 && (strcasestr(name, "crossover.") != name || value <= 1e6);
}

static void check_entries(const struct tune_file *file)
{
    assert(file->count >= 0 && file->count <= TUNE_ENTRIES);
    for (const struct tune_entry *e = file->entries; e < file->entries + file->count; e++) {
        assert(*e->name && memchr(e->name, '\0', sizeof e->name));
        assert(is_in_range(e->name, (double)e->value));
        assert(tune_value(file, "%s", e->name) == e->value);
    }
}

static bool reads_as(const char *text, size_t size, const struct tune_file *expected)
{
    static struct tune_file file;
    bool same = is_read(text, size, &file) && file.count == expected->count;
    for (int i = 0; same && i < file.count; i++)
        same = strcasecmp(file.entries[i].name, expected->entries[i].name) == 0 &&
               file.entries[i].value == expected->entries[i].value;
    return same;
}

/* As yoke tune writes it. Cut short, it must be refused. */
static void check_rewritten(const struct tune_file *file, size_t cut)
{
    static char text[MOST_BYTES];
    static struct tune_file part;
    size_t size = sprintf(text, "version = %d\nkey = " KEY "\n\n", TUNE_VERSION);
    for (const struct tune_entry *e = file->entries; e < file->entries + file->count; e++)
        size += sprintf(text + size, "%s = %" PRId64 "\n", e->name, e->value);
    size += sprintf(text + size, "end");
    assert(reads_as(text, size, file));
    assert(!is_read(text, cut % size, &part));
}

/* Letter case and line ends do not matter. */
static void check_retyped(const uint8_t *data, size_t size, const struct tune_file *file)
{
    static char text[2 * MOST_BYTES];
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '\n')
            text[length++] = '\r';
        text[length++] = in_other_case((char)data[i]);
    }
    assert(length > MOST_BYTES || reads_as(text, length, file));
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    descriptor = open(PATH, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert(descriptor >= 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct tune_file file;
    if (!is_read(data, size, &file))
        return 0;
    assert(size <= MOST_BYTES && !memchr(data, '\0', size));
    check_entries(&file);
    check_rewritten(&file, size);
    check_retyped(data, size, &file);
    return 0;
}

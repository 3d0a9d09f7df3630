/* Finds and parses a tune cache. No content can do more harm than a slow choice. */
#include "tune_file.h"

#include "parse.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 16 };

bool tune_folder(char folder[PATH_MAX])
{
    return tune_folder_under(folder, secure_getenv("XDG_CACHE_HOME"), secure_getenv("HOME"));
}

bool tune_folder_under(char folder[PATH_MAX], const char *cache, const char *home)
{
    const int longest = PATH_MAX - 100; /* with room for a file's name */
    if (cache && *cache == '/')         /* the specification has a relative one ignored */
        return snprintf(folder, PATH_MAX, "%s/yoke", cache) < longest;
    return home && *home == '/' && snprintf(folder, PATH_MAX, "%s/.cache/yoke", home) < longest;
}

uint64_t tune_key_of(const char *description)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (; *description; description++)
        hash = (hash ^ (unsigned char)*description) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t tune_host_key(void)
{
    enum { FIRST_PROCESSOR_LINES = 12 };
    char line[256], model[256] = "", description[300];
    FILE *file = fopen("/proc/cpuinfo", "re");
    for (int i = 0; file && i < FIRST_PROCESSOR_LINES && fgets(line, sizeof line, file); i++)
        if (sscanf(line, "model name : %255[^\n]", model) == 1)
            break;
    if (file)
        fclose(file);
    snprintf(description, sizeof description, "%s|%ld", model, sysconf(_SC_NPROCESSORS_ONLN));
    return tune_key_of(description);
}

/* A file that was cut short within such a name would look whole. */
static bool begins_like_the_end(const char *name)
{
    return strncasecmp(name, "end", strlen("end")) == 0;
}

bool tune_entry_is_valid(const struct tune_entry *entry)
{
    static const struct {
        const char *prefix;
        double least, most;
    } ranges[] = {
        {"flops.", 1e6, 1e17}, {"bus.", 1e7, 1e14}, {"tile.", 128, 8192}, {"crossover.", 1, 1e6}};
    for (int i = 0; i < COUNT_OF(ranges); i++)
        if (strncasecmp(entry->name, ranges[i].prefix, strlen(ranges[i].prefix)) == 0)
            return (double)entry->value >= ranges[i].least &&
                   (double)entry->value <= ranges[i].most;
    return !begins_like_the_end(entry->name); /* a later release's */
}

struct reading {
    struct tune_file *file;
    const char *key; /* that the file's name promises */
    bool has_version, has_key, has_end;
};

/* These two return NULL, or what is wrong. */

static const char *take_pair(struct reading *reading, struct tune_entry entry, const char *value)
{
    bool is_number = parse_count(value, &entry.value);
    if (strcasecmp(entry.name, "version") == 0) {
        if (!is_number)
            return "has a version that is no whole number";
        reading->has_version = entry.value == TUNE_VERSION;
        return reading->has_version ? NULL : "names a version of the format that this Yoke lacks";
    }
    if (!reading->has_version)
        return "comes before the version";
    if (strcasecmp(entry.name, "key") == 0) {
        reading->has_key = strcasecmp(value, reading->key) == 0;
        return reading->has_key ? NULL : "has the key of another machine, or of other libraries";
    }
    if (begins_like_the_end(entry.name))
        return "has a name that begins with \"end\"";
    if (!is_number || !tune_entry_is_valid(&entry))
        return "has a value that is no whole number within its range";
    if (tune_value(reading->file, "%s", entry.name))
        return "repeats a name";
    if (reading->file->count == TUNE_ENTRIES)
        return "is one entry too many";
    reading->file->entries[reading->file->count++] = entry;
    return NULL;
}

static const char *take_line(struct reading *reading, char *line)
{
    struct tune_entry entry;
    char value[TUNE_NAME_BYTES];
    *strchrnul(line, '#') = '\0';
    const char *name = strsep(&line, "=");
    bool fits = copy_trimmed(entry.name, sizeof entry.name, name);
    if (fits && !line && !*entry.name)
        return NULL;
    if (reading->has_end)
        return "comes after the end";
    reading->has_end = fits && !line && strcasecmp(entry.name, "end") == 0;
    if (reading->has_end)
        return NULL;
    if (!fits || !*entry.name || !line || !copy_trimmed(value, sizeof value, line))
        return "is not of the form name = value";
    return take_pair(reading, entry, value);
}

static bool parse(char *text, struct reading *reading, char why[TUNE_WHY_BYTES])
{
    const char byte_order_mark[] = "\xef\xbb\xbf";
    text += strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    const char *line_ends = strchr(text, '\n') ? "\n" : "\r";
    for (int number = 1; text; number++) {
        const char *fault = take_line(reading, strsep(&text, line_ends));
        if (fault) {
            snprintf(why, TUNE_WHY_BYTES, "line %d %s", number, fault);
            return false;
        }
    }
    snprintf(why, TUNE_WHY_BYTES, "it has no line \"%s\"", reading->has_end ? "key" : "end");
    return reading->has_end && reading->has_key;
}

/* Returns NULL, or what is wrong. Opening a pipe must not wait for a writer. */
static const char *read_text(const char *path, char text[MOST_BYTES + 1])
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT ? "there is no such file" : strerror(errno);
    struct stat status;
    bool fits =
        fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MOST_BYTES;
    ssize_t length = fits ? read(file, text, MOST_BYTES) : -1;
    close(file);
    if (length < 0)
        return "it is not a readable file of up to 64 KiB";
    text[length] = '\0';
    return strlen(text) == (size_t)length ? NULL : "it is not UTF-8 text";
}

bool tune_file_read(const char *path, struct tune_file *file, char why[TUNE_WHY_BYTES])
{
    struct reading reading = {file, .key = basename(path) + strlen(TUNE_FILE_PREFIX)};
    char *text = malloc(MOST_BYTES + 1);
    const char *fault = text ? read_text(path, text) : "there is not enough memory";
    file->count = 0;
    if (fault)
        snprintf(why, TUNE_WHY_BYTES, "%s", fault);
    bool good = !fault && parse(text, &reading, why);
    file->count = good ? file->count : 0;
    free(text);
    return good;
}

int64_t tune_value(const struct tune_file *file, const char *format, ...)
{
    if (file->count == 0)
        return 0;
    char name[TUNE_NAME_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    for (int i = 0; i < file->count; i++)
        if (strcasecmp(name, file->entries[i].name) == 0)
            return file->entries[i].value;
    return 0;
}

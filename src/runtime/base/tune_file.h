/* The tune cache's files, whose format is in docs/profiling.md. The engine and the drop-in read
 * them, and yoke tune writes them. */
#pragma once

#include "base.h"

#include <limits.h>
#include <stdbool.h>

enum { TUNE_VERSION = 1, TUNE_ENTRIES = 128, TUNE_NAME_BYTES = 48, TUNE_WHY_BYTES = 128 };

/* A file is named by two keys: of the host, which needs no engine to find, and of the engine. */
#define TUNE_FILE_PREFIX "tune-"
#define TUNE_KEY "%016" PRIx64

struct tune_file {
    int count;
    struct tune_entry {
        char name[TUNE_NAME_BYTES];
        int64_t value;
    } entries[TUNE_ENTRIES];
};

/* Under the XDG cache directory. False if the environment names none. */
bool tune_folder(char folder[PATH_MAX]);

/* The same, given the values of XDG_CACHE_HOME and HOME. */
bool tune_folder_under(char folder[PATH_MAX], const char *cache, const char *home);

/* Part of the format: a change would orphan every file. */
uint64_t tune_key_of(const char *description);
uint64_t tune_host_key(void);

/* All of it, or nothing and the reason. */
bool tune_file_read(const char *path, struct tune_file *file, char why[TUNE_WHY_BYTES]);

/* Whether a file with that entry would be read. */
bool tune_entry_is_valid(const struct tune_entry *entry);

/* 0 if there is no entry of that name. */
int64_t tune_value(const struct tune_file *file, const char *format, ...) PRINTF_LIKE(2, 3);

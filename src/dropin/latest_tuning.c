/* Reads the tune cache. The engine's key is unknown until it starts, so this takes the host's
 * newest file. That only sets first estimates, which measured times replace. */
#include "circumstances.h"

#include <dirent.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static struct tune_file cache;

static void read_newest(void)
{
    static char path[PATH_MAX]; /* the caller's stack may be small */
    DIR *folder = tune_folder(path) ? opendir(path) : NULL;
    if (!folder)
        return;
    char prefix[32], why[TUNE_WHY_BYTES];
    snprintf(prefix, sizeof prefix, TUNE_FILE_PREFIX TUNE_KEY "-", tune_host_key());
    const size_t length = strlen(path), name_length = strlen(prefix) + 16;
    time_t newest = -1;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0 ||
            strlen(entry->d_name) != name_length ||
            fstatat(dirfd(folder), entry->d_name, &status, 0) != 0 || status.st_mtime <= newest)
            continue;
        newest = status.st_mtime;
        snprintf(path + length, sizeof path - length, "/%s", entry->d_name);
    }
    closedir(folder);
    if (newest >= 0)
        tune_file_read(path, &cache, why);
}

const struct tune_file *latest_tuning(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_newest);
    return &cache;
}

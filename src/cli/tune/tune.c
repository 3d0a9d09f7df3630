/* yoke tune: runs the stages within their time, and writes the cache. */
#include "cli/bench/bench.h"
#include "runtime/base/parse.h"
#include "tune_trials.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 90, MOST_SECONDS = 3600 };

static const char help[] =
    "usage: yoke tune [--seconds S]\n"
    "\n"
    "Measures kernels, copies, tile sizes and the drop-in's crossovers, and writes them to the "
    "file\n"
    "that yoke info names. It takes up to about S seconds (default 90), on an idle machine.\n";

/* Makes the folders on the way to the file. False, with errno, if the last cannot be written. */
static bool prepare_folder(const char *path, char folder[PATH_MAX])
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, PATH_MAX, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, 0700) != 0 && errno != EEXIST)
            return false;
    }
    return access(folder, W_OK | X_OK) == 0;
}

/* The key is a hash, so the comments say what it is of. */
static void print_cache(FILE *file, const char *path, const struct tune_file *results)
{
    fprintf(file, "# Written by yoke tune. It is safe to delete.\nversion = %d\nkey = %s\n\n",
            TUNE_VERSION, basename(path) + strlen(TUNE_FILE_PREFIX));
    for (const struct tune_entry *e = results->entries; e < results->entries + results->count; e++)
        fprintf(file, "%s = %" PRId64 "\n", e->name, e->value);
    fputs("end\n\n", file);
    char *description = yoke_describe(), *rest = description;
    for (const char *line; (line = strsep(&rest, "\n")) && strcmp(line, "Settings") != 0;)
        if (*line)
            fprintf(file, "# %s\n", line);
    free(description);
}

/* A reader finds the old file or the new one, whole, however many write at once. */
static bool write_cache(const char *path, const char *folder, const struct tune_file *results)
{
    char draft[PATH_MAX + 16];
    snprintf(draft, sizeof draft, "%s/.draft-XXXXXX", folder);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!file)
        return false;
    print_cache(file, path, results);
    bool good = fchmod(descriptor, 0644) == 0 && fflush(file) == 0 && fsync(descriptor) == 0;
    good = fclose(file) == 0 && good && rename(draft, path) == 0;
    int error = errno;
    if (!good)
        unlink(draft);
    errno = error;
    return good;
}

static const char *measure(struct tune_file *results, double start, double seconds)
{
    static const struct {
        const char *name;
        tune_stage *run;
        double share_by_its_end; /* of the time */
    } stages[] = {{"Kernels", tune_kernels, 0.15},
                  {"Copies", tune_copies, 0.2},
                  {"Tile sizes", tune_tiles, 0.65},
                  {"The drop-in's crossovers", tune_crossovers, 1}};
    const char *error = NULL;
    for (int i = 0; i < COUNT_OF(stages) && !error; i++) {
        printf("[%d/%d, at %.0f s] %s\n", i + 1, COUNT_OF(stages), seconds_now() - start,
               stages[i].name);
        error = stages[i].run(results, start + seconds * stages[i].share_by_its_end);
    }
    return error;
}

/* Returns -1 to go on, or else the exit status. */
static int parse_words(int argc, char **argv, int64_t *seconds)
{
    static const struct option known[] = {
        {"seconds", required_argument, NULL, 's'}, {"help", no_argument, NULL, 'h'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'h')
            return fputs(help, stdout) < 0;
        if (option == 's' && parse_count(optarg, seconds) && *seconds <= MOST_SECONDS)
            continue;
        if (option == 's')
            complain("--seconds is \"%s\", but must be a whole number from 1 to %d", optarg,
                     MOST_SECONDS);
        return EXIT_USAGE;
    }
    if (optind < argc)
        fputs(help, stderr);
    return optind < argc ? EXIT_USAGE : -1;
}

int tune(int argc, char **argv)
{
    static const char *const reset[] = {"tile", "devices", "device_memory", "trace", "profile"};
    int64_t seconds = DEFAULT_SECONDS;
    int status = parse_words(argc, argv, &seconds);
    if (status >= 0)
        return status;
    double start = seconds_now();
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 0; i < COUNT_OF(reset); i++)
        yoke_set(reset[i], NULL);
    yoke_set("tuning", "0");
    char folder[PATH_MAX];
    const char *path = yoke_tune_file();
    if (!path)
        return complain("%s", yoke_last_message());
    if (!prepare_folder(path, folder))
        return complain("%s cannot be written: %s. XDG_CACHE_HOME chooses another place", folder,
                        strerror(errno));
    static struct tune_file results;
    const char *error = measure(&results, start, (double)seconds);
    if (error)
        return complain("the cache is left as it was, because %s", error);
    if (!write_cache(path, folder, &results))
        return complain("%s cannot be written: %s", path, strerror(errno));
    printf("Wrote %d figures to %s, in %.0f s\n", results.count, path, seconds_now() - start);
    return EXIT_SUCCESS;
}

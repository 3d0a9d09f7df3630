/* yoke run: starts a program with the drop-in ahead of its BLAS. */
#include "preload.h"

#include "command.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke.h>

enum { PATH_BYTES = 2 * PATH_MAX };

static const char *beside_engine(const char *name, char path[PATH_BYTES])
{
    char engine[PATH_MAX];
    Dl_info info;
    if (!dladdr(yoke_version(), &info) || !realpath(info.dli_fname, engine))
        return name;
    snprintf(path, PATH_BYTES, "%s/%s", dirname(engine), name);
    return path;
}

const char *dropin_path(void)
{
    static char path[PATH_BYTES];
    return beside_engine("libyoke_blas.so.0", path);
}

const char *scalapack_dropin_path(void)
{
    static char path[PATH_BYTES];
    const char *found = beside_engine("libyoke_scalapack.so.0", path);
    return access(found, F_OK) == 0 ? found : NULL;
}

bool put_first(const char *variable, const char *entry)
{
    const char *others = getenv(variable);
    char *list;
    if (asprintf(&list, "%s%s%s", entry, others && *others ? ":" : "", others ? others : "") < 0)
        return false;
    bool is_set = setenv(variable, list, 1) == 0;
    free(list);
    return is_set;
}

/* LD_PRELOAD splits at spaces, but LD_LIBRARY_PATH does not. */
static bool preload_by_name(const char *library)
{
    char folder[PATH_BYTES];
    snprintf(folder, sizeof folder, "%s", library);
    return put_first("LD_LIBRARY_PATH", dirname(folder)) &&
           put_first("LD_PRELOAD", strrchr(library, '/') + 1);
}

static bool preload(const char *library)
{
    if (access(library, R_OK) != 0)
        return !complain("%s cannot be read: %s", library, strerror(errno));
    const bool has_space = strchr(library, ' ');
    if (strpbrk(library, has_space ? ":;$" : ":$"))
        return !complain("the loader cannot take %s: it has a colon, a semicolon or a $", library);
    return (has_space ? preload_by_name(library) : put_first("LD_PRELOAD", library)) ||
           !complain("there is not enough memory");
}

int run_program(char **words, bool with_dropin)
{
    /* A script or a launcher does not show whether it will use ScaLAPACK. */
    const char *scalapack = with_dropin ? scalapack_dropin_path() : NULL;
    if ((scalapack && !preload(scalapack)) || (with_dropin && !preload(dropin_path())))
        return EXIT_CANNOT_PREPARE;
    execvp(words[0], words);
    int error = errno;
    complain("\"%s\" cannot be run: %s", words[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

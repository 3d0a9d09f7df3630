/* What the commands share. */
#include "command.h"

#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int complain(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("yoke: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    return EXIT_FAILURE;
}

const char *path_beside(const char *name)
{
    static char path[PATH_MAX + NAME_MAX];
    char own[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", realpath("/proc/self/exe", own) ? dirname(own) : ".",
             name);
    return path;
}

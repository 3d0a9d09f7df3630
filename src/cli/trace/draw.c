/* yoke draw: its command line. */
#include "cli/command.h"
#include "timeline.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: yoke draw FILE [FROM TO | LABEL] >picture.svg\n"
    "\n"
    "Draws a timeline that yoke trace or YOKE_TRACE left, or a part of it: that between two\n"
    "times, in seconds as on the picture's axis, or that under a label's last bar.\n";

static bool read_time(const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    if (end > text && !*end && isfinite(*seconds))
        return true;
    return !complain("a time is \"%s\", but must be a number of seconds, such as 1.25", text);
}

int draw(int argc, char **argv)
{
    struct part part = {-INFINITY, INFINITY, argc == 3 ? argv[2] : NULL};
    if (argc == 2 && strcmp(argv[1], "--help") == 0)
        return fputs(help, stdout) < 0;
    if (argc < 2 || argc > 4) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    if (argc == 4 && !(read_time(argv[2], &part.from) && read_time(argv[3], &part.to)))
        return EXIT_USAGE;
    const char *error = draw_timeline(argv[1], part, stdout);
    if (error)
        return complain("\"%s\" cannot be drawn: %s", argv[1], error);
    return fflush(stdout) != 0 || ferror(stdout)
               ? complain("the picture could not be written: %s", strerror(errno))
               : EXIT_SUCCESS;
}

/* yoke-measure, which the yoke command becomes for bench and tune. */
#include "command.h"

#include <string.h>

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (strcmp(command, "bench") == 0)
        return bench(argc - 1, argv + 1);
    if (strcmp(command, "tune") == 0)
        return tune(argc - 1, argv + 1);
    if (strcmp(command, "first-call-sample") == 0)
        return first_call_sample(argc - 1, argv + 1);
    complain("this program is run by yoke bench and yoke tune");
    return EXIT_USAGE;
}

/* The yoke command. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

static int usage(FILE *stream, int status)
{
    fputs("usage: yoke info                    devices, libraries and settings\n"
          "       yoke bench OPERATION [N] ...  time an operation against its baselines\n"
          "       yoke bench --help\n"
          "       yoke --version\n",
          stream);
    return status;
}

static int info(void)
{
    char *description = yoke_describe();
    if (!description)
        return complain("there is not enough memory");
    fputs(description, stdout);
    free(description);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (strcmp(command, "bench") == 0)
        return bench(argc - 1, argv + 1);
    if (argc == 2 && strcmp(command, "info") == 0)
        return info();
    if (argc == 2 && strcmp(command, "--version") == 0)
        return printf("yoke %s\n", yoke_version()) < 0;
    if (argc == 2 && (strcmp(command, "--help") == 0 || strcmp(command, "help") == 0))
        return usage(stdout, EXIT_SUCCESS);
    if (argc > 1)
        complain("\"%s\" is not understood", argv[argc - 1]);
    return usage(stderr, EXIT_USAGE);
}

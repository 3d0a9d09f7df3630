/* The yoke command. */
#include "bench.h"
#include "preload.h"

#include <stdlib.h>
#include <string.h>

static int usage(FILE *stream, int status)
{
    fputs("usage: yoke info                    devices, libraries and settings\n"
          "       yoke run PROGRAM [ARG]...    run it with Yoke as its BLAS and LAPACK\n"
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
    printf("\nDrop-in\n  %s\n", dropin_path());
    return EXIT_SUCCESS;
}

static int run(char **words)
{
    bool marked = *words && strcmp(*words, "--") == 0;
    if (*words && strcmp(*words, "--help") == 0)
        return usage(stdout, EXIT_SUCCESS);
    if (words[marked] && (marked || **words != '-'))
        return run_program(words + marked);
    complain("run needs a program, and has no options of its own");
    return usage(stderr, EXIT_USAGE);
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (strcmp(command, "bench") == 0)
        return bench(argc - 1, argv + 1);
    if (strcmp(command, "run") == 0)
        return run(argv + 2);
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

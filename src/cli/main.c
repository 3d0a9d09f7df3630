/* The yoke command. */
#include "command.h"
#include "preload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <yoke.h>

static int usage(FILE *stream, int status)
{
    fputs("usage: yoke info                     devices, libraries, settings and the tune cache\n"
          "       yoke routes                   which back end can run each operation\n"
          "       yoke run PROGRAM [ARG]...     run it with Yoke as its BLAS and LAPACK\n"
          "       yoke trace PROGRAM [ARG]...   the same, for a profile, traces and a picture\n"
          "       yoke draw FILE [PART]         draw a timeline, or a part of it, as SVG\n"
          "       yoke tune                     measure this machine, and cache the results\n"
          "       yoke bench OPERATION [N] ...  time an operation against its baselines\n"
          "       yoke --version\n"
          "\ntrace, draw, tune and bench each take --help.\n",
          stream);
    return status;
}

static int print_and_free(char *text)
{
    if (!text)
        return complain("there is not enough memory");
    fputs(text, stdout);
    free(text);
    return EXIT_SUCCESS;
}

static int info(void)
{
    int status = print_and_free(yoke_describe());
    printf("\nDrop-in\n  %s\n", dropin_path());
    if (scalapack_dropin_path())
        printf("  %s\n", scalapack_dropin_path());
    return status;
}

static int run(char **words)
{
    bool marked = *words && strcmp(*words, "--") == 0;
    if (*words && strcmp(*words, "--help") == 0)
        return usage(stdout, EXIT_SUCCESS);
    if (words[marked] && (marked || **words != '-'))
        return run_program(words + marked, true);
    complain("run needs a program, and has no options of its own");
    return usage(stderr, EXIT_USAGE);
}

/* Executes a program from this one's folder. Those link OpenMP and MPI, which this one must not:
 * under OMP_PROC_BIND, loading OpenMP would confine it to one core, and so whatever it runs. */
static int run_beside(const char *name, char **words, const char *if_missing)
{
    const char *path = path_beside(name);
    if (access(path, X_OK) != 0)
        return complain("%s is missing: %s", path, if_missing);
    words[0] = (char *)path;
    return run_program(words, false);
}

/* If OpenMP bound the main thread, the OpenBLAS baseline would inherit a single core. */
static int measure(char **words)
{
    unsetenv("OMP_PROC_BIND");
    unsetenv("OMP_PLACES");
    unsetenv("GOMP_CPU_AFFINITY");
    return run_beside("yoke-measure", words, "install Yoke again");
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (argc > 2 && strcmp(command, "bench") == 0 && strcasecmp(argv[2], "ranks") == 0)
        return run_beside("yoke-ranks", argv + 2, "bench ranks needs a build of Yoke with MPI");
    if (strcmp(command, "bench") == 0 || strcmp(command, "tune") == 0)
        return measure(argv);
    if (strcmp(command, "trace") == 0)
        return trace(argc - 1, argv + 1);
    if (strcmp(command, "draw") == 0)
        return draw(argc - 1, argv + 1);
    if (argc == 2 && strcmp(command, "routes") == 0)
        return print_and_free(yoke_routes());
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

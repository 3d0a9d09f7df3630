/* yoke trace: runs a program with a folder for its traces. */
#include "cli/command.h"
#include "cli/preload.h"
#include "runtime/trace/trace_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMMAND_FILE "command.txt"

static const char help[] =
    "usage: yoke trace [OPTION]... PROGRAM [ARG]...\n"
    "\n"
    "Runs the program as yoke run does, prints its profile, and leaves a folder with:\n"
    "  timeline.svg   a picture, for a browser\n"
    "  timeline.json  for Perfetto, and for yoke draw\n"
    "  paje.trace     StarPU's trace, for ViTE\n"
    "  dag.dot        the task graph, for Graphviz\n"
    "\n"
    "  -o, --output FOLDER  default yoke-trace; one that is in use gets a number after its name\n"
    "  --no-drop-in         leave the program's BLAS and LAPACK calls alone\n"
    "\n"
    "The exit status is the program's.\n";

struct folder {
    char name[PATH_MAX], absolute[PATH_MAX];
    bool is_new;
};

static bool has_entries(const char *path)
{
    DIR *folder = opendir(path);
    int entries = 0;
    while (folder && readdir(folder))
        entries++;
    if (folder)
        closedir(folder);
    return entries > 2;
}

/* Claims a folder by creating its file of the command, since ranks under mpirun race for one.
 * Returns 0, or an errno, which is EEXIST if the folder is in use. */
static int claim(struct folder *folder, char **words)
{
    char path[PATH_MAX + sizeof COMMAND_FILE];
    folder->is_new = mkdir(folder->name, 0777) == 0;
    if (!folder->is_new && errno != EEXIST)
        return errno;
    if (has_entries(folder->name))
        return EEXIST;
    snprintf(path, sizeof path, "%s/" COMMAND_FILE, folder->name);
    FILE *file = realpath(folder->name, folder->absolute) ? fopen(path, "wxe") : NULL;
    if (!file)
        return errno;
    for (; *words; words++)
        fprintf(file, "%s%c", *words, words[1] ? ' ' : '\n');
    return fclose(file) == 0 ? 0 : errno;
}

static bool make_folder(struct folder *folder, const char *name, char **words)
{
    int length = (int)strnlen(name, PATH_MAX), error = EEXIST;
    while (length > 1 && name[length - 1] == '/')
        length--;
    for (int number = 1; error == EEXIST; number++) {
        snprintf(folder->name, PATH_MAX, number > 1 ? "%.*s-%d" : "%.*s", length, name, number);
        error = length < PATH_MAX / 2 ? claim(folder, words) : ENAMETOOLONG;
    }
    if (error)
        complain("the program runs without a trace, since \"%s\" cannot be written: %s",
                 folder->name, strerror(error));
    return !error;
}

static void remove_unused(const struct folder *folder)
{
    char path[PATH_MAX + sizeof COMMAND_FILE];
    snprintf(path, sizeof path, "%s/" COMMAND_FILE, folder->absolute);
    unlink(path);
    if (folder->is_new)
        rmdir(folder->absolute);
}

static volatile sig_atomic_t child;

static void pass_on(int signal)
{
    kill(child, signal);
}

static void set_handlers(sighandler_t from_terminal, sighandler_t others)
{
    signal(SIGINT, from_terminal); /* the program gets these itself */
    signal(SIGQUIT, from_terminal);
    signal(SIGTERM, others);
    signal(SIGHUP, others);
}

/* This process outlives an interrupted program, whose timeline is still wanted. */
static int run_and_wait(char **words, bool with_dropin, const char *folder)
{
    signal(SIGCHLD, SIG_DFL);
    child = fork();
    if (child == 0) {
        setenv(TRACE_FOLDER_VARIABLE, folder, 1);
        unsetenv("YOKE_TRACE");
        _exit(run_program(words, with_dropin));
    }
    if (child < 0) {
        complain("no process could be started: %s", strerror(errno));
        return EXIT_CANNOT_PREPARE;
    }
    int status = 0;
    set_handlers(SIG_IGN, pass_on);
    waitpid(child, &status, 0);
    set_handlers(SIG_DFL, SIG_DFL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int trace(int argc, char **argv)
{
    static const struct option known[] = {{"output", required_argument, NULL, 'o'},
                                          {"no-drop-in", no_argument, NULL, 'n'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    const char *name = "yoke-trace";
    bool with_dropin = true;
    for (int option; (option = getopt_long(argc, argv, "+o:", known, NULL)) != -1;) {
        if (option == 'h')
            return fputs(help, stdout) < 0;
        if (option == '?')
            return EXIT_USAGE;
        name = option == 'o' ? optarg : name;
        with_dropin &= option != 'n';
    }
    char **words = argv + optind;
    if (!*words) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    setenv("YOKE_PROFILE", "1", 0);
    struct folder folder;
    if (!make_folder(&folder, name, words))
        return run_program(words, with_dropin);
    int status = run_and_wait(words, with_dropin, folder.absolute);
    if (finish_traces(folder.absolute, folder.name) > 0)
        return status;
    remove_unused(&folder);
    if (status < EXIT_CANNOT_PREPARE || status > EXIT_NOT_FOUND)
        complain("there is no trace, since no call reached the engine");
    return status;
}

/* Completes each process's timeline, draws it, and has StarPU's tool convert its own trace. */

#include "cli/command.h"
#include "cli/preload.h"
#include "runtime/trace/trace_folder.h"
#include "timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PICTURE_FILE "timeline.svg"
#define TOOL_LOG "starpu.log"

static off_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

/* A process that was killed has not closed its list, and may have left part of an event. Returns
 * whether that was so. */
static bool complete_timeline(void)
{
    static const char ending[] = "\n]}\n";
    char tail[2048] = "";
    off_t size = size_of(TIMELINE_FILE), kept = size < 2000 ? size : 2000;
    int file = open(TIMELINE_FILE, O_RDWR | O_APPEND | O_CLOEXEC);
    bool cut_short = file >= 0 && pread(file, tail, kept, size - kept) > 0 && !strstr(tail, ending);
    const char *last = strrchr(tail, '\n');
    if (cut_short && last && last > tail && last[-1] == ',')
        (void)!ftruncate(file, size - kept + (last - 1 - tail));
    if (cut_short)
        (void)!write(file, ending, strlen(ending));
    if (file >= 0)
        close(file);
    return cut_short;
}

static void make_picture(const char *name)
{
    FILE *picture = fopen(PICTURE_FILE, "we");
    const char *error =
        picture ? draw_timeline(TIMELINE_FILE, (struct part){-INFINITY, INFINITY, NULL}, picture)
                : strerror(errno);
    if (picture && fclose(picture) != 0 && !error)
        error = strerror(errno);
    if (error) {
        unlink(PICTURE_FILE);
        complain("there is no picture of %s/" TIMELINE_FILE ": %s", name, error);
    } else {
        fprintf(stderr, "  %s/" PICTURE_FILE "   a picture, for a browser\n", name);
    }
    fprintf(stderr, "  %s/" TIMELINE_FILE "  for Perfetto, or to zoom in with yoke draw\n", name);
}

/* A wheel has StarPU's tool beside this command, under a name of its own. Any other installed copy
 * would look for its library where that was built. */
static const char *prepare_converter(void)
{
    const char *bundled = path_beside("yoke-fxt-tool");
    if (access(bundled, X_OK) == 0)
        return bundled;
    put_first("PATH", STARPU_BINDIR);
    put_first("LD_LIBRARY_PATH", STARPU_LIBDIR);
    return "starpu_fxt_tool";
}

static bool run_tool(const char *const words[])
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        setenv("LC_ALL", "C", 1);
        if (freopen(TOOL_LOG, "a", stdout) && dup2(fileno(stdout), STDERR_FILENO) >= 0)
            execvp(words[0], (char *const *)words);
        perror(words[0]);
        _exit(EXIT_FAILURE);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* Threads record their events slightly out of order, which pj_dump refuses. Lines of the first
 * seven kinds define things, and the others have a time in their second field. */
static bool convert_and_sort(void)
{
    static const char sort[] = "head='^(%|[1-7][[:space:]])'; { grep -aE \"$head\" paje.trace && "
                               "grep -avE \"$head\" paje.trace | sort -s -n -k2,2 -S 256M -T .; } "
                               ">paje.sorted && mv paje.sorted paje.trace";
    return run_tool((const char *[]){prepare_converter(), "-c", "-i", FXT_FILE, NULL}) &&
           run_tool((const char *[]){"sh", "-c", sort, NULL});
}

static void convert_starpu_trace(const char *name, bool cut_short)
{
    if (cut_short) {
        unlink(FXT_FILE);
        complain("%s has no Paje trace or graph, since its trace was cut short", name);
    } else if (size_of(FXT_FILE) == 0) {
        unlink(FXT_FILE);
        complain("%s has no Paje trace or graph: StarPU lacks FxT, or the program started it",
                 name);
    } else if (!convert_and_sort()) {
        complain("StarPU's trace could not be converted; see %s/" TOOL_LOG, name);
    } else {
        unlink("trace.html"); /* an animation of schedulers that Yoke does not use */
        unlink(TOOL_LOG);
        fprintf(stderr,
                "  %s/paje.trace     StarPU's trace, for ViTE\n"
                "  %s/dag.dot        the task graph, for Graphviz\n",
                name, name);
    }
}

static void finish_here(const char *name)
{
    bool cut_short = complete_timeline();
    if (size_of(TIMELINE_FILE) > 0)
        make_picture(name);
    convert_starpu_trace(name, cut_short);
}

/* Moves a lone process's files up, out of its subfolder. */
static bool move_up(const char *process)
{
    bool moved = chdir(process) == 0;
    if (moved) {
        rename(TIMELINE_FILE, "../" TIMELINE_FILE);
        rename(FXT_FILE, "../" FXT_FILE);
    }
    return moved && chdir("..") == 0 && rmdir(process) == 0;
}

int finish_traces(const char *folder, const char *name)
{
    glob_t processes;
    if (chdir(folder) != 0 || glob(PROCESS_FOLDER_PREFIX "*", 0, NULL, &processes) != 0)
        return 0;
    int count = (int)processes.gl_pathc;
    fprintf(stderr, "\nTraces\n");
    if (count == 1 && move_up(processes.gl_pathv[0]))
        finish_here(name);
    for (int i = 0; i < count; i++) {
        char inner_name[2 * PATH_MAX];
        snprintf(inner_name, sizeof inner_name, "%s/%s", name, processes.gl_pathv[i]);
        if (chdir(folder) == 0 && chdir(processes.gl_pathv[i]) == 0)
            finish_here(inner_name);
    }
    globfree(&processes);
    return count;
}

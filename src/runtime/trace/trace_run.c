/* A run is named for its first process: the furthest ancestor that was started with the same
 * YOKE_TRACE. So nothing has to be passed on in the environment. */
#include "trace_file.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct process {
    long long number, parent, group, started_at, ignored_signals;
};

static FILE *open_in_proc(long long process, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%lld/%s", process, name);
    return fopen(path, "re");
}

/* What cannot be read is 0. */
static struct process process_numbered(long long number)
{
    enum { STATE = 3, PARENT, GROUP, STARTED_AT = 22, IGNORED_SIGNALS = 33 }; /* see proc(5) */
    long long fields[IGNORED_SIGNALS + 1] = {0};
    char line[1024] = "";
    FILE *stat = open_in_proc(number, "stat");
    if (stat) {
        (void)!fread(line, 1, sizeof line - 1, stat);
        fclose(stat);
    }
    const char *at = strrchr(line, ')'); /* the name may hold anything */
    for (int i = STATE; i <= IGNORED_SIGNALS && at && (at = strchr(at + 1, ' ')); i++)
        fields[i] = strtoll(at, NULL, 10);
    return (struct process){number, fields[PARENT], fields[GROUP], fields[STARTED_AT],
                            fields[IGNORED_SIGNALS]};
}

/* As the process was started with it, to be freed; or NULL. */
static char *variable_of(long long process)
{
    FILE *environment = open_in_proc(process, "environ");
    char *entry = NULL;
    size_t room = 0;
    bool found = false;
    while (environment && !found && getdelim(&entry, &room, '\0', environment) > 0)
        found = strncmp(entry, "YOKE_TRACE=", strlen("YOKE_TRACE=")) == 0;
    if (environment)
        fclose(environment);
    if (found)
        return entry;
    free(entry);
    return NULL;
}

/* Each command of an interactive shell is a run of its own. */
static bool controls_job(struct process parent, struct process child)
{
    return parent.group != child.group && (parent.ignored_signals >> (SIGTSTP - 1) & 1);
}

void trace_run_name(char name[RUN_NAME_BYTES])
{
    struct process first = process_numbered(getpid());
    char *own = variable_of(first.number);
    for (bool inherited = own; inherited;) {
        struct process parent = process_numbered(first.parent);
        char *theirs = variable_of(parent.number);
        inherited = theirs && strcmp(theirs, own) == 0 && !controls_job(parent, first);
        first = inherited ? parent : first;
        free(theirs);
    }
    free(own);
    snprintf(name, RUN_NAME_BYTES, "%lld-%lld", first.number, first.started_at);
}

/* Starts both traces in a folder for this process. */
#include "trace_folder.h"

#include "fxt_trace.h"
#include "runtime/base/environment.h"
#include "trace.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void trace_folder_open(void)
{
    const char *parent = environment_get(TRACE_FOLDER_VARIABLE);
    if (!parent)
        return;
    char folder[PATH_MAX], path[PATH_MAX + sizeof TIMELINE_FILE];
    snprintf(folder, sizeof folder, "%s/" PROCESS_FOLDER_PREFIX "%d-XXXXXX", parent, getpid());
    bool made = mkdtemp(folder);
    snprintf(path, sizeof path, "%s/" TIMELINE_FILE, folder);
    /* A program that has asked for a timeline of its own keeps that. */
    if (!made || (!trace_is_on() && !trace_to(path))) {
        dprintf(STDERR_FILENO, "yoke: this process is not traced, since %s cannot be written: %s\n",
                parent, strerror(errno));
        return;
    }
    snprintf(path, sizeof path, "%s/" FXT_FILE, folder);
    fxt_trace_ask_for(path);
}

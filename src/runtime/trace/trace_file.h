/* The files that traces go to. No two processes get the same. */
#pragma once

#include <stdbool.h>

/* For writing. Its descriptor is high, so a program that closes all will not soon reuse it. */
int open_trace_file(const char *path);

/* Takes over what open_trace_file gave for the path, and returns an emptied file with the
 * timeline's first line, or -1. If another process is writing run.json, or one of this run has
 * written it, that file is run.process2.json, or the next that is free. */
int trace_file_begin(int opened, const char *path);

/* Devices and pipes are taken as they are. */
bool trace_file_is_stream(const char *path);

/* All the ranks of a job get one environment, so rank 2 makes run.json into run.2.json. It takes
 * NULL, and its result lasts until the next call. */
const char *trace_path_for_rank(const char *path);

/* The same digits and dashes for all the processes that have inherited one YOKE_TRACE. */
enum { RUN_NAME_BYTES = 48 };
void trace_run_name(char name[RUN_NAME_BYTES]);

/* How yoke trace asks for traces. Each process that starts the engine makes a folder of its own
 * within the one that the variable names. All of this is private to one release. */
#pragma once

#define TRACE_FOLDER_VARIABLE "YOKE_PRIVATE_TRACE_FOLDER"
#define PROCESS_FOLDER_PREFIX "process-"
#define TIMELINE_FILE "timeline.json"
#define FXT_FILE "starpu.fxt"

/* As the engine starts. */
void trace_folder_open(void);

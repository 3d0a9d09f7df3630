/* What yoke trace makes of the files that the engine leaves. */
#pragma once

/* It changes the working directory, and tells the user of each result, with the folder's `name`.
 * Returns the number of processes that left a trace. */
int finish_traces(const char *folder, const char *name);

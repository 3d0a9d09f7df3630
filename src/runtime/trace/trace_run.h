/* Which processes belong to one traced run. */
#pragma once

enum { RUN_NAME_BYTES = 48 };

/* The same digits and dashes for all the processes that have inherited one YOKE_TRACE. */
void trace_run_name(char name[RUN_NAME_BYTES]);

/* Which processes belong to one traced run. */
#ifndef YOKE_TRACE_RUN_H
#define YOKE_TRACE_RUN_H

enum { RUN_NAME_BYTES = 48 };

/* The same digits and dashes for all the processes that have inherited one YOKE_TRACE. */
void trace_run_name(char name[RUN_NAME_BYTES]);

#endif

/* The names of the user's tasks. Failures and traces refer to them long after the call. */
#pragma once

enum { TASK_NAME_BYTES = 32 };

struct task_name {
    char plain[TASK_NAME_BYTES];
    char function[TASK_NAME_BYTES + sizeof "yoke_submit()"];
};

/* It lasts for ever. Past a limit on their number, and for NULL or "", it is "task". */
const struct task_name *task_name_for(const char *text);

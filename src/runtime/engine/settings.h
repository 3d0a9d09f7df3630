/* Settings: from the environment, yoke_set and yoke_set_local. */
#pragma once

#include "runtime/base/failure.h"
#include "runtime/operation/request.h"

#include <stdio.h>

/* The calling thread's settings. Returns the failure of `function` if an environment variable that
 * it would use is bad, else NULL. */
struct failure *settings_take(struct settings *settings, const char *function);

/* For those that act on the process, if no call has had it read yet. */
void settings_read_environment(void);

void settings_describe(FILE *text);

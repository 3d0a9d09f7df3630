/* Reaches the drop-ins in the process. */
#pragma once

#include "runtime/trace/forwarded_calls.h"

/* There is a drop-in for each width of integer. */
enum { DROPINS = 2 };
void dropin_tell_of_settings(void);

/* NULL if that one is not loaded. */
struct forwarded_calls *dropin_forwarded_calls(int dropin);

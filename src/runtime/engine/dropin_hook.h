/* What the engine calls in a drop-in. The symbols are private to Yoke's libraries. */
#ifndef YOKE_DROPIN_HOOK_H
#define YOKE_DROPIN_HOOK_H

#include "runtime/trace/forwarded_calls.h"

#include <yoke.h>

/* The drop-in forwards small calls without asking anyone, so it is told when yoke_set may have
 * changed what counts as small. */
void yoke_private_settings_changed(__typeof__(yoke_get) *get);

struct forwarded_calls *yoke_private_forwarded_calls(void);

/* The engine's side. There is a drop-in for each width of integer. */
enum { DROPINS = 2 };
void dropin_tell_of_settings(void);

/* NULL if that one is not loaded. */
struct forwarded_calls *dropin_forwarded_calls(int dropin);

#endif

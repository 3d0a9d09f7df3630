/* The symbols that pass between the engine and the drop-in. */
#pragma once

#include <yoke.h>

/* The engine's. While its work may be waiting for the user's code, the drop-in must not wait for
 * it: the caller may be that very code, or one of its threads. */
__attribute__((visibility("default"))) bool yoke_private_waits_for_user(void);

/* The drop-in's. It forwards small calls without asking anyone, so it is told when yoke_set may
 * have changed what counts as small. */
void yoke_private_settings_changed(__typeof__(yoke_get) *get);

struct forwarded_calls *yoke_private_forwarded_calls(void);

/* The drop-in forwards small calls without asking anyone, so it is told when yoke_set may have
 * changed what counts as small. The symbol is private to Yoke's libraries. */
#ifndef YOKE_DROPIN_HOOK_H
#define YOKE_DROPIN_HOOK_H

#include <yoke.h>

#define DROPIN_HOOK yoke_private_settings_changed
#define DROPIN_HOOK_NAME "yoke_private_settings_changed"
void DROPIN_HOOK(__typeof__(yoke_get) *get);

/* The engine's side: calls the hook of each drop-in that is loaded. */
void dropin_tell_of_settings(void);

#endif

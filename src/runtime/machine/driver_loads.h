/* A driver may load a library in mid-operation, as for its compiler. A child that was forked just
 * then would inherit half of it, and the C library's locks. So the two take turns. */
#pragma once

/* In place of the drivers' dlopen and dlclose. */
void *driver_loads_open(const char *name, int flags);
int driver_loads_close(void *library);

/* Before and after a fork. The first waits for what is being loaded. */
void driver_loads_hold(void);
void driver_loads_allow(void);

/* The threads that run the program's callbacks. Under order_lock, unless it says otherwise. */
#pragma once

#include <stdbool.h>

struct callback {
    struct callback *next;
    void (*run)(struct callback *callback); /* it lets go of the lock meanwhile */
};

/* One will be added later. A thread is started for it now, and stays until then. */
void callbacks_expect(void);
void callbacks_add(struct callback *callback);

/* Needs no lock. While a thread is needed and none can be started, whoever waits for a future or
 * tests one must retry. */
bool callbacks_lack_thread(void);

/* If that has failed for seconds, a caller that `may_run` one does so itself. */
void callbacks_retry(bool may_run);

/* None is due or running. */
bool callbacks_are_idle(void);

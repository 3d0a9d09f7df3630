/* The cause of a failure, shared by the futures and matrices that it reaches. */
#pragma once

#include "base.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <yoke.h>

enum { REASON_BYTES = 320, MESSAGE_BYTES = 640 };

struct failure {
    atomic_long references;
    yoke_status status;
    int64_t info;
    uint64_t order;       /* of the operation that failed: the lowest is the first cause */
    int64_t item;         /* of a batch, if only some of its items have failed: the first */
    const char *function; /* such as "yoke_potrf" */
    char reason[REASON_BYTES];
};

/* Never NULL: without memory, these give failure_out_of_memory(). */
struct failure *failure_new(yoke_status status, int64_t info, const char *function,
                            const char *format, ...) PRINTF_LIKE(4, 5);
struct failure *failure_new_from_list(yoke_status status, int64_t info, const char *function,
                                      const char *format, va_list values) PRINTF_LIKE(4, 0);
struct failure *failure_cancelled(const char *function);
struct failure *failure_out_of_memory(void);

/* These allocate nothing either. */
struct failure *failure_in_mid_call(void); /* for want of memory */
struct failure *failure_by_fork(void);
struct failure *failure_by_exit(void);

/* Both take NULL. */
struct failure *failure_ref(struct failure *failure);
void failure_unref(struct failure *failure);

/* Attributes a new failure to that item of a batch, in its message too. */
struct failure *failure_in_item(struct failure *failure, int64_t item);

/* Returns the failure of the lower item, or else the earlier one. Either may be NULL. */
struct failure *failure_first(struct failure *a, struct failure *b);

/* Sets what yoke_last_message returns on this thread, and returns the status. */
yoke_status report(yoke_status status, const char *format, ...) PRINTF_LIKE(2, 3);

#define HOW_MARKS_END "stays marked as failed until yoke_clear, or until all of it is overwritten"

/* Causes of failure, and the message of calls that return no future. */
#include "failure.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local char last_message[MESSAGE_BYTES];

/* Defines a function that gives one failure, which its own reference keeps from being freed. */
#define STATIC_FAILURE(name, cause, ...)                                                           \
    struct failure *name(void)                                                                     \
    {                                                                                              \
        static struct failure shared = {                                                           \
            .references = 1, .status = (cause), .function = "yoke", .reason = __VA_ARGS__};        \
        return failure_ref(&shared);                                                               \
    }

STATIC_FAILURE(failure_out_of_memory, YOKE_OUT_OF_MEMORY, "there is not enough host memory")
STATIC_FAILURE(
    failure_in_mid_call, YOKE_SYSTEM_ERROR,
    "memory ran out after the call's first write, and what it had set aside was taken too")
STATIC_FAILURE(failure_by_fork, YOKE_SYSTEM_ERROR,
               "the result was unfinished, or on a GPU, when this process was forked, "
               "and only the parent has it")
STATIC_FAILURE(failure_by_exit, YOKE_CANCELLED, "the process is exiting")

struct failure *failure_new_from_list(yoke_status status, int64_t info, const char *function,
                                      const char *format, va_list values)
{
    struct failure *failure = malloc(sizeof *failure);
    if (!failure)
        return failure_out_of_memory();
    *failure =
        (struct failure){.references = 1, .status = status, .info = info, .function = function};
    vsnprintf(failure->reason, sizeof failure->reason, format, values);
    return failure;
}

struct failure *failure_new(yoke_status status, int64_t info, const char *function,
                            const char *format, ...)
{
    va_list values;
    va_start(values, format);
    struct failure *failure = failure_new_from_list(status, info, function, format, values);
    va_end(values);
    return failure;
}

struct failure *failure_cancelled(const char *function)
{
    return failure_new(YOKE_CANCELLED, 0, function, "it was cancelled");
}

struct failure *failure_ref(struct failure *failure)
{
    if (failure)
        failure->references++;
    return failure;
}

void failure_unref(struct failure *failure)
{
    if (failure && --failure->references == 0)
        free(failure);
}

struct failure *failure_in_item(struct failure *failure, int64_t item)
{
    if (failure->status == YOKE_OUT_OF_MEMORY) /* it may be the shared one */
        return failure;
    struct failure plain = *failure;
    failure->item = item;
    snprintf(failure->reason, sizeof failure->reason, "item %" PRId64 ": %.280s", item,
             plain.reason);
    return failure;
}

struct failure *failure_first(struct failure *a, struct failure *b)
{
    if (!a || !b)
        return a ? a : b;
    return (a->item != b->item ? b->item < a->item : b->order < a->order) ? b : a;
}

yoke_status report(yoke_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(last_message, sizeof last_message, format, values);
    va_end(values);
    return status;
}

const char *yoke_last_message(void)
{
    return last_message;
}

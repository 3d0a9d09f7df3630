/* Keeps each name once, in characters that no output has to quote. */
#include "task_names.h"

#include "runtime/future/future.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NAMES = 1024 };

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool is_letter_or_digit(char c) /* in any locale */
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

const struct task_name *task_name_for(const char *text)
{
    static const struct task_name nameless = {"task", "yoke_submit(task)"};
    static struct task_name names[MOST_NAMES];
    static int count;
    static void *index;
    if (!text || !*text)
        return &nameless;
    char plain[TASK_NAME_BYTES] = "";
    for (int i = 0; text[i] && i < TASK_NAME_BYTES - 1; i++)
        plain[i] = (char)(is_letter_or_digit(text[i]) ? text[i] : '_');

    pthread_mutex_lock(&order_lock); /* a forked child always finds this lock free */
    struct task_name **found = tfind(plain, &index, by_text);
    if (!found && count < MOST_NAMES) {
        struct task_name *name = &names[count++];
        memcpy(name->plain, plain, sizeof plain);
        snprintf(name->function, sizeof name->function, "yoke_submit(%s)", plain);
        found = tsearch(name, &index, by_text);
    }
    const struct task_name *name = found ? *found : &nameless;
    pthread_mutex_unlock(&order_lock);
    return name;
}

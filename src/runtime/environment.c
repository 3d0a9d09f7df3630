/* Overrides variables for a moment. setenv can free the array under another thread's getenv. So
 * this points `environ` at a changed copy instead, which is never freed, and then points it
 * back. */
#include "environment.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_VARIABLES = 32, ENTRY_BYTES = 256 };

static struct environment {
    const struct variable *variables;
    int count;
    const char *old_values[MAX_VARIABLES];
    char entries[MAX_VARIABLES][ENTRY_BYTES];
    char **original, **copy, **copy_as_made;
    size_t copy_bytes;
} the_environment;

static bool is_overridden(const char *entry, const struct variable *variables, int count)
{
    size_t length = strcspn(entry, "=");
    for (int i = 0; i < count; i++)
        if (strncmp(entry, variables[i].name, length) == 0 && variables[i].name[length] == '\0')
            return true;
    return false;
}

struct environment *environment_override(const struct variable *variables, int count)
{
    struct environment *saved = &the_environment;
    char **original = environ;
    size_t length = 0, used = 0;
    while (original && original[length])
        length++;
    size_t capacity = length + count + 1;
    char **copy = count <= MAX_VARIABLES ? calloc(2 * capacity, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    *saved = (struct environment){.variables = variables,
                                  .count = count,
                                  .original = original,
                                  .copy = copy,
                                  .copy_as_made = copy + capacity,
                                  .copy_bytes = capacity * sizeof *copy};
    for (size_t i = 0; i < length && original[i]; i++)
        if (!is_overridden(original[i], variables, count))
            copy[used++] = original[i];
    for (int i = 0; i < count; i++) {
        saved->old_values[i] = getenv(variables[i].name);
        if (!variables[i].value)
            continue;
        snprintf(saved->entries[i], ENTRY_BYTES, "%s=%s", variables[i].name, variables[i].value);
        copy[used++] = saved->entries[i];
    }
    memcpy(saved->copy_as_made, copy, saved->copy_bytes);
    __atomic_store_n(&environ, copy, __ATOMIC_RELEASE);
    return saved;
}

void environment_restore(struct environment *saved)
{
    char **expected = saved->copy;
    if (memcmp(saved->copy, saved->copy_as_made, saved->copy_bytes) == 0 &&
        __atomic_compare_exchange_n(&environ, &expected, saved->original, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST))
        return;
    /* The program changed its environment meanwhile, and keeps its changes. */
    for (int i = 0; i < saved->count; i++)
        if (saved->old_values[i])
            setenv(saved->variables[i].name, saved->old_values[i], 1);
        else
            unsetenv(saved->variables[i].name);
}

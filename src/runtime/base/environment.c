/* Keeps a copy of the environment. */
#include "environment.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Earlier ones stay, since a library may keep what it was given. */
static struct snapshot {
    struct snapshot *earlier;
    size_t bytes;
    char entries[]; /* one after another, each with its zero */
} * _Atomic latest;

static const struct variable *_Atomic overrides;

bool environment_copy(void)
{
    char **entries = getauxval(AT_SECURE) ? NULL : environ;
    size_t bytes = 0;
    for (char **entry = entries; entry && *entry; entry++)
        bytes += strlen(*entry) + 1;
    struct snapshot *copy = malloc(sizeof *copy + bytes);
    if (!copy)
        return false;
    *copy = (struct snapshot){.earlier = latest};
    for (char **entry = entries; entry && *entry && copy->bytes + strlen(*entry) < bytes; entry++)
        copy->bytes = stpcpy(copy->entries + copy->bytes, *entry) + 1 - copy->entries;
    const struct snapshot *earlier = copy->earlier;
    if (earlier && earlier->bytes == copy->bytes &&
        memcmp(earlier->entries, copy->entries, copy->bytes) == 0)
        free(copy);
    else
        latest = copy;
    return true;
}

const char *environment_get(const char *name)
{
    for (const struct variable *each = overrides; each && each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each->value;
    const struct snapshot *copy = latest;
    if (!copy)
        return secure_getenv(name);
    size_t length = strlen(name);
    for (const char *entry = copy->entries; entry < copy->entries + copy->bytes;
         entry += strlen(entry) + 1)
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
    return NULL;
}

void environment_override(const struct variable *variables)
{
    overrides = variables;
}

/* Reads the settings that the drop-ins act on, without the engine. */
#include "minimums.h"

#include "runtime/base/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *from_environment(const char *variable)
{
    return secure_getenv(variable);
}

static int64_t read_minimum(setting_source *get, const char *variable, int64_t otherwise)
{
    const char *value = get(variable);
    char text[64];
    int64_t number;
    bool fits = copy_trimmed(text, sizeof text, value ? value : "");
    if (fits && (!*text || strcasecmp(text, "auto") == 0))
        return otherwise;
    if (fits && parse_minimum(text, &number))
        return number;
    fprintf(stderr, "yoke: %s is ignored: it is \"%.120s\", but must be " MINIMUM_EXPECTED "\n",
            variable, fits ? text : value);
    return otherwise;
}

/* The engine names a bad value, if it is ever loaded. */
static bool read_switch(setting_source *get, const char *variable, bool on)
{
    const char *value = get(variable);
    char text[8];
    if (value && copy_trimmed(text, sizeof text, value))
        parse_switch(text, &on);
    return on;
}

struct minimums minimums_read(setting_source *get)
{
    enum { REPRODUCIBLE_MINIMUM = 512 }; /* since the cost model goes by measured times */
    bool reproducible = read_switch(get, "YOKE_REPRODUCIBLE", false);
    int64_t size = read_minimum(get, "YOKE_MIN_SIZE", reproducible ? REPRODUCIBLE_MINIMUM : 0);
    struct minimums found = {.m = read_minimum(get, "YOKE_MIN_M", size)};
    found.n = read_minimum(get, "YOKE_MIN_N", size);
    found.k = read_minimum(get, "YOKE_MIN_K", size);
    if (found.m || found.n || found.k)
        found = (struct minimums){larger(1, found.m), larger(1, found.n), .k = larger(1, found.k)};
    const char *value = get("YOKE_DEVICES");
    char text[24];
    if (!value || !copy_trimmed(text, sizeof text, value) || !parse_devices(text, &found.devices))
        found.devices = DEVICES_AUTO;
    value = get("YOKE_CORES");
    if (!value || !copy_trimmed(text, sizeof text, value) || !parse_count(text, &found.cores))
        found.cores = 0;
    found.profile = read_switch(get, "YOKE_PROFILE", false);
    found.verbose = read_switch(get, "YOKE_VERBOSE", false);
    found.tuning = read_switch(get, "YOKE_TUNING", true);
    return found;
}

struct minimums minimums_from_environment(void)
{
    return minimums_read(from_environment);
}

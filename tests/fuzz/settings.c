/* Fuzzes yoke_set and yoke_set_local. An input is a series of calls, such as tile=64|@devices=cpu,
 * where @ is for yoke_set_local, and a name with no = has the value NULL. */
#include "fuzz.h"

#include "runtime/engine/settings.h"
#include "runtime/machine/gpu_choice.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n\v\f"
#define DIGITS "0123456789"
#define PREFIX "YOKE_"

enum { MOST_SETTINGS = 32, MOST_CALLS = 8 };
static char variables[MOST_SETTINGS][32];
static int setting_count;

typedef yoke_status setter(const char *name, const char *value);

/* All that a caller or the engine can see of the settings. */
struct state {
    char texts[MOST_SETTINGS][PATH_MAX];
    struct settings taken;
    struct gpu_list {
        uint64_t is_auto, numbers[BACK_ENDS], others[BACK_ENDS];
    } gpus;
};

static void observe(struct state *state)
{
    for (int i = 0; i < setting_count; i++) {
        const char *text = yoke_get(variables[i]);
        memcpy(state->texts[i], text, strlen(text) + 1);
    }
    const struct failure *failure = settings_take(&state->taken, "observe");
    assert(!failure);
    state->gpus.is_auto = gpu_choice_is_auto();
    for (enum back_end_id id = CUDA_BACK_END; id < BACK_ENDS; id++) {
        state->gpus.numbers[id] = gpu_choice_numbers(id);
        state->gpus.others[id] = gpu_choice_includes(&(struct gpu){id, .number = 63});
    }
}

static bool is(int setting, const char *name)
{
    return setting >= 0 && strcasecmp(variables[setting] + strlen(PREFIX), name) == 0;
}

/* The texts of `but` may differ, unless it is -1. */
static bool same_texts(const struct state *a, const struct state *b, int but)
{
    for (int i = 0; i < setting_count; i++)
        if (i != but && strcmp(a->texts[i], b->texts[i]) != 0)
            return false;
    return true;
}

static bool same_effect(const struct state *a, const struct state *b)
{
    return a->taken.tile == b->taken.tile && a->taken.devices == b->taken.devices &&
           a->taken.device_memory == b->taken.device_memory && a->taken.cores == b->taken.cores &&
           a->taken.eigensolver == b->taken.eigensolver &&
           a->taken.arithmetic == b->taken.arithmetic &&
           memcmp(&a->gpus, &b->gpus, sizeof a->gpus) == 0;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, SPACES)];
}

static int setting_named(const char *name)
{
    name += strspn(name, SPACES);
    name += strncasecmp(name, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0;
    for (int i = 0; i < setting_count; i++) {
        const char *known = variables[i] + strlen(PREFIX);
        if (strncasecmp(name, known, strlen(known)) == 0 && is_blank(name + strlen(known)))
            return i;
    }
    return -1;
}

/* The C library is the judge of what a number means. A long double holds any int64_t. */
static void check_number(int setting, const char *value, const char *shown)
{
    char *unit;
    long double meant = strtold(value, &unit), got = strtold(shown, NULL);
    if (unit == value)
        return;
    unit += strspn(unit, SPACES);
    const char *const units = "kmgt", *power = *unit ? strchr(units, tolower(*unit)) : NULL;
    if (power)
        meant = ldexpl(meant, 10 * (int)(power - units + 1));
    if (strncmp(variables[setting], PREFIX "MIN_", strlen(PREFIX "MIN_")) == 0)
        meant = fmaxl(meant, 1);
    /* Part of a byte is dropped, but strtold may have rounded it up to a whole one. */
    assert(got == floorl(meant) || (strchr(value, '.') && got == meant - 1));
}

static void check_list(const char *value, const struct gpu_list *list)
{
    uint64_t named = 0;
    for (char *end; (value = strpbrk(value, DIGITS)); value = end) {
        unsigned long number = strtoul(value, &end, 10);
        assert(number < 64);
        named |= UINT64_C(1) << number;
    }
    assert(named == (list->numbers[CUDA_BACK_END] | list->numbers[OPENCL_BACK_END]));
}

static void check_unchanged_by(setter *set, int setting, const char *value, const struct state *was)
{
    static struct state now;
    yoke_status status = set(variables[setting], value);
    observe(&now);
    assert(status == YOKE_OK);
    assert(same_effect(was, &now));
    assert(same_texts(was, &now, is(setting, "gpus") ? setting : -1)); /* shown as it was typed */
}

static void check_accepted(setter *set, int setting, const char *value, const struct state *now)
{
    check_unchanged_by(set, setting, now->texts[setting], now);
    if (is(setting, "trace"))
        return;
    if (is(setting, "gpus"))
        check_list(value, &now->gpus);
    else
        check_number(setting, value, now->texts[setting]);

    char *retyped;
    if (asprintf(&retyped, "\t %s \r\n", value) < 0)
        abort();
    for (char *letter = retyped; *letter; letter++)
        *letter = in_other_case(*letter);
    check_unchanged_by(set, setting, retyped, now);
    free(retyped);
}

static void check_call(setter *set, const char *name, const char *value, bool overridden[])
{
    static struct state before, after;
    int setting = setting_named(name);
    assert((setting >= 0) == (yoke_get(name) != NULL));
    observe(&before);
    report(YOKE_OK, "no message");
    yoke_status status = set(name, value);
    observe(&after);
    if (status != YOKE_OK) {
        assert(status == YOKE_INVALID_ARGUMENT);
        assert(strstr(yoke_last_message(), "yoke_set") == yoke_last_message());
        assert(same_texts(&before, &after, -1) && same_effect(&before, &after));
        return;
    }
    assert(setting >= 0 && same_texts(&before, &after, setting));
    value = value ? value : "";
    if (set == yoke_set_local)
        overridden[setting] = !is_blank(value);
    if (set == yoke_set && overridden[setting])
        assert(same_texts(&before, &after, -1) && same_effect(&before, &after));
    else if (set == yoke_set || overridden[setting])
        check_accepted(set, setting, value, &after);
}

/* The list comes from the table, so that a new setting is fuzzed too. */
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    FILE *text = tmpfile();
    assert(text);
    settings_describe(text);
    rewind(text);
    while (setting_count < MOST_SETTINGS &&
           fscanf(text, "%31s%*[^\n]", variables[setting_count]) == 1)
        setting_count++;
    fclose(text);
    assert(setting_count > 0 && setting_count < MOST_SETTINGS);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool overridden[MOST_SETTINGS] = {0};
    for (int i = 0; i < setting_count; i++) {
        yoke_set(variables[i], NULL);
        yoke_set_local(variables[i], NULL);
    }
    char *input = strndup((const char *)data, size), *rest = input;
    for (int i = 0; i < MOST_CALLS && rest; i++) {
        char *call = strsep(&rest, "|");
        bool is_local = *call == '@';
        /* In blocks of their own, so that a read past either's end is seen. */
        char *name = strdup(strsep(&call, "=") + is_local), *value = call ? strdup(call) : NULL;
        check_call(is_local ? yoke_set_local : yoke_set, name, value, overridden);
        free(name);
        free(value);
    }
    free(input);
    return 0;
}

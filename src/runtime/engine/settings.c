/* The table of settings, and their values for the process and for each thread. */
#include "settings.h"

#include "dropin_hook.h"
#include "runtime/base/fork.h"
#include "runtime/cost/tuning.h"
#include "runtime/device/locks/lease.h"
#include "runtime/machine/gpu_choice.h"
#include "runtime/operation/verbose.h"
#include "runtime/trace/profile.h"
#include "runtime/trace/trace.h"
#include "runtime/trace/trace_file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    TILE,
    DEVICES,
    DEVICE_MEMORY,
    CORES,
    EIGENSOLVER,
    ARITHMETIC,
    GPUS,
    PAGE_LOCKS,
    TRACE,
    PROFILE,
    VERBOSE,
    TUNING,
    REPRODUCIBLE,
    MIN_SIZE,
    MIN_M,
    MIN_N,
    MIN_K,
    SETTING_COUNT
};
enum { NAME_BYTES = 64, VALUE_BYTES = PATH_MAX };

static bool reproducible; /* under the lock below */

static bool make_reproducible(bool on)
{
    reproducible = on;
    return true;
}

/* What a bad value in the environment does. */
enum if_bad {
    FAILS_CALLS,
    ONLY_WARNS,     /* it bears on no result, so it is no reason to stop computing */
    LEFT_TO_DROPIN, /* which alone uses it */
};

static const struct setting {
    const char *name, *variable, *expected;
    bool (*parse)(const char *text, int64_t *number); /* for what an operation takes with it */
    const char *const *choices;
    bool (*apply)(const char *text); /* for what acts on the process; sets errno if it fails */
    bool (*turn)(bool on);           /* likewise, for a switch */
    const char *(*adapt)(const char *text); /* the variable's */
    enum if_bad if_bad;
    bool on_by_default;
    bool empty_is_auto; /* for one that is applied */
    bool in_dropin;     /* which must be told of a change */
} table[SETTING_COUNT] = {
    [TILE] = {"tile", "YOKE_TILE", "auto or a positive whole number", .parse = parse_count},
    [DEVICES] = {"devices", "YOKE_DEVICES", "auto, cpu or gpu", .parse = parse_devices,
                 .choices = device_choices, .in_dropin = true},
    [DEVICE_MEMORY] = {"device_memory", "YOKE_DEVICE_MEMORY",
                       "auto or a positive size, such as 256M or 8 GiB", .parse = parse_size},
    [CORES] = {"cores", "YOKE_CORES", "auto or a positive whole number", .parse = parse_count,
               .in_dropin = true},
    [EIGENSOLVER] = {"eigensolver", "YOKE_EIGENSOLVER", "auto, tiled or library",
                     .parse = parse_eigensolver, .choices = eigensolver_choices},
    [ARITHMETIC] = {"arithmetic", "YOKE_ARITHMETIC", "auto, native or int8",
                    .parse = parse_arithmetic, .choices = arithmetic_choices},
    [GPUS] = {"gpus", "YOKE_GPUS", GPU_CHOICE_EXPECTED, .apply = gpu_choice_set,
              .empty_is_auto = true},
    [PAGE_LOCKS] = {"page_locks", "YOKE_PAGE_LOCKS", SWITCH_EXPECTED, .turn = page_locks_switch,
                    .on_by_default = true},
    [TRACE] = {"trace", "YOKE_TRACE", "a file that can be written", .apply = trace_to,
               .adapt = trace_path_for_rank, .if_bad = ONLY_WARNS},
    [PROFILE] = {"profile", "YOKE_PROFILE", SWITCH_EXPECTED, .turn = profile_switch,
                 .if_bad = ONLY_WARNS, .in_dropin = true},
    [VERBOSE] = {"verbose", "YOKE_VERBOSE", SWITCH_EXPECTED, .turn = verbose_switch,
                 .if_bad = ONLY_WARNS, .in_dropin = true},
    [TUNING] = {"tuning", "YOKE_TUNING", SWITCH_EXPECTED, .turn = tuning_switch,
                .if_bad = ONLY_WARNS, .on_by_default = true, .in_dropin = true},
    [REPRODUCIBLE] = {"reproducible", "YOKE_REPRODUCIBLE", SWITCH_EXPECTED,
                      .turn = make_reproducible, .in_dropin = true},
    [MIN_SIZE] = {"min_size", "YOKE_MIN_SIZE", MINIMUM_EXPECTED, .parse = parse_minimum,
                  .if_bad = LEFT_TO_DROPIN, .in_dropin = true},
    [MIN_M] = {"min_m", "YOKE_MIN_M", MINIMUM_EXPECTED, .parse = parse_minimum,
               .if_bad = LEFT_TO_DROPIN, .in_dropin = true},
    [MIN_N] = {"min_n", "YOKE_MIN_N", MINIMUM_EXPECTED, .parse = parse_minimum,
               .if_bad = LEFT_TO_DROPIN, .in_dropin = true},
    [MIN_K] = {"min_k", "YOKE_MIN_K", MINIMUM_EXPECTED, .parse = parse_minimum,
               .if_bad = LEFT_TO_DROPIN, .in_dropin = true},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
HELD_ACROSS_FORK(lock);
static bool environment_read;
static int64_t openmp_threads; /* 0 if the environment gives none */
static struct {
    int64_t number;
    char text[VALUE_BYTES];
    char complaint[REASON_BYTES]; /* about a bad environment variable */
} for_process[SETTING_COUNT];

static _Thread_local struct {
    bool set;
    int64_t number;
} for_thread[SETTING_COUNT];

static bool acts_on_process(const struct setting *row)
{
    return row->apply || row->turn;
}

static bool accept(const struct setting *row, char text[VALUE_BYTES], int64_t *number)
{
    if (row->apply)
        return row->apply(text);
    if (!row->turn)
        return !*text || strcasecmp(text, "auto") == 0 || row->parse(text, number);
    bool on = row->on_by_default;
    if ((*text && !parse_switch(text, &on)) || !row->turn(on))
        return false;
    snprintf(text, VALUE_BYTES, "%d", on);
    return true;
}

/* Checks a value, and applies it if it acts on the process. Leaves a complaint if it is bad. */
static bool take_value(const struct setting *row, const char *spelling, const char *value,
                       char text[VALUE_BYTES], int64_t *number, char complaint[REASON_BYTES])
{
    *number = 0;
    if (!copy_trimmed(text, VALUE_BYTES, value ? value : "")) {
        snprintf(complaint, REASON_BYTES, "%s is longer than %d characters", spelling,
                 VALUE_BYTES - 1);
        return false;
    }
    if (accept(row, text, number))
        return true;
    bool has_cause = row->apply && errno;
    snprintf(complaint, REASON_BYTES, "%s is \"%.120s\", but must be %s%s%s", spelling, text,
             row->expected, has_cause ? ": " : "", has_cause ? strerror(errno) : "");
    return false;
}

static bool set_for_process(int index, const char *spelling, const char *value,
                            char complaint[REASON_BYTES])
{
    char text[VALUE_BYTES];
    int64_t number;
    if (!take_value(&table[index], spelling, value, text, &number, complaint))
        return false;
    for_process[index].number = number;
    for_process[index].complaint[0] = '\0';
    snprintf(for_process[index].text, VALUE_BYTES, "%s", text);
    return true;
}

/* The variable is a list, by depth of nesting. A bad one is OpenMP's to complain of. */
static int64_t read_openmp_threads(void)
{
    const char *list = secure_getenv("OMP_NUM_THREADS");
    char *end = NULL;
    int64_t first = list ? strtoll(list, &end, 10) : 0;
    return first > 0 && strchr(", \t\r\n", *end) ? first : 0;
}

static void lock_settings(void)
{
    pthread_mutex_lock(&lock);
    if (environment_read)
        return;
    environment_read = true;
    openmp_threads = read_openmp_threads();
    for (int i = 0; i < SETTING_COUNT; i++) {
        char *complaint = for_process[i].complaint;
        const char *text = secure_getenv(table[i].variable);
        if (!set_for_process(i, table[i].variable, table[i].adapt ? table[i].adapt(text) : text,
                             complaint) &&
            table[i].if_bad == ONLY_WARNS) {
            fprintf(stderr, "yoke: %s\n", complaint);
            set_for_process(i, table[i].variable, NULL, complaint);
        }
    }
}

void settings_read_environment(void)
{
    lock_settings();
    pthread_mutex_unlock(&lock);
}

/* Reports an unknown name and returns -1. */
static int find(const char *function, const char *name)
{
    char bare[NAME_BYTES], known[REASON_BYTES] = "";
    if (!name || !copy_trimmed(bare, sizeof bare, name))
        bare[0] = '\0';
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (strcasecmp(bare, table[i].name) == 0 || strcasecmp(bare, table[i].variable) == 0)
            return i;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", table[i].name);
    }
    report(YOKE_INVALID_ARGUMENT, "%s: there is no setting \"%.64s\"; the settings are %s",
           function, name ? name : "", known);
    return -1;
}

static yoke_status changed(int index)
{
    if (table[index].in_dropin)
        dropin_tell_of_settings();
    for (int i = 0; i < DROPINS && index == PROFILE && profile_is_on(); i++)
        if (dropin_forwarded_calls(i))
            forwarded_clear(dropin_forwarded_calls(i));
    return YOKE_OK;
}

yoke_status yoke_set(const char *name, const char *value)
{
    int index = find(__func__, name);
    if (index < 0)
        return YOKE_INVALID_ARGUMENT;
    char complaint[REASON_BYTES];
    lock_settings();
    bool taken = set_for_process(index, table[index].name, value, complaint);
    pthread_mutex_unlock(&lock);
    return taken ? changed(index) : report(YOKE_INVALID_ARGUMENT, "%s: %s", __func__, complaint);
}

yoke_status yoke_set_local(const char *name, const char *value)
{
    int index = find(__func__, name);
    if (index < 0)
        return YOKE_INVALID_ARGUMENT;
    const struct setting *row = &table[index];
    if (acts_on_process(row))
        return report(YOKE_INVALID_ARGUMENT, "%s: %s belongs to the whole process; use yoke_set",
                      __func__, row->name);
    char text[VALUE_BYTES], complaint[REASON_BYTES];
    int64_t number;
    if (!take_value(row, row->name, value, text, &number, complaint))
        return report(YOKE_INVALID_ARGUMENT, "%s: %s", __func__, complaint);
    for_thread[index].set = *text;
    for_thread[index].number = number;
    return changed(index);
}

static int64_t number_of(int index)
{
    return for_thread[index].set ? for_thread[index].number : for_process[index].number;
}

static void format_value(int index, char text[VALUE_BYTES])
{
    int64_t number = number_of(index);
    if (acts_on_process(&table[index]) && (*for_process[index].text || !table[index].empty_is_auto))
        memcpy(text, for_process[index].text, VALUE_BYTES);
    else if (table[index].choices || number == 0)
        snprintf(text, VALUE_BYTES, "%s", number ? table[index].choices[number] : "auto");
    else
        snprintf(text, VALUE_BYTES, "%" PRId64, number);
}

const char *yoke_get(const char *name)
{
    static _Thread_local char text[VALUE_BYTES];
    int index = find(__func__, name);
    if (index < 0)
        return NULL;
    lock_settings();
    format_value(index, text);
    pthread_mutex_unlock(&lock);
    return text;
}

struct failure *settings_take(struct settings *settings, const char *function)
{
    struct failure *failure = NULL;
    lock_settings();
    *settings = (struct settings){.tile = number_of(TILE),
                                  .devices = number_of(DEVICES),
                                  .device_memory = number_of(DEVICE_MEMORY),
                                  .eigensolver = number_of(EIGENSOLVER),
                                  .arithmetic = number_of(ARITHMETIC),
                                  .cores = number_of(CORES) ? number_of(CORES) : openmp_threads,
                                  .reproducible = reproducible};
    for (int i = 0; i < SETTING_COUNT && !failure; i++)
        if (table[i].if_bad == FAILS_CALLS && for_process[i].complaint[0] && !for_thread[i].set)
            failure =
                failure_new(YOKE_INVALID_ARGUMENT, 0, function, "%s", for_process[i].complaint);
    pthread_mutex_unlock(&lock);
    return failure;
}

void settings_describe(FILE *text)
{
    lock_settings();
    for (int i = 0; i < SETTING_COUNT; i++) {
        char value[VALUE_BYTES];
        format_value(i, value);
        const char *complaint = for_process[i].complaint;
        fprintf(text, "  %-20s%s\n", table[i].variable,
                *complaint ? complaint : (*value ? value : "(none)"));
    }
    pthread_mutex_unlock(&lock);
}

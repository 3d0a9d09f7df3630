/* Counts the calls, applies the rules that make them fail, and gives tests their controls. */
#include "parts.h"

#include <fnmatch.h>
#include <stdio.h>

enum { MOST_RULES = 32, MOST_FUNCTIONS = 512, EVERY_DEVICE = -1 };

static struct rule {
    char functions[64];
    int calls_to_go;
    bool lasts, fills;
    int device;
    int64_t left;
} rules[MOST_RULES];
static int rule_count;

static struct forwarded_calls {
    const char *function;
    int64_t calls;
} tallies[MOST_FUNCTIONS];

static void add_rule(const char *functions, struct rule rule)
{
    if (rule_count == MOST_RULES)
        die("there are more than %d rules", MOST_RULES);
    snprintf(rule.functions, sizeof rule.functions, "%s", functions);
    rules[rule_count++] = rule;
}

static void read_rules(const char *variable, bool fills)
{
    char functions[sizeof rules->functions], *end;
    for (const char *text = getenv(variable); text && *text; text = end + (*end == ',')) {
        int length = 0;
        if (sscanf(text, "%63[^:]:%n", functions, &length) != 1 || length == 0)
            die("%s is not understood at \"%s\"", variable, text);
        struct rule rule = {.fills = fills, .device = EVERY_DEVICE};
        rule.calls_to_go = (int)strtol(text + length, &end, 10);
        rule.lasts = *end == '+';
        end += rule.lasts;
        if (fills && *end == ':')
            rule.left = strtol(end + 1, &end, 10) * MIB;
        add_rule(functions, rule);
    }
}

void faults_read_environment(void)
{
    read_rules("CUDA_STAND_IN_FAIL", false);
    read_rules("CUDA_STAND_IN_FILL", true);
}

static void fill_now(int device, int64_t left)
{
    for (int i = 0; i < device_count; i++)
        if (device == i || device == EVERY_DEVICE)
            devices[i].taken_by_others =
                larger(0, devices[i].taken_by_others + device_free_bytes(i) - left);
}

cudaError_t fault_for(const char *function)
{
    struct forwarded_calls *forwarded = tallies;
    while (forwarded->function && forwarded->function != function)
        forwarded++;
    *forwarded = (struct forwarded_calls){function, forwarded->calls + 1};

    bool fails = false;
    for (struct rule *rule = rules; rule < rules + rule_count; rule++) {
        if (rule->calls_to_go == 0 || fnmatch(rule->functions, function, 0) != 0 ||
            --rule->calls_to_go > 0)
            continue;
        rule->calls_to_go = rule->lasts;
        fails |= !rule->fills;
        if (rule->fills)
            fill_now(rule->device, rule->left);
    }
    if (!fails)
        return cudaSuccess;
    return fnmatch("*@(lloc|Create|HostRegister)*", function, FNM_EXTMATCH) == 0
               ? cudaErrorMemoryAllocation
               : cudaErrorUnknown;
}

static void fail(const char *functions, int nth, bool from_then_on)
{
    LOCKED;
    add_rule(functions, (struct rule){.calls_to_go = nth, .lasts = from_then_on});
}

static void fill(int device, int64_t left, const char *functions, int nth)
{
    LOCKED;
    admit(NULL, PLAIN);
    if (functions)
        add_rule(functions,
                 (struct rule){.calls_to_go = nth, .fills = true, .device = device, .left = left});
    else
        fill_now(device, left);
}

static void recover(void)
{
    LOCKED;
    rule_count = 0;
    fill_now(EVERY_DEVICE, INT64_MAX);
}

static void pause_streams(bool paused)
{
    LOCKED;
    executor_pause(paused);
}

static int64_t calls(const char *functions)
{
    LOCKED;
    int64_t sum = 0;
    for (const struct forwarded_calls *forwarded = tallies; forwarded->function; forwarded++)
        sum += fnmatch(functions, forwarded->function, 0) == 0 ? forwarded->calls : 0;
    return sum;
}

static struct stand_in_device look_at(int device)
{
    LOCKED;
    return devices[device].seen;
}

static int64_t count_page_locked(void)
{
    LOCKED;
    return page_locked_bytes();
}

static bool look_for_page_locked(const void *address)
{
    LOCKED;
    return is_page_locked(address);
}

const struct stand_in cuda_stand_in = {fail,       fill,    recover,           pause_streams,
                                       calls,      look_at, count_page_locked, look_for_page_locked,
                                       alter_xgeev};

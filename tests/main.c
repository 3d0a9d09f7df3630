/* Runs the suites: suite [MODE | --odd | --even | --list [MODE]]. A mode runs only the suites that
 * name it in their SUITE line. --odd and --even each take every other test, and CK_RUN_SUITE picks
 * one suite. */
#include "cuda_stand_in/control.h"
#include "support/device_support.h"

#include "runtime/machine/gpus.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void cap_to_the_least(void)
{
    cap_the_gpus(3 * GPU_STREAMS + 2, YOKE_CF64);
}

static const struct mode {
    const char *option;
    enum modes flag;
    void (*set_up)(void);
} modes[] = {
    {"", DEFAULT_MODE, NULL},
    {"--both", BOTH_MODE, level_the_devices},             /* cores and GPUs share every operation */
    {"--in-place", IN_PLACE_MODE, pose_as_device_memory}, /* matrices lie in device memory */
    {"--capped", CAPPED_MODE, cap_to_the_least},          /* GPUs hold few tiles */
};

static struct suite *suites; /* sorted by name */

void register_suite(struct suite *suite)
{
    struct suite **place = &suites;
    while (*place && strcmp((*place)->name, suite->name) < 0)
        place = &(*place)->next;
    suite->next = *place;
    *place = suite;
}

static const struct mode *find_mode(const char *option)
{
    for (int i = 0; i < COUNT_OF(modes); i++)
        if (strcmp(option, modes[i].option) == 0)
            return &modes[i];
    fputs("usage: suite [MODE | --odd | --even | --list [MODE]]\n"
          "MODE is --both, --in-place or --capped.\n",
          stderr);
    exit(2);
}

static bool runs_in(const struct suite *suite, const struct mode *mode)
{
    return (suite->modes & mode->flag) == mode->flag;
}

struct found_gpus {
    int count;
    bool has_device_memory; /* one of them can use the caller's */
};

/* Asked in a child, since the tests' own processes must each start the engine afresh. */
static struct found_gpus find_gpus(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        int count = yoke_gpu_count();
        _exit(2 * count + (count > 0 && gpu_for_callers_memory(0)));
    }
    int answer = waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    return (struct found_gpus){answer / 2, answer % 2};
}

static bool can_run(const struct test *test, struct found_gpus found)
{
    switch (test->gpus_needed) {
    case NEEDS_THE_STAND_IN:
        return stand_in();
    case NEEDS_A_REAL_GPU:
        return found.count > 0 && !stand_in();
    case NEEDS_DEVICE_MEMORY:
        return found.has_device_memory;
    default:
        return test->gpus_needed <= found.count;
    }
}

/* Returns how many it skipped. */
static int add_tests(TCase *to, const struct test *tests, const char *option,
                     struct found_gpus found)
{
    static int number;
    int skipped = 0;
    for (const struct test *test = tests; test->test; test++)
        for (int run = 0; run < test->runs; run++) {
            if (strcmp(option, ++number % 2 ? "--even" : "--odd") == 0)
                continue;
            if (!can_run(test, found))
                skipped++;
            else
                tcase_add_loop_test(to, *test->test, run, run + 1);
        }
    return skipped;
}

static int list_suites(const struct mode *mode)
{
    for (const struct suite *suite = suites; suite; suite = suite->next)
        if (runs_in(suite, mode))
            puts(suite->name);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const char *option = argc > 1 ? argv[1] : "", *chosen = getenv("CK_RUN_SUITE");
    if (strcmp(option, "--list") == 0)
        return list_suites(find_mode(argc > 2 ? argv[2] : ""));
    bool half = strcmp(option, "--odd") == 0 || strcmp(option, "--even") == 0;
    const struct mode *mode = find_mode(half ? "" : option);
    setenv("XDG_CACHE_HOME", "/proc/none", 1); /* or a tune cache would change the routes */
    int skipped = 0;
    struct found_gpus found = find_gpus();
    SRunner *runner = srunner_create(NULL);
    for (const struct suite *suite = suites; suite; suite = suite->next) {
        if (!runs_in(suite, mode) || (chosen && strcmp(chosen, suite->name) != 0))
            continue;
        TCase *tests = tcase_create(suite->name);
        tcase_set_timeout(tests, 120);
        if (mode->set_up)
            tcase_add_checked_fixture(tests, mode->set_up, NULL);
        bool may_use_gpus = chosen || !(suite->modes & ONLY_BY_NAME);
        skipped +=
            add_tests(tests, suite->tests, option, may_use_gpus ? found : (struct found_gpus){0});
        Suite *group = suite_create(suite->name);
        suite_add_tcase(group, tests);
        srunner_add_suite(runner, group);
    }
    srunner_set_fork_status(runner, CK_FORK);
    srunner_run_all(runner, CK_SILENT);
    srunner_print(runner, CK_NORMAL);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    printf("%d passed, %d failed, %d skipped\n", run - failed, failed, skipped);
    return failed || !run ? EXIT_FAILURE : EXIT_SUCCESS;
}

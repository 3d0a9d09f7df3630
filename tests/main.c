/* Runs the suites. With --both, the cost model is levelled so that cores and GPU share every
 * operation. With --in-place, the numerical suites have their matrices in device memory, and with
 * --cramped they run on GPUs that hold few tiles. --odd and --even each take every other test, and
 * CK_RUN_SUITE picks one suite. The last fills the GPU, and runs only if it is picked. */
#include "cuda_stand_in/control.h"
#include "device_support.h"

#include "runtime/machine/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// clang-format off
#define SUITES(each) \
    each(level3) each(cholesky) each(lu) each(inverse) each(mixed) each(qr) each(spectra) \
    each(batches) each(batch_failures) each(light_products) each(own_tasks) \
    each(extreme_pivots) each(unreferenced) each(triangles) \
    each(elementwise) each(numbers) each(futures) each(failures) each(memory) each(programs) \
    each(bad_input) each(settings) each(process) each(parts) each(gpu) each(dropin_numbers) \
    each(dropin_batches) each(dropin_routes) each(dropin_process) each(dropin_costs) \
    each(labels) each(profile) each(routes) each(tuning) each(own_failures) each(promises) \
    each(device_memory) each(outgrowing) each(several_gpus) each(gpu_choice) each(neighbours) \
    each(hosts) each(cores) each(forks) each(endings) each(limits) each(cuda_guest) \
    each(size) each(express) each(crowding)
// clang-format on
#define DECLARE(name) extern const struct test name##_tests[];
#define LIST(name) {#name, name##_tests},
SUITES(DECLARE)

/* The last ones need a process in which it has not started. */
enum { SUITES_THAT_START_THE_ENGINE = 28, NUMERICAL_SUITES = 16 };

/* Asked in a child, since the tests' own processes must each start the engine afresh. */
static int count_gpus(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(yoke_gpu_count());
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

static bool can_run(const struct test *test, int gpus)
{
    if (test->gpus_needed == NEEDS_THE_STAND_IN)
        return stand_in();
    return test->gpus_needed == NEEDS_A_REAL_GPU ? gpus > 0 && !stand_in()
                                                 : test->gpus_needed <= gpus;
}

/* Returns how many it skipped. */
static int add_tests(TCase *to, const struct test *tests, const char *option, int gpus)
{
    static int number;
    int skipped = 0;
    for (const struct test *test = tests; test->test; test++)
        for (int run = 0; run < test->runs; run++) {
            if (strcmp(option, ++number % 2 ? "--even" : "--odd") == 0)
                continue;
            if (!can_run(test, gpus))
                skipped++;
            else
                tcase_add_loop_test(to, *test->test, run, run + 1);
        }
    return skipped;
}

static void cramp_to_the_least(void)
{
    cramp_the_gpus(3 * GPU_STREAMS + 2, YOKE_CF64);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        const struct test *tests;
    } suites[] = {SUITES(LIST)};
    setenv("XDG_CACHE_HOME", "/proc/none", 1); /* or a tune cache would change the routes */
    const char *option = argc > 1 ? argv[1] : "", *chosen = getenv("CK_RUN_SUITE");
    bool both = strcmp(option, "--both") == 0, cramped = strcmp(option, "--cramped") == 0;
    int skipped = 0, gpus = count_gpus();
    SRunner *runner = srunner_create(NULL);
    bool in_place = strcmp(option, "--in-place") == 0;
    for (int i = 0; i < (in_place || cramped ? NUMERICAL_SUITES : COUNT_OF(suites)); i++) {
        TCase *tests = tcase_create(suites[i].name);
        tcase_set_timeout(tests, 120);
        if (both && i < COUNT_OF(suites) - SUITES_THAT_START_THE_ENGINE)
            tcase_add_checked_fixture(tests, level_the_devices, NULL);
        if (cramped)
            tcase_add_checked_fixture(tests, cramp_to_the_least, NULL);
        if (in_place)
            tcase_add_checked_fixture(tests, pose_as_device_memory, NULL);
        bool may_use_gpus = chosen || suites[i].tests != crowding_tests;
        int without_gpu = add_tests(tests, suites[i].tests, option, may_use_gpus ? gpus : 0);
        skipped += !chosen || strcmp(chosen, suites[i].name) == 0 ? without_gpu : 0;
        Suite *suite = suite_create(suites[i].name);
        suite_add_tcase(suite, tests);
        srunner_add_suite(runner, suite);
    }
    srunner_set_fork_status(runner, CK_FORK);
    srunner_run_all(runner, CK_SILENT);
    srunner_print(runner, CK_NORMAL);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    printf("%d passed, %d failed, %d skipped\n", run - failed, failed, skipped);
    return failed || !run ? EXIT_FAILURE : EXIT_SUCCESS;
}

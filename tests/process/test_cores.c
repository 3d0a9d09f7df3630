/* The setting cores. The machine poses as having four. */
#include "../support/support.h"

#include "runtime/base/base.h"

#include <starpu.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* By default StarPU has room for only as many as the machine that built it has. */
enum { CORES = STARPU_MAXCPUS < 4 ? STARPU_MAXCPUS : 4 };

static atomic_int running, most_running;

static void count_company(yoke_task *task, void *unused)
{
    (void)task, (void)unused;
    int now = ++running, most = most_running;
    while (most < now && !atomic_compare_exchange_weak(&most_running, &most, now))
        continue;
    nap(50000);
    running--;
}

static int workers_that_compute(void)
{
    setenv("HWLOC_SYNTHETIC", "core:4 pu:1", 1);
    yoke_set("devices", "cpu");
    set_tile(1);
    most_running = 0;
    yoke_matrix *a = yoke_new(YOKE_F64, CORES, 3);
    assert_succeeds(yoke_submit("count", YOKE_EACH_TILE, count_company, NULL, NULL, 0, 1, &a,
                                (yoke_access[]){YOKE_WRITE}));
    yoke_unwrap(a);
    return most_running;
}

START_TEST(each_call_keeps_to_its_own_limit)
{
    const int limits[] = {1, 3, 2, 99, 1};
    for (int i = 0; i < COUNT_OF(limits); i++) {
        char text[8];
        snprintf(text, sizeof text, "%d", limits[i]);
        ck_assert_int_eq((i % 2 ? yoke_set : yoke_set_local)("cores", text), YOKE_OK);
        ck_assert_int_eq(workers_that_compute(), smaller(limits[i], CORES));
        yoke_set_local("cores", NULL);
    }
}
END_TEST

static const struct {
    const char *openmp, *yoke;
    int workers;
} environments[] = {{"1", NULL, 1},    {" 2,4 ", NULL, 2}, {"2\r", "auto", 2}, {"1", "3", 3},
                    {"", NULL, CORES}, {"0", NULL, CORES}, {"2x", NULL, CORES}};

START_TEST(the_default_follows_openmp)
{
    setenv("OMP_NUM_THREADS", environments[_i].openmp, 1);
    if (environments[_i].yoke)
        setenv("YOKE_CORES", environments[_i].yoke, 1);
    ck_assert_int_eq(workers_that_compute(), smaller(environments[_i].workers, CORES));
}
END_TEST

SUITE(cores, DEFAULT_MODE, ONCE(each_call_keeps_to_its_own_limit),
      TIMES(the_default_follows_openmp, COUNT_OF(environments)));

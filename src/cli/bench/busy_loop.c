/* A program's own work, for --beside-loop: sweeps of an OpenMP loop, with a barrier after each. A
 * sweep needs no memory, and takes about 40 ms. The schedule is dynamic, since with a static one
 * any other busy thread in the process halves the rate. */
#include "bench.h"

#include <omp.h>

enum { POINTS_A_THREAD = 32768, STEPS = 1024, TOGETHER = 4 };

static void sweep_once(void)
{
    static volatile double kept; /* so that the compiler keeps the loop */
    const int points = POINTS_A_THREAD * omp_get_max_threads();
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 64)
    for (int i = 0; i < points; i += TOGETHER) {
        double x[TOGETHER];
        for (int j = 0; j < TOGETHER; j++)
            x[j] = (i + j + 0.5) / points;
        for (int step = 0; step < STEPS; step++)
            for (int j = 0; j < TOGETHER; j++)
                x[j] *= 3.9 * (1 - x[j]); /* the logistic map, which stays within (0, 1) */
        for (int j = 0; j < TOGETHER; j++)
            sum += x[j];
    }
    kept += sum;
}

double loop_until_ready(yoke_future *future)
{
    double start = seconds_now(), sweeps = 0;
    do {
        sweep_once();
        sweeps++;
    } while (!yoke_test(future));
    return sweeps / (seconds_now() - start);
}

double loop_alone(double seconds)
{
    double start = seconds_now(), sweeps = 0;
    do {
        sweep_once();
        sweeps++;
    } while (seconds_now() - start < seconds);
    return sweeps / (seconds_now() - start);
}

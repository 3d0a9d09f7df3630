/* A program's own work, for --beside-loop: sweeps of an OpenMP loop, with a barrier after each. A
 * thread's points need no memory, and take a few milliseconds. */
#include "bench.h"

#include <omp.h>

enum { POINTS_A_THREAD = 4096, STEPS = 1024, TOGETHER = 4 };

static void sweep_once(void)
{
    static volatile double kept; /* so that the compiler keeps the loop */
    const int points = POINTS_A_THREAD * omp_get_max_threads();
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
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

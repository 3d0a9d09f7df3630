/* Tasks that the program submits itself, to the StarPU that Yoke started. They have no
 * sched_task. */
#pragma once

#include <starpu.h>
#include <stdbool.h>

/* From the first on, StarPU may have work for a worker that the policy never hears of. */
bool foreign_tasks_exist(void);
void foreign_tasks_expect(void);

void foreign_tasks_push(struct starpu_task *job);

/* The oldest that the worker can run, or NULL. */
struct starpu_task *foreign_tasks_take(int worker);

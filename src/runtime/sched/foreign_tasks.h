/* Tasks that the program submits itself, to the StarPU that Yoke started. They have no ticket. */
#ifndef YOKE_FOREIGN_TASKS_H
#define YOKE_FOREIGN_TASKS_H

#include <starpu.h>
#include <stdbool.h>

/* From the first on, StarPU may have work for a worker that the policy never hears of. */
bool guests_are_about(void);
void guests_expect(void);

void guests_push(struct starpu_task *job);

/* The oldest that the worker can run, or NULL. */
struct starpu_task *guests_take(int worker);

#endif

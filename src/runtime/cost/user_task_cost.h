/* Where the user's task runs. */
#ifndef YOKE_USER_TASK_COST_H
#define YOKE_USER_TASK_COST_H

#include "cost.h"

/* For these two, the operands have their tiles already. */
struct estimate cost_of_user_task(const struct request *request, bool gpu_usable);

/* No call of the function takes more of a device's memory. */
double gpu_bytes_of_user_task(const struct request *request);

/* What a view takes once it is in one piece. */
double bytes_gathered(struct view view);

#endif

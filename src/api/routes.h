/* Which back ends can serve which operations. */
#ifndef YOKE_ROUTES_H
#define YOKE_ROUTES_H

#include "codelets/common/kernels.h"

struct demand {
    const char *operation;
    unsigned kernels; /* that its algorithm may call, besides the element-wise ones */
    enum library library;
    unsigned types_refused; /* as in a back end */
    bool branches;          /* on its numbers, so the items of a batch go one by one on the cores */
    bool distributes;
};

/* One for each operation of yoke.h, and then one with no name. */
extern const struct demand demands[];

unsigned kernels_demanded(const struct demand *demand, bool batch);

struct service service_for(const struct demand *demand, yoke_type type, bool batch,
                           enum back_end_id id);

/* Sets its services, which its plan goes by. */
void routes_look_up(struct request *call);
void routes_of_user_task(struct request *call, bool on_cores, bool on_gpu);
void routes_of_copy(struct request *call);

#endif

/* Brings the ranks to one outcome. Both are collective, and give whether all is well. */
#ifndef YOKE_AGREEMENT_H
#define YOKE_AGREEMENT_H

#include "runtime/operation/operation.h"

/* Before anything is touched: no rank has failed, and all have made the same call. */
bool agree_to_begin(struct operation *op);

/* After the tasks and copies so far have ended: no rank has a failure or a finding. */
bool agree_so_far(struct operation *op);

/* Takes the place of agree_to_begin in MPI_Finalize. Gives whether every rank is there. */
bool agree_to_leave(struct communicator *communicator);

#endif

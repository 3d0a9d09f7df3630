/* Many calls may be submitted at once, and each could convert its inputs long before its turn. */
#include "residue_room.h"

#include "runtime/base/fork.h"
#include "runtime/cost/residue_cost.h"

static atomic_long bytes_held, microseconds_held;

IN_FORKED_CHILD(forget_residues)
{
    bytes_held = microseconds_held = 0;
}

static long bytes_of(const struct operation *op)
{
    return (long)residue_bytes(&op->request, op->plan.residues);
}

static long microseconds_of(const struct operation *op)
{
    return (long)(1e6 * op->plan.estimate.seconds);
}

static bool try_to_take(const struct operation *op)
{
    long held = bytes_held;
    return (held == 0 || (double)(held + bytes_of(op)) <= op->plan.residues.room) &&
           atomic_compare_exchange_strong(&bytes_held, &held, held + bytes_of(op));
}

/* A short call should overtake a long one, as it does on the FP units. */
static bool would_wait_too_long(const struct operation *op)
{
    return may_give_up_residues(&op->request) && microseconds_held > 4 * microseconds_of(op);
}

/* A holder may be stuck behind a user's task that waits for this operation. So if nothing has been
 * released in several times the holders' time, this one goes ahead, and StarPU evicts for it. */
void residue_room_take(struct dag *dag)
{
    struct operation *op = dag->op;
    for (long waited = 0, seen = 0; !try_to_take(op); waited += 1000) {
        waited = seen == microseconds_held ? waited : 0;
        seen = microseconds_held;
        if (would_wait_too_long(op)) {
            op->residues_given_up = RESIDUES_WITHOUT_ROOM;
            return;
        }
        if (dag_stopped(dag) || waited > 1000000 + 4 * seen) {
            bytes_held += bytes_of(op);
            break;
        }
        nap(1000);
    }
    microseconds_held += microseconds_of(op);
    op->holds_residues = true;
}

void residue_room_release(struct operation *op)
{
    if (!op->holds_residues)
        return;
    bytes_held -= bytes_of(op);
    microseconds_held -= microseconds_of(op);
}

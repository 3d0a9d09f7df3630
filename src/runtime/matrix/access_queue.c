/* A ticket queue for each stage. It allocates nothing, so it cannot fail. */
#include "access_queue.h"

#include <stddef.h>

void access_queue_join(struct access_queue *accesses, struct access *access)
{
    access->before = accesses->issued;
    access->next = NULL;
    access->writer_before = accesses->last_writer;
    accesses->last_writer = access->writes ? access : accesses->last_writer;
    access_counts_add(&accesses->issued, access->writes);
    if (accesses->last)
        accesses->last->next = access;
    accesses->last = access;
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (!accesses->first_waiting[stage])
            accesses->first_waiting[stage] = access;
}

void access_queue_pass(struct access_queue *accesses, struct access *access, enum stage stage)
{
    access_counts_add(&accesses->passed[stage], access->writes);
    if (stage == FINISHED && accesses->last == access)
        accesses->last = NULL;
}

struct access *access_queue_next(struct access_queue *accesses, enum stage stage)
{
    struct access *access = accesses->first_waiting[stage];
    if (!access || !access_is_unblocked(accesses->passed[stage], access->before, access->writes))
        return NULL;
    accesses->first_waiting[stage] = access->next;
    return access;
}

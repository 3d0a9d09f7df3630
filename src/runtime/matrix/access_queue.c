/* A ticket queue for each stage. It allocates nothing, so it cannot fail. */
#include "access_queue.h"

#include <stddef.h>

void turns_join(struct turns *turns, struct access *access)
{
    access->before = turns->issued;
    access->next = NULL;
    turn_count_add(&turns->issued, access->writes);
    if (turns->last)
        turns->last->next = access;
    turns->last = access;
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (!turns->first_waiting[stage])
            turns->first_waiting[stage] = access;
}

void turns_pass(struct turns *turns, struct access *access, enum stage stage)
{
    turn_count_add(&turns->passed[stage], access->writes);
    if (stage == FINISHED && turns->last == access)
        turns->last = NULL;
}

struct access *turns_grant(struct turns *turns, enum stage stage)
{
    struct access *access = turns->first_waiting[stage];
    if (!access || !turn_has_come(turns->passed[stage], access->before, access->writes))
        return NULL;
    turns->first_waiting[stage] = access->next;
    return access;
}

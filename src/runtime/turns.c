/* A ticket queue for each stage. It allocates nothing, so it cannot fail. */
#include "turns.h"

#include <stddef.h>

static void count(struct turn_count *tally, const struct access *access)
{
    if (access->writes)
        tally->writes++;
    else
        tally->reads++;
}

void turns_join(struct turns *turns, struct access *access)
{
    access->before = turns->issued;
    access->next = NULL;
    count(&turns->issued, access);
    if (turns->last)
        turns->last->next = access;
    turns->last = access;
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (!turns->first_waiting[stage])
            turns->first_waiting[stage] = access;
}

void turns_pass(struct turns *turns, struct access *access, enum stage stage)
{
    count(&turns->passed[stage], access);
    if (stage == FINISHED && turns->last == access)
        turns->last = NULL;
}

struct access *turns_grant(struct turns *turns, enum stage stage)
{
    struct access *access = turns->first_waiting[stage];
    const struct turn_count *passed = &turns->passed[stage];
    if (!access || passed->writes != access->before.writes ||
        (access->writes && passed->reads != access->before.reads))
        return NULL;
    turns->first_waiting[stage] = access->next;
    return access;
}

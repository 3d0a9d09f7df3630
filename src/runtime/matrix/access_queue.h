/* The order of operations on one matrix: readers go together, a writer goes alone. */
#ifndef YOKE_ACCESS_QUEUE_H
#define YOKE_ACCESS_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

/* An operation passes each stage only after the earlier ones that it conflicts with. */
enum stage {
    UNROLLED, /* its tasks are with StarPU, which orders them tile by tile */
    SETTLED,  /* its status is known, and its outputs bear the right marks */
    FINISHED, /* its results are in the caller's memory */
    STAGE_COUNT
};

struct turn_count {
    uint64_t reads, writes;
};

static inline void turn_count_add(struct turn_count *count, bool writes)
{
    ++*(writes ? &count->writes : &count->reads);
}

static inline bool turn_has_come(struct turn_count passed, struct turn_count before, bool writes)
{
    return passed.writes == before.writes && (!writes || passed.reads == before.reads);
}

struct access {
    struct operation *operation;
    struct storage *storage;
    bool reads, writes;
    bool replaces;                 /* writes every element */
    struct item_marks *item_marks; /* of a batch: held, from when the operation begins */
    struct turn_count before;
    struct access *next;
};

struct turns {
    struct turn_count issued, passed[STAGE_COUNT];
    struct access *last;
    struct access *first_waiting[STAGE_COUNT];
};

void turns_join(struct turns *turns, struct access *access);
void turns_pass(struct turns *turns, struct access *access, enum stage stage);

/* An access whose turn to pass the stage has come, each once; NULL if there is none. */
struct access *turns_grant(struct turns *turns, enum stage stage);

static inline bool writes_pending(const struct turns *turns, enum stage stage)
{
    return turns->passed[stage].writes != turns->issued.writes;
}

static inline bool in_use(const struct turns *turns)
{
    return writes_pending(turns, FINISHED) || turns->passed[FINISHED].reads != turns->issued.reads;
}

#endif

/* The order of operations on one matrix: readers go together, a writer goes alone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* An operation passes each stage only after the earlier ones that it conflicts with. */
enum stage {
    SUBMITTED, /* its task graph is with StarPU, which orders the tasks tile by tile */
    COMMITTED, /* its status is final, and its outputs have their sticky errors */
    FINISHED,  /* its results are in the caller's memory */
    STAGE_COUNT
};

struct access_counts {
    uint64_t reads, writes;
};

static inline void access_counts_add(struct access_counts *count, bool writes)
{
    ++*(writes ? &count->writes : &count->reads);
}

static inline bool access_is_unblocked(struct access_counts passed, struct access_counts before,
                                       bool writes)
{
    return passed.writes == before.writes && (!writes || passed.reads == before.reads);
}

struct access {
    struct operation *operation;
    struct storage *storage;
    bool reads, writes;
    bool replaces;                   /* writes every element */
    struct item_errors *item_errors; /* of a batch: a reference, from when the operation begins */
    struct access_counts before;
    struct access *next;
    const struct access *writer_before; /* valid only until that has committed */
};

struct access_queue {
    struct access_counts issued, passed[STAGE_COUNT];
    struct access *last;
    const struct access *last_writer; /* likewise */
    struct access *first_waiting[STAGE_COUNT];
    struct operation *first_held; /* if it was dropped: writers of other wraps of its elements */
};

void access_queue_join(struct access_queue *accesses, struct access *access);
void access_queue_pass(struct access_queue *accesses, struct access *access, enum stage stage);

/* Returns each access once, when nothing blocks it from passing the stage; or NULL. */
struct access *access_queue_next(struct access_queue *accesses, enum stage stage);

static inline bool writes_pending(const struct access_queue *accesses, enum stage stage)
{
    return accesses->passed[stage].writes != accesses->issued.writes;
}

static inline bool in_use(const struct access_queue *accesses)
{
    return writes_pending(accesses, FINISHED) ||
           accesses->passed[FINISHED].reads != accesses->issued.reads;
}

/* Adds up where the time goes, while the profile is on. Its lock is taken last of all. */
#pragma once

#include "event.h"
#include "overlap.h"
#include "runtime/base/failure.h"
#include "runtime/base/residue_verdict.h"

enum cost {
    STARTUP,
    ALLOCATION,
    STAGING, /* these three are in the order of enum feeding */
    LOCKING,
    UNLOCKING,
    UPLOAD,
    DOWNLOAD,
    CORES_COMPUTING,
    GPU_COMPUTING,
    COSTS
};

/* What the GPU does at once, as activities of a struct overlap. */
enum { UPLOADING, DOWNLOADING, COMPUTING };

/* Calls of one operation and type, or of one region. Their time is that with any under way. */
struct profile_row {
    struct label name;
    int64_t calls, failed, under_way, since, nanoseconds;
    double flops;
};

enum { OPERATION_ROWS = 256, REGION_ROWS = 100 };

struct profile {
    int64_t first, last; /* times */
    struct profile_row all, operations[OPERATION_ROWS], regions[REGION_ROWS + 1];
    struct {
        int64_t nanoseconds; /* of all lanes or threads together */
        double amount;       /* bytes, or flops */
    } spent[COSTS];
    struct overlap gpu; /* all of them together */
    struct {
        struct overlap busy;
        double flops;
    } each_gpu[MAX_GPUS];
    int64_t no_route, kept_from_gpu, batches, with_tile_set; /* calls */
    double residue_flops[RESIDUE_VERDICTS]; /* of the blocks that were meant for the INT8 units */
    char first_no_route[MESSAGE_BYTES];
};

bool profile_is_on(void);

/* Switching it on starts from zero. False without memory. */
bool profile_switch(bool on);

/* As it stands, or stood when it was switched off. To be freed; NULL without memory. */
struct profile *profile_copy(void);

/* The time, or 0 if it is off; and then the cost of what was done since. */
int64_t profile_clock(void);
void profile_add_cost(enum cost cost, int64_t since, double bytes);
void profile_add_span(enum cost cost, int64_t start, int64_t end, double bytes);

void profile_add_event(const struct event *event, int64_t start, int64_t end);
void profile_note_residues(enum residue_verdict verdict, double flops);

/* An operation's part in the profile, and in its region's bar in the trace. */
struct profiled_call {
    unsigned round; /* 0 if the profile was off */
    atomic_bool under_way;
    struct profile_row *rows[2]; /* its routine's, and any region's */
    struct region_bar *bar;      /* or NULL */
};

/* On the thread that made the call. */
void profile_note_submitted(struct profiled_call *call, const char *routine, const char *type,
                            const struct label *region);

/* Once it has been planned with nothing to wait for, or once one of its tasks has started. */
void profile_note_under_way(struct profiled_call *call);

/* What the advice must know of a call. */
struct call_traits {
    bool is_kept_from_gpu, is_batch, has_tile_set;
};

/* `cause` is its failure, unless that is an input's. */
void profile_note_finished(struct profiled_call *call, double flops, bool failed,
                           const struct failure *cause, struct call_traits traits);

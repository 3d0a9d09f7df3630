/* What the engine needs of MPI. libyoke_mpi provides it, so that libyoke need not link any. */
#pragma once

#include <stdatomic.h>
#include <yoke.h>

/* A column-major block of host memory, on its way to or from another rank. */
struct message {
    bool is_sent;
    int peer;
    int64_t tag; /* unique among the operation's messages between the two ranks */
    char *data;
    int64_t rows, cols, ld, element_bytes;
    void (*ended)(struct message *message);
    struct message *next; /* the communicator's own */
};

/* One for each of the program's communicators that has a process grid. It lasts as long as the
 * process. Once it has no users, it may serve another communicator of the same ranks. */
struct communicator {
    int rank, size;
    bool has_gpu; /* on any of its ranks */
    struct communicator *next;
    int number;        /* the same on all its ranks, and unlike that of any other with the same */
    atomic_long users; /* the program's communicator, grids, and matrices' handles */

    /* Returns at once. The bytes move only when both sides have posted it. */
    void (*post)(struct communicator *communicator, struct message *message);

    /* Collective: each value becomes the largest that any rank has there. */
    void (*take_largest)(struct communicator *communicator, int64_t *values, int count);

    /* Ends the job. */
    void (*abort)(struct communicator *communicator);

    /* The engine's own. */
    struct storage
        *order_token; /* each operation writes this matrix, so they run one after another */
    _Atomic int64_t wraps;
    atomic_long unfinished; /* operations; a refused one outlasts its future, to tell the others */
    int64_t *tags;          /* for each rank: the current operation's messages so far, either way */
    bool closed;            /* under order_lock */
};

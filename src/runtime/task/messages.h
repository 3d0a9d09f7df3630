/* Blocks that go to other ranks, in order with the tasks on their tiles. */
#pragma once

#include "dag.h"

/* Every rank calls this for every message, in one order, even once the operation has failed. The
 * sender uses `from` and the receiver `to`, each of which lies within a tile. */
void message_pass(struct dag *dag, int sender, struct view from, int receiver, struct view to);

/* The same for only the first *rows rows. Each side reads that when the earlier tasks are done with
 * its tile, and both must find the same. */
void message_pass_rows(struct dag *dag, int sender, struct view from, int receiver, struct view to,
                       const int64_t *rows);

/* For when this rank can no longer keep in step with the others, which would wait for ever. */
_Noreturn void messages_give_up(const struct operation *op);

/* A message holds its tile on the host from when the earlier tasks are done with it until the bytes
 * have moved. */
#include "messages.h"

#include "counters.h"
#include "submitter.h"
#include "transfers.h"
#include "types.h"

#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>

struct letter {
    struct message message; /* first, so that it leads back here */
    struct operation *op;
    starpu_data_handle_t tile;
};

void messages_give_up(struct operation *op)
{
    fprintf(stderr,
            "yoke: %s: rank %d has no memory left, and the others cannot go on without it\n",
            op->request.function, op->request.communicator->rank);
    op->request.communicator->abort(op->request.communicator);
    abort();
}

static void post(void *argument)
{
    struct letter *letter = argument;
    struct communicator *communicator = letter->op->request.communicator;
    communicator->post(communicator, &letter->message);
}

static void conclude(struct message *message)
{
    struct letter *letter = (struct letter *)message;
    struct operation *op = letter->op;
    if (message->is_sent)
        counter_add(SENT_BYTES, (double)(message->rows * message->cols * message->element_bytes));
    starpu_data_release_on_node(letter->tile, STARPU_MAIN_RAM);
    free(letter);
    operation_task_ended(op, false);
}

static void submit(struct operation *op, bool is_sent, int peer, int64_t tag, struct view block)
{
    const struct storage *storage = block.storage;
    int64_t bytes = element_bytes(storage->type);
    struct letter *letter = malloc(sizeof *letter);
    if (!letter)
        messages_give_up(op);
    submitter_wait_for_room(op);
    submitter_lock();
    struct placement place = grid_place(block, 0, 0);
    char *data = storage->data + (block.stored_row + block.stored_col * storage->ld) * bytes;
    *letter = (struct letter){
        {is_sent, peer, tag, data, block.rows, block.cols, storage->ld, bytes, conclude},
        op,
        place.tile->handle};
    if (!is_sent)
        transfers_note_write(op, place.tile, NULL, true);
    operation_task_added(op, false);
    bool replaces =
        place.covers_tile || storage->owned; /* the rest of a scratch tile is of no use */
    starpu_data_acquire_on_node_cb(place.tile->handle, STARPU_MAIN_RAM,
                                   is_sent    ? STARPU_R
                                   : replaces ? STARPU_W
                                              : STARPU_RW,
                                   post, letter);
    submitter_unlock();
}

void message_pass(struct operation *op, int sender, struct view from, int receiver, struct view to)
{
    struct communicator *communicator = op->request.communicator;
    int64_t tag = communicator->messages++;
    if (communicator->rank == sender)
        submit(op, true, receiver, tag, as_stored(from));
    else if (communicator->rank == receiver)
        submit(op, false, sender, tag, as_stored(to));
}

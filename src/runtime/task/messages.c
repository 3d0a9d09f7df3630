/* Sends and receives tiles. A message holds its tile on the host from when the earlier tasks are
 * done with it until the bytes have moved. */
#include "messages.h"

#include "runtime/base/reserve.h"
#include "runtime/base/types.h"
#include "runtime/device/tile_data.h"
#include "runtime/matrix/communicator.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/request.h"
#include "runtime/trace/counters.h"
#include "runtime/trace/trace.h"
#include "submit.h"
#include "transfers.h"

#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>

struct tile_message {
    struct message message; /* first, so that it leads back here */
    struct operation *op;
    starpu_data_handle_t tile;
    const int64_t *rows; /* NULL for all */
    int64_t posted_at;   /* 0 unless it goes in the timeline */
};

void messages_give_up(const struct operation *op)
{
    fprintf(stderr,
            "yoke: %s: rank %d has no memory left, and the others cannot go on without it\n",
            op->request.function, op->request.communicator->rank);
    op->request.communicator->abort(op->request.communicator);
    abort();
}

static void post(void *argument)
{
    struct tile_message *transfer = argument;
    struct communicator *communicator = transfer->op->request.communicator;
    transfer->message.rows = transfer->rows ? *transfer->rows : transfer->message.rows;
    transfer->posted_at = transfer->message.rows > 0 && trace_is_on() ? nanoseconds_now() : 0;
    if (transfer->message.rows > 0)
        communicator->post(communicator, &transfer->message);
    else
        transfer->message.ended(&transfer->message);
}

static void conclude(struct message *message)
{
    struct tile_message *transfer = (struct tile_message *)message;
    struct operation *op = transfer->op;
    const double bytes = (double)(message->rows * message->cols * message->element_bytes);
    if (message->is_sent)
        counter_add(SENT_BYTES, bytes);
    if (transfer->posted_at)
        trace_add_message(&(struct event){.name = message->is_sent ? "send" : "receive",
                                          .category = op->request.function,
                                          .lane = message->is_sent ? SEND_LANE : RECEIVE_LANE,
                                          .operation = op->order,
                                          .bytes = bytes},
                          message->peer, transfer->posted_at, nanoseconds_now());
    starpu_data_release_on_node(transfer->tile, STARPU_MAIN_RAM);
    free(transfer);
    operation_task_ended(op, false);
}

static void submit(struct dag *dag, bool is_sent, int peer, struct view block, const int64_t *rows)
{
    const struct storage *storage = block.storage;
    int64_t bytes = element_bytes(storage->type);
    struct tile_message *transfer = reserve_malloc(sizeof *transfer);
    if (!transfer)
        messages_give_up(dag->op);
    int64_t tag = dag->request->communicator->tags[peer]++;
    submit_wait_for_room(dag);
    submit_lock();
    struct placement place = grid_place(block, 0, 0);
    char *data = storage->data + (block.stored_row + block.stored_col * storage->ld) * bytes;
    *transfer = (struct tile_message){
        {is_sent, peer, tag, data, block.rows, block.cols, storage->ld, bytes, .ended = conclude},
        dag->op,
        place.tile->handle,
        .rows = rows};
    if (!is_sent)
        transfers_note_write(dag, place.tile, NULL, true);
    operation_task_added(dag->op, false);
    starpu_data_acquire_on_node_cb(place.tile->handle, STARPU_MAIN_RAM,
                                   is_sent             ? STARPU_R
                                   : place.covers_tile ? STARPU_W
                                                       : STARPU_RW,
                                   post, transfer);
    submit_unlock();
}

void message_pass_rows(struct dag *dag, int sender, struct view from, int receiver, struct view to,
                       const int64_t *rows)
{
    struct communicator *communicator = dag->request->communicator;
    if (communicator->rank == sender)
        submit(dag, true, receiver, as_stored(from), rows);
    else if (communicator->rank == receiver)
        submit(dag, false, sender, as_stored(to), rows);
}

void message_pass(struct dag *dag, int sender, struct view from, int receiver, struct view to)
{
    message_pass_rows(dag, sender, from, receiver, to, NULL);
}

/* StarPU-MPI moves each message as a matrix of its own, on a thread that it starts. */
#include "transport.h"

#include "runtime/base/base.h"
#include "runtime/machine/interpose.h"

#include <semaphore.h>
#include <starpu_mpi.h>
#include <stdlib.h>

struct channel {
    struct communicator communicator; /* first, so that it leads back here */
    MPI_Comm duplicate;
};

static struct channel alone = {.communicator.size = 1};

static MPI_Comm duplicate_of(const struct communicator *communicator)
{
    return ((const struct channel *)communicator)->duplicate;
}

static int start_starpu_mpi(void)
{
    return starpu_mpi_init_comm(NULL, NULL, 0, alone.duplicate);
}

/* It starts on a communicator of one rank, so that the others need not take part. */
const char *transport_start(void)
{
    polling_install();
    int error =
        MPI_Comm_dup(MPI_COMM_SELF, &alone.duplicate) || yoke_private_as_engine(start_starpu_mpi);
    return error ? "StarPU-MPI could not start" : NULL;
}

void transport_stop(void)
{
    starpu_mpi_shutdown_comm(alone.duplicate);
}

static void conclude(void *argument)
{
    starpu_data_handle_t handle = argument;
    struct message *message = starpu_data_get_user_data(handle);
    starpu_data_unregister_submit(handle);
    polling_note_activity();
    message->ended(message);
}

/* A synchronous send waits for its receive. Any other would be buffered there, without bound. But
 * StarPU-MPI confuses one to this same rank with its receive. */
static void post(struct communicator *communicator, struct message *message)
{
    starpu_data_handle_t handle;
    starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)message->data,
                                (uint32_t)larger(message->ld, message->rows),
                                (uint32_t)message->rows, (uint32_t)message->cols,
                                message->element_bytes);
    starpu_data_set_sequential_consistency_flag(handle, 0);
    starpu_data_set_name(handle, "message");
    starpu_data_set_user_data(handle, message);
    (!message->is_sent                     ? starpu_mpi_irecv_detached
     : message->peer == communicator->rank ? starpu_mpi_isend_detached
                                           : starpu_mpi_issend_detached)(
        handle, message->peer, message->tag, duplicate_of(communicator), conclude, handle);
    polling_note_activity();
}

/* MPI's own wait would spin, on a core that a worker needs. */
static void take_largest(struct communicator *communicator, int64_t *values, int count)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, duplicate_of(communicator),
                   &request);
    int done = 0;
    for (int64_t began = nanoseconds_now();
         MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        nap(polling_pause_after(nanoseconds_now() - began) / 1000);
} // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has ended the request

static void end_job(struct communicator *communicator)
{
    MPI_Abort(duplicate_of(communicator), EXIT_FAILURE);
}

struct knock {
    struct message message; /* first, so that it leads back here */
    char byte;
    sem_t *ended;
};

static void knock_ended(struct message *message)
{
    sem_post(((struct knock *)message)->ended);
}

/* StarPU-MPI learns of a communicator from a message, but listens on it only once something has
 * arrived on one that it knew. So this rank sends itself a byte on the new one, and on the first.
 */
static void have_listened_to(struct communicator *communicator)
{
    struct knock knocks[4];
    sem_t ended;
    sem_init(&ended, 0, 0);
    for (int i = 0; i < COUNT_OF(knocks); i++) {
        struct communicator *on = i < 2 ? communicator : &alone.communicator;
        knocks[i] =
            (struct knock){{i % 2, on->rank, 0, &knocks[i].byte, 1, 1, 1, 1, .ended = knock_ended},
                           .ended = &ended};
        post(on, &knocks[i].message);
    }
    for (int left = COUNT_OF(knocks); left > 0;)
        left -= sem_wait(&ended) == 0;
    sem_destroy(&ended);
}

struct communicator *transport_open(MPI_Comm ranks)
{
    MPI_Comm duplicate;
    struct channel *channel =
        MPI_Comm_dup(ranks, &duplicate) == MPI_SUCCESS ? malloc(sizeof *channel) : NULL;
    if (!channel)
        return NULL;
    /* A failed reduction must not pass for an agreement. StarPU-MPI aborts on errors too. */
    MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_ARE_FATAL);
    *channel =
        (struct channel){{.post = post, .take_largest = take_largest, .abort = end_job}, duplicate};
    MPI_Comm_rank(duplicate, &channel->communicator.rank);
    MPI_Comm_size(duplicate, &channel->communicator.size);
    have_listened_to(&channel->communicator);
    return &channel->communicator;
}

bool transport_serves(const struct communicator *communicator, MPI_Comm ranks)
{
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(duplicate_of(communicator), ranks, &relation);
    return relation == MPI_CONGRUENT;
}

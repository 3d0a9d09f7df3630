/* Keeps a communicator of the engine's as an attribute of each of the program's. StarPU-MPI never
 * frees one, so those that have no users are reused. */
#include "communicators.h"

#include "distributed.h"
#include "runtime/mpi/transport.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct communicator *all;
static const char *why_not_started;
static int key;

/* MPI_Finalize deletes MPI_COMM_SELF's attributes first, while all of MPI still works. */
static int leave(MPI_Comm self, int its_key, void *value, void *state)
{
    (void)self, (void)its_key, (void)value, (void)state;
    /* When tracing, StarPU-MPI stops with a barrier, of ranks that may never have started it. */
    if (!yoke_private_close_communicators(all))
        transport_stop();
    return MPI_SUCCESS;
}

static int forget(MPI_Comm ranks, int its_key, void *communicator, void *state)
{
    (void)ranks, (void)its_key, (void)state;
    ((struct communicator *)communicator)->users--;
    return MPI_SUCCESS;
}

static void start(void)
{
    int key_for_leaving;
    why_not_started = yoke_private_start_for_ranks(transport_start);
    if (why_not_started)
        return;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key_for_leaving, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key_for_leaving, NULL);
}

const char *communicators_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return why_not_started;
}

static bool holds_everywhere(bool holds, MPI_Comm ranks)
{
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LAND, ranks);
    return holds;
}

/* Claims an unused communicator of the same ranks. A number other than 0 must match too. */
static struct communicator *claim(MPI_Comm ranks, int number)
{
    pthread_mutex_lock(&lock);
    struct communicator *found = all;
    while (found && (found->users > 0 || (number && found->number != number) ||
                     !transport_serves(found, ranks)))
        found = found->next;
    if (found)
        found->users = 1;
    pthread_mutex_unlock(&lock);
    return found;
}

/* Rank 0 proposes an unused one. All must agree, since it may still be in use on another rank. */
static struct communicator *take_again(MPI_Comm ranks)
{
    int rank;
    MPI_Comm_rank(ranks, &rank);
    struct communicator *found = rank == 0 ? claim(ranks, 0) : NULL;
    int number = found ? found->number : 0;
    MPI_Bcast(&number, 1, MPI_INT, 0, ranks);
    found = rank > 0 && number ? claim(ranks, number) : found;
    bool is_agreed = holds_everywhere(found, ranks);
    if (found && is_agreed)
        found->wraps = 0;
    else if (found)
        found->users--;
    return is_agreed ? found : NULL;
}

static struct communicator *make(MPI_Comm ranks)
{
    static atomic_int made_so_far;
    struct communicator *made = transport_open(ranks);
    if (!holds_everywhere(made && yoke_private_open_communicator(made), ranks) || !made) {
        free(made);
        return NULL;
    }
    made->users = 1;
    made->number = ++made_so_far;
    MPI_Bcast(&made->number, 1, MPI_INT, 0, ranks);
    made->has_gpu = !holds_everywhere(yoke_gpu_count() == 0, ranks);
    pthread_mutex_lock(&lock);
    made->next = all;
    all = made;
    pthread_mutex_unlock(&lock);
    return made;
}

struct communicator *communicators_take(MPI_Comm ranks)
{
    struct communicator *taken = NULL;
    int has_one = 0;
    MPI_Comm_get_attr(ranks, key, (void *)&taken, &has_one);
    if (!has_one) {
        taken = take_again(ranks);
        taken = taken ? taken : make(ranks);
    }
    if (taken && !has_one)
        MPI_Comm_set_attr(ranks, key, taken);
    if (taken)
        taken->users++;
    return taken;
}

/* Uploads, write-backs and evictions, as StarPU tasks that fetch a tile and run nowhere. They are
 * ordered with the kernels and counted with them, so no copy touches the caller's memory after a
 * future is ready. */
#include "transfers.h"

#include "runtime/base/reserve.h"
#include "runtime/device/locks/lease.h"
#include "runtime/device/tile_data.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"
#include "runtime/operation/plan.h"
#include "runtime/sched/gpu_polling.h"
#include "submit.h"

#include <stdlib.h>

#define FETCH_TO(node, title)                                                                      \
    {                                                                                              \
        .where = STARPU_NOWHERE, .nbuffers = STARPU_VARIABLE_NBUFFERS, .specific_nodes = 1,        \
        .nodes = {node, -1}, .name = (title)                                                       \
    }

static struct starpu_codelet fetch_to_host = FETCH_TO(STARPU_MAIN_RAM, "write_back");
static struct starpu_codelet fetch_nothing = FETCH_TO(-1, "write_back");

/* Keeps an upload alive while a task is being tied to it. */
static pthread_mutex_t upload_lock = PTHREAD_MUTEX_INITIALIZER;

struct fetch {
    struct operation *op;
    struct tile *tile;
    const struct gpu *gpu; /* that it comes to, or leaves */
    struct starpu_task *job;
    unsigned long writes; /* the tile's, when the fetch was submitted */
    struct fetch *next_upload;
    struct lease *lease; /* that counts it, or NULL */
};

static struct starpu_codelet *fetch_to(const struct gpu *gpu)
{
    static struct starpu_codelet codelets[MAX_GPUS];
    struct starpu_codelet *codelet = &codelets[gpu->index];
    if (!codelet->name)
        *codelet = (struct starpu_codelet)FETCH_TO(gpu->node, "upload");
    return codelet;
}

static void conclude(void *argument)
{
    struct fetch *fetch = argument;
    struct operation *op = fetch->op;
    lease_remove_copy(fetch->lease, fetch->tile);
    gpu_polling_note_activity();
    free(fetch);
    submit_task_ended(op, false);
}

static struct fetch *fetch_new(struct dag *dag, struct tile *tile, struct starpu_codelet *codelet,
                               enum starpu_data_access_mode mode)
{
    struct fetch *fetch = reserve_malloc(sizeof *fetch);
    if (!fetch) {
        dag_fail_for_memory(dag);
        return NULL;
    }
    struct starpu_task *job = starpu_task_create();
    *fetch = (struct fetch){dag->op, tile, .job = job, .writes = tile->writes};
    job->cl = codelet;
    job->nbuffers = 1;
    job->handles[0] = tile->handle;
    job->modes[0] = mode;
    job->prologue_callback_arg = job->epilogue_callback_arg = job->callback_arg = fetch;
    job->callback_func = conclude;
    return fetch;
}

/* Under upload_lock. */
static void forget_upload(const struct fetch *fetch)
{
    struct fetch **place = &fetch->tile->uploads;
    while (*place != fetch)
        place = &(*place)->next_upload;
    *place = fetch->next_upload;
}

static void note_arrival(void *argument)
{
    struct fetch *fetch = argument;
    pthread_mutex_lock(&upload_lock);
    forget_upload(fetch);
    fetch->job->destroy = 1;
    pthread_mutex_unlock(&upload_lock);
}

static void wake_gpu(void *unused)
{
    (void)unused;
    gpu_polling_note_activity();
}

/* An empty task that the job waits for, until the locker submits it. */
static struct starpu_task *gate_for(struct starpu_task *job)
{
    struct starpu_task *gate = starpu_task_create();
    gate->name = "lock";
    starpu_task_declare_deps(job, 1, gate);
    return gate;
}

static void upload(struct dag *dag, struct tile *tile, struct arrival arrival)
{
    struct fetch *fetch =
        fetch_new(dag, tile, fetch_to(arrival.gpu), arrival.is_read ? STARPU_R : STARPU_W);
    if (!fetch)
        return;
    struct starpu_task *job = fetch->job;
    if (arrival.after && arrival.after != tile) { /* which is fetched nowhere */
        job->handles[job->nbuffers] = arrival.after->handle;
        job->modes[job->nbuffers++] = STARPU_R;
    }
    job->epilogue_callback_func = note_arrival;
    job->destroy = 0; /* StarPU lets nothing depend on a task that could vanish */
    fetch->gpu = arrival.gpu;
    pthread_mutex_lock(&upload_lock);
    fetch->next_upload = tile->uploads;
    tile->uploads = fetch;
    pthread_mutex_unlock(&upload_lock);
    fetch->lease = arrival.is_read ? dag->lease : NULL;
    lease_add_copy(fetch->lease, tile, UP);
    struct starpu_task *gate = lease_has_gates(fetch->lease) ? gate_for(job) : NULL;
    job->prologue_callback_func = wake_gpu;
    if (submit_job(dag->op, job, false)) {
        if (gate)
            lease_add_gate(gate);
        return;
    }
    if (gate)
        submit_discard(gate);
    lease_remove_copy(fetch->lease, tile);
    pthread_mutex_lock(&upload_lock);
    tile->uploads = fetch->next_upload; /* it is still the latest, under submit_lock */
    pthread_mutex_unlock(&upload_lock);
    free(fetch);
}

void transfers_before_use(struct dag *dag, struct tile *tile, struct arrival arrival,
                          struct starpu_task *user)
{
    bool is_due = !(tile->expected_on & bit_of(arrival.gpu)) && (arrival.is_read || arrival.after);
    tile->expected_on |= bit_of(arrival.gpu);
    if (!dag->plan->uploads_ahead || !user)
        return;
    if (is_due)
        upload(dag, tile, arrival);
    /* Then a task is ready only when its tiles are there, and never holds a stream while it waits.
     */
    pthread_mutex_lock(&upload_lock);
    const struct fetch *latest = tile->uploads;
    while (latest && latest->gpu != arrival.gpu)
        latest = latest->next_upload;
    if (latest)
        starpu_task_declare_deps(user, 1, latest->job);
    pthread_mutex_unlock(&upload_lock);
}

void transfers_note_write(struct dag *dag, struct tile *tile, const struct gpu *gpu, bool owned)
{
    tile->writes++;
    tile->expected_on = gpu ? bit_of(gpu) : 0;
    bool written_at_home = tile->at_home_on_gpu ? gpu != NULL : dag->plan->route == ON_CPU;
    if (owned || written_at_home || tile->last_writer == dag->op->order)
        return;
    tile->last_writer = dag->op->order;
    tile->next_written = NULL;
    lease_add_copy(dag->lease, tile, DOWN);
    *(dag->first_written ? &dag->last_written->next_written : &dag->first_written) = tile;
    dag->last_written = tile;
}

/* Runs when the tile is complete. A later writer that has been submitted by then owes the copy: it
 * either has a write-back of its own, or runs at its home and so fetches it. */
static void skip_if_superseded(void *argument)
{
    struct fetch *fetch = argument;
    if (fetch->tile->writes != fetch->writes)
        fetch->job->cl = &fetch_nothing;
    gpu_polling_note_activity();
}

void transfers_write_back(struct dag *dag)
{
    struct tile *first = dag->first_written;
    dag->first_written = NULL;
    for (struct tile *tile = first; tile; tile = tile->next_written) {
        struct fetch *fetch =
            fetch_new(dag, tile,
                      tile->at_home_on_gpu ? fetch_to(gpu_for_callers_memory(tile->storage->device))
                                           : &fetch_to_host,
                      STARPU_R);
        if (fetch) {
            fetch->lease = dag->lease;
            fetch->job->prologue_callback_func = skip_if_superseded;
        }
        if (!fetch || !submit_job(dag->op, fetch->job, false)) {
            lease_remove_copy(dag->lease, tile);
            free(fetch);
        }
    }
}

static void leave(void *argument)
{
    const struct fetch *fetch = argument;
    tile_data_leave(fetch->tile, fetch->gpu);
}

/* It writes nothing, but as a writer it waits for the tile's readers too. */
void transfers_evict(struct dag *dag, struct tile *tile, const struct gpu *gpu)
{
    const bool is_needless = tile->storage->is_scratch && tile->writes == 0;
    struct fetch *fetch = fetch_new(dag, tile, &fetch_to_host, is_needless ? STARPU_W : STARPU_RW);
    if (!fetch)
        return;
    fetch->gpu = gpu;
    fetch->job->epilogue_callback_func = leave;
    tile->expected_on = 0;
    if (!submit_job(dag->op, fetch->job, false))
        free(fetch);
}

bool transfers_barrier(struct dag *dag, struct tile *tile)
{
    struct fetch *fetch = fetch_new(dag, tile, &fetch_to_host, STARPU_RW);
    if (!fetch)
        return false;
    fetch->job->prologue_callback_func = wake_gpu;
    tile->expected_on = 0;
    const bool is_submitted = submit_job(dag->op, fetch->job, false);
    if (!is_submitted)
        free(fetch);
    return is_submitted;
}

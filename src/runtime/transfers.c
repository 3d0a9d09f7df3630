/* Uploads and write-backs, as StarPU tasks that fetch a tile and run nowhere. They are ordered with
 * the kernels and counted with them, so no copy touches the caller's memory after a future is
 * ready. */
#include "transfers.h"

#include "engine.h"
#include "submitter.h"

#include <starpu.h>
#include <stdlib.h>

#define FETCH_TO(node, title)                                                                      \
    {                                                                                              \
        .where = STARPU_NOWHERE, .nbuffers = 1, .modes = {STARPU_R}, .specific_nodes = 1,          \
        .nodes = {node}, .name = (title)                                                           \
    }

static struct starpu_codelet fetch_to_gpu = FETCH_TO(0, "upload"); /* see to_gpu */
static struct starpu_codelet fetch_to_host = FETCH_TO(STARPU_MAIN_RAM, "write_back");
static struct starpu_codelet fetch_nothing = FETCH_TO(-1, "write_back");

/* Keeps tile->upload alive while a reader is being tied to it. */
static pthread_mutex_t upload_lock = PTHREAD_MUTEX_INITIALIZER;

struct fetch {
    struct operation *op;
    struct tile *tile;
    struct starpu_task *job;
    unsigned long writes; /* the tile's, when the fetch was submitted */
};

static struct starpu_codelet *to_gpu(void)
{
    if (fetch_to_gpu.nodes[0] == 0)
        fetch_to_gpu.nodes[0] = engine.gpu_node;
    return &fetch_to_gpu;
}

static void conclude(void *argument)
{
    struct fetch *fetch = argument;
    struct operation *op = fetch->op;
    free(fetch);
    submitter_task_ended(op, false);
}

static struct fetch *fetch_new(struct operation *op, struct tile *tile,
                               struct starpu_codelet *codelet)
{
    struct fetch *fetch = malloc(sizeof *fetch);
    if (!fetch) {
        operation_fail(op, failure_out_of_memory());
        return NULL;
    }
    struct starpu_task *job = starpu_task_create();
    *fetch = (struct fetch){op, tile, job, tile->writes};
    job->cl = codelet;
    job->handles[0] = tile->handle;
    job->prologue_callback_arg = job->epilogue_callback_arg = job->callback_arg = fetch;
    job->callback_func = conclude;
    return fetch;
}

static void note_arrival(void *argument)
{
    struct fetch *fetch = argument;
    pthread_mutex_lock(&upload_lock);
    if (fetch->tile->upload == fetch->job)
        fetch->tile->upload = NULL;
    fetch->job->destroy = 1;
    pthread_mutex_unlock(&upload_lock);
}

static void set_upload(struct tile *tile, struct starpu_task *job)
{
    pthread_mutex_lock(&upload_lock);
    tile->upload = job;
    pthread_mutex_unlock(&upload_lock);
}

static void upload(struct operation *op, struct tile *tile)
{
    struct fetch *fetch = fetch_new(op, tile, to_gpu());
    if (!fetch)
        return;
    fetch->job->epilogue_callback_func = note_arrival;
    fetch->job->destroy = 0; /* StarPU lets nothing depend on a task that could vanish */
    set_upload(tile, fetch->job);
    if (!submitter_submit(op, fetch->job, false)) {
        set_upload(tile, NULL);
        free(fetch);
    }
}

void transfers_before_read(struct operation *op, struct tile *tile, struct starpu_task *reader)
{
    if (op->plan.uploads_ahead && !tile->expected_on_gpu)
        upload(op, tile);
    tile->expected_on_gpu = true;
    if (!op->plan.uploads_ahead)
        return;
    /* Then a task is ready only when its tiles are there, and never holds a stream while it waits.
     */
    pthread_mutex_lock(&upload_lock);
    if (tile->upload)
        starpu_task_declare_deps(reader, 1, tile->upload);
    pthread_mutex_unlock(&upload_lock);
}

void transfers_note_write(struct operation *op, struct tile *tile, enum route route, bool owned)
{
    struct plan *plan = &op->plan;
    tile->writes++;
    tile->expected_on_gpu = route == ON_GPU;
    bool written_at_home = tile->at_home_on_gpu ? route == ON_GPU : plan->route == ON_CPU;
    if (owned || written_at_home || tile->last_writer == op->order)
        return;
    tile->last_writer = op->order;
    tile->next_written = NULL;
    *(plan->first_written ? &plan->last_written->next_written : &plan->first_written) = tile;
    plan->last_written = tile;
}

/* Runs when the tile is complete. A later writer that has been submitted by then owes the copy: it
 * either has a write-back of its own, or runs at its home and so fetches it. */
static void skip_if_superseded(void *argument)
{
    struct fetch *fetch = argument;
    if (fetch->tile->writes != fetch->writes)
        fetch->job->cl = &fetch_nothing;
}

void transfers_write_back(struct operation *op)
{
    struct tile *first = op->plan.first_written;
    op->plan.first_written = NULL;
    for (struct tile *tile = first; tile; tile = tile->next_written) {
        struct fetch *fetch = fetch_new(op, tile, tile->at_home_on_gpu ? to_gpu() : &fetch_to_host);
        if (!fetch)
            return;
        fetch->job->prologue_callback_func = skip_if_superseded;
        if (!submitter_submit(op, fetch->job, false))
            free(fetch);
    }
}

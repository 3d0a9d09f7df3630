/* Counts an operation's copies in the pieces that they meet, and keeps it unfinished until those
 * pieces are unlocked. */
#include "locker.h"

#include "runtime/base/types.h"
#include "runtime/device/cuda_api.h"
#include "runtime/machine/gpus.h"
#include "runtime/matrix/storage.h"

#include <math.h>
#include <stdlib.h>

/* Pieces of 8 MiB lock a fifth slower than large ones. */
struct lock_limits lock_limits = {.smallest_piece = 8 << 20};
static atomic_bool is_allowed = true;

bool page_locks_switch(bool on)
{
    is_allowed = on;
    return true;
}

/* ---- Opening ---- */

/* What lies between the columns is not lent, so there must be little of it. */
static bool can_be_locked(const struct storage *storage)
{
    return storage->form == DENSE && !storage->on_device && !storage->is_scratch &&
           storage->ld - storage->rows <= storage->rows / 8 &&
           storage->rows * storage->cols * element_bytes(storage->type) >=
               2 * lock_limits.smallest_piece &&
           !cuda_is_page_locked(storage->data);
}

/* A copy can then always have its other parts staged. */
static bool all_gpus_stage(void)
{
    bool all = true;
    FOR_EACH_GPU (gpu, gpus_of(CUDA_BACK_END))
        all &= gpu->staging_threads > 0;
    return all;
}

static void add_operand(struct lease *lease, const struct operand *operand)
{
    const struct storage *storage = operand->view.storage;
    struct lock_region *region =
        lock_region_for(storage->data, storage_extent(storage), lock_limits.smallest_piece);
    if (!region)
        return;
    double density = (operand->reads + (operand->writes && !storage->owned)) *
                     (operand->partly ? 0.5 : 1) * (double)as_stored(operand->view).rows /
                     (double)storage->ld;
    region->expected_density = fmax(region->open_leases++ ? region->expected_density : 0, density);
    region->is_written |= operand->writes && !storage->owned;
    region->is_blank |= !operand->reads;
    region->leases++;
    lease->of[lease->count].storage = storage;
    lease->of[lease->count++].region = region;
}

/* Growing a GPU's pool waits for the lock that is being taken, so it should happen once. */
static void grow_pools(const struct plan *plan)
{
    const unsigned members = plan->devices.members & gpus_of(CUDA_BACK_END);
    double bytes = fmin(plan->estimate.bytes, plan->estimate.copied_bytes);
    FOR_EACH_GPU (gpu, members)
        cuda_grow_pool(gpu, smaller((int64_t)bytes / __builtin_popcount(members),
                                    plan->devices.available / 2));
}

struct lease *lease_open(struct operation *op)
{
    const double staging_peak = 45e9;    /* beyond which the bus has little more to give */
    const double share_of_kernels = 0.6; /* that copies can take and hardly show */
    const struct plan *plan = &op->plan;
    const struct request *request = &op->request;
    if (!is_allowed || !plan->uploads_ahead || plan->is_direct || request->communicator ||
        !(plan->devices.members & gpus_of(CUDA_BACK_END)) || !all_gpus_stage())
        return NULL;
    unsigned lockable = 0;
    for (int i = 0; i < request->operand_count; i++)
        lockable |= (unsigned)can_be_locked(request->operands[i].view.storage) << i;
    struct lease *lease = lockable ? malloc(sizeof *lease) : NULL;
    if (!lease)
        return NULL;
    *lease = (struct lease){.op = op, .is_open = true, .bytes_left = plan->estimate.copied_bytes};
    lease->enough_rate =
        fmin(staging_peak, lease->bytes_left / (share_of_kernels * plan->estimate.kernel_seconds));
    locker_prepare();
    operation_task_added(op, false);
    pthread_mutex_lock(&locker.lock);
    for (int i = 0; i < request->operand_count; i++)
        if (lockable >> i & 1)
            add_operand(lease, &request->operands[i]);
    LIST_INSERT_HEAD(&locker.leases, lease, in_list);
    lease->has_gates = locker_consider();
    bool may_lock = lease->has_gates || locker.has_context;
    pthread_mutex_unlock(&locker.lock);
    if (may_lock)
        grow_pools(plan);
    return lease;
}

bool lease_has_gates(const struct lease *lease)
{
    return lease && lease->has_gates;
}

/* ---- Ending ---- */

struct lock_piece *lease_spent_piece(const struct lease *lease, struct lock_region **its_region)
{
    for (int i = 0; i < lease->count && locker.pieces_locked > 0; i++) {
        struct lock_region *region = *its_region = lease->of[i].region;
        FOR_EACH_PIECE (piece, region)
            if (piece->is_locked &&
                (locker.forks > 0 || (piece->copies == 0 && region->open_leases == 0)))
                return piece;
    }
    return NULL;
}

bool lease_end_if_done(struct lease *lease)
{
    struct operation *op = lease->op;
    struct lock_region *unused;
    if (!lease_is_drained(lease) || lease_spent_piece(lease, &unused))
        return false;
    for (int i = 0; i < lease->count; i++)
        if (lease->of[i].region == locker.at_work_on)
            return false;
    LIST_REMOVE(lease, in_list);
    locker.delay_so_far += lease->most_delay;
    for (int i = 0; i < lease->count; i++)
        if (--lease->of[i].region->leases == 0)
            lock_region_remove(lease->of[i].region);
    free(lease);
    locker_consider(); /* staging may have all its threads again */
    pthread_mutex_unlock(&locker.lock);
    operation_task_ended(op, false);
    pthread_mutex_lock(&locker.lock);
    return true;
}

static void note_progress(struct lease *lease, bool may_have_spent_a_piece)
{
    if (lease_end_if_done(lease))
        return;
    if (may_have_spent_a_piece || lease_is_drained(lease))
        pthread_cond_signal(&locker.news);
    else if (lease->copies % 8 == 0) /* the rates may have changed */
        locker_consider();
}

void lease_close(struct lease *lease)
{
    if (!lease)
        return;
    pthread_mutex_lock(&locker.lock);
    lease->is_open = false;
    for (int i = 0; i < lease->count; i++)
        lease->of[i].region->open_leases--;
    note_progress(lease, true);
    pthread_mutex_unlock(&locker.lock);
}

/* ---- Copies ---- */

/* Added to a write-back's number. It comes long after it is submitted, so it holds up no upload. */
static const int64_t WRITE_BACKS = INT64_MAX / 2;

/* Adds or removes the copy in each piece that it meets. True if a locked one has none left. */
static bool count_copy(struct lease *lease, const struct tile *tile, int change, int64_t number)
{
    lease->copies += change;
    int which = 0;
    while (which < lease->count && lease->of[which].storage != tile->storage)
        which++;
    if (which == lease->count)
        return false;
    struct lock_region *region = lease->of[which].region;
    const struct tile_data *host = &tile->on_host;
    int64_t first = host->data - region->start;
    int64_t end = first + ((host->cols - 1) * host->ld + host->rows) * host->element_bytes;
    double density = (double)host->rows / (double)host->ld;
    bool is_spent = false;
    for (int64_t i = larger(0, first) / region->piece_bytes, at;
         i < region->piece_count && (at = i * region->piece_bytes) < end; i++) {
        struct lock_piece *piece = &region->pieces[i];
        int64_t span = larger(0, smaller(end, at + piece->bytes) - larger(first, at));
        piece->needed_at = piece->copies > 0 ? smaller(piece->needed_at, number) : number;
        piece->last_upload = number < WRITE_BACKS ? number : piece->last_upload;
        piece->traffic += change * (int64_t)(density * (double)span);
        piece->copies += change;
        is_spent |= piece->is_locked && piece->copies == 0;
    }
    return is_spent;
}

void lease_add_copy(struct lease *lease, const struct tile *tile, enum direction direction)
{
    if (!lease)
        return;
    pthread_mutex_lock(&locker.lock);
    count_copy(lease, tile, 1, locker.copies_added++ + (direction == DOWN ? WRITE_BACKS : 0));
    pthread_mutex_unlock(&locker.lock);
}

void lease_remove_copy(struct lease *lease, const struct tile *tile)
{
    if (!lease)
        return;
    const struct tile_data *host = &tile->on_host;
    pthread_mutex_lock(&locker.lock);
    lease->bytes_left -= (double)(host->rows * host->cols * host->element_bytes);
    note_progress(lease, count_copy(lease, tile, -1, INT64_MAX));
    pthread_mutex_unlock(&locker.lock);
}

void lease_add_gate(struct starpu_task *gate)
{
    pthread_mutex_lock(&locker.lock);
    gate->tag_id = locker.copies_added;
    starpu_task_list_push_back(&locker.gates, gate);
    pthread_mutex_unlock(&locker.lock);
    pthread_cond_signal(&locker.news);
}

/* Counts the tiles' bytes. The memory itself is the driver's. */
#include "gpu_memory.h"

#include "gpus.h"

#include <stdatomic.h>

static struct account {
    _Atomic int64_t bytes, limit, available, asked_at;
    _Atomic int64_t first_refusal, latest_refusal; /* the first is 0 after a success */
    atomic_bool trim_due;
} accounts[MAX_GPUS];

bool (*gpu_memory_evict)(const struct gpu *gpu, int64_t bytes);

/* A fifth is for the ranks' contexts and workspace. */
int64_t gpu_memory_share(const struct gpu *gpu)
{
    return gpu->sharers > 1 ? gpu->memory / gpu->sharers / 5 * 4 : gpu->memory;
}

/* Asking the driver takes as long as a small operation, so its answer is reused for a while. It is
 * reused for longer if the operation fits in what the pool already has. */
static bool answer_serves(const struct gpu *gpu, int64_t bytes)
{
    enum { FOR_ANY = 10000000, FOR_SMALL = 1000000000 }; /* nanoseconds */
    const struct account *account = &accounts[gpu->index];
    int64_t age = nanoseconds_now() - account->asked_at;
    return age < FOR_ANY || (age < FOR_SMALL && bytes <= uncounted_bytes(account->available) &&
                             driver_of(gpu)->spare && bytes <= driver_of(gpu)->spare(gpu));
}

int64_t gpu_memory_available_again(const struct gpu *gpu, int64_t cap, int64_t bytes)
{
    struct account *account = &accounts[gpu->index];
    if (!answer_serves(gpu, bytes)) {
        account->available = driver_of(gpu)->available(gpu);
        account->asked_at = nanoseconds_now();
    }
    return smaller(account->available, cap ? cap : gpu_memory_share(gpu));
}

int64_t gpu_memory_available(const struct gpu *gpu, int64_t cap)
{
    return gpu_memory_available_again(gpu, cap, INT64_MAX);
}

void gpu_memory_set_limit(const struct gpu *gpu, int64_t bytes, bool may_lower)
{
    struct account *account = &accounts[gpu->index];
    if (may_lower && bytes < account->limit)
        account->trim_due = true;
    if (may_lower || bytes > account->limit)
        account->limit = bytes;
}

static void trim_to(const struct gpu *gpu, int64_t bytes)
{
    if (driver_of(gpu)->trim)
        driver_of(gpu)->trim(gpu, bytes);
}

/* StarPU asks far more often, so a longer silence means that it had stopped. */
enum { PATIENCE_NANOSECONDS = 200000000, LONGEST_SILENCE = 10 * PATIENCE_NANOSECONDS };

void *gpu_memory_allocate(const struct gpu *gpu, int64_t bytes)
{
    struct account *account = &accounts[gpu->index];
    void *memory = driver_of(gpu)->allocate(gpu, bytes);
    int64_t now = memory ? 0 : nanoseconds_now();
    if (memory || !account->first_refusal || now - account->latest_refusal > LONGEST_SILENCE)
        account->first_refusal = now;
    account->latest_refusal = now;
    return memory;
}

bool gpu_memory_is_hopeless(const struct gpu *gpu)
{
    const struct account *account = &accounts[gpu->index];
    int64_t first = account->first_refusal;
    return first && account->latest_refusal - first > PATIENCE_NANOSECONDS;
}

void *gpu_tile_allocate(const struct gpu *gpu, int64_t bytes)
{
    struct account *account = &accounts[gpu->index];
    if (atomic_exchange(&account->trim_due, false))
        trim_to(gpu, account->limit);
    void *tile = NULL;
    if (atomic_fetch_add(&account->bytes, bytes) + bytes <= atomic_load(&account->limit))
        tile = gpu_memory_allocate(gpu, bytes);
    if (!tile)
        account->bytes -= bytes;
    return tile;
}

/* StarPU frees a tile only when every kernel and copy on it has ended. */
void gpu_tile_free(const struct gpu *gpu, void *tile, int64_t bytes)
{
    driver_of(gpu)->free(gpu, tile);
    accounts[gpu->index].bytes -= bytes;
}

int64_t gpu_tile_bytes(const struct gpu *gpu)
{
    return accounts[gpu->index].bytes;
}

void gpu_memory_trim(const struct gpu *gpu)
{
    trim_to(gpu, 0);
}

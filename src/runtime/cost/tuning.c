/* Measured figures replace the analytic ones, one by one. */
#include "tuning.h"

#include "gpu_rate.h"
#include "rates.h"
#include "runtime/base/environment.h"
#include "runtime/base/tune_file.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"

#include <cblas.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

static char path[PATH_MAX], why_unread[TUNE_WHY_BYTES];
static struct tune_file cache;
static bool is_read;
static atomic_bool wanted = true, applied;
static int cores_applied;

/* Not Yoke's own version, so that a later release finds the file. */
static uint64_t engine_key(void)
{
    char description[1024 + MAX_GPUS * sizeof(struct gpu)];
    int length = snprintf(description, 1024, "%d|%.900s%s", resources.cpu_workers,
                          openblas_get_config(), gpus.count ? "" : "||0|0|0");
    FOR_EACH_GPU (gpu, ALL_GPUS)
        length += snprintf(description + length, sizeof *gpu, "|%s|%s", gpu->name, gpu->versions);
    return tune_key_of(description);
}

void tuning_load(void)
{
    if (tune_folder_under(path, environment_get("XDG_CACHE_HOME"), environment_get("HOME"))) {
        size_t length = strlen(path);
        snprintf(path + length, sizeof path - length, "/" TUNE_FILE_PREFIX TUNE_KEY "-" TUNE_KEY,
                 tune_host_key(), engine_key());
        is_read = tune_file_read(path, &cache, why_unread);
    } else {
        *path = '\0';
    }
    tuning_apply(resources.cpu_workers);
}

bool tuning_switch(bool on)
{
    wanted = on;
    return true;
}

bool tuning_is_applied(int cores)
{
    return wanted == applied && cores == cores_applied;
}

static void replace(double *figure, const char *name, double divisor)
{
    int64_t measured = tune_value(&cache, "%s", name);
    *figure = measured ? (double)measured / divisor : *figure;
}

/* What was measured is the GPUs' rate together. */
static double relative_rate_of_all(yoke_type type)
{
    return fmax(1, gpus_relative_rate(ALL_GPUS, type));
}

void tuning_apply(int cores)
{
    cost_set_up(cores_applied = cores);
    gpu_rate_forget();
    applied = wanted;
    if (!applied)
        return;
    replace(&cost_model.of[CPU].double_rate, "flops.cpu.f64", resources.cpu_workers);
    replace(&cost_model.of[CPU].single_rate, "flops.cpu.f32", resources.cpu_workers);
    replace(&cost_model.of[GPU].double_rate, "flops.gpu.f64", relative_rate_of_all(YOKE_F64));
    replace(&cost_model.of[GPU].single_rate, "flops.gpu.f32", relative_rate_of_all(YOKE_F32));
    replace(&cost_model.bus_rate, "bus.staged", (double)resources.cpu_workers / cores);
    replace(&cost_model.page_locked_rate, "bus.direct", 1);
    if (tune_value(&cache, "bus.direct"))
        cost_model.strided_rate = fmin(cost_model.strided_rate, cost_model.page_locked_rate);
}

int64_t tuning_tile(enum processor where, yoke_type type, bool factors, int64_t length)
{
    const double longest = 1 << 16;
    if (!applied || !is_read || type != YOKE_F64 || (double)length > longest)
        return 0;
    int64_t order = INT64_C(1) << llround(log2((double)length));
    int64_t tile = tune_value(&cache, "tile.%s.%s.%" PRId64, where == GPU ? "gpu" : "cpu",
                              factors ? "potrf" : "gemm", order);
    /* On the cores the number of tiles carries over to other lengths, and on a GPU their size. */
    return tile && where == CPU ? larger(128, round_up(divide_up(length * tile, order), 32)) : tile;
}

const char *tuning_path(void)
{
    return *path ? path : NULL;
}

void tuning_describe(FILE *text)
{
    if (!*path)
        fputs("  none, since neither XDG_CACHE_HOME nor HOME names a folder\n", text);
    else if (!is_read)
        fprintf(text, "  %s\n  not used: %s. yoke tune writes one.\n", path, why_unread);
    else
        fprintf(text, "  %s\n  %s, with %d figures\n", path,
                wanted ? "in use" : "not used, since tuning is 0", cache.count);
}

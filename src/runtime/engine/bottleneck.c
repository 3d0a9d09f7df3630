/* Names the largest share of a profile's time, and its remedy. */
#include "profile_figures.h"

#include <math.h>

enum suspect {
    PROGRAM,
    OWN_BLAS,
    START,
    ALLOCATING,
    COPIES,
    THE_GPU,
    THE_CORES,
    WAITING,
    SUSPECTS
};

static void apportion(const double of[FIGURES], double seconds[SUSPECTS])
{
    seconds[PROGRAM] = of[SECONDS] - of[BUSY_SECONDS] - of[FORWARDED_SECONDS];
    seconds[OWN_BLAS] = of[FORWARDED_SECONDS];
    seconds[START] = of[STARTUP_SECONDS];
    seconds[ALLOCATING] = of[ALLOCATION_SECONDS];
    seconds[COPIES] = of[COPY_SECONDS] - of[HIDDEN_COPY_SECONDS];
    seconds[THE_GPU] = of[GPU_SECONDS];
    seconds[THE_CORES] = of[CPU_SECONDS];
    seconds[WAITING] = of[BUSY_SECONDS] - seconds[START] - seconds[ALLOCATING] - seconds[COPIES] -
                       seconds[THE_GPU] - seconds[THE_CORES];
}

static const char *advice_on_copies(const struct profile *profile)
{
    double moved = profile->spent[UPLOAD].amount + profile->spent[DOWNLOAD].amount;
    return profile->spent[STAGING].amount > moved / 2
               ? "Move less: yoke_keep for inputs, yoke_new for intermediates, and no wait within "
                 "a chain. The cores staged most of it, which memory from yoke_malloc can spare."
               : "Move less: yoke_keep for inputs, yoke_new for intermediates, and no wait within "
                 "a chain.";
}

static const char *advice_on_cores(const struct profile *profile, const char *reason_for_none)
{
    if (reason_for_none)
        return "More cores would help, or a GPU. None is in use: ";
    return 2 * profile->kept_from_gpu > profile->all.calls
               ? "The setting devices=cpu keeps the work off the GPU: remove it."
               : "These calls do too little with their data to repay the bus. Matrices that stay "
                 "on the GPU (yoke_keep, yoke_new) would help.";
}

void print_bottleneck(const struct figures *figures, const char *reason_for_none, FILE *text)
{
    const struct {
        const char *name, *advice;
    } words[SUSPECTS] = {
        [PROGRAM] = {"the program's own code between calls", OWN_CODE_INCLUDES
                     ". Submit work before it runs, and wait only when a result is needed."},
        [START] = {"the engine's start",
                   "That is paid once: do more in one process, or submit a small call early."},
        [ALLOCATING] = {"allocation", "Reuse memory from yoke_malloc, since page-locking is slow. "
                                      "The GPU's memory is taken only on first use."},
        [COPIES] = {"copying that no arithmetic hides", advice_on_copies(figures->profile)},
        [THE_GPU] = {"the GPU's arithmetic",
                     "That is where it should be. Fewer flops, larger matrices or lower precision "
                     "would help."},
        [THE_CORES] = {"the cores' arithmetic", advice_on_cores(figures->profile, reason_for_none)},
        [WAITING] = {"calls that leave the devices idle",
                     "They are small, or wait for one another. Submit several before waiting, or "
                     "make them one batch; if YOKE_TILE is set, unset it."},
    };
    double seconds[SUSPECTS];
    apportion(figures->of, seconds);
    enum suspect chief = PROGRAM;
    for (enum suspect suspect = PROGRAM; suspect < SUSPECTS; suspect++)
        chief = seconds[suspect] > seconds[chief] ? suspect : chief;
    bool names_reason = chief == THE_CORES && reason_for_none;
    if (chief == OWN_BLAS)
        forwarded_print_bottleneck(&figures->forwarded, figures->of[SECONDS], text);
    else
        fprintf(text, "The bottleneck is %s, at %.0f%% of the time.\n%s%s%s\n", words[chief].name,
                100 * fmin(1, seconds[chief] / figures->of[SECONDS]), words[chief].advice,
                names_reason ? reason_for_none : "", names_reason ? "." : "");
}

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

static const char *const names[SUSPECTS] = {
    [PROGRAM] = "the program's own code between calls",
    [START] = "the engine's start",
    [ALLOCATING] = "allocation",
    [COPIES] = "copying that no arithmetic hides",
    [THE_GPU] = "the GPU's arithmetic",
    [THE_CORES] = "the cores' arithmetic",
    [WAITING] = "calls that leave the devices idle",
};

/* A program on the drop-in cannot submit early, keep a matrix or allocate through Yoke. */
static const struct advice {
    const char *through_header, *through_dropin;
} advice[SUSPECTS] = {
    [PROGRAM] = {"Submit work before it runs, and wait only when a result is needed.",
                 ADVICE_ON_OWN_CODE},
    [START] = {"That is paid once: do more in one process, or submit a small call early.",
               "That is paid once: do more in one process."},
    [ALLOCATING] =
        {"Reuse memory from yoke_malloc, since page-locking is slow. The GPU's memory is "
         "taken only on first use.",
         "The GPU's memory is taken on first use, and again after two idle seconds."},
    [COPIES] = {"Move less: yoke_keep for inputs, yoke_new for intermediates, and no wait within a "
                "chain.",
                "Each call moves all its operands. Fewer, larger calls would move less."},
    [THE_GPU] =
        {"That is where it should be. Fewer flops, larger matrices or lower precision would "
         "help.",
         NULL},
    [THE_CORES] =
        {"These calls do too little with their data to repay the bus. Matrices that stay "
         "on the GPU (yoke_keep, yoke_new) would help.",
         "These calls are small, or have steps that only the cores do. More cores would help."},
    [WAITING] = {"They are small, or wait for one another. Submit several before waiting.",
                 "They are small, or have steps that cannot overlap. Larger calls would help."},
};

static void print_advice(const struct figures *figures, enum suspect chief,
                         const char *reason_for_none, FILE *text)
{
    const struct profile *profile = figures->profile;
    const bool is_dropin = figures->forwarded.has_used_engine || profile->all.calls == 0;
    const double moved = profile->spent[UPLOAD].amount + profile->spent[DOWNLOAD].amount;
    if (chief == THE_CORES && reason_for_none)
        fprintf(text, "More cores would help, or a GPU. None is in use: %s.", reason_for_none);
    else if (chief == THE_CORES && 2 * profile->kept_from_gpu > profile->all.calls)
        fputs("The setting devices=cpu keeps the work off the GPU: remove it.", text);
    else
        fputs(is_dropin && advice[chief].through_dropin ? advice[chief].through_dropin
                                                        : advice[chief].through_header,
              text);
    if (chief == COPIES && !is_dropin && profile->spent[STAGING].amount > moved / 2)
        fputs(" The cores staged most of it, which memory from yoke_malloc can spare.", text);
    if (chief == WAITING && !is_dropin && profile->batches == 0)
        fputs(" Many of one kind can be one batch.", text);
    if (chief == WAITING && profile->with_tile_set > 0)
        fputs(" The setting tile may be too small: remove it.", text);
    fputc('\n', text);
}

void print_bottleneck(const struct figures *figures, const char *reason_for_none, FILE *text)
{
    double seconds[SUSPECTS];
    apportion(figures->of, seconds);
    enum suspect chief = PROGRAM;
    for (enum suspect suspect = PROGRAM; suspect < SUSPECTS; suspect++)
        chief = seconds[suspect] > seconds[chief] ? suspect : chief;
    if (chief == OWN_BLAS) {
        forwarded_print_bottleneck(&figures->forwarded, figures->of[SECONDS], text);
        return;
    }
    fprintf(text, "The bottleneck is %s, at %.0f%% of the time.\n", names[chief],
            100 * fmin(1, seconds[chief] / figures->of[SECONDS]));
    print_advice(figures, chief, reason_for_none, text);
}

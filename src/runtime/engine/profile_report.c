/* The profile, for people. */
#include "dropin_hook.h"
#include "engine.h"
#include "profile_figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double percent(double part, double whole)
{
    return 100 * fmax(0, fmin(1, ratio(part, whole)));
}

static int longest_first(const void *a, const void *b)
{
    const struct profile_row *first = a, *second = b;
    return (first->nanoseconds < second->nanoseconds) - (first->nanoseconds > second->nanoseconds);
}

static void print_rows(FILE *text, const char *title, struct profile_row *rows, int count)
{
    if (!*rows->name.text)
        return;
    qsort(rows, count, sizeof *rows, longest_first);
    fprintf(text, "\n%-30s%10s%10s%10s%10s\n", title, "calls", "seconds", "Gflop/s", "failed");
    for (const struct profile_row *row = rows; row < rows + count; row++)
        if (*row->name.text)
            fprintf(text, "  %-28s%10" PRId64 "%10.4f%10.1f%10" PRId64 "\n", row->name.text,
                    row->calls, 1e-9 * (double)row->nanoseconds,
                    ratio(row->flops, (double)row->nanoseconds), row->failed);
}

static double of_average_core(const struct profile *profile, enum cost cost)
{
    return 1e-9 * (double)profile->spent[cost].nanoseconds /
           (double)larger(1, resources.cpu_workers);
}

/* `feeding` is time that is neither arithmetic nor idle. */
static void print_device(FILE *text, const char *name, const struct figures *figures, double flops,
                         double seconds, double feeding)
{
    const struct profile *profile = figures->profile;
    double all = figures->of[SECONDS], idle = fmax(0, all - seconds - feeding);
    fprintf(text, "  %-28s%9.0f%%%10.4f%10.1f%10.4f%5.0f%%\n", name,
            percent(flops,
                    profile->spent[CORES_COMPUTING].amount + profile->spent[GPU_COMPUTING].amount),
            seconds, 1e-9 * ratio(flops, seconds), idle, percent(idle, all));
}

static void print_devices(FILE *text, const struct figures *figures)
{
    const double staging = of_average_core(figures->profile, STAGING);
    const double locking =
        of_average_core(figures->profile, LOCKING) + of_average_core(figures->profile, UNLOCKING);
    char cores[32];
    snprintf(cores, sizeof cores, "%d core%s", resources.cpu_workers,
             resources.cpu_workers == 1 ? "" : "s");
    fprintf(text, "\n%-30s%10s%10s%10s%10s\n", "Compute", "share", "seconds", "Gflop/s", "idle");
    print_device(text, cores, figures, figures->profile->spent[CORES_COMPUTING].amount,
                 figures->of[CPU_SECONDS], staging + locking);
    const unsigned computing = 1 << COMPUTING;
    FOR_EACH_GPU (gpu, ALL_GPUS)
        print_device(
            text, gpus.count > 1 ? gpu->label : "GPU", figures,
            figures->profile->each_gpu[gpu->index].flops,
            overlap_seconds(&figures->profile->each_gpu[gpu->index].busy, computing, computing), 0);
    if (staging + locking > 0)
        fprintf(text, "  " AVERAGE_CORE "\n", figures->of[CPU_SECONDS], staging, locking);
}

static void print_overheads(FILE *text, const struct figures *figures)
{
    static const struct {
        const char *name;
        enum figure seconds;
    } rows[] = {[STARTUP] = {"start-up", STARTUP_SECONDS},
                [ALLOCATION] = {"allocation", ALLOCATION_SECONDS},
                [STAGING] = {"staging", STAGING_SECONDS},
                [LOCKING] = {"locking", LOCKING_SECONDS},
                [UNLOCKING] = {"unlocking", UNLOCKING_SECONDS},
                [UPLOAD] = {"upload", UPLOAD_SECONDS},
                [DOWNLOAD] = {"download", DOWNLOAD_SECONDS}};
    const double *of = figures->of;
    fprintf(text, "\n%-30s%10s%10s%10s\n", "Besides", "GB", "seconds", "GB/s");
    for (int cost = 0; cost < COUNT_OF(rows); cost++) {
        double gigabytes = 1e-9 * figures->profile->spent[cost].amount;
        fprintf(text, "  %-28s%10.3f%10.4f%10.1f\n", rows[cost].name, gigabytes,
                of[rows[cost].seconds], ratio(gigabytes, of[rows[cost].seconds]));
    }
    if (of[COPY_SECONDS] > 0)
        fprintf(text, "  Copies took %.4f s, of which the GPU's arithmetic hid %.0f%%.\n",
                of[COPY_SECONDS], percent(of[HIDDEN_COPY_SECONDS], of[COPY_SECONDS]));
}

static void print_residues(FILE *text, const struct profile *profile)
{
    static const char *const reasons[RESIDUE_VERDICTS] = {
        [RESIDUES_NOT_PROVED] =
            "their accuracy could not be proved: the entries vary too widely, or many are zero",
        [RESIDUES_OUT_OF_RANGE] = "they were too near overflow or underflow",
        [RESIDUES_NOT_FINITE] = "they had NaN or infinity",
        [RESIDUES_WITHOUT_ROOM] = "memory was short"};
    const double *flops = profile->residue_flops;
    const double all =
        profile->spent[CORES_COMPUTING].amount + profile->spent[GPU_COMPUTING].amount;
    if (flops[RESIDUES_ACCEPTED] > 0)
        fprintf(text, "  The INT8 units did %.0f%% of the flops.\n",
                percent(flops[RESIDUES_ACCEPTED], all));
    for (int verdict = RESIDUES_ACCEPTED + 1; verdict < RESIDUE_VERDICTS; verdict++)
        if (flops[verdict] > 0)
            fprintf(text,
                    "  Blocks with %.0f%% of the flops were kept from the INT8 units, since %s.\n",
                    percent(flops[verdict], all), reasons[verdict]);
}

static void print_profile(FILE *text, const struct figures *figures)
{
    struct profile *profile = figures->profile;
    const double *of = figures->of;
    fprintf(text,
            "Yoke's profile: %.4f s from the first call to the last result, %.4f s of it in "
            "the engine\n",
            of[SECONDS], of[BUSY_SECONDS]);
    print_rows(text, "Operation", profile->operations, COUNT_OF(profile->operations));
    print_rows(text, "Region", profile->regions, COUNT_OF(profile->regions));
    bool started = engine_has_started();
    if (started) {
        print_devices(text, figures);
        print_residues(text, profile);
        print_overheads(text, figures);
    }
    for (int i = 0; i < DROPINS; i++)
        if (dropin_forwarded_calls(i))
            forwarded_print(dropin_forwarded_calls(i), text);
    if (profile->no_route > 0)
        fprintf(text, "\nCalls with no route: %" PRId64 ". The first was %s\n", profile->no_route,
                profile->first_no_route);
    fputc('\n', text);
    print_bottleneck(figures, started ? gpus_why_none() : NULL, text);
}

static bool has_calls(const struct figures *figures)
{
    return *figures->profile->operations[0].name.text || figures->of[FORWARDED_CALLS] > 0;
}

/* It frees the figures. NULL without memory, or with no call and no words for that. */
static char *report_of(struct figures figures, const char *if_no_calls)
{
    char *report = NULL;
    size_t length;
    const bool any = figures.profile && has_calls(&figures);
    FILE *text = any || (figures.profile && if_no_calls) ? open_memstream(&report, &length) : NULL;
    if (text && any)
        print_profile(text, &figures);
    else if (text && if_no_calls)
        fputs(if_no_calls, text);
    free(figures.profile);
    return text && fclose(text) == 0 ? report : NULL;
}

char *yoke_profile(void)
{
    return report_of(
        profile_figures(),
        "Yoke's profile is empty: no call was made while the setting profile was on.\n");
}

void profile_print_at_exit(void)
{
    char *report = profile_is_on() ? report_of(profile_figures(), NULL) : NULL;
    if (!report)
        return;
    dprintf(STDERR_FILENO, "\n%s", report);
    free(report);
    for (int i = 0; i < DROPINS; i++)
        if (dropin_forwarded_calls(i))
            dropin_forwarded_calls(i)->reported = true;
}

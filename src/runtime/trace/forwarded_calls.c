/* Counts forwarded calls by routine and reason, and puts that in words. */
#include "forwarded_calls.h"

#include "runtime/base/base.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const struct reason_words reason_words[REASONS] = {
    [TOO_SMALL] = {"too small to repay a trip to the GPU", "Larger calls would help."},
    [BELOW_MINIMUM] = {"below the minimum size that was set",
                       "Lower YOKE_MIN_SIZE and its kin, or unset them."},
    [NO_GPU] = {"no GPU is in use", "A GPU would help; yoke info says why there is none."},
    [CORES_ASKED_FOR] = {"YOKE_DEVICES is cpu", "Unset it, to use the GPU."},
    [OWN_IS_FASTER] = {"the program's BLAS is about as fast at this shape",
                       "Larger or squarer calls would help, or yoke.h, which can keep matrices on "
                       "the GPU."},
    [START_UNPAID] = {"the gain would not repay the engine's start",
                      "A longer run would help. YOKE_DEVICES=gpu starts the engine regardless."},
    [ENGINE_CLOSED] = {"the engine cannot start, or the process is forked or exiting",
                       "See yoke info, and start workers with exec rather than fork alone."},
    [ODD_ROUNDING] = {"the rounding mode is not to nearest",
                      "The engine has no other: restore it around these calls."},
    [ENGINE_REFUSED] = {"the engine refused it", "YOKE_VERBOSE=1 prints its message."},
    [NOT_TO_COMPUTE] = {"a bad argument or a short workspace",
                        "Ask LAPACK for the workspace's length, with lwork = -1."},
    [WIDTH_UNKNOWN] = {"the width of its BLAS's integers is unknown",
                       "Link the program with libyoke_blas or libyoke_blas64 in place of that."},
    [WAITS_FOR_USER] = {"a task of yoke_submit was running, or a yoke_after waiting",
                        "Submit it as an operation of its own, through yoke.h."},
    [NOT_TAKEN] = {"Yoke does not take it",
                   "No setting changes that. docs/dropin.md lists what Yoke takes."},
    [NOT_FINITE_INPUT] = {"its input holds NaN or infinity", "Find where those come from."},
    [MOSTLY_ON_CORES] = {"the engine would do most of it on the cores too",
                         "A GPU cannot help with this call."},
};

static struct forwarded_row *row_for(struct forwarded_calls *forwarded, const char *routine)
{
    struct forwarded_row *row = forwarded->rows;
    for (; row < forwarded->rows + FORWARDED_ROWS - 1; row++) {
        const char *there = row->routine;
        if (!there && atomic_compare_exchange_strong(&row->routine, &there, routine))
            break;
        if (strcmp(there, routine) == 0)
            break;
    }
    return row;
}

struct forwarded_start forwarded_begin(const struct forwarded_calls *forwarded, int64_t now)
{
    return (struct forwarded_start){now, forwarded->covered};
}

static int64_t raise_to(_Atomic int64_t *value, int64_t least)
{
    int64_t before = *value;
    while (before < least && !atomic_compare_exchange_weak(value, &before, least))
        continue;
    return before;
}

void forwarded_end(struct forwarded_calls *forwarded, const char *routine, enum reason reason,
                   struct forwarded_start start, int64_t now)
{
    struct forwarded_row *row = row_for(forwarded, routine);
    row->calls[reason]++;
    row->nanoseconds[reason] += now - start.time;
    if (!forwarded->first || start.time < forwarded->first)
        forwarded->first = start.time;
    /* A call covers the time since the latest other ended, and the gaps between shorter ones. */
    forwarded->covered += larger(0, now - larger(start.time, raise_to(&forwarded->last, now)));
    raise_to(&forwarded->covered, start.covered + now - start.time);
}

void forwarded_clear(struct forwarded_calls *forwarded)
{
    forwarded->first = forwarded->last = forwarded->covered = 0;
    forwarded->reported = forwarded->has_used_engine = false;
    for (struct forwarded_row *row = forwarded->rows;
         row < forwarded->rows + FORWARDED_ROWS && row->routine; row++)
        for (int reason = 0; reason < REASONS; reason++)
            row->calls[reason] = row->nanoseconds[reason] = 0;
}

void forwarded_add_up(const struct forwarded_calls *forwarded, struct forwarded_sum *sum)
{
    sum->seconds += 1e-9 * (double)forwarded->covered;
    sum->has_used_engine |= forwarded->has_used_engine;
    for (const struct forwarded_row *row = forwarded->rows; row < forwarded->rows + FORWARDED_ROWS;
         row++)
        for (int reason = 0; reason < REASONS; reason++) {
            if (row->calls[reason] == 0)
                continue;
            const double seconds = 1e-9 * (double)row->nanoseconds[reason];
            sum->calls += (double)row->calls[reason];
            sum->seconds_for[reason] += seconds;
            sum->has_batches |= strstr(row->routine, "_batch") != NULL;
            if (seconds >= sum->longest_for[reason].seconds)
                sum->longest_for[reason] = (struct longest){row->routine, seconds};
        }
}

void forwarded_print(const struct forwarded_calls *forwarded, FILE *text)
{
    if (!forwarded->first)
        return;
    fprintf(text, "\n%-24s%10s%10s  %s\n", "Forwarded", "calls", "seconds", "because");
    for (const struct forwarded_row *row = forwarded->rows; row < forwarded->rows + FORWARDED_ROWS;
         row++)
        for (int reason = 0; reason < REASONS; reason++)
            if (row->calls[reason] > 0)
                fprintf(text, "  %-22s%10" PRId64 "%10.4f  %s\n", row->routine, row->calls[reason],
                        1e-9 * (double)row->nanoseconds[reason], reason_words[reason].why);
}

void forwarded_print_bottleneck(const struct forwarded_sum *sum, double seconds, FILE *text)
{
    int chief = 0;
    for (int reason = 0; reason < REASONS; reason++)
        chief = sum->seconds_for[reason] > sum->seconds_for[chief] ? reason : chief;
    const char *routine =
        sum->longest_for[chief].routine ? sum->longest_for[chief].routine : "calls";
    fprintf(
        text,
        "The bottleneck is the program's own BLAS, at %.0f%% of the time, above all %s: %s.\n%s",
        100 * fmin(1, sum->seconds / seconds), routine, reason_words[chief].why,
        reason_words[chief].advice);
    if (chief == TOO_SMALL && strcmp(routine + 1, "gemm") == 0 && !sum->has_batches)
        fprintf(text, " So would many as one batch (cblas_%s_batch).", routine);
    fputc('\n', text);
}

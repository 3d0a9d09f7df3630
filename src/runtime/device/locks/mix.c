/* A lock costs the same however often its piece is copied, and staging costs by the byte. So the
 * pieces with the densest traffic are locked, until staging the rest takes no longer than that. */
#include "mix.h"

#include <math.h>

struct mix {
    const struct feed_rates *rates;
    bool locks_inputs;
};

static double traffic_of(const struct lock_region *region, const struct lock_piece *piece)
{
    double expected = region->open_leases > 0 ? region->expected_density * (double)piece->bytes : 0;
    return piece->copies > 0 ? fmax((double)piece->traffic, expected) : 0;
}

/* Its density, or 0 if a lock cannot pay. It is dithered, so that equal pieces are locked and
 * staged in turn, and both kinds of thread have work all the time. It is lowered if many other
 * copies come between its uploads: staging can then take them one by one, while the whole lock
 * would come before the first. */
static double worth_of(struct mix mix, const struct lock_region *region,
                       const struct lock_piece *piece)
{
    const double golden = 0.6180339887;
    double turns = golden * (double)(piece - region->pieces);
    double dither = 0.85 + 0.3 * (turns - (double)(int64_t)turns);
    bool is_spread = piece->last_upload - piece->needed_at > 4L * piece->copies;
    double density = traffic_of(region, piece) / (double)piece->bytes;
    /* Below this a lock takes more of a core's time than it saves. */
    double least = mix.rates->staging_on_a_core / mix.rates->locking_and_unlocking_on_a_core;
    bool is_left_out = piece->is_refused || !(region->is_written || mix.locks_inputs);
    return is_left_out || density < least ? 0 : density * dither * (is_spread ? 0.7 : 1);
}

/* Whether staging would still set the pace, with the pieces from that worth on locked. */
static bool staging_lags(struct mix mix, double threshold)
{
    const struct feed_rates *rates = mix.rates;
    double staged = 0, to_lock = 0, to_unlock = 0;
    const struct lock_region *region;
    LIST_FOREACH (region, &lock_regions, in_table)
        for (int64_t i = 0; i < region->piece_count; i++) {
            const struct lock_piece *piece = &region->pieces[i];
            if (piece->is_locked)
                to_unlock += (double)piece->bytes;
            else if (worth_of(mix, region, piece) >= threshold)
                to_lock += (double)piece->bytes;
            else
                staged += traffic_of(region, piece);
        }
    /* About half of the unlocking can wait until the last upload is done. */
    double locker = to_lock / rates->locking + (to_lock + to_unlock) / 2 / rates->unlocking;
    return staged / rates->staging > locker;
}

/* The pieces of at least this worth should be locked. */
static double threshold_for(struct mix mix)
{
    enum { BISECTIONS = 10 };
    double low = 1.0 / 64, high = 64;
    if (mix.rates->has_one_core)
        return low;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = sqrt(low * high);
        *(staging_lags(mix, middle) ? &high : &low) = middle;
    }
    return low;
}

static bool has_outputs(void)
{
    const struct lock_region *region;
    LIST_FOREACH (region, &lock_regions, in_table)
        if (region->is_written)
            return true;
    return false;
}

/* Unless the uploads wait, they outrun the locks. Then it pays to begin with the pieces that have
 * the most passes ahead, rather than with those that are needed first. On a shared core only
 * the locks for write-backs come in time. */
struct lock_piece *lock_mix_next(const struct feed_rates *rates, bool uploads_wait,
                                 struct lock_region **its_region)
{
    const struct mix mix = {rates, uploads_wait || !rates->is_crowded || !has_outputs()};
    const double threshold = threshold_for(mix);
    struct lock_piece *next = NULL;
    int64_t most_passes = 0;
    struct lock_region *region;
    LIST_FOREACH (region, &lock_regions, in_table)
        FOR_EACH_PIECE (piece, region) {
            if (piece->is_locked || worth_of(mix, region, piece) < threshold)
                continue;
            int64_t passes =
                uploads_wait ? 0
                             : (int64_t)(traffic_of(region, piece) / (double)piece->bytes + 0.2);
            if (!next || passes > most_passes ||
                (passes == most_passes && piece->needed_at < next->needed_at)) {
                next = piece;
                most_passes = passes;
                *its_region = region;
            }
        }
    return next;
}

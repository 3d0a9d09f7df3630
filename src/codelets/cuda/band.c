/* The eigensolver's second stage on the GPU. */
#include "table.h"

#include "codelets/cuda/kernels/launches.h"

const char *cuda_chase(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block counters =
        sequence_workspace(&s, YOKE_F32, COUNTERS_APART, call->with.rows + 1);
    const struct block kept[] = {sequence_in_one_piece(&s, call->d, false),
                                 sequence_in_one_piece(&s, call->e, false)};
    sequence_clear(&s, YOKE_ALL, true, counters);
    for (int i = 0; i < COUNT_OF(kept); i++)
        if (kept[i].data)
            sequence_clear(&s, YOKE_ALL, true, kept[i]);
    if (!s.error)
        s.error = launch_chase((struct chase){*(const struct band_matrix *)call->with.state,
                                              call->with.row,
                                              (int)call->with.rows,
                                              {kept[0].data, kept[0].ld},
                                              {kept[1].data, kept[1].ld},
                                              (int *)counters.data},
                               call->stream);
    s.has_put_back = !s.error; /* the band has changed */
    sequence_put_back(&s, kept[0], call->d);
    sequence_put_back(&s, kept[1], call->e);
    return sequence_end(&s);
}

const char *cuda_solve_merge(const struct kernel_call *call)
{
    return launch_solve_merge(*(const struct merge *)call->with.state, call->info, call->stream);
}

const char *cuda_form_merge(const struct kernel_call *call)
{
    return launch_form_merge(*(const struct merge_columns *)call->with.state, call->stream);
}

/* A run of steps follows the run before it, and the same run of the next group. So the last group
 * leads, and each of the others is a run behind the next. */
const char *cuda_sweeps(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block reflectors = call->a, x = call->c;
    const int64_t width = reflectors.rows, steps = x.rows / width - 1;
    struct sweeps all = {x.type,
                         (int)steps,
                         (int)(reflectors.cols / steps / width),
                         (int)x.cols,
                         reflectors.data,
                         .x = (double *)x.data,
                         .ld = x.ld * (REAL_ROWS_IN_BAND / width)};
    all.bundles = sequence_memory(&s, steps * all.groups * (REAL_ROWS_IN_BAND / BUNDLE_SIDE) *
                                          BUNDLE_SIZE * sizeof(double));
    if (!s.error)
        s.error = launch_form_bundles(all, call->stream);
    for (int lag = all.groups - 1; lag * STEPS_IN_RUN > -all.steps && !s.error; lag--) {
        struct wave wave = {.first_group = lag > 0 ? lag : 0, .first_run = lag > 0 ? 0 : -lag};
        for (int group = wave.first_group;
             group < all.groups && group + (group - lag) * STEPS_IN_RUN < all.steps; group++)
            wave.groups++;
        if (wave.groups > 0)
            s.error = launch_apply_bundles(all, wave, call->stream);
    }
    return sequence_end(&s);
}

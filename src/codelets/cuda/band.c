/* The eigensolver's second stage on the GPU. */
#include "table.h"

#include "codelets/cuda/kernels/launches.h"

const char *cuda_chase(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block counters =
        sequence_workspace(&s, YOKE_F32, COUNTERS_APART, call->with.rows + 1);
    const struct block reflectors = sequence_in_one_piece(&s, call->d, false);
    sequence_clear(&s, YOKE_ALL, true, counters);
    if (reflectors.data)
        sequence_clear(&s, YOKE_ALL, true, reflectors);
    if (!s.error)
        s.error = launch_chase((struct chase){*(const struct band_matrix *)call->with.state,
                                              call->with.row, (int)call->with.rows, reflectors.data,
                                              reflectors.ld, (int *)counters.data},
                               call->stream);
    s.has_put_back = !s.error; /* the band has changed */
    sequence_put_back(&s, reflectors, call->d);
    return sequence_end(&s);
}

const char *cuda_bisect(const struct kernel_call *call)
{
    struct sequence s = {.call = call};
    const struct block diagonals = sequence_copy_of(&s, call->a);
    const struct block values = sequence_in_one_piece(&s, call->c, false);
    if (!s.error)
        s.error = launch_bisection((struct bisection){values.type, (int)values.rows,
                                                      (const double *)diagonals.data, values.data},
                                   call->stream);
    sequence_put_back(&s, values, call->c);
    return sequence_end(&s);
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

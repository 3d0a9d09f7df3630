/* Bulge chasing. Reflecting a block fills the one below it. The sweep's next step
 * clears only the first column of that bulge, and leaves the rest to the sweeps that follow.
 *
 * A step touches only its own rows. So a sweep may take step t once the sweep before it has taken
 * step t + 1, and the cores follow each other down the band. */
#include "band.h"

#include "codelets/common/elements.h"
#include "codelets/common/sequence.h"
#include "codelets/spectral/simd/simd.h"
#include "runtime/sched/work_group.h"
#include "runtime/task/scratch.h"

#include <sched.h>
#include <string.h>

/* A core takes up to this many sweeps together, so that they find the band in its cache. */
enum { MOST_IN_BUNDLE = 8 };

/* The cores' vectors reach above the diagonal. */
static int64_t rows_above(const struct band *band)
{
    return band->is_hermitian ? BAND_UNIT : band->width;
}

struct band_matrix band_in(const struct band *band, struct block entries)
{
    const int64_t ld = 2 * band->width + rows_above(band);
    return (struct band_matrix){band->type,
                                band->order,
                                band->width,
                                (double *)entries.data + rows_above(band),
                                ld,
                                (band->order + band->width) * (ld + 1),
                                band->is_hermitian};
}

struct band *band_new(struct dag *dag, yoke_type type, int64_t order, int64_t width,
                      bool is_hermitian)
{
    struct band *band = scratch_memory(dag, sizeof *band);
    if (!band)
        return NULL;
    *band = (struct band){type, order, round_up(width, BAND_UNIT), .is_hermitian = is_hermitian};
    const int64_t plane = (order + band->width) * (2 * band->width + rows_above(band) + 1);
    const struct shape size = {plane * (is_complex(type) ? 2 : 1), 1};
    band->entries = scratch_matrix(dag, YOKE_F64, size, size);
    return band;
}

static const char *run_load(struct kernel_call *call)
{
    const struct band_matrix in_task = band_in(call->with.state, call->c), *band = &in_task;
    const struct block blocks = call->a;
    const int64_t width = blocks.rows / 2;
    for (int64_t j = 0; j < band->order; j++)
        for (int64_t i = j; i < smaller(band->order, j + width + 1); i++) {
            struct number x = load(band->type, blocks.data, i - j + j % width + j * blocks.ld);
            *band_entry(band, i, j) = x.re;
            if (is_complex(band->type))
                band_entry(band, i, j)[band->to_im] = i == j ? 0 : x.im;
        }
    return NULL;
}

void submit_load_band(struct dag *dag, struct band *band, struct view blocks)
{
    static const struct codelet codelet = {.name = "band", .run = run_load, .kind = ON_CORES};
    task_submit(dag, &codelet,
                &(struct arguments){.a = blocks, .c = band->entries, .with = {.state = band}}, 0,
                false);
}

struct chase {
    const struct band *band;
    struct band_matrix matrix;
    struct span sweeps;
    struct block left, right;
    int64_t in_bundle;
    struct progress {
        _Atomic int64_t steps; /* of a bundle's last sweep */
        char to_next_line[120];
    } * progress;
};

ELEMENT_FUNCTION void store_as(yoke_type type, char *to, int64_t width, const struct reflector *h,
                               double sign)
{
    const bool has_im = type == YOKE_CF32 || type == YOKE_CF64;
#pragma omp simd
    for (int64_t i = 0; i < width; i++)
        store(type, to, i, number_of(h->v.re[i], has_im ? sign * h->v.im[i] : 0));
    store(type, to, 0, number_of(h->tau_re, sign * h->tau_im));
}

/* `sign` is that of the imaginary parts. */
static void keep(struct block all, int64_t column, const struct reflector *h, double sign)
{
    if (all.data)
        WITH_CONSTANT_TYPE(all.type, store_as, block_part(all, 0, column, all.rows, 1).data,
                           all.rows, h, sign);
}

/* The core ahead may have lost its processor to another thread. */
static void wait_for(const struct progress *ahead, int64_t steps)
{
    enum { SPINS = 1000, YIELDS = 100 };
    for (int64_t tries = 0; ahead->steps < steps; tries++)
        if (tries < SPINS)
            spin_pause();
        else if (tries < SPINS + YIELDS)
            sched_yield();
        else
            nap(20);
}

/* Bundles are begun in order, so the one ahead always has a core. */
static void chase_bundle(void *context, int64_t bundle)
{
    const struct chase *chase = context;
    const struct band *band = chase->band;
    const struct band_matrix *matrix = &chase->matrix;
    chase_step *step =
        (band->is_hermitian ? simd->hermitian_step : simd->general_step)[is_complex(band->type)];
    const int64_t steps = steps_in_sweep(band, chase->sweeps.first), count = chase->in_bundle;
    struct reflector left[MOST_IN_BUNDLE], right[MOST_IN_BUNDLE];
    for (int64_t wave = 0; wave < steps + count - 1; wave++) {
        if (bundle > 0 && wave < steps)
            wait_for(&chase->progress[bundle - 1], smaller(wave + 2, steps));
        for (int64_t i = larger(0, wave - steps + 1); i < smaller(count, wave + 1); i++) {
            const int64_t index = bundle * count + i, sweep = chase->sweeps.first + index;
            const int64_t t = wave - i, row = sweep + 1 + t * band->width;
            if (row >= band->order)
                continue;
            step((struct square){band_entry(matrix, row, row), matrix->ld, matrix->to_im,
                                 (int)band->width},
                 t == 0, &left[i], &right[i]);
            const int64_t column = t * length_of(chase->sweeps) + index;
            keep(chase->left, column, band->is_hermitian ? &right[i] : &left[i], 1);
            keep(chase->right, column, &right[i], -1);
        }
        chase->progress[bundle].steps = wave - count + 2;
    }
}

static const char *run_chase(struct kernel_call *call)
{
    struct chase chase = {call->with.state,
                          band_in(call->with.state, call->c),
                          {call->with.row, call->with.row + call->with.rows},
                          call->d,
                          call->e,
                          .in_bundle = MOST_IN_BUNDLE};
    if (call->processor == GPU) {
        call->with.state = &chase.matrix;
        return kernels_of(call)->chase(call);
    }
    /* Each core stays a bundle and a step behind the next, and all should fit along the band. */
    const int64_t steps = steps_in_sweep(chase.band, chase.sweeps.first);
    while (chase.in_bundle > 1 && 2 * (chase.in_bundle + 1) * (call->cores - 1) > steps)
        chase.in_bundle /= 2;
    const int64_t bundles = length_of(chase.sweeps) / chase.in_bundle;
    struct sequence s = {.call = call};
    chase.progress = sequence_memory(&s, bundles * sizeof *chase.progress);
    if (chase.progress) {
        memset(chase.progress, 0, bundles * sizeof *chase.progress);
        work_group_run(call->op, steps > 4 ? call->cores : 1, bundles, chase_bundle, &chase);
    }
    return sequence_end(&s);
}

void submit_chase(struct dag *dag, struct band *band, struct span sweeps, struct view left,
                  struct view right)
{
    static const struct codelet codelets[] = {{"chase", run_chase, ON_CORES, .shares_work = true},
                                              {"chase", run_chase, HOST_DRIVEN, .workspace = 1,
                                               .shares_work = true, .needs = KERNEL(chase)}};
    const bool suits_gpu = real_rows_in(band->type, band->width) <= REAL_ROWS_IN_BAND;
    const double steps = (double)(steps_in_sweep(band, sweeps.first) * length_of(sweeps));
    const double each = (band->is_hermitian ? 6 : 8) * (double)(band->width * band->width);
    task_submit(dag, &codelets[suits_gpu],
                &(struct arguments){
                    .c = band->entries,
                    left,
                    right,
                    .with = {.row = sweeps.first, .rows = length_of(sweeps), .state = band}},
                flops_of(band->type, steps * each), false);
}

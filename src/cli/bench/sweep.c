/* yoke bench sweep: the drop-in against the BLAS behind it, at sizes from 4 up. The two take turns,
 * so that each also meets the cache and threads that the other leaves. */
#include "bench.h"
#include "cli/bench/runners/fortran_call.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALONE, BEHIND_DROPIN, SIDES };
enum {
    LEAST_ROUNDS = 11,
    MAX_ROUNDS = 1001,
    MAX_COPIES = 256,
    BATCH_BYTES = 24 << 10,
    THIN = 8,
    SLIM = 128
};

/* m, n and k are the size being swept, capped by these values unless they are 0. */
static const struct shape {
    const char *name;
    enum routine_id routine;
    int64_t m, n, k;
} shapes[] = {
    {"gemm", GEMM, 0, 0, 0},   {"k=8", GEMM, 0, 0, THIN},    {"k=128", GEMM, 0, 0, SLIM},
    {"n=8", GEMM, 0, THIN, 0}, {"n=128", GEMM, 0, SLIM, 0},  {"mn=8", GEMM, THIN, THIN, 0},
    {"syrk", SYRK, 0, 0, 0},   {"trsm", TRSM, 0, 0, 0},      {"n=128", TRSM, 0, SLIM, 0},
    {"potrf", POTRF, 0, 0, 0}, {"getrf", GETRF, 0, 0, 0},    {"n=128", GETRF, 0, SLIM, 0},
    {"geqrf", GEQRF, 0, 0, 0}, {"n=128", GEQRF, 0, SLIM, 0}, {"gels", GELS, 0, 0, 1},
    {"syev", HEEV, 0, 0, 0},   {"gesvd", GESVD, 0, 0, 0},
};
enum { SHAPES = sizeof shapes / sizeof *shapes };

/* A call of nanoseconds is timed over many copies of its matrices, since it may overwrite them. */
struct cell {
    struct job job;
    char *memory; /* the originals, then each copy */
    size_t bytes, offsets[MATRICES];
    int copies;
    double ratio, seconds, total[SIDES], residual; /* seconds of the call that is verified */
    bool by_engine;
};

static void point_at_copy(struct cell *cell, int copy)
{
    for (int i = 0; i < MATRICES; i++)
        cell->job.matrices[i].data = cell->memory + copy * cell->bytes + cell->offsets[i];
}

static bool allocate(struct cell *cell)
{
    const size_t line = 64;
    for (int i = 0; i < MATRICES; i++) {
        cell->offsets[i] = cell->bytes;
        cell->bytes += (matrix_size(&cell->job, i) + line - 1) / line * line;
    }
    cell->copies = (int)fmax(1, fmin(MAX_COPIES, BATCH_BYTES / (double)cell->bytes));
    cell->memory = aligned_alloc(line, (1 + cell->copies) * cell->bytes);
    if (cell->memory) {
        point_at_copy(cell, 0);
        job_fill(&cell->job, false, true);
    }
    return cell->memory;
}

static double time_batch(const struct cell *cell, const struct fortran_call *call)
{
    static struct pointers arguments[MAX_COPIES];
    for (int copy = 0; copy < cell->copies; copy++) {
        memcpy(cell->memory + (1 + copy) * cell->bytes, cell->memory, cell->bytes);
        arguments[copy] = call->arguments;
        for (const void **x = arguments[copy].to; x < (const void **)&arguments[copy + 1]; x++)
            if ((uintptr_t)*x - (uintptr_t)cell->memory < cell->bytes)
                *x = (const char *)*x + (1 + copy) * cell->bytes;
    }
    double start = seconds_now();
    for (int copy = 0; copy < cell->copies; copy++)
        fortran_call_with(call, &arguments[copy]);
    return seconds_now() - start;
}

static double engine_tasks(void)
{
    return yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks");
}

/* Threaded calls vary by more than the differences that matter, so rounds go on until the median is
 * known to a few percent: it lies within about a root of their number of places from the middle. */
static bool has_had_enough(double ratios[], int rounds, double seconds)
{
    const double precision = 1.06, far_apart = 1.5, most_seconds = 1.2;
    int middle = rounds / 2, doubt = (int)sqrt(rounds);
    double median = median_of(ratios, rounds);
    if (rounds == MAX_ROUNDS || seconds > most_seconds)
        return true;
    if (rounds < LEAST_ROUNDS)
        return rounds > 2 && median > far_apart;
    return ratios[middle + doubt] < precision * ratios[middle - doubt] ||
           ratios[middle - doubt] > far_apart;
}

/* In a round each side goes first once, unless the calls are too long for the order to matter. */
static double ratio_in_round(struct cell *cell, const struct fortran_call calls[SIDES])
{
    static const int order[] = {ALONE, BEHIND_DROPIN, BEHIND_DROPIN, ALONE};
    const double long_call = 0.5;
    double seconds[SIDES] = {0};
    for (int turn = 0; turn < (seconds[ALONE] > long_call ? 2 : 4); turn++)
        seconds[order[turn]] += time_batch(cell, &calls[order[turn]]);
    for (int side = 0; side < SIDES; side++)
        cell->total[side] += seconds[side];
    return seconds[ALONE] / seconds[BEHIND_DROPIN];
}

static void time_calls(struct cell *cell, const struct fortran_call calls[SIDES])
{
    double ratios[MAX_ROUNDS], start = seconds_now();
    int rounds = 0;
    do
        ratios[rounds++] = ratio_in_round(cell, calls);
    while (!has_had_enough(ratios, rounds, seconds_now() - start));
    cell->ratio = median_of(ratios, rounds);
    double tasks_before = engine_tasks();
    cell->seconds = time_batch(cell, &calls[BEHIND_DROPIN]) / cell->copies;
    cell->by_engine = engine_tasks() > tasks_before;
    point_at_copy(cell, cell->copies);
    cell->residual = job_residual(&cell->job);
}

static int64_t side_of(int64_t most, int64_t size)
{
    return most && most < size ? most : size;
}

static const char *measure(struct cell *cell, yoke_type type, const struct shape *shape,
                           int64_t size)
{
    *cell = (struct cell){.job = {shape->routine, type, side_of(shape->m, size),
                                  side_of(shape->n, size), side_of(shape->k, size)}};
    job_describe(&cell->job);
    if (!allocate(cell))
        return "not enough host memory";
    struct fortran_call calls[SIDES] = {0};
    const char *error = NULL;
    for (int side = 0; side < SIDES && !error; side++)
        error = fortran_call_prepare(&calls[side], side == ALONE ? open_openblas() : open_dropin(),
                                     &cell->job, cell->job.steps[0]);
    if (!error)
        time_calls(cell, calls);
    for (int side = 0; side < SIDES; side++) {
        const char *late_error = fortran_call_end(&calls[side]);
        error = error ? error : late_error;
    }
    free(cell->memory);
    return error || cell->residual < RESIDUAL_LIMIT ? error : "the drop-in's result is wrong";
}

static json_t *cell_as_json(const struct cell *cell)
{
    const struct job *job = &cell->job;
    return json_pack("{s:s, s:I, s:I, s:I, s:f, s:f, s:b, s:f}", "operation",
                     job_names[job->routine], "m", (json_int_t)job->m, "n", (json_int_t)job->n, "k",
                     (json_int_t)job->k, "yoke_speedup", cell->ratio, "seconds", cell->seconds,
                     "by_engine", cell->by_engine, "residual", cell->residual);
}

/* 4, 6, 8, 12, 16 and so on. */
static int64_t next_size(int64_t size)
{
    return size & (size - 1) ? size / 3 * 4 : size / 2 * 3;
}

int sweep(const struct options *options)
{
    FILE *table = options->json ? stderr : stdout;
    json_t *cells = json_array();
    double worst = INFINITY, total[SIDES] = {0};
    fprintf(table,
            "%s: the drop-in is x OpenBLAS alone; * where the engine answered; cores: %d\n%5s",
            type_names[options->job.type - YOKE_F32], core_count(), "size");
    for (int i = 0; i < SHAPES; i++)
        fprintf(table, "%6s ", shapes[i].name);
    for (int64_t size = 4; size <= options->job.n; size = next_size(size)) {
        fprintf(table, "\n%5" PRId64, size);
        for (int i = 0; i < SHAPES; i++) {
            struct cell cell;
            const char *error = measure(&cell, options->job.type, &shapes[i], size);
            if (error) {
                json_decref(cells);
                return complain("%s %" PRId64 ": %s", job_names[shapes[i].routine], size, error);
            }
            fprintf(table, "%6.*f%c", cell.ratio < 10 ? 2 : 1, cell.ratio,
                    cell.by_engine ? '*' : ' ');
            fflush(table);
            worst = fmin(worst, cell.ratio);
            for (int side = 0; side < SIDES; side++)
                total[side] += cell.total[side];
            json_array_append_new(cells, cell_as_json(&cell));
        }
    }
    fprintf(table,
            "\nworst %.2f; all calls, with start-up: %.2f s alone, %.2f s with the drop-in\n",
            worst, total[ALONE], total[BEHIND_DROPIN]);
    bool written = !options->json || write_json(json_incref(cells));
    json_decref(cells);
    return written ? EXIT_SUCCESS : complain("the results could not be written");
}

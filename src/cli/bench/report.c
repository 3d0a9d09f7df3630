/* The benchmark's results, as a table or as JSON. */
#include "bench.h"

#include <inttypes.h>
#include <jansson.h>

/* In Tflop/s, or in GB/s for an operation that only moves data. */
static double rate_of(const struct job *job, const struct result *result)
{
    return job->flops > 0 ? job->flops / result->seconds / 1e12
                          : (job_bytes(job, false) + job_bytes(job, true)) / result->seconds / 1e9;
}

static const char *unit_of(const struct job *job)
{
    return job->flops > 0 ? "TF/s" : "GB/s";
}

double kept_by_yoke(const struct results *results)
{
    return results->of[YOKE].seconds / results->beside.seconds;
}

double kept_by_loop(const struct results *results)
{
    return results->beside.sweep_rate / results->sweep_rate_alone;
}

static bool has_sides(const struct options *options, const struct results *results)
{
    return options->sides && results->of[CORES_ALONE].ran && results->of[GPU_ALONE].ran;
}

/* A run's rate over the sum of the two sides' rates alone. */
static double share_of_sides(const struct results *results, const struct result *result)
{
    return 1 / result->seconds /
           (1 / results->of[CORES_ALONE].seconds + 1 / results->of[GPU_ALONE].seconds);
}

static void print_sharing(const struct options *options, const struct results *results)
{
    const struct job *job = &options->job;
    const struct gemm_rates *rates = &results->gemm_rates;
    const struct result *later = &results->later, *beside = &results->beside;
    if (options->slow_gpu > 0)
        printf("gemm: %.3f TF/s on the cores, so the GPU is slowed from %.3f to %.3f\n",
               rates->cores / 1e12, rates->gpu / 1e12, rates->slowed / 1e12);
    if (later->ran)
        printf("best later call: %.5f s, %.3f %s, residual %.2g\n", later->seconds,
               rate_of(job, later), unit_of(job), later->residual);
    if (has_sides(options, results))
        printf("yoke has %.1f%% of the sum of the sides' rates\n",
               100 * share_of_sides(results, &results->of[YOKE]));
    if (has_sides(options, results) && later->ran)
        printf("its best later call has %.1f%%\n", 100 * share_of_sides(results, later));
    if (beside->ran)
        printf("beside the loop: %.5f s, %.3f %s, residual %.2g\n"
               "yoke keeps %.1f%% of its rate, and the loop %.1f%% of its %.0f sweeps a second\n",
               beside->seconds, rate_of(job, beside), unit_of(job), beside->residual,
               100 * kept_by_yoke(results), 100 * kept_by_loop(results), results->sweep_rate_alone);
}

static void print_row(const struct job *job, const struct results *results, enum contender who)
{
    const struct result *result = &results->of[who];
    if (!result->ran && !result->error)
        return;
    printf("%-18s", contender_names[who]);
    if (!result->ran) {
        printf("  not run: %s\n", result->error);
        return;
    }
    printf("%10.5f%10.3f%10.2f", result->seconds, rate_of(job, result),
           result->seconds / results->of[YOKE].seconds);
    const double *rates = results->copy_rates;
    if (who == COPY_LIMIT)
        printf("%10s  %.1f GB/s up, %.1f down, %.1f both ways", "", rates[COPY_UP] / 1e9,
               rates[COPY_DOWN] / 1e9, rates[COPY_BOTH] / 1e9);
    else
        printf("%10.2g", result->residual);
    if (result->tile)
        printf("  tile %d", result->tile);
    putchar('\n');
}

bool print_table(const struct options *options, const struct results *results)
{
    const struct job *job = &options->job;
    printf("%s %s%s, %s memory, %s-major:", job_names[job->routine],
           type_names[job->type - YOKE_F32], options->through_dropin ? " through the drop-in" : "",
           memory_names[options->memory], options->row_major ? "row" : "column");
    for (int i = 0; i < COLUMN; i++)
        if (job->matrices[i].rows)
            printf(" %" PRId64 "x%" PRId64, job->matrices[i].rows, job->matrices[i].cols);
    if (job->count)
        printf(", in %" PRId64 " items", job->count);
    if (job->smallest)
        printf(" of orders from %" PRId64 " up to that", job->smallest);
    printf("\n%-18s%10s%10s%10s%10s\n", "", "seconds", unit_of(job), "yoke is x", "residual");
    for (int who = 0; who < CONTENDERS; who++)
        print_row(job, results, who);
    printf("first call %.3f s (%s)", results->first_call,
           options->slow_gpu > 0            ? "after a tiny one"
           : options->memory == PAGE_LOCKED ? "yoke_malloc had started the engine"
                                            : "with start-up");
    if (!options->through_dropin)
        printf("; slowest submit %.0f us", 1e6 * results->slowest_submit);
    printf("\n%.0f%% of the flops on the GPU; %.2f GB up, %.2f GB down\n", 100 * results->gpu_share,
           results->uploaded / 1e9, results->downloaded / 1e9);
    const struct result *yoke = &results->of[YOKE];
    printf("cores: %d", core_count());
    if (yoke->cpu_seconds > 0)
        printf("; yoke took %.3f CPU seconds, which is %.2f busy cores", yoke->cpu_seconds,
               yoke->cpu_seconds / yoke->seconds);
    putchar('\n');
    print_sharing(options, results);
    if (options->repeats > 3 && options->slow_gpu == 0)
        printf("median %.5f s, slowest %.5f s\n", results->median, results->slowest);
    if (is_mixed(job))
        printf("factored in %s; iterations: %" PRId64 "%s\n",
               job->precision == YOKE_FACTOR_IN_TF32 ? "TF32" : "FP32", results->iterations,
               results->iterations < 0 ? ", so solved in FP64" : "");
    return !ferror(stdout);
}

static json_t *result_as_json(const struct job *job, const struct results *results,
                              const struct result *result)
{
    const double *rates = results->copy_rates;
    if (!result->ran)
        return json_pack("{s:s}", "error", result->error);
    json_t *object =
        json_pack("{s:f, s:f, s:f}", "seconds", result->seconds, "rate", rate_of(job, result),
                  "yoke_speedup", result->seconds / results->of[YOKE].seconds);
    json_object_update_new(object,
                           result == &results->of[COPY_LIMIT]
                               ? json_pack("{s:f, s:f, s:f}", "up_bytes_per_second", rates[COPY_UP],
                                           "down_bytes_per_second", rates[COPY_DOWN],
                                           "both_bytes_per_second", rates[COPY_BOTH])
                               : json_pack("{s:o?, s:b}", "residual", json_real(result->residual),
                                           "verified", result->residual < RESIDUAL_LIMIT));
    if (result->tile)
        json_object_set_new(object, "tile", json_integer(result->tile));
    return object;
}

static void add_sharing(json_t *all, const struct options *options, const struct results *results)
{
    const struct gemm_rates *rates = &results->gemm_rates;
    if (options->slow_gpu > 0)
        json_object_set_new(all, "gemm_flops_a_second",
                            json_pack("{s:f, s:f, s:f}", "cores", rates->cores, "gpu", rates->gpu,
                                      "slowed", rates->slowed));
    if (results->later.ran)
        json_object_set_new(all, "later", result_as_json(&options->job, results, &results->later));
    if (has_sides(options, results))
        json_object_set_new(all, "share_of_sides",
                            json_real(share_of_sides(results, &results->of[YOKE])));
    if (results->beside.ran)
        json_object_update_new(
            all, json_pack("{s:o, s:f, s:f}", "beside_loop",
                           result_as_json(&options->job, results, &results->beside), "kept_by_yoke",
                           kept_by_yoke(results), "kept_by_loop", kept_by_loop(results)));
}

bool write_json(json_t *value)
{
    bool written = json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(value);
    return written && putchar('\n') != EOF;
}

bool print_json(const struct options *options, const struct results *results)
{
    const struct job *job = &options->job;
    json_t *contenders = json_object();
    for (int who = 0; who < CONTENDERS; who++)
        if (results->of[who].ran || results->of[who].error)
            json_object_set_new(contenders, contender_names[who],
                                result_as_json(job, results, &results->of[who]));
    json_t *all = json_pack(
        "{s:s, s:s, s:s, s:s, s:I, s:I, s:I, s:s, s:f, s:f, s:f, s:f, s:f, s:o}", "operation",
        job_names[job->routine], "type", type_names[job->type - YOKE_F32], "memory",
        memory_names[options->memory], "layout", options->row_major ? "row" : "col", "m",
        (json_int_t)job->m, "n", (json_int_t)job->n, "k", (json_int_t)job->k, "rate_unit",
        unit_of(job), "first_call_seconds", results->first_call, "slowest_submit_seconds",
        results->slowest_submit, "gpu_share", results->gpu_share, "uploaded_bytes",
        results->uploaded, "downloaded_bytes", results->downloaded, "results", contenders);
    json_object_set_new(all, "cores", json_integer(core_count()));
    if (results->of[YOKE].cpu_seconds > 0)
        json_object_set_new(all, "cpu_seconds", json_real(results->of[YOKE].cpu_seconds));
    add_sharing(all, options, results);
    if (job->count)
        json_object_set_new(all, "count", json_integer(job->count));
    if (job->smallest)
        json_object_set_new(all, "smallest", json_integer(job->smallest));
    if (is_mixed(job))
        json_object_set_new(all, "iterations", json_integer(results->iterations));
    return write_json(all);
}

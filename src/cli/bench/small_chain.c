/* yoke bench small-chain: how many dependent products a second Yoke takes, and in how much memory.
 */
#include "iterations.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { LENGTH = 100000, LONGER = 4 };

struct chain {
    int64_t n;
    double *shift, *x, *y;
};

/* The row that comes round changes its sign. */
void make_shift(int64_t n, double *shift)
{
    for (int64_t i = 0; i < n; i++)
        shift[(i + 1) % n + i * n] = i + 1 < n ? 1 : -1;
}

void make_countable(int64_t n, double *x)
{
    for (int64_t i = 0; i < n * n; i++)
        x[i] = (double)i;
}

bool is_shifted(int64_t n, const double *x, int64_t times)
{
    for (int64_t i = 0; i < n * n; i++) {
        int64_t row = i % n, moved = (row + times) % n, turns = (row + times) / n;
        if (x[i - row + moved] != (double)(turns % 2 ? -i : i))
            return false;
    }
    return true;
}

static const char *run_chain(struct chain c, int64_t length, bool waits, double *rate)
{
    make_countable(c.n, c.x);
    yoke_matrix *shift = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, c.n, c.n, c.shift, c.n);
    yoke_matrix *x[] = {yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, c.n, c.n, c.x, c.n),
                        yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, c.n, c.n, c.y, c.n)};
    const char *error = NULL;
    double began = seconds_now();
    for (int64_t i = 0; i < length && !error; i++) {
        yoke_future *product =
            yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, shift, x[i % 2], 0, x[1 - i % 2]);
        if (waits || i == length - 1)
            error = await(product);
        else
            yoke_release(product);
    }
    *rate = (double)length / (seconds_now() - began);
    yoke_unwrap(shift), yoke_unwrap(x[0]), yoke_unwrap(x[1]);
    return error || is_shifted(c.n, length % 2 ? c.y : c.x, length) ? error
                                                                    : "the chain's result is wrong";
}

static double peak_mebibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static int compare(const struct options *options, struct chain chain)
{
    const int64_t length = options->job.k ? options->job.k : LENGTH;
    double best = 0, rate, one_by_one;
    const char *error = run_chain(chain, 2, true, &rate);
    double before = peak_mebibytes();
    error = error ? error : run_chain(chain, length / 10 + 1, true, &one_by_one);
    for (int i = 0; i < options->repeats && !error; i++) {
        error = run_chain(chain, length, false, &rate);
        best = rate > best ? rate : best;
    }
    double memory = peak_mebibytes() - before;
    error = error ? error : run_chain(chain, LONGER * length, false, &rate);
    if (error)
        return complain("%s", error);
    double for_longer = peak_mebibytes() - before;
    if (!options->json)
        return printf("%d dependent products of order %d, verified; cores: %d\n"
                      "  yoke        %9.0f a second, %.2f x one-by-one\n"
                      "  one-by-one  %9.0f a second\n"
                      "  memory      %9.0f MiB more at most, and %.0f for %d times as many\n",
                      (int)length, (int)chain.n, core_count(), best, best / one_by_one, one_by_one,
                      memory, for_longer, LONGER) < 0;
    json_t *all = json_pack("{s:i, s:f, s:f, s:f, s:f}", "cores", core_count(),
                            "operations_a_second", best, "one_by_one", one_by_one, "mebibytes",
                            memory, "mebibytes_for_longer", for_longer);
    return write_json(all) ? EXIT_SUCCESS : complain("the results could not be written");
}

int small_chain(const struct options *options)
{
    int64_t n = options->job.n;
    double *memory = calloc(3 * n * n, sizeof *memory);
    if (!memory)
        return complain("there is not enough memory");
    make_shift(n, memory);
    int status = compare(options, (struct chain){n, memory, memory + n * n, memory + 2 * n * n});
    free(memory);
    return status;
}

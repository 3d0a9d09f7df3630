/* Placing matrices, comparing results and enumerating variants. */
#include "support.h"

#include "api/call.h"
#include "device_support.h"
#include "runtime/cost/rates.h"

#include <float.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

char case_name[256], last_difference[256];

static int64_t index_of(struct placed p, int64_t i, int64_t j)
{
    i += FRAME;
    j += FRAME;
    return p.layout == YOKE_COL_MAJOR ? i + j * p.ld : i * p.ld + j;
}

static void put(struct placed p, int64_t i, int64_t j, double complex value)
{
    int64_t parts = is_complex(p.type) ? 2 : 1, at = parts * index_of(p, i, j);
    for (int64_t part = 0; part < parts; part++)
        if (is_single(p.type))
            ((float *)p.memory)[at + part] = (float)(part ? cimag(value) : creal(value));
        else
            ((double *)p.memory)[at + part] = part ? cimag(value) : creal(value);
}

static double complex get(struct placed p, int64_t i, int64_t j)
{
    int64_t at = index_of(p, i, j);
    return p.type == YOKE_F32    ? ((float *)p.memory)[at]
           : p.type == YOKE_F64  ? ((double *)p.memory)[at]
           : p.type == YOKE_CF32 ? ((float complex *)p.memory)[at]
                                 : ((double complex *)p.memory)[at];
}

void *first_of(struct placed placed)
{
    return (char *)placed.memory + index_of(placed, 0, 0) * element_bytes(placed.type);
}

void overwrite(struct placed placed, struct plain values)
{
    FOR_EACH (values, i, j)
        put(placed, i, j, AT(values, i, j));
}

struct plain contents(struct placed p)
{
    struct plain values = constant(p.rows, p.cols, 0);
    for (int64_t j = -FRAME; j < p.cols + FRAME; j++)
        for (int64_t i = -FRAME; i < p.rows + FRAME; i++)
            if (i >= 0 && j >= 0 && i < p.rows && j < p.cols)
                AT(values, i, j) = get(p, i, j);
            else if (!isnan(creal(get(p, i, j))))
                ck_abort_msg("%s: (%ld, %ld) was written, outside the matrix", case_name, i, j);
    return values;
}

static struct placed place_with_margin(yoke_type type, yoke_layout layout, struct plain values,
                                       int64_t margin)
{
    int64_t rows = values.rows + 2L * FRAME, cols = values.cols + 2L * FRAME;
    struct placed p = {.type = type,
                       .layout = layout,
                       .rows = values.rows,
                       .cols = values.cols,
                       .ld = layout == YOKE_COL_MAJOR ? rows : cols,
                       .memory = lasting_for_matrix(rows * cols * element_bytes(type))};
    memset(p.memory, 0xff, rows * cols * element_bytes(type)); /* a NaN in every type */
    overwrite(p, values);
    char *corner = (char *)p.memory + index_of(p, -margin, -margin) * element_bytes(type);
    p.matrix = yoke_wrap(type, layout, p.rows + 2 * margin, p.cols + 2 * margin, corner, p.ld);
    if (margin) {
        p.parent = p.matrix;
        p.matrix = yoke_view(p.parent, margin, margin, p.rows, p.cols);
    }
    return p;
}

struct placed place(yoke_type type, yoke_layout layout, struct plain values)
{
    return place_with_margin(type, layout, values, 0);
}

struct placed place_as_view(yoke_type type, yoke_layout layout, struct plain values)
{
    return place_with_margin(type, layout, values, 1 + random_below(FRAME));
}

struct placed place_f64(struct plain values)
{
    return place(YOKE_F64, YOKE_COL_MAJOR, values);
}

void give_back(struct placed placed)
{
    ck_assert_int_eq(yoke_unwrap(placed.matrix), YOKE_OK);
    ck_assert_int_eq(yoke_unwrap(placed.parent), YOKE_OK);
}

bool difference(yoke_type type, struct plain found, struct plain expected, double roundings)
{
    double tolerance = roundings * (is_single(type) ? FLT_EPSILON : DBL_EPSILON);
    FOR_EACH (expected, i, j) {
        double complex x = AT(found, i, j), y = AT(expected, i, j);
        if (isnan(creal(y)) ? isnan(creal(x)) : x == y || cabs(x - y) <= tolerance)
            continue;
        snprintf(last_difference, sizeof last_difference,
                 "(%ld, %ld) of %ld x %ld is %.17g%+.17gi, not %.17g%+.17gi", i, j, found.rows,
                 found.cols, creal(x), cimag(x), creal(y), cimag(y));
        return true;
    }
    return false;
}

bool ends_as(yoke_future *future, yoke_status status, const char *words)
{
    bool as_expected = yoke_wait(future) == status && strstr(yoke_message(future), words);
    snprintf(last_difference, sizeof last_difference, "wanted %d with \"%.60s\", got %d: %.160s",
             status, words, yoke_wait(future), yoke_message(future));
    yoke_release(future);
    return as_expected;
}

static int64_t cap_over_tile_elements;

void set_tile(int64_t order)
{
    char text[32];
    snprintf(text, sizeof text, "%ld",
             cap_over_tile_elements * gpu_leading_dimension(order) * order);
    if (cap_over_tile_elements)
        ck_assert_int_eq(yoke_set("device_memory", order ? text : "auto"), YOKE_OK);
    snprintf(text, sizeof text, "%ld", order);
    ck_assert_int_eq(yoke_set("tile", order ? text : "auto"), YOKE_OK);
}

bool next_variant(struct variant *v)
{
    static const int64_t small_tiles[] = {2, 3, 4, 5, 7, 8, 0};
    forget_memory();
    forget_matrices();
    if (v->combinations && ++v->number == v->combinations)
        return false;
    v->rest = v->number;
    v->combinations = 1;
    /* Some rounds have tiles large enough to be staged, and for the kernels to block. */
    bool large = v->number == 0 || random_below(24) == 0;
    v->tile = large ? 190 : small_tiles[random_below(COUNT_OF(small_tiles))];
    v->scale = large ? 200 : 4 * larger(v->tile, 3);
    set_tile(v->tile);
    snprintf(case_name, sizeof case_name, "variant %ld, tile %ld", v->number, v->tile);
    return true;
}

int choose(struct variant *v, int choices)
{
    int choice = (int)(v->rest % choices);
    v->rest /= choices;
    v->combinations *= choices;
    return choice;
}

yoke_uplo choose_uplo(struct variant *v)
{
    return YOKE_UPPER + choose(v, 2);
}

yoke_trans choose_trans(struct variant *v)
{
    return YOKE_NO_TRANS + choose(v, 3);
}

int64_t some_size(const struct variant *v)
{
    return v->scale >= 200 ? v->scale + random_below(30) : 1 + random_below(v->scale);
}

double complex some_scalar(yoke_type type)
{
    int64_t kind = random_below(8);
    return kind == 0 ? 1 : kind == 1 ? -1 : 0.75 + AT(random_plain(type, 1, 1), 0, 0) / 2;
}

struct placed place_variant(struct variant *v, yoke_type type, struct plain values)
{
    yoke_layout layout = YOKE_ROW_MAJOR + choose(v, 2);
    return random_below(3) ? place(type, layout, values) : place_as_view(type, layout, values);
}

static atomic_bool holding;

static void wait_until_let_go(struct dag *dag, const struct arguments *unused)
{
    (void)dag, (void)unused;
    while (holding)
        nap(200);
}

yoke_future *hold_back(yoke_matrix *matrix)
{
    holding = true;
    struct request call = call_begin(LACPY); /* which every back end can serve */
    call.function = "hold_back";
    call_matrix(&call, 1, "matrix", matrix, READS | WRITES);
    call.algorithm = wait_until_let_go;
    call.flops = 2e12; /* enough for a planning thread of its own */
    return call_submit(&call);
}

void let_go(void)
{
    holding = false;
}

static atomic_bool may_return;

void return_when_told(yoke_task *task, void *unused)
{
    (void)task, (void)unused;
    while (!may_return)
        nap(1000);
}

void tell_to_return(void)
{
    may_return = true;
}

yoke_future *multiply(yoke_matrix *a, yoke_matrix *b, yoke_matrix *c)
{
    return yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, a, b, 0, c);
}

void cap_the_gpus(int64_t tiles, yoke_type type)
{
    favour_the_gpus();
    cap_over_tile_elements = tiles * element_bytes(type);
}

int64_t resident_pages(char *memory, int64_t pages)
{
    unsigned char *resident = lasting(pages);
    int64_t count = 0;
    ck_assert_int_eq(mincore(memory, pages * getpagesize(), resident), 0);
    for (int64_t i = 0; i < pages; i++)
        count += resident[i] & 1;
    return count;
}

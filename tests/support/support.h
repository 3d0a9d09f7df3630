/* What the tests share: matrices placed in memory, variants, and holding an operation back. */
#ifndef YOKE_TESTS_SUPPORT_H
#define YOKE_TESTS_SUPPORT_H

#include "cost_support.h"
#include "plain.h"

#include <check.h>
#include <string.h>

/* Each test runs in a process of its own. `runs` gives it _i from 0 up. */
struct test {
    const TTest *const *test;
    int runs;
    int gpus_needed;
};

/* Every suite runs in the default mode. It names the others that it runs in: see main.c. */
enum modes {
    DEFAULT_MODE = 0, /* alone: the suite starts the engine or sets the devices itself */
    BOTH_MODE = 1,
    IN_PLACE_MODE = 2,
    CAPPED_MODE = 4,
    EVERY_MODE = BOTH_MODE | IN_PLACE_MODE | CAPPED_MODE, /* the numerical suites */
    ONLY_BY_NAME = 8, /* its tests on a GPU are skipped unless CK_RUN_SUITE names it */
};

struct suite {
    const char *name;
    enum modes modes;
    const struct test *tests;
    struct suite *next;
};

void register_suite(struct suite *suite);

/* Ends each test file. Linking the file is all that the program needs to run it. */
#define SUITE(name, modes, ...)                                                                    \
    static struct suite this_suite;                                                                \
    __attribute__((constructor)) static void register_this_suite(void)                             \
    {                                                                                              \
        register_suite(&this_suite);                                                               \
    }                                                                                              \
    static struct suite this_suite = {#name, modes, (const struct test[]){__VA_ARGS__, {0}}, NULL}

#define WITH_GPUS(test, runs, gpus)                                                                \
    {                                                                                              \
        &(test), runs, gpus                                                                        \
    }
#define TIMES(test, runs) WITH_GPUS(test, runs, 0)
#define ONCE(test) TIMES(test, 1)
#define EACH_TYPE(test) TIMES(test, 4)
#define TIMES_ON_A_GPU(test, runs) WITH_GPUS(test, runs, 1)
#define ON_A_GPU(test) TIMES_ON_A_GPU(test, 1)
/* For a test that steers cuda_stand_in/control.h, and may set the number of devices itself; and for
 * one that needs the speed or the arithmetic of a real card. */
enum { NEEDS_THE_STAND_IN = -1, NEEDS_A_REAL_GPU = -2, NEEDS_DEVICE_MEMORY = -3 };
#define ON_THE_STAND_IN(test, runs) WITH_GPUS(test, runs, NEEDS_THE_STAND_IN)
#define ON_A_REAL_GPU(test) WITH_GPUS(test, 1, NEEDS_A_REAL_GPU)
/* For one that needs CUDA, in a suite that also runs on OpenCL. */
#define WITH_DEVICE_MEMORY(test, runs) WITH_GPUS(test, runs, NEEDS_DEVICE_MEMORY)
#define TYPE ((yoke_type)(YOKE_F32 + _i))

enum { FRAME = 3 };

/* A matrix in memory, inside a frame of NaN that nothing may read or write. */
struct placed {
    yoke_matrix *matrix, *parent; /* with a parent, the matrix is a view of it */
    yoke_type type;
    yoke_layout layout;
    int64_t rows, cols, ld;
    void *memory;
};

struct placed place(yoke_type type, yoke_layout layout, struct plain values);
struct placed place_as_view(yoke_type type, yoke_layout layout, struct plain values);
struct placed place_f64(struct plain values);

void *first_of(struct placed placed);

/* Both go straight to the memory. */
struct plain contents(struct placed placed);
void overwrite(struct placed placed, struct plain values);

/* Unwraps it, and checks that it bears no mark. */
void give_back(struct placed placed);

/* Entries may differ by `roundings` times the type's epsilon. NaN must meet NaN. */
#define assert_close(type, found, expected, roundings)                                             \
    ck_assert_msg(!difference(type, found, expected, roundings), "%s: %s", case_name,              \
                  last_difference)
#define assert_holds(placed, expected, roundings)                                                  \
    assert_close((placed).type, contents(placed), expected, roundings)
bool difference(yoke_type type, struct plain found, struct plain expected, double roundings);
extern char case_name[256], last_difference[256];

/* Both wait for the future and release it. */
#define assert_succeeds(future) assert_ends(future, YOKE_OK, "")
#define assert_ends(future, status, words)                                                         \
    ck_assert_msg(ends_as(future, status, words), "%s: %s", case_name, last_difference)
bool ends_as(yoke_future *future, yoke_status status, const char *words);

/* Walks through every combination of the choices that a loop's body makes:
 *     for (struct variant v = {0}; next_variant(&v);) { int side = choose(&v, 2); ... }
 * Each round also gets a tile size and a scale for its sizes, and frees the last one's memory. */
struct variant {
    int64_t number, rest, combinations;
    int64_t tile, scale;
};

bool next_variant(struct variant *variant);
int choose(struct variant *variant, int choices);
yoke_uplo choose_uplo(struct variant *variant);
yoke_trans choose_trans(struct variant *variant);
int64_t some_size(const struct variant *variant);
double complex some_scalar(yoke_type type);

/* In a chosen layout, and now and then as a view that straddles the tiles. */
struct placed place_variant(struct variant *variant, yoke_type type, struct plain values);

void set_tile(int64_t order);

/* An operation that writes nothing to `matrix`, but keeps later ones waiting until let_go. */
yoke_future *hold_back(yoke_matrix *matrix);
void let_go(void);

/* A task for the cores that runs until tell_to_return. */
void return_when_told(yoke_task *task, void *unused);
void tell_to_return(void);

/* C = A B */
yoke_future *multiply(yoke_matrix *a, yoke_matrix *b, yoke_matrix *c);

/* Favours the GPUs, and from now on caps them at that many tiles of the type whenever set_tile
 * gives those an order. */
void cap_the_gpus(int64_t tiles, yoke_type type);

/* How many of the pages from `memory` on are in RAM. */
int64_t resident_pages(char *memory, int64_t pages);

#endif

/* No kernel writes what the reference would not, even with its own value: another thread may be
 * using it. That is the other triangle, a unit diagonal, the padding and the inputs. */
#include "../support/device_support.h"
#include "../support/residuals.h"

#include "runtime/matrix/view.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum routine {
    SYRK,
    HERK,
    SYR2K,
    HER2K,
    POTRF,
    POTRI,
    TRTRI,
    LACPY,
    LASET,
    EIGENVALUES,
    UNIT_TRTRI,
    GEMM, /* from here on, all of the output is written */
    HEMM,
    TRMM,
    TRSM,
    POTRS,
    GEQRF,
    UNMQR,
    GETRF,
    ROUTINES
};

/* It reads a and writes c, both square. */
static yoke_future *run(enum routine routine, yoke_uplo uplo, yoke_type type, int64_t n,
                        yoke_matrix *a, yoke_matrix *c)
{
    const yoke_trans trans = random_below(2) ? YOKE_NO_TRANS : YOKE_CONJ_TRANS;
    const yoke_side side = random_below(2) ? YOKE_LEFT : YOKE_RIGHT;
    const yoke_diag diag = random_below(2) ? YOKE_UNIT : YOKE_NON_UNIT;
    switch (routine) {
    case SYRK:
        return yoke_syrk(uplo, YOKE_TRANS, 1, a, 0.5, c);
    case HERK:
        return yoke_herk(uplo, trans, 1, a, 1, c);
    case SYR2K:
        return yoke_syr2k(uplo, YOKE_NO_TRANS, 1, a, a, 1, c);
    case HER2K:
        return yoke_her2k(uplo, trans, 1, a, a, 0.5, c);
    case POTRF:
        return yoke_potrf(uplo, c);
    case POTRI:
        return yoke_potri(uplo, c);
    case TRTRI:
    case UNIT_TRTRI:
        return yoke_trtri(uplo, routine == TRTRI ? YOKE_NON_UNIT : YOKE_UNIT, c);
    case LACPY:
        return yoke_lacpy(uplo, a, c);
    case LASET:
        return yoke_laset(uplo, 1, 2, c);
    case EIGENVALUES:
        return yoke_heev(YOKE_NO_VECTORS, uplo, c, yoke_new(real_type(type), n, 1));
    case GEMM:
        return yoke_gemm(trans, YOKE_NO_TRANS, 1, a, a, 1, c);
    case HEMM:
        return yoke_hemm(side, uplo, 1, a, a, 1, c);
    case TRMM:
    case TRSM:
        return (routine == TRMM ? yoke_trmm : yoke_trsm)(side, uplo, trans, diag, 2, a, c);
    case POTRS:
        return yoke_potrs(uplo, a, c);
    case GEQRF:
        return yoke_geqrf(c, yoke_new(type, n, 1));
    case UNMQR:
        return yoke_unmqr(side, trans, a, yoke_view(a, 0, 0, n, 1), c);
    default:
        return yoke_getrf(c, yoke_new(YOKE_I32, n, 1));
    }
}

/* The elements that a routine may write, in run j of its output's memory. */
static struct span written_by(enum routine routine, bool to_the_end, int64_t n, int64_t j)
{
    const int64_t unit = routine == UNIT_TRTRI;
    return routine >= GEMM ? (struct span){0, n}
           : to_the_end    ? (struct span){j + unit, n}
                           : (struct span){0, j + 1 - unit};
}

/* Diagonally dominant, and large enough that eigenvalues are scaled. */
static struct placed place_dominant(struct placed p)
{
    overwrite(p, with_diagonal(random_plain(p.type, p.rows, p.cols), 4096));
    p.matrix = yoke_wrap(p.type, p.layout, p.rows, p.cols, first_of(p), p.ld);
    return p;
}

/* Each run has a boundary between pages at element `edge + j * slope`. The pages on one side of it
 * are read-only. */
static struct placed place_on_edges(struct placed p, char *pages, int64_t edge, int64_t slope,
                                    bool writes_after)
{
    const int64_t page = sysconf(_SC_PAGESIZE), size = element_bytes(p.type);
    p.ld = 2 * page / size - slope;
    p.memory = pages + page - (edge + FRAME * (p.ld + 1)) * size;
    p = place_dominant(p);
    for (int64_t j = 0; j < p.rows; j++)
        ck_assert_int_eq(mprotect(pages + (2 * j + !writes_after) * page, page, PROT_READ), 0);
    return p;
}

START_TEST(read_only_pages_are_left_alone)
{
    for (struct variant v = {0}; next_variant(&v);) {
        const enum routine routine = choose(&v, ROUTINES);
        const yoke_uplo uplo = choose_uplo(&v);
        const yoke_layout layout = YOKE_ROW_MAJOR + choose(&v, 2);
        const bool to_the_end = (uplo == YOKE_LOWER) == (layout == YOKE_COL_MAJOR);
        const int64_t n = some_size(&v), bytes = 2 * n * sysconf(_SC_PAGESIZE);
        char *pages =
            mmap(NULL, 2 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        ck_assert(pages != MAP_FAILED);
        const struct placed square = {.type = TYPE, .layout = layout, .rows = n, .cols = n};
        const struct span first = written_by(routine, to_the_end, n, 0);
        struct placed A = place_on_edges(square, pages, 0, 0, true);
        struct placed C =
            place_on_edges(square, pages + bytes, to_the_end ? first.first : first.end,
                           routine < GEMM, to_the_end);
        ck_assert_int_eq(mprotect(pages, bytes, PROT_READ), 0);
        assert_succeeds(run(routine, uplo, TYPE, n, A.matrix, C.matrix));
        give_back(A), give_back(C);
        munmap(pages, 2 * bytes);
    }
}
END_TEST

/* Counts in a word of each element that is near an edge of what may be written. */
struct neighbour {
    volatile uint32_t **words;
    int64_t count;
    atomic_bool stop;
    atomic_uint rounds;
    bool overwritten;
};

static void *count_up(void *argument)
{
    struct neighbour *it = argument;
    for (; !it->stop; it->rounds++)
        for (int64_t i = 0; i < it->count; i++) {
            it->overwritten |= it->rounds > 0 && *it->words[i] != it->rounds - 1;
            *it->words[i] = it->rounds;
        }
    return NULL;
}

static bool disturbs_a_neighbour(enum routine routine, yoke_uplo uplo, struct placed A,
                                 struct placed C)
{
    const bool to_the_end = (uplo == YOKE_LOWER) == (C.layout == YOKE_COL_MAJOR);
    struct neighbour it = {.words = lasting(2 * C.rows * sizeof *it.words)};
    for (int64_t j = 0; j < C.rows; j += 1 + random_below(1 + C.rows / 50)) {
        struct span span = written_by(routine, to_the_end, C.rows, j);
        char *run_j = (char *)first_of(C) + j * C.ld * element_bytes(C.type);
        it.words[it.count++] = (uint32_t *)(run_j + (span.first - 1) * element_bytes(C.type));
        it.words[it.count++] = (uint32_t *)(run_j + span.end * element_bytes(C.type));
    }
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, count_up, &it), 0);
    while (it.rounds == 0)
        nap(10);
    assert_succeeds(run(routine, uplo, C.type, C.rows, A.matrix, C.matrix));
    for (unsigned seen = it.rounds; it.rounds < seen + 2;)
        nap(10);
    it.stop = true;
    pthread_join(thread, NULL);
    return it.overwritten;
}

static struct placed place_on_posing_device(yoke_type type, yoke_layout layout, int64_t n)
{
    struct placed p = {.type = type, .layout = layout, .rows = n, .cols = n, .ld = n + 2L * FRAME};
    p.memory = posing_bytes(p.ld * p.ld * element_bytes(type));
    return place_dominant(p);
}

START_TEST(a_gpu_that_works_in_place_leaves_a_neighbour_alone)
{
    pose_as_device_memory();
    yoke_set("devices", "gpu");
    for (struct variant v = {0}; next_variant(&v);) {
        const enum routine routine = choose(&v, ROUTINES);
        const yoke_uplo uplo = choose_uplo(&v);
        const yoke_layout layout = YOKE_ROW_MAJOR + choose(&v, 2);
        const int64_t n = (const int64_t[]){13, 70, routine <= POTRF ? 1100 : 301}[choose(&v, 3)];
        set_tile(0);
        struct placed A = place_on_posing_device(TYPE, layout, n);
        struct placed C = place_on_posing_device(TYPE, layout, n);
        ck_assert_msg(!disturbs_a_neighbour(routine, uplo, A, C),
                      "routine %d, uplo %d, layout %d, order %ld", routine, uplo, layout, n);
        give_back(A), give_back(C);
    }
}
END_TEST

SUITE(unreferenced, EVERY_MODE, EACH_TYPE(read_only_pages_are_left_alone),
      WITH_DEVICE_MEMORY(a_gpu_that_works_in_place_leaves_a_neighbour_alone, 4));

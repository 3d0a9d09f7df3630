/* What the reference does not write is never written, not even with its own value: another thread
 * may be using it. Here it lies in read-only pages. */
#include "../support/residuals.h"
#include "../support/support.h"

#include "runtime/base/types.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 21, MOST_ITEMS = 3 };

/* Each column has two pages, and crosses from one to the other at the edge of what is written. */
struct fenced {
    struct placed items[MOST_ITEMS];
    yoke_matrix *matrix;
    char *pages;
};

struct fence {
    bool writes_below;         /* as stored */
    int64_t first_edge, slope; /* the edge in column j lies above row first_edge + slope * j */
};

static size_t page_bytes(void)
{
    return getpagesize();
}

enum { COLUMNS_EACH = N + 2 * FRAME, PAGES = 2 * (COLUMNS_EACH * MOST_ITEMS + 1) };

static struct fenced place_fenced(yoke_type type, yoke_layout layout, int count, struct plain a,
                                  struct fence fence, bool is_protected)
{
    const int64_t size = element_bytes(type), pair = 2 * (int64_t)page_bytes() / size;
    struct fenced fenced = {.pages = mmap(NULL, PAGES * page_bytes(), PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    memset(fenced.pages, 0xff, PAGES * page_bytes()); /* a frame of NaN */
    char *first = fenced.pages + (2 * FRAME + 1) * page_bytes() - fence.first_edge * size;
    const int64_t ld = pair - fence.slope;
    for (int item = 0; item < count; item++) {
        char *start = first + (int64_t)item * COLUMNS_EACH * pair * size;
        fenced.items[item] = (struct placed){
            .type = type, .layout = layout, N, N, ld, start - (FRAME + FRAME * ld) * size};
        overwrite(fenced.items[item], a);
    }
    for (size_t page = !fence.writes_below; is_protected && page < PAGES; page += 2)
        ck_assert_int_eq(mprotect(fenced.pages + page * page_bytes(), page_bytes(), PROT_READ), 0);
    fenced.matrix = yoke_wrap_batch(type, layout, N, N, first, ld, COLUMNS_EACH * pair, count);
    return fenced;
}

enum routine {
    SYRK,
    HERK_ANEW,
    SYR2K,
    POTRF,
    POSV,
    POTRI,
    TRTRI,
    UNIT_TRTRI,
    LASET,
    LACPY,
    HEEV,
    VIEW,
    ROUTINES
};

static yoke_future *submit(enum routine routine, yoke_uplo uplo, yoke_matrix *b, yoke_matrix *c)
{
    yoke_matrix *other = NULL;
    yoke_future *done;
    switch (routine) {
    case SYRK:
        return yoke_syrk(uplo, YOKE_NO_TRANS, 1, b, 2, c);
    case HERK_ANEW:
        return yoke_herk(uplo, YOKE_NO_TRANS, 1, b, 0, c);
    case SYR2K:
        return yoke_syr2k(uplo, YOKE_TRANS, 1, b, b, 1, c);
    case POTRF:
        return yoke_potrf(uplo, c);
    case POSV:
        return yoke_posv(uplo, c, b);
    case POTRI:
        return yoke_potri(uplo, c);
    case TRTRI:
    case UNIT_TRTRI:
        return yoke_trtri(uplo, routine == TRTRI ? YOKE_NON_UNIT : YOKE_UNIT, c);
    case LASET:
        return yoke_laset(uplo, 2, 3, c);
    case LACPY:
        return yoke_lacpy(uplo, b, c);
    case HEEV:
        other = yoke_new_batch(real_type(yoke_type_of(c)), N, 1, yoke_count(c));
        done = yoke_heev(YOKE_NO_VECTORS, uplo, c, other);
        break;
    default:
        other = yoke_view(c, 2, 2, N - 2, N - 2);
        done = yoke_laset(YOKE_ALL, 2, 3, other);
    }
    yoke_unwrap(other);
    return done;
}

static struct fence fence_for(enum routine routine, yoke_uplo uplo, yoke_layout layout)
{
    bool below = (uplo == YOKE_LOWER) == (layout == YOKE_COL_MAJOR);
    if (routine == VIEW)
        return (struct fence){true, 2, 0};
    return (struct fence){below, below == (routine == UNIT_TRTRI), 1};
}

/* The same call on writable pages gives the values to expect, and other suites judge those. */
START_TEST(only_the_part_that_a_routine_names_is_written)
{
    for (struct variant v = {0}; next_variant(&v);) {
        enum routine routine = choose(&v, ROUTINES);
        yoke_uplo uplo = choose_uplo(&v);
        yoke_layout layout = random_below(2) ? YOKE_COL_MAJOR : YOKE_ROW_MAJOR;
        int count = choose(&v, 2) ? MOST_ITEMS : 1;
        set_tile(random_below(2) ? 8 : 32);
        snprintf(case_name, sizeof case_name, "routine %d, uplo %d, layout %d, %d items", routine,
                 uplo, layout, count);
        struct plain a = rounded(TYPE, sum_of(1.0 / N, positive_definite(TYPE, N), 1, identity(N)));
        struct plain b = random_plain(TYPE, N, N);
        struct fence fence = fence_for(routine, uplo, layout);
        struct fenced results[2];
        for (int is_protected = 0; is_protected < 2; is_protected++) {
            struct fenced B = place_fenced(TYPE, layout, count, b, fence, false);
            results[is_protected] = place_fenced(TYPE, layout, count, a, fence, is_protected);
            assert_succeeds(submit(routine, uplo, B.matrix, results[is_protected].matrix));
            yoke_unwrap(results[is_protected].matrix);
            yoke_unwrap(B.matrix);
            munmap(B.pages, PAGES * page_bytes());
        }
        for (int item = 0; item < count; item++) {
            assert_holds(results[1].items[item], contents(results[0].items[item]), 1000);
            ck_assert(routine == HEEV || difference(TYPE, contents(results[1].items[item]), a, 1));
        }
        for (int i = 0; i < 2; i++)
            munmap(results[i].pages, PAGES * page_bytes());
    }
}
END_TEST

/* Yoke touches a large output's pages early, if they are new. */
START_TEST(the_other_triangle_of_a_new_output_gets_no_pages)
{
    enum { ORDER = 2560 };
    const size_t bytes = sizeof(double) * ORDER * ORDER, last = bytes - sizeof(double) * ORDER;
    char *c = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(c + last, page_bytes(), PROT_READ), 0);
    yoke_set("devices", "gpu");
    set_tile(512);
    assert_succeeds(
        yoke_laset(YOKE_LOWER, 1, 2, yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, ORDER, ORDER, c, ORDER)));
    ck_assert(((double *)c)[1] == 1 && ((double *)c)[ORDER] == 0);
}
END_TEST

SUITE(triangles, EVERY_MODE, EACH_TYPE(only_the_part_that_a_routine_names_is_written),
      ON_A_GPU(the_other_triangle_of_a_new_output_gets_no_pages));

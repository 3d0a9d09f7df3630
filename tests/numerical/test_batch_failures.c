/* An item fails by itself, and bad batches are refused. */
#include "../support/batches.h"

#include "runtime/matrix/footprint.h"

#include <stdlib.h>

enum { COUNT = 9, N = 4 };

static void assert_infos(yoke_future *future, const int64_t expected[], int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        ck_assert_msg(yoke_info_at(future, i) == expected[i], "item %ld has info %ld: %s", i,
                      yoke_info_at(future, i), yoke_message(future));
}

/* Items 2 and 7 fail at their minors of order 3 and 1. */
static struct batch mostly_definite(yoke_type type, struct plain a)
{
    struct batch A = place_batch(type, copies_of(a, COUNT), COUNT);
    overwrite_item(A, 2, with_entry(a, 2, 2, -1));
    overwrite_item(A, 7, with_entry(a, 0, 0, NAN));
    return A;
}

static const int64_t minors[COUNT] = {[2] = 3, [7] = 1}, none[COUNT] = {0};

START_TEST(a_singular_item_is_factored_like_the_others)
{
    struct plain a = random_plain(TYPE, 3, 3);
    struct plain items[] = {a, with_rectangle(a, 0, 1, constant(3, 1, 0)), a};
    struct batch A = place_batch(TYPE, items, 3),
                 P = place_batch(YOKE_I64, copies_of(constant(3, 1, 0), 3), 3);
    struct placed alone = place(TYPE, YOKE_COL_MAJOR, items[1]);
    yoke_future *future = yoke_getrf(A.matrix, P.matrix);
    assert_infos(future, (int64_t[]){0, 2, 0}, 3);
    ck_assert_int_eq(yoke_info(future), 2);
    assert_ends(future, YOKE_SINGULAR, "yoke_getrf: item 1: A is singular");
    assert_ends(yoke_getrf(alone.matrix, yoke_new(YOKE_I32, 3, 1)), YOKE_SINGULAR, "");
    assert_close(TYPE, item_in(A, 1), contents(alone), 20);
    assert_close(TYPE, item_in(A, 0), item_in(A, 2), 20);
    ck_assert(difference(TYPE, item_in(A, 0), a, 20));
    give_back_batch(A, YOKE_SINGULAR), give_back_batch(P, YOKE_SINGULAR);
}
END_TEST

START_TEST(a_failed_item_spoils_no_other_down_a_chain)
{
    for (struct variant v = {0}; next_variant(&v);) {
        bool as_one = choose(&v, 2);
        yoke_uplo uplo = choose_uplo(&v);
        set_tile(choose(&v, 2) ? N : 0);
        struct plain a = positive_definite(TYPE, N), b = random_plain(TYPE, N, 2);
        struct batch A = mostly_definite(TYPE, a),
                     B = place_batch(TYPE, copies_of(b, COUNT), COUNT);
        struct batch C = place_batch(TYPE, copies_of(constant(2, 2, 0), COUNT), COUNT);
        if (!as_one)
            yoke_release(yoke_potrf(uplo, A.matrix));
        yoke_future *solved = (as_one ? yoke_posv : yoke_potrs)(uplo, A.matrix, B.matrix);
        yoke_future *last =
            yoke_gemm(YOKE_TRANS, YOKE_NO_TRANS, 1, B.matrix, B.matrix, 0, C.matrix);
        assert_infos(last, minors, COUNT);
        assert_infos(solved, minors, COUNT);
        yoke_future *fetched = yoke_prefetch(C.matrix);
        assert_infos(fetched, minors, COUNT);
        yoke_release(fetched);
        for (int64_t i = 0; i < COUNT; i++) {
            struct plain x = item_in(B, i);
            if (minors[i]) {
                assert_close(TYPE, x, b, 0);
                continue;
            }
            assert_solves(TYPE, a, x, b);
            assert_close(TYPE, item_in(C, i), product_of(op_of(YOKE_TRANS, x), x), 20);
        }
        assert_ends(solved, YOKE_NOT_POSITIVE_DEFINITE, "item 2: the leading minor of order 3");
        assert_ends(last, YOKE_NOT_POSITIVE_DEFINITE,
                    "yoke_gemm: an item was skipped, because yoke_po");
        give_back_batch(A, YOKE_NOT_POSITIVE_DEFINITE),
            give_back_batch(B, YOKE_NOT_POSITIVE_DEFINITE);
        give_back_batch(C, YOKE_NOT_POSITIVE_DEFINITE);
    }
}
END_TEST

START_TEST(singular_items_and_bad_pivots_leave_their_outputs_alone)
{
    struct plain a = positive_definite(TYPE, N), b = random_plain(TYPE, N, 2);
    struct plain singular = with_rectangle(a, 0, 2, constant(N, 1, 0));
    struct plain items[] = {a, singular, a, a};
    struct batch A = place_batch(TYPE, items, 4), B = place_batch(TYPE, copies_of(b, 4), 4);
    struct batch P = place_batch(YOKE_I64, copies_of(constant(N, 1, 0), 4), 4);
    yoke_future *future = yoke_gesv(A.matrix, P.matrix, B.matrix);
    assert_infos(future, (int64_t[]){0, 3, 0, 0}, 4);
    assert_close(TYPE, item_in(B, 1), b, 0);
    assert_solves(TYPE, a, item_in(B, 2), b);

    yoke_clear(A.matrix), yoke_clear(P.matrix), yoke_clear(B.matrix);
    overwrite_item(P, 2, with_entry(item_in(P, 2), 1, 0, 1e9));
    struct plain before[] = {item_in(A, 1), item_in(A, 2), item_in(B, 2)};
    future = yoke_getrs(YOKE_NO_TRANS, A.matrix, P.matrix, B.matrix);
    ck_assert_int_eq(yoke_info_at(future, 2), -3);
    assert_ends(future, YOKE_INVALID_ARGUMENT, "item 2: entry 2 of pivots is 1000000000");
    assert_close(TYPE, item_in(B, 2), before[2], 0);
    assert_infos(yoke_getri(A.matrix, P.matrix), (int64_t[]){0, 3, -2, 0}, 4);
    assert_close(TYPE, item_in(A, 1), before[0], 0);
    assert_close(TYPE, item_in(A, 2), before[1], 0);
    assert_solves(TYPE, a, item_in(A, 3), identity(N));
}
END_TEST

START_TEST(an_item_that_is_not_finite_fails_alone)
{
    struct plain a = positive_definite(TYPE, N), zeros = constant(N, 1, 0);
    struct plain items[] = {a, with_entry(a, 3, 0, NAN), with_entry(a, 1, 1, INFINITY), a};
    for (int svd = 0; svd < 2; svd++) {
        struct batch A = place_batch(TYPE, items, 4),
                     W = place_batch(real_type(TYPE), copies_of(zeros, 4), 4);
        yoke_future *future =
            svd ? yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, A.matrix, W.matrix, NULL, NULL)
                : yoke_heev(YOKE_VECTORS, YOKE_LOWER, A.matrix, W.matrix);
        assert_infos(future, (int64_t[]){0, 1, 1, 0}, 4);
        assert_ends(future, YOKE_NOT_FINITE, "item 1: A holds NaN");
        ck_assert_double_eq_tol(norm_of(YOKE_ONE_NORM, item_in(W, 3)), N * creal(AT(a, 0, 0)),
                                1e-4);
        give_back_batch(A, YOKE_NOT_FINITE), give_back_batch(W, YOKE_NOT_FINITE);
    }
}
END_TEST

/* All is submitted before any of it runs. */
START_TEST(the_marks_of_items_follow_the_order_of_submission)
{
    struct plain a = positive_definite(YOKE_F64, N);
    struct batch A = mostly_definite(YOKE_F64, a),
                 B = place_batch(YOKE_F64, copies_of(a, COUNT), COUNT);
    yoke_matrix *C = yoke_new_batch(YOKE_F64, N, N, COUNT), *corner = yoke_view(C, 0, 0, 1, 1);
    overwrite_item(B, 1, with_entry(a, 1, 1, 0));
    overwrite_item(B, 2, with_entry(a, 3, 3, 0));
    set_tile(N);
    yoke_release(hold_back(A.matrix));
    yoke_future *of_a = yoke_potrf(YOKE_LOWER, A.matrix), *of_b = yoke_potrf(YOKE_LOWER, B.matrix);
    yoke_future *both = multiply(B.matrix, A.matrix, C),
                *partly = yoke_laset(YOKE_ALL, 0, 0, corner);
    yoke_future *still = yoke_geadd(YOKE_NO_TRANS, 1, A.matrix, 1, C);
    yoke_release(yoke_laset(YOKE_ALL, 0, 1, C));
    yoke_future *overwritten = yoke_potrf(YOKE_LOWER, C);
    yoke_clear(A.matrix);
    yoke_future *cleared = yoke_lacpy(YOKE_ALL, A.matrix, C);
    let_go();
    const int64_t first_causes[COUNT] = {[1] = 2, [2] = 3, [7] = 1};
    assert_infos(both, first_causes, COUNT);
    assert_infos(still, first_causes, COUNT);
    assert_infos(partly, none, COUNT), assert_infos(overwritten, none, COUNT);
    assert_infos(cleared, none, COUNT);
    assert_infos(yoke_all((yoke_future *[]){cleared, both}, 2), first_causes, COUNT);
    ck_assert_int_eq(yoke_info_at(yoke_all((yoke_future *[]){of_a, of_b}, 2), 1), 3);
    assert_ends(both, YOKE_NOT_POSITIVE_DEFINITE, "item 1: the leading minor of order 2");
    assert_succeeds(cleared);
    give_back_batch(A, YOKE_OK), give_back_batch(B, YOKE_NOT_POSITIVE_DEFINITE);
}
END_TEST

START_TEST(a_wrap_of_one_item_takes_over_only_its_own_mark)
{
    struct batch A = mostly_definite(YOKE_F64, positive_definite(YOKE_F64, N));
    yoke_release(yoke_potrf(YOKE_LOWER, A.matrix));
    for (int64_t i = 0; i < COUNT; i++) {
        yoke_matrix *item = yoke_wrap(YOKE_F64, A.layout, N, N, A.data[i], A.ld[i]);
        ck_assert_int_eq(yoke_info(yoke_lacpy(YOKE_ALL, item, yoke_new(YOKE_F64, N, N))),
                         minors[i]);
        ck_assert_int_eq(yoke_unwrap(item), minors[i] ? YOKE_NOT_POSITIVE_DEFINITE : YOKE_OK);
        ck_assert(i != 7 || strstr(yoke_last_message(), "item 7"));
    }
}
END_TEST

START_TEST(no_item_is_good_after_a_failure_of_the_whole)
{
    struct batch A = place_batch(YOKE_F64, copies_of(identity(N), COUNT), COUNT);
    yoke_future *good = yoke_potrf(YOKE_LOWER, A.matrix);
    ck_assert_int_eq(yoke_info_at(good, COUNT - 1), 0);
    ck_assert_int_eq(yoke_info_at(good, COUNT), YOKE_INFO_NO_SUCH_ITEM);
    ck_assert_int_eq(yoke_info_at(good, -1), YOKE_INFO_NO_SUCH_ITEM);
    ck_assert(strstr(yoke_last_message(), "there is no item -1"));
    yoke_release(hold_back(A.matrix));
    yoke_future *cancelled = yoke_potrf(YOKE_LOWER, A.matrix),
                *after = yoke_potri(YOKE_LOWER, A.matrix);
    yoke_cancel(cancelled);
    let_go();
    ck_assert_int_eq(yoke_info_at(cancelled, 4), YOKE_INFO_NOT_COMPUTED);
    ck_assert_int_eq(yoke_info_at(after, 0), YOKE_INFO_NOT_COMPUTED);
    ck_assert_int_eq(yoke_info_at(yoke_potrf((yoke_uplo)0, A.matrix), 4), -1);
}
END_TEST

static double memory[400];

static yoke_matrix *strided(int64_t offset, int64_t ld, int64_t stride, int64_t count)
{
    return yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 2, 2, memory + offset, ld, stride, count);
}

static yoke_matrix *listed(const int64_t offsets[3], const int64_t orders[3], int64_t ld)
{
    void *data[] = {memory + offsets[0], memory + offsets[1], memory + offsets[2]};
    return yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, orders, orders, data,
                              (int64_t[]){ld, ld, ld}, 3);
}

#define THREE(...) ((int64_t[]){__VA_ARGS__})

static void assert_refused_as_output(yoke_matrix *output, const char *words)
{
    assert_ends(yoke_laset(YOKE_ALL, 1, 1, output), YOKE_INVALID_ARGUMENT, words);
    yoke_unwrap(output);
    for (int i = 0; i < COUNT_OF(memory); i++)
        ck_assert(memory[i] == 0);
}

START_TEST(outputs_that_overlap_are_refused_by_item)
{
    const int64_t twos[] = {2, 2, 2};
    assert_refused_as_output(strided(0, 2, 0, 3),
                             "item 0 and item 1 of A share elements, as its stride is 0");
    assert_refused_as_output(strided(0, 2, 3, 3), "item 0 and item 1 of A share");
    assert_refused_as_output(strided(0, 7, 2, 5), "item 0 and item 3 of A share");
    assert_refused_as_output(listed(THREE(0, 50, 0), twos, 2), "item 0 and item 2 of A share");
    assert_refused_as_output(listed(THREE(2, 13, 0), twos, 10), "item 0 and item 1 of A share");
    yoke_matrix *other = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 1, 1, memory + 21, 1);
    assert_refused_as_output(strided(0, 2, 10, 4), "item 2: A shares elements with another");
    assert_refused_as_output(listed(THREE(0, 20, 2), twos, 10),
                             "item 1: A shares elements with another");
    yoke_unwrap(other);
    assert_succeeds(yoke_laset(YOKE_ALL, 1, 1, listed(THREE(2, 4, 0), twos, 10)));
    assert_succeeds(
        yoke_lacpy(YOKE_ALL, listed(THREE(100, 101, 100), twos, 2), strided(200, 2, 4, 3)));
}
END_TEST

START_TEST(counts_and_sizes_that_differ_are_refused)
{
    yoke_matrix *three = strided(0, 2, 4, 3), *four = strided(20, 2, 4, 4);
    yoke_matrix *mixed = listed(THREE(100, 150, 200), THREE(2, 2, 3), 3);
    assert_ends(yoke_lacpy(YOKE_ALL, three, four), YOKE_INVALID_ARGUMENT,
                "A has a count of 3 and B of 4");
    assert_ends(yoke_lacpy(YOKE_ALL, mixed, four), YOKE_INVALID_ARGUMENT,
                "A has a count of 3 and B of 4");
    assert_ends(yoke_lacpy(YOKE_ALL, three, yoke_new(YOKE_F64, 2, 2)), YOKE_INVALID_ARGUMENT,
                "only an input that is an ordinary matrix is shared");
    assert_ends(yoke_lacpy(YOKE_ALL, three, mixed), YOKE_INVALID_ARGUMENT,
                "item 2: A is 2 x 2 and B is 3 x 3");
    ck_assert_int_eq(yoke_rows(mixed), 3);
    assert_refused_as_output(yoke_view(mixed, 0, 0, 1, 1),
                             "its items differ in size, so it has no views");
    assert_refused_as_output(strided(300, 2, -4, 3), "stride is -4");
    assert_refused_as_output(strided(300, 2, 4, -1), "count is -1");
    assert_refused_as_output(strided(300, 2, 4, INT64_C(1) << 31), "count is 2147483648");
    assert_refused_as_output(strided(300, 2, INT64_MAX, 3), "overflow the address space");
    assert_refused_as_output(strided(300, INT64_C(1) << 31, 2, 3), "can be no more than");
    assert_refused_as_output(listed(THREE(300, 320, 340), THREE(2, 4, 2), 3),
                             "item 1: the leading dimension ld is 3");
    assert_refused_as_output(listed(THREE(300, 320, 340), THREE(2, 2, -2), 3),
                             "item 2: the size is -2 x -2");
    assert_refused_as_output(yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, THREE(1, 1), THREE(1, 1),
                                                (void *[]){memory + 300, NULL}, THREE(1, 1), 2),
                             "item 1: data is NULL");
    assert_refused_as_output(
        yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, THREE(1), NULL, NULL, NULL, 1), "n is NULL");
    assert_refused_as_output(yoke_new_batch(YOKE_F64, 1 << 20, 1 << 20, 1 << 20),
                             "overflows the address space");
}
END_TEST

enum { BYTES = 4096 };
static char base[BYTES];

/* Gives how many of its items hold each byte. */
static struct items some_items(unsigned char uses[BYTES])
{
    struct items items = {1 + random_below(5), 1, .stride = random_below(random_below(2) ? 8 : 60)};
    struct item *list = random_below(2) ? lasting(items.count * sizeof *list) : NULL;
    for (int64_t i = 0, packed = 0; i < (list ? items.count : 1); i++) {
        struct item item = {base + random_below(120), 1 + random_below(3), 1 + random_below(4),
                            .packed_at = packed};
        item.ld = item.rows + random_below(random_below(2) ? 2 : 30);
        packed += item.rows * item.cols;
        *(list ? &list[i] : &items.first) = item;
    }
    items.list = list;
    for (int64_t k = 0; k < items.count; k++) {
        struct item item = item_at(&items, k);
        FOR_EACH (item, i, j)
            uses[item.data - base + i + j * item.ld]++;
    }
    return items;
}

START_TEST(footprints_overlap_exactly_when_they_share_a_byte)
{
    int overlapping = 0, wrong = 0;
    for (int round = 0; round < 30000; round++, forget_memory()) {
        unsigned char uses[2][BYTES] = {0};
        struct footprint footprints[2];
        bool shared = false;
        for (int k = 0; k < 2; k++) {
            struct items items = some_items(uses[k]);
            struct clash clash;
            bool clashes = false;
            wrong += !footprint_of(&items, &footprints[k], &clash);
            for (int at = 0; at < 600; at++) {
                clashes |= uses[k][at] > 1;
                shared |= uses[0][at] && uses[1][at];
            }
            struct footprint one = footprint_of_item(item_at(&items, clash.one), 1);
            struct footprint other = footprint_of_item(item_at(&items, clash.other), 1);
            wrong += clashes != (clash.one != clash.other) || !footprints_overlap(&one, &other);
        }
        wrong += footprints_overlap(&footprints[0], &footprints[1]) != shared;
        overlapping += shared;
        free(footprints[0].list), free(footprints[1].list);
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert(overlapping > 3000 && overlapping < 27000);
}
END_TEST

START_TEST(an_item_with_two_causes_has_the_status_and_info_of_the_first)
{
    struct batch A = place_batch(YOKE_F64, copies_of(with_entry(identity(3), 2, 2, -1), 2), 2);
    struct batch B = place_batch(YOKE_F64, copies_of(constant(3, 3, 0), 2), 2);
    yoke_release(yoke_potrf(YOKE_LOWER, A.matrix));
    yoke_release(yoke_getrf(B.matrix, yoke_new_batch(YOKE_I32, 3, 1, 2)));
    yoke_release(yoke_geadd(YOKE_NO_TRANS, 1, A.matrix, 1, B.matrix));
    yoke_future *later = yoke_lacpy(YOKE_ALL, B.matrix, yoke_new_batch(YOKE_F64, 3, 3, 2));
    assert_infos(later, (int64_t[]){3, 3}, 2);
    assert_ends(later, YOKE_NOT_POSITIVE_DEFINITE, "order 3");
}
END_TEST

START_TEST(an_empty_view_passes_its_marks_to_the_batch_that_it_overwrites)
{
    yoke_matrix *A = yoke_new_batch(YOKE_F64, 3, 3, 2);
    yoke_release(yoke_potrf(YOKE_LOWER, A));
    yoke_future *product = multiply(yoke_view(A, 0, 0, 3, 0), yoke_view(A, 0, 0, 0, 3), A);
    assert_infos(product, (int64_t[]){1, 1}, 2);
    assert_ends(product, YOKE_NOT_POSITIVE_DEFINITE, "an item was skipped");
}
END_TEST

SUITE(batch_failures, EVERY_MODE,
      ONCE(an_empty_view_passes_its_marks_to_the_batch_that_it_overwrites),
      ONCE(an_item_with_two_causes_has_the_status_and_info_of_the_first),
      EACH_TYPE(a_singular_item_is_factored_like_the_others),
      EACH_TYPE(a_failed_item_spoils_no_other_down_a_chain),
      EACH_TYPE(singular_items_and_bad_pivots_leave_their_outputs_alone),
      EACH_TYPE(an_item_that_is_not_finite_fails_alone),
      ONCE(the_marks_of_items_follow_the_order_of_submission),
      ONCE(a_wrap_of_one_item_takes_over_only_its_own_mark),
      ONCE(no_item_is_good_after_a_failure_of_the_whole),
      ONCE(outputs_that_overlap_are_refused_by_item),
      ONCE(counts_and_sizes_that_differ_are_refused),
      ONCE(footprints_overlap_exactly_when_they_share_a_byte));

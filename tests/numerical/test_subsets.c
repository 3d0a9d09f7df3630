/* syevx, sygvx and their Hermitian twins, by both methods. */
#include "../support/spectra.h"

static void choose_method(struct variant *v)
{
    ck_assert_int_eq(yoke_set("eigensolver", choose(v, 2) ? "tiled" : "library"), YOKE_OK);
}

static int64_t count_in(struct indices found)
{
    ck_assert_int_eq(yoke_unwrap(found.matrix), YOKE_OK);
    return index_at(found, 0);
}

/* By the library, with the given B or none. */
static struct plain all_values(yoke_type type, int itype, struct plain a, struct plain b)
{
    struct placed A = place(type, YOKE_COL_MAJOR, a), B = place(type, YOKE_COL_MAJOR, b);
    struct placed W = place_output(real_type(type), a.rows, 1);
    yoke_set_local("eigensolver", "library");
    assert_succeeds(
        itype ? yoke_hegv(itype, YOKE_NO_VECTORS, YOKE_LOWER, A.matrix, B.matrix, W.matrix)
              : yoke_heev(YOKE_NO_VECTORS, YOKE_LOWER, A.matrix, W.matrix));
    yoke_set_local("eigensolver", NULL);
    give_back(A), give_back(B), give_back(W);
    return contents(W);
}

/* Errors count against the whole spectrum, and the whole matrix. */
static void assert_values(yoke_type type, struct plain w, struct plain all, int64_t first)
{
    assert_sorted(w, 1);
    assert_small(distance_from(type, with_rectangle(all, first, 0, w), all));
}

static void assert_eigenpairs(yoke_type type, struct plain a, struct plain z, struct plain w)
{
    if (z.cols == 0)
        return;
    struct plain residual = sum_of(1, product_of(a, z), -1, times_diagonal(z, w));
    assert_small(distance_from(
        type, sum_of(1, a, 1, with_rectangle(constant(a.rows, a.rows, 0), 0, 0, residual)), a));
    assert_orthonormal(type, z);
}

/* Near the identity, every subset cuts through a cluster. */
static struct plain some_matrix(struct variant *v, yoke_type type, int64_t n)
{
    int kind = choose(v, 4);
    return kind < 2 ? clustered(kind, type, n)
                    : hermitian_of(kind == 2 ? RANDOM : ENORMOUS, type, n);
}

START_TEST(a_range_of_indices_gives_those_eigenpairs)
{
    for (struct variant v = {0}; next_variant(&v);) {
        choose_method(&v);
        const int64_t n = some_size(&v), count = random_below(n + 1),
                      first = random_below(n - count + 1);
        const yoke_uplo uplo = YOKE_UPPER + random_below(2);
        const struct plain a = some_matrix(&v, TYPE, n);
        const bool has_vectors = choose(&v, 2);
        struct placed A = place_variant(&v, TYPE, as_given(TYPE, uplo, a));
        struct placed W = place_output(real_type(TYPE), count, 1),
                      Z = place_variant(&v, TYPE, constant(n, count, NAN));
        struct indices found = place_indices(1);
        assert_succeeds((is_complex(TYPE) ? yoke_heevx : yoke_syevx)(
            uplo, A.matrix, (yoke_subset){.first = first}, W.matrix, has_vectors ? Z.matrix : NULL,
            found.matrix));
        give_back(A), give_back(W), give_back(Z);
        ck_assert_int_eq(count_in(found), count);
        assert_values(TYPE, contents(W), all_values(TYPE, 0, a, a), first);
        assert_close(TYPE, with_diagonal(contents(A), 0), with_diagonal(only(uplo, contents(A)), 0),
                     0);
        if (has_vectors)
            assert_eigenpairs(TYPE, a, contents(Z), contents(W));
    }
}
END_TEST

/* Halfway between value i and the one before, or beyond the ends. */
static double bound_before(struct plain all, int64_t i)
{
    return i == 0          ? -INFINITY
           : i == all.rows ? INFINITY
                           : creal(AT(all, i - 1, 0) + AT(all, i, 0)) / 2;
}

START_TEST(an_interval_gives_what_it_holds_and_leaves_the_rest)
{
    for (struct variant v = {0}; next_variant(&v);) {
        choose_method(&v);
        const int64_t n = some_size(&v), inside = 1 + random_below(n),
                      first = random_below(n - inside + 1);
        const int64_t room = (const int64_t[]){inside, inside / 2, n + 2, 0}[choose(&v, 4)];
        const int64_t given = smaller(inside, room);
        const struct plain a = hermitian_of(RANDOM, TYPE, n), all = all_values(TYPE, 0, a, a);
        struct placed A = place_variant(&v, TYPE, a),
                      Z = place_variant(&v, TYPE, constant(n, room, 7));
        struct placed W = place(real_type(TYPE), YOKE_COL_MAJOR, constant(room, 1, 7));
        struct indices found = place_indices(1);
        const yoke_subset subset = {0, true, bound_before(all, first),
                                    bound_before(all, first + inside)};
        assert_succeeds(yoke_heevx(YOKE_LOWER, A.matrix, subset, W.matrix, Z.matrix, found.matrix));
        give_back(A), give_back(W), give_back(Z);
        ck_assert_int_eq(count_in(found), inside);
        struct plain w = rectangle_of(contents(W), 0, 0, given, 1),
                     z = rectangle_of(contents(Z), 0, 0, n, given);
        assert_values(TYPE, w, all, first);
        assert_eigenpairs(TYPE, a, z, w);
        assert_holds(W, with_rectangle(constant(room, 1, 7), 0, 0, w), 0);
        assert_holds(Z, with_rectangle(constant(n, room, 7), 0, 0, z), 0);
    }
}
END_TEST

START_TEST(an_interval_is_open_below_and_closed_above)
{
    const double bounds[][3] = {{1, 3, 2}, {0, 1, 1}, {5, 9, 0}, {2.25, 2.5, 0}};
    for (struct variant v = {0}; next_variant(&v);) {
        choose_method(&v);
        const double *each = bounds[choose(&v, COUNT_OF(bounds))];
        struct plain a = constant(5, 5, 0);
        for (int i = 0; i < 5; i++)
            AT(a, i, i) = 5 - i;
        struct placed A = place_f64(a), W = place_output(YOKE_F64, 5, 1),
                      Z = place_output(YOKE_F64, 5, 5);
        struct indices found = place_indices(1);
        assert_succeeds(yoke_syevx(YOKE_UPPER, A.matrix, (yoke_subset){0, true, each[0], each[1]},
                                   W.matrix, Z.matrix, found.matrix));
        give_back(A), give_back(W), give_back(Z);
        ck_assert_int_eq(count_in(found), (int)each[2]);
        if (each[2] > 0)
            ck_assert_double_eq(creal(AT(contents(W), (int)each[2] - 1, 0)), each[1]);
    }
}
END_TEST

static void assert_pencil_pairs(yoke_type type, int itype, struct plain a, struct plain b,
                                struct plain z, struct plain w)
{
    struct plain left = itype == 1 ? a : itype == 2 ? product_of(a, b) : product_of(b, a);
    struct plain right = times_diagonal(itype == 1 ? product_of(b, z) : z, w);
    double size = norm_of(YOKE_ONE_NORM, left) * norm_of(YOKE_ONE_NORM, z) * (double)a.rows;
    assert_small(norm_of(YOKE_ONE_NORM, sum_of(1, product_of(left, z), -1, right)) / size /
                 epsilon_of(type));
    if (itype < 3)
        assert_small(distance_from(
            type,
            with_rectangle(identity(a.rows), 0, 0, product_of(adjoint_of(z), product_of(b, z))),
            identity(a.rows)));
}

START_TEST(a_pencil_gives_its_subset_with_b_factored_or_not)
{
    for (struct variant v = {0}; next_variant(&v);) {
        choose_method(&v);
        const bool is_factored = choose(&v, 2), by_value = random_below(2);
        const int itype = 1 + choose(&v, 3);
        const yoke_uplo uplo = YOKE_UPPER + random_below(2);
        const int64_t n = some_size(&v), count = 1 + random_below(n),
                      first = random_below(n - count + 1);
        const struct plain a = hermitian_of(RANDOM, TYPE, n), b = positive_definite(TYPE, n);
        const struct plain all = all_values(TYPE, itype, a, b);
        struct placed A = place_variant(&v, TYPE, only(uplo, a)),
                      B = place_variant(&v, TYPE, only(uplo, b));
        struct placed W = place_output(real_type(TYPE), count, 1), Z = place_output(TYPE, n, count);
        struct indices found = place_indices(1);
        if (is_factored)
            yoke_release(yoke_potrf(uplo, B.matrix));
        const yoke_subset subset = by_value ? (yoke_subset){0, true, bound_before(all, first),
                                                            bound_before(all, first + count)}
                                            : (yoke_subset){.first = first};
        assert_succeeds((is_complex(TYPE) ? yoke_hegvx : yoke_sygvx)(
            itype, is_factored ? YOKE_FACTORED : YOKE_NOT_FACTORED, uplo, A.matrix, B.matrix,
            subset, W.matrix, Z.matrix, found.matrix));
        give_back(A), give_back(B), give_back(W), give_back(Z);
        ck_assert_int_eq(count_in(found), count);
        assert_values(TYPE, contents(W), all, first);
        assert_pencil_pairs(TYPE, itype, a, b, contents(Z), contents(W));
        struct plain l =
            triangle_of(YOKE_LOWER, uplo == YOKE_LOWER ? contents(B) : adjoint_of(contents(B)));
        assert_product(TYPE, l, adjoint_of(l), b);
    }
}
END_TEST

START_TEST(a_b_that_is_not_definite_leaves_everything_else_intact)
{
    for (struct variant v = {0}; next_variant(&v);) {
        choose_method(&v);
        const bool is_factored = choose(&v, 2), by_value = choose(&v, 2);
        const int64_t n = some_size(&v), bad = random_below(n);
        const struct plain a = hermitian_of(RANDOM, TYPE, n);
        struct placed A = place_variant(&v, TYPE, a), Z = place_variant(&v, TYPE, a);
        struct placed B =
            place_variant(&v, TYPE, with_entry(positive_definite(TYPE, n), bad, bad, -1));
        struct placed W = place_output(real_type(TYPE), n, 1);
        struct indices found = place_indices(1);
        if (is_factored)
            yoke_release(yoke_potrf(YOKE_LOWER, B.matrix));
        yoke_future *future = yoke_hegvx(
            1, is_factored ? YOKE_FACTORED : YOKE_NOT_FACTORED, YOKE_LOWER, A.matrix, B.matrix,
            (yoke_subset){0, by_value, 0, by_value}, W.matrix, Z.matrix, found.matrix);
        ck_assert_int_eq(yoke_info(future), (is_factored ? 0 : n) + bad + 1);
        assert_ends(future, YOKE_NOT_POSITIVE_DEFINITE, "leading minor");
        give_back_failed(A, YOKE_NOT_POSITIVE_DEFINITE),
            give_back_failed(Z, YOKE_NOT_POSITIVE_DEFINITE);
        give_back_failed(B, YOKE_NOT_POSITIVE_DEFINITE),
            give_back_failed(W, YOKE_NOT_POSITIVE_DEFINITE);
        yoke_unwrap(found.matrix);
        assert_holds(A, a, 0);
        assert_holds(Z, a, 0);
    }
}
END_TEST

/* By value the items find different counts. The third is not finite. */
START_TEST(each_item_of_a_batch_has_its_own_subset)
{
    enum { COUNT = 5, BAD = 2, ROOM = 4 };
    for (struct variant v = {0}; next_variant(&v);) {
        const bool by_value = choose(&v, 2), is_mixed = choose(&v, 2);
        struct plain a[COUNT], z[COUNT];
        for (int i = 0; i < COUNT; i++) {
            a[i] = hermitian_of(RANDOM, TYPE, 9 + is_mixed * i);
            z[i] = constant(a[i].rows, ROOM, 7);
        }
        a[BAD] = with_entry(a[BAD], 3, 3, NAN);
        struct batch A = place_batch(TYPE, a, COUNT), Z = place_batch(TYPE, z, COUNT);
        struct batch W =
            place_batch(real_type(TYPE), copies_of(constant(ROOM, 1, 7), COUNT), COUNT);
        struct batch found = place_batch(YOKE_I32, copies_of(constant(1, 1, -1), COUNT), COUNT);
        const yoke_subset subset = {by_value ? 0 : 2, by_value, 0, by_value};
        yoke_future *future =
            yoke_heevx(YOKE_LOWER, A.matrix, subset, W.matrix, Z.matrix, found.matrix);
        for (int i = 0; i < COUNT; i++) {
            ck_assert_int_eq(yoke_info_at(future, i), i == BAD);
            if (i == BAD)
                continue;
            struct plain all = all_values(TYPE, 0, a[i], a[i]);
            int64_t first = subset.first, end = by_value ? 0 : first + ROOM;
            for (int64_t j = 0; by_value && j < all.rows; j++) {
                first += creal(AT(all, j, 0)) <= 0;
                end += creal(AT(all, j, 0)) <= 1;
            }
            ck_assert_int_eq((int64_t)creal(AT(item_in(found, i), 0, 0)), end - first);
            struct plain w = rectangle_of(item_in(W, i), 0, 0, smaller(ROOM, end - first), 1);
            assert_values(TYPE, w, all, first);
            assert_eigenpairs(TYPE, a[i], rectangle_of(item_in(Z, i), 0, 0, all.rows, w.rows), w);
        }
        yoke_release(future);
        const struct batch all[] = {A, W, Z, found};
        for (int i = 0; i < COUNT_OF(all); i++)
            give_back_batch(all[i], YOKE_NOT_FINITE);
    }
}
END_TEST

START_TEST(bad_subsets_are_named_and_an_empty_matrix_has_none)
{
    yoke_matrix *A = yoke_new(YOKE_F64, 5, 5), *B = yoke_new(YOKE_F64, 5, 5),
                *W = yoke_new(YOKE_F64, 2, 1);
    struct indices found = place_indices(1);
    const yoke_subset lowest = {0};
    const yoke_uplo uplo = YOKE_LOWER;
    const struct {
        yoke_future *future;
        int position;
        const char *words;
    } cases[] = {
        {yoke_syevx(uplo, A, (yoke_subset){.first = -1}, W, NULL, NULL), 3, "first is -1"},
        {yoke_syevx(uplo, A, (yoke_subset){.first = 4}, W, NULL, NULL), 4,
         "2 eigenvalues from number 4"},
        {yoke_syevx(uplo, A, (yoke_subset){.first = INT64_MAX}, W, NULL, NULL), 4,
         "eigenvalues from"},
        {yoke_syevx(uplo, A, (yoke_subset){0, true, 1, 1}, W, NULL, NULL), 3, "must be less"},
        {yoke_syevx(uplo, A, (yoke_subset){0, true, NAN, 1}, W, NULL, NULL), 3, "nan"},
        {yoke_syevx(uplo, A, (yoke_subset){1, true, 0, 1}, W, NULL, NULL), 3, "must be 0"},
        {yoke_syevx(uplo, A, (yoke_subset){.up_to = 1}, W, NULL, NULL), 3, "by_value is not set"},
        {yoke_syevx(uplo, A, (yoke_subset){0, true, 0, 1}, W, NULL, NULL), 6, "found is NULL"},
        {yoke_syevx(uplo, A, lowest, W, B, NULL), 5, "must be 5 x 2"},
        {yoke_syevx(uplo, A, lowest, W, NULL, B), 6, "i32 or i64"},
        {yoke_syevx(uplo, yoke_new(YOKE_CF64, 5, 5), lowest, W, NULL, NULL), 2, "use yoke_heevx"},
        {yoke_sygvx(1, 0, uplo, A, B, lowest, W, NULL, NULL), 2, "fact is 0"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(yoke_info(cases[i].future), -cases[i].position);
        assert_ends(cases[i].future, YOKE_INVALID_ARGUMENT, cases[i].words);
    }
    set_index(found, 0, 9);
    assert_succeeds(yoke_sygvx(1, YOKE_NOT_FACTORED, uplo, yoke_new(YOKE_F64, 0, 0),
                               yoke_new(YOKE_F64, 0, 0), (yoke_subset){0, true, 0, 1},
                               yoke_new(YOKE_F64, 2, 1), NULL, found.matrix));
    ck_assert_int_eq(count_in(found), 0);
}
END_TEST

SUITE(subsets, EVERY_MODE, EACH_TYPE(a_range_of_indices_gives_those_eigenpairs),
      EACH_TYPE(an_interval_gives_what_it_holds_and_leaves_the_rest),
      ONCE(an_interval_is_open_below_and_closed_above),
      EACH_TYPE(a_pencil_gives_its_subset_with_b_factored_or_not),
      EACH_TYPE(a_b_that_is_not_definite_leaves_everything_else_intact),
      EACH_TYPE(each_item_of_a_batch_has_its_own_subset),
      ONCE(bad_subsets_are_named_and_an_empty_matrix_has_none));

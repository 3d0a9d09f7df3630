/* Every operation does to each item of a batch what it does to a matrix. */
#include "../support/batches.h"

enum { MOST = 5 };

struct options {
    yoke_trans a, b;
    yoke_side side;
    yoke_uplo uplo;
    yoke_diag diag;
    yoke_scalar alpha, beta;
};

/* An operand is a kind and two sizes. Kinds: g general, A and B the same but shaped by that option,
 * p positive definite, w well conditioned, d with a rising diagonal, i indices, r real, u real
 * ones. Sizes: m, n, k, 1, 3, s the shorter and l the longer of m and n, o the order that the
 * side asks for, and w the columns of geev's values. */
static const struct routine {
    const char *name, *operands[MOST];
} routines[] = {
    {"gemm", {"Amk", "Bkn", "gmn"}},
    {"gemv", {"Amn", "gn1", "gm1"}},
    {"symm", {"goo", "gmn", "gmn"}},
    {"hemm", {"goo", "gmn", "gmn"}},
    {"syrk", {"Ank", "gnn"}},
    {"herk", {"Ank", "gnn"}},
    {"syr2k", {"Ank", "Ank", "gnn"}},
    {"her2k", {"Ank", "Ank", "gnn"}},
    {"trmm", {"goo", "gmn"}},
    {"trsm", {"too", "gmn"}},
    {"potrs", {"pnn", "gnk"}},
    {"posv", {"pnn", "gnk"}},
    {"potri", {"pnn"}},
    {"trtri", {"tnn"}},
    {"lauum", {"gnn"}},
    {"trtrs", {"tnn", "gnk"}},
    {"gecon", {"tnn", "u11", "r11"}},
    {"pocon", {"tnn", "u11", "r11"}},
    {"trcon", {"tnn", "r11"}},
    {"lantr", {"gnn", "r11"}},
    {"getrf", {"wmn", "is1"}},
    {"getrs", {"wnn", "in1", "gnk"}},
    {"gesv", {"wnn", "in1", "gnk"}},
    {"getri", {"wnn", "in1"}},
    {"geqrf", {"wmn", "gs1"}},
    {"orgqr", {"wls", "gs1"}},
    {"ormqr", {"woo", "go1", "gmn"}},
    {"gels", {"wmn", "glk"}},
    {"geqrt", {"wmn", "g3s"}},
    {"gemqrt", {"woo", "g3o", "gmn"}},
    {"geqp3", {"dmn", "in1", "gs1"}},
    {"gelsd", {"wmn", "glk", "rs1"}},
    {"gelsy", {"dmn", "glk", "in1"}},
    {"hesv", {"pnn", "in1", "gnk"}},
    {"sytri", {"pnn", "in1"}},
    {"heev", {"pnn", "rn1"}},
    {"hegst", {"pnn", "tnn"}},
    {"hegv", {"pnn", "pnn", "rn1"}},
    {"gesvd", {"wmn", "rs1"}},
    {"geev", {"dnn", "gnw", "gnn"}},
    {"lacpy", {"gmn", "gmn"}},
    {"laset", {"gmn"}},
    {"geadd", {"Amn", "gmn"}},
    {"lange", {"gmn", "r11"}},
    {"dot", {"gmn", "gmn", "g11"}},
    {"column_dots", {"gmn", "gmn", "gn1"}},
    {"column_norms", {"gmn", "rn1"}},
    {"trace", {"gnn", "g11"}},
    {"logdet", {"wnn", "in1", "r11", "g11"}},
    {"hadamard_product", {"gmn", "Am1", "gmn"}},
    {"ger", {"gm1", "gn1", "gmn"}},
    {"get_diagonal", {"gmn", "gs1"}},
    {"set_diagonal", {"gs1", "gmn"}},
    {"mirror", {"gnn"}},
    {"gather", {"wnn", "in1", "gnn"}},
    {"convert", {"gmn", "rmn"}},
    {"gemv_by", {"g11", "Amn", "gn1", "gm1"}},
    {"geadd_by", {"g11", "Amn", "u11", "gmn"}},
    {"gesv_mixed", {"wnn", "in1", "gnk", "gnk"}},
    {"posv_mixed", {"pnn", "gnk", "gnk"}},
};

#define CALL(routine, ...)                                                                         \
    if (strcmp(name, #routine) == 0)                                                               \
    return yoke_##routine(__VA_ARGS__)

static yoke_future *call_blas(const char *name, struct options o, yoke_matrix **x)
{
    yoke_trans plain_or_t = o.a == YOKE_NO_TRANS ? o.a : YOKE_TRANS;
    yoke_trans plain_or_h = o.a == YOKE_NO_TRANS ? o.a : YOKE_CONJ_TRANS;
    CALL(gemm, o.a, o.b, o.alpha, x[0], x[1], o.beta, x[2]);
    CALL(gemv, o.a, o.alpha, x[0], x[1], o.beta, x[2]);
    CALL(symm, o.side, o.uplo, o.alpha, x[0], x[1], o.beta, x[2]);
    CALL(hemm, o.side, o.uplo, o.alpha, x[0], x[1], o.beta, x[2]);
    CALL(syrk, o.uplo, plain_or_t, o.alpha, x[0], o.beta, x[1]);
    CALL(herk, o.uplo, plain_or_h, creal(o.alpha), x[0], creal(o.beta), x[1]);
    CALL(syr2k, o.uplo, plain_or_t, o.alpha, x[0], x[1], o.beta, x[2]);
    CALL(her2k, o.uplo, plain_or_h, o.alpha, x[0], x[1], creal(o.beta), x[2]);
    CALL(trmm, o.side, o.uplo, o.a, o.diag, o.alpha, x[0], x[1]);
    CALL(trsm, o.side, o.uplo, o.a, o.diag, o.alpha, x[0], x[1]);
    CALL(lacpy, o.diag == YOKE_UNIT ? YOKE_ALL : o.uplo, x[0], x[1]);
    CALL(laset, o.diag == YOKE_UNIT ? YOKE_ALL : o.uplo, o.alpha, o.beta, x[0]);
    CALL(geadd, o.a, o.alpha, x[0], o.beta, x[1]);
    CALL(lange, o.uplo == YOKE_LOWER ? YOKE_ONE_NORM : YOKE_FROBENIUS_NORM, x[0], x[1]);
    return NULL;
}

static yoke_future *call_step(const char *name, struct options o, yoke_matrix **x)
{
    const yoke_trans turned = o.a == YOKE_NO_TRANS ? YOKE_TRANS : o.a;
    CALL(dot, x[0], x[1], x[2]);
    CALL(column_dots, x[0], x[1], x[2]);
    CALL(column_norms, YOKE_FROBENIUS_NORM, x[0], x[1]);
    CALL(trace, x[0], x[1]);
    CALL(logdet, x[0], x[1], x[2], x[3]);
    CALL(hadamard_product, o.a, x[0], x[1], x[2]);
    CALL(ger, turned, o.alpha, x[0], x[1], x[2]);
    CALL(get_diagonal, x[0], x[1]);
    CALL(set_diagonal, o.alpha, x[0], o.beta, x[1]);
    CALL(mirror, o.uplo, turned, x[0]);
    CALL(gather, o.side, x[0], x[1], x[2]);
    CALL(convert, x[0], x[1]);
    CALL(gemv_by, o.a, o.alpha, x[0], x[1], x[2], o.beta, x[0], x[3]);
    CALL(geadd_by, o.a, o.alpha, x[0], x[1], o.beta, x[2], x[3]);
    return call_blas(name, o, x);
}

static yoke_future *call_on_triangles(const char *name, struct options o, yoke_matrix **x)
{
    const yoke_norm norm = o.side == YOKE_LEFT ? YOKE_ONE_NORM : YOKE_INF_NORM;
    CALL(lauum, o.uplo, x[0]);
    CALL(trtrs, o.uplo, o.a, o.diag, x[0], x[1]);
    CALL(gecon, norm, x[0], x[1], x[2]);
    CALL(pocon, o.uplo, x[0], x[1], x[2]);
    CALL(trcon, norm, o.uplo, o.diag, x[0], x[1]);
    CALL(lantr, norm, o.uplo, o.diag, x[0], x[1]);
    return call_step(name, o, x);
}

static yoke_future *call_with_pivots_or_blocks(const char *name, struct options o, yoke_matrix **x)
{
    CALL(geqrt, x[0], x[1]);
    CALL(gemqrt, o.side, o.a, x[0], x[1], x[2]);
    CALL(geqp3, x[0], x[1], x[2]);
    CALL(gelsd, x[0], x[1], x[2], -1, NULL);
    CALL(gelsy, x[0], x[1], x[2], 1e-6, NULL);
    CALL(hesv, o.uplo, x[0], x[1], x[2]);
    CALL(geev, YOKE_NO_VECTORS, YOKE_VECTORS, x[0], x[1], NULL, x[2]);
    CALL(sytri, o.uplo, x[0], x[1]);
    return call_on_triangles(name, o, x);
}

static yoke_future *call_lapack(const char *name, struct options o, yoke_matrix **x)
{
    CALL(potrs, o.uplo, x[0], x[1]);
    CALL(posv, o.uplo, x[0], x[1]);
    CALL(potri, o.uplo, x[0]);
    CALL(trtri, o.uplo, o.diag, x[0]);
    CALL(getrf, x[0], x[1]);
    CALL(getrs, o.a, x[0], x[1], x[2]);
    CALL(gesv, x[0], x[1], x[2]);
    CALL(getri, x[0], x[1]);
    CALL(geqrf, x[0], x[1]);
    CALL(orgqr, x[0], x[1]);
    CALL(ormqr, o.side, o.a, x[0], x[1], x[2]);
    CALL(gels, o.a, x[0], x[1]);
    CALL(heev, YOKE_NO_VECTORS, o.uplo, x[0], x[1]);
    CALL(hegst, o.side == YOKE_LEFT ? 1 : 2, o.uplo, x[0], x[1]);
    CALL(hegv, o.side == YOKE_LEFT ? 1 : 3, YOKE_NO_VECTORS, o.uplo, x[0], x[1], x[2]);
    CALL(gesvd, YOKE_NO_VECTORS, YOKE_NO_VECTORS, x[0], x[1], NULL, NULL);
    CALL(gesv_mixed, YOKE_FACTOR_IN_FP32, x[0], x[1], x[2], x[3], NULL);
    CALL(posv_mixed, YOKE_FACTOR_IN_FP32, o.uplo, x[0], x[1], x[2], NULL);
    return call_with_pivots_or_blocks(name, o, x);
}

/* With the factorization that it needs, and no wait between. */
static yoke_future *call(const char *name, struct options o, yoke_matrix **x)
{
    if (strncmp(name, "potr", 4) == 0)
        yoke_release(yoke_potrf(o.uplo, x[0]));
    if (strcmp(name, "getrs") == 0 || strcmp(name, "getri") == 0 || strcmp(name, "logdet") == 0 ||
        strcmp(name, "gather") == 0)
        yoke_release(yoke_getrf(x[0], x[1]));
    if (strncmp(name, "or", 2) == 0)
        yoke_release(yoke_geqrf(x[0], x[1]));
    if (strcmp(name, "gemqrt") == 0)
        yoke_release(yoke_geqrt(x[0], x[1]));
    if (strcmp(name, "sytri") == 0)
        yoke_release(yoke_sytrf(o.uplo, x[0], x[1]));
    return call_lapack(name, o, x);
}

static int64_t size_named(char name, struct options o, const int64_t sizes[3])
{
    int64_t m = sizes[0], n = sizes[1];
    const int64_t all[] = {
        m, n, sizes[2], 1, smaller(m, n), larger(m, n), o.side == YOKE_LEFT ? m : n, 3};
    const char *names = "mnk1slo3";
    return all[strchr(names, name) - names];
}

static struct plain operand_for(const char *code, yoke_type type, struct options o,
                                const int64_t sizes[3])
{
    bool turned = (*code == 'A' && o.a != YOKE_NO_TRANS) || (*code == 'B' && o.b != YOKE_NO_TRANS);
    int64_t rows = size_named(code[1 + turned], o, sizes),
            cols = code[2] == 'w' ? 2 - is_complex(type) : size_named(code[2 - turned], o, sizes);
    struct plain a = random_plain(type, rows, cols);
    if (strchr("iru", *code))
        return constant(rows, cols, *code == 'u');
    if (*code == 'p')
        return positive_definite(type, rows);
    if (*code == 't')
        return with_diagonal(sum_of(exp2(-ceil(log2((double)rows + 1))), a, 0, a), 2);
    for (int64_t i = 0; *code == 'd' && i < smaller(rows, cols); i++) /* so no pivot is in doubt */
        AT(a, i, i) = (double)(larger(rows, cols) + 4 + 2 * i);
    for (int64_t i = 0; *code == 'w' && i < smaller(rows, cols);
         i++) /* heavy, and off the diagonal */
        AT(a, (i + 1) % smaller(rows, cols), i) = ceil(4 * sqrt((double)larger(rows, cols)));
    for (int64_t i = 0; *code == 'w' && i < smaller(rows, cols);
         i++) /* so no reflector's sign is in doubt */
        AT(a, i, i) += 2;
    return a;
}

static yoke_type type_for(const char *code, yoke_type type)
{
    return *code == 'i' ? YOKE_I32 + random_below(2) : strchr("ru", *code) ? real_type(type) : type;
}

static struct options some_options(yoke_type type)
{
    return (struct options){.a = YOKE_NO_TRANS + random_below(3),
                            .b = YOKE_NO_TRANS + random_below(3),
                            .side = YOKE_LEFT + random_below(2),
                            .uplo = YOKE_UPPER + random_below(2),
                            .diag = YOKE_NON_UNIT + random_below(2),
                            .alpha = random_below(12) ? some_scalar(type) : 0,
                            .beta = random_below(3) ? some_scalar(type) : 0};
}

static void assert_as_alone(const struct routine *routine, struct options o,
                            const struct batch *batches, struct plain *const *inputs, int64_t item)
{
    struct batch alone[MOST];
    yoke_matrix *x[MOST] = {0};
    int count = 0;
    for (; routine->operands[count]; count++) {
        alone[count] =
            place_batch_as(PACKED, batches[count].type, YOKE_COL_MAJOR, inputs[count] + item, 1);
        x[count] = alone[count].matrix;
    }
    yoke_set_local("devices", "cpu");
    yoke_set_local("tile", "auto");
    assert_succeeds(call(routine->name, o, x));
    yoke_set_local("devices", NULL);
    yoke_set_local("tile", NULL);
    bool spoils_a = strcmp(routine->name, "heev") == 0 || strcmp(routine->name, "gesvd") == 0;
    for (int i = 0; i < count; i++) {
        struct plain expected = item_in(alone[i], 0);
        double roundings = 50 *
                           (4 + sqrt((double)larger(inputs[0][item].rows, inputs[0][item].cols))) *
                           fmax(1, norm_of(YOKE_MAX_NORM, expected));
        if (strcmp(routine->name, "logdet") == 0) /* its phase is a sum that grows with the order */
            roundings *= sqrt((double)larger(1, inputs[0][item].rows));
        if (i > 0 || !spoils_a)
            assert_close(batches->type, item_in(batches[i], item), expected, roundings);
        give_back_batch(alone[i], YOKE_OK);
    }
}

/* Sizes are from `least` up to, but without, `end`. */
static void check_routine(const struct routine *routine, yoke_type type, int64_t count, bool mixed,
                          int64_t least, int64_t end)
{
    struct options o = some_options(type);
    struct plain *inputs[MOST];
    struct batch batches[MOST];
    yoke_matrix *x[MOST] = {0};
    int64_t(*sizes)[3] = lasting(count * sizeof *sizes);
    for (int64_t item = 0; item < count; item++) {
        bool changes = item == 0 || (mixed && random_below(3));
        for (int i = 0; i < 3; i++)
            sizes[item][i] = changes ? least + random_below(end - least) : sizes[item - 1][i];
    }
    for (int i = 0; routine->operands[i]; i++) {
        inputs[i] = lasting(count * sizeof **inputs);
        for (int64_t item = 0; item < count; item++)
            inputs[i][item] = operand_for(routine->operands[i], type, o, sizes[item]);
        batches[i] = place_batch(type_for(routine->operands[i], type), inputs[i], count);
        x[i] = batches[i].matrix;
    }
    assert_succeeds(call(routine->name, o, x));
    for (int64_t item = 0; item < count; item++)
        assert_as_alone(routine, o, batches, inputs, item);
    for (int i = 0; routine->operands[i]; i++)
        give_back_batch(batches[i], YOKE_OK);
}

static void check_routines(yoke_type type, int rounds, int64_t count, bool mixed, int64_t least,
                           int64_t end)
{
    static const int64_t tiles[] = {0, 3, 16};
    for (const struct routine *r = routines; r < routines + COUNT_OF(routines); r++)
        for (int round = 0; round < rounds && !(is_single(type) && strstr(r->name, "mixed"));
             round++) {
            forget_memory();
            set_tile(tiles[round % COUNT_OF(tiles)]);
            snprintf(case_name, sizeof case_name, "%s, round %d", r->name, round);
            check_routine(r, type, count, mixed, least, end);
        }
}

START_TEST(each_item_gets_what_it_would_get_alone)
{
    check_routines(TYPE, 12, 7, false, 1, 12);
    check_routines(TYPE, 1, 3, false, 33, 80);
}
END_TEST

START_TEST(items_may_differ_in_size_and_be_empty)
{
    check_routines(TYPE, 6, 11, true, 0, 7);
}
END_TEST

/* The cores' own kernel has tiles of up to 64 x 6, and panels of 128 terms. */
START_TEST(products_with_every_kind_of_edge_are_right)
{
    for (struct variant v = {0}; next_variant(&v);) {
        yoke_trans transa = YOKE_NO_TRANS + choose(&v, 2), transb = YOKE_NO_TRANS + choose(&v, 2);
        double beta = 0.5 * choose(&v, 2);
        int64_t m = 14 + 9 * choose(&v, 10), n = 6 + random_below(14),
                k = 1 + random_below(random_below(4) ? 20 : 280);
        struct plain a = random_plain(TYPE, m, k), b = random_plain(TYPE, k, n);
        struct plain c = beta ? random_plain(TYPE, m, n) : constant(m, n, NAN);
        struct plain bs[] = {op_of(transb, b), op_of(transb, sum_of(-1, b, 0, b))};
        set_tile(0);
        struct batch A = place_batch(TYPE, copies_of(op_of(transa, a), 2), 2),
                     B = place_batch(TYPE, bs, 2);
        struct batch C =
            place_batch_as(random_below(ARRANGEMENTS), TYPE, YOKE_COL_MAJOR, copies_of(c, 2), 2);
        assert_succeeds(yoke_gemm(transa, transb, 2, A.matrix, B.matrix, beta, C.matrix));
        for (int i = 0; i < 2; i++)
            assert_close(TYPE, item_in(C, i), sum_of(i ? -2 : 2, product_of(a, b), beta, c),
                         8 * (double)(k + 1));
        give_back_batch(A, YOKE_OK), give_back_batch(B, YOKE_OK), give_back_batch(C, YOKE_OK);
    }
}
END_TEST

/* Past the orders that the batched kernels take. */
START_TEST(large_items_work_too)
{
    check_routines(TYPE, 1, 2, false, 258, 270);
}
END_TEST

static struct plain *hard_matrices(yoke_type type, int64_t rows, int64_t cols)
{
    struct plain *items = lasting((KINDS + 1) * sizeof *items);
    for (enum kind kind = RANDOM; kind < KINDS; kind++)
        items[kind] = matrix_of(kind, type, rows, cols);
    items[KINDS] = constant(rows, cols, 0);
    return items;
}

static struct batch outputs(yoke_type type, int64_t rows, int64_t cols)
{
    return place_batch(
        type, copies_of(constant(rows, cols, is_integer(type) ? 0 : NOT_A_NUMBER), KINDS + 1),
        KINDS + 1);
}

#define FOR_EACH_HARD_SHAPE(m, n)                                                                  \
    for (int64_t shape = 0, (m) = 0, (n) = 0; next_hard_shape(shape, &(m), &(n)); shape++)

static bool next_hard_shape(int64_t shape, int64_t *m, int64_t *n)
{
    static const int64_t shapes[][2] = {{5, 5}, {20, 20}, {32, 9}, {6, 21}, {70, 70}};
    forget_memory();
    if (shape == COUNT_OF(shapes))
        return false;
    *m = shapes[shape][0], *n = shapes[shape][1];
    snprintf(case_name, sizeof case_name, "%ld x %ld", *m, *n);
    return true;
}

static void assert_is_lu(yoke_type type, struct plain factors, struct plain pivots, struct plain a)
{
    int64_t k = pivots.rows;
    a = sum_of(1, a, 0, a);
    for (int64_t i = 0; i < k; i++)
        for (int64_t j = 0, other = (int64_t)creal(AT(pivots, i, 0)) - 1; j < a.cols; j++) {
            double complex held = AT(a, i, j);
            AT(a, i, j) = AT(a, other, j);
            AT(a, other, j) = held;
        }
    assert_product(
        type, with_diagonal(triangle_of(YOKE_LOWER, rectangle_of(factors, 0, 0, a.rows, k)), 1),
        triangle_of(YOKE_UPPER, rectangle_of(factors, 0, 0, k, a.cols)), a);
}

START_TEST(lu_of_hard_items_has_small_residuals)
{
    FOR_EACH_HARD_SHAPE (m, n) {
        struct plain *a = hard_matrices(TYPE, m, n);
        /* Its first pivot is subnormal, and the reciprocal of that overflows. */
        a[RANDOM] =
            with_rectangle(a[RANDOM], 0, 0, constant(m, 1, is_single(TYPE) ? 0x1p-140 : 0x1p-1060));
        struct batch A = place_batch(TYPE, a, KINDS + 1), P = outputs(YOKE_I32, smaller(m, n), 1);
        assert_ends(yoke_getrf(A.matrix, P.matrix), YOKE_SINGULAR, "item");
        for (int64_t i = 0; i <= KINDS; i++)
            assert_is_lu(TYPE, item_in(A, i), item_in(P, i), a[i]);
        assert_close(TYPE, rectangle_of(item_in(A, RANDOM), 1, 0, m - 1, 1), constant(m - 1, 1, 1),
                     2);
        give_back_batch(A, YOKE_SINGULAR), give_back_batch(P, YOKE_SINGULAR);
    }
}
END_TEST

START_TEST(qr_of_hard_items_is_orthogonal)
{
    FOR_EACH_HARD_SHAPE (m, n) {
        int64_t k = smaller(m, n);
        struct plain *a = hard_matrices(TYPE, m, n);
        struct batch A = place_batch(TYPE, a, KINDS + 1), tau = outputs(TYPE, k, 1);
        struct batch Q = place_batch(TYPE, copies_of(identity(m), KINDS + 1), KINDS + 1);
        yoke_release(yoke_geqrf(A.matrix, tau.matrix));
        assert_succeeds(yoke_unmqr(YOKE_LEFT, YOKE_NO_TRANS, A.matrix, tau.matrix, Q.matrix));
        for (int64_t i = 0; i <= KINDS; i++) {
            assert_orthonormal(TYPE, item_in(Q, i));
            assert_product(TYPE, item_in(Q, i), triangle_of(YOKE_UPPER, item_in(A, i)), a[i]);
        }
        give_back_batch(A, YOKE_OK), give_back_batch(tau, YOKE_OK), give_back_batch(Q, YOKE_OK);
    }
}
END_TEST

/* The entries are at the edge of underflow, or the columns' norms are near overflow. */
START_TEST(items_at_the_ends_of_the_range_are_factored)
{
    const double ends[] = {is_single(TYPE) ? 0x1p-125 : 0x1p-1021,
                           is_single(TYPE) ? 0x1p120 : 0x1p1016};
    FOR_EACH_HARD_SHAPE (m, n) {
        const int64_t k = smaller(m, n);
        struct plain a[2];
        for (int i = 0; i < 2; i++) {
            struct plain random = random_plain(TYPE, m, n);
            a[i] = rounded(TYPE, sum_of(ends[i], random, 0, random));
        }
        struct batch LU = place_batch(TYPE, a, 2),
                     P = place_batch(YOKE_I32, copies_of(constant(k, 1, 0), 2), 2);
        struct batch QR = place_batch(TYPE, a, 2),
                     tau = place_batch(TYPE, copies_of(constant(k, 1, 0), 2), 2);
        struct batch Q = place_batch(TYPE, copies_of(identity(m), 2), 2);
        assert_succeeds(yoke_getrf(LU.matrix, P.matrix));
        yoke_release(yoke_geqrf(QR.matrix, tau.matrix));
        assert_succeeds(yoke_unmqr(YOKE_LEFT, YOKE_NO_TRANS, QR.matrix, tau.matrix, Q.matrix));
        for (int i = 0; i < 2; i++) {
            assert_is_lu(TYPE, item_in(LU, i), item_in(P, i), a[i]);
            assert_orthonormal(TYPE, item_in(Q, i));
            assert_product(TYPE, item_in(Q, i), triangle_of(YOKE_UPPER, item_in(QR, i)), a[i]);
        }
        give_back_batch(LU, YOKE_OK), give_back_batch(P, YOKE_OK), give_back_batch(Q, YOKE_OK);
        give_back_batch(QR, YOKE_OK), give_back_batch(tau, YOKE_OK);
    }
}
END_TEST

static void assert_sorted(struct plain values, int sign)
{
    for (int64_t i = 1; i < values.rows; i++)
        ck_assert(sign * creal(AT(values, i, 0) - AT(values, i - 1, 0)) >= 0);
}

START_TEST(eigenvectors_of_hard_items_are_orthonormal)
{
    FOR_EACH_HARD_SHAPE (m, n) {
        struct plain *a = hard_matrices(TYPE, m, m);
        for (int64_t i = 0; i < KINDS; i++)
            a[i] = rounded(TYPE, sum_of(0.5, a[i], 0.5, adjoint_of(a[i])));
        struct batch A = place_batch(TYPE, a, KINDS + 1), W = outputs(real_type(TYPE), m, 1);
        assert_succeeds(yoke_heev(YOKE_VECTORS, YOKE_UPPER + n % 2, A.matrix, W.matrix));
        for (int64_t i = 0; i <= KINDS; i++) {
            assert_orthonormal(TYPE, item_in(A, i));
            assert_sorted(item_in(W, i), 1);
            assert_product(TYPE, times_diagonal(item_in(A, i), item_in(W, i)),
                           adjoint_of(item_in(A, i)), a[i]);
        }
        give_back_batch(A, YOKE_OK), give_back_batch(W, YOKE_OK);
    }
}
END_TEST

START_TEST(singular_vectors_of_hard_items_are_orthonormal)
{
    FOR_EACH_HARD_SHAPE (m, n) {
        int64_t k = smaller(m, n);
        struct plain *a = hard_matrices(TYPE, m, n);
        struct batch A = place_batch(TYPE, a, KINDS + 1), S = outputs(real_type(TYPE), k, 1);
        struct batch U = outputs(TYPE, m, m), VT = outputs(TYPE, k, n);
        assert_succeeds(
            yoke_gesvd(YOKE_ALL_VECTORS, YOKE_VECTORS, A.matrix, S.matrix, U.matrix, VT.matrix));
        for (int64_t i = 0; i <= KINDS; i++) {
            assert_orthonormal(TYPE, item_in(U, i));
            assert_orthonormal(TYPE, adjoint_of(item_in(VT, i)));
            assert_sorted(item_in(S, i), -1);
            assert_product(TYPE, times_diagonal(item_in(U, i), item_in(S, i)), item_in(VT, i),
                           a[i]);
        }
        give_back_batch(A, YOKE_OK), give_back_batch(S, YOKE_OK);
        give_back_batch(U, YOKE_OK), give_back_batch(VT, YOKE_OK);
    }
}
END_TEST

START_TEST(what_is_not_referenced_may_hold_nan)
{
    enum { COUNT = 5, N = 6 };
    struct plain a = positive_definite(TYPE, N), b = random_plain(TYPE, N, N);
    struct plain unit = with_diagonal(triangle_of(YOKE_LOWER, a), 1);
    struct batch A = place_batch(TYPE, copies_of(only(YOKE_LOWER, a), COUNT), COUNT);
    struct batch L =
        place_batch(TYPE, copies_of(with_diagonal(only(YOKE_LOWER, a), NAN), COUNT), COUNT);
    struct batch B = place_batch(TYPE, copies_of(b, COUNT), COUNT);
    struct batch C = place_batch(TYPE, copies_of(constant(N, N, NOT_A_NUMBER), COUNT), COUNT);
    assert_succeeds(yoke_herk(YOKE_UPPER, YOKE_NO_TRANS, 1, B.matrix, 0, C.matrix));
    assert_close(TYPE, item_in(C, 3), only(YOKE_UPPER, product_of(b, adjoint_of(b))), 50);
    yoke_release(yoke_hemm(YOKE_LEFT, YOKE_LOWER, 1, A.matrix, B.matrix, 0, C.matrix));
    yoke_release(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 0, A.matrix, B.matrix, 1, C.matrix));
    yoke_release(yoke_posv(YOKE_LOWER, A.matrix, C.matrix));
    assert_succeeds(
        yoke_trmm(YOKE_LEFT, YOKE_LOWER, YOKE_NO_TRANS, YOKE_UNIT, 1, L.matrix, C.matrix));
    assert_close(TYPE, item_in(C, 3), product_of(unit, b), 200);
    assert_close(TYPE, item_in(A, 3), only(YOKE_LOWER, item_in(A, 3)), 0);
}
END_TEST

START_TEST(a_stride_of_zero_repeats_one_input)
{
    enum { COUNT = 9 };
    struct plain a = positive_definite(TYPE, 5), *b = lasting(COUNT * sizeof *b);
    for (int64_t i = 0; i < COUNT; i++)
        b[i] = random_plain(TYPE, 5, 2);
    struct placed one = place(TYPE, YOKE_ROW_MAJOR, a);
    yoke_matrix *A = yoke_wrap_batch(TYPE, YOKE_ROW_MAJOR, 5, 5, first_of(one), one.ld, 0, COUNT);
    struct batch B = place_batch(TYPE, b, COUNT), C = place_batch(TYPE, b, COUNT);
    set_tile(5);
    assert_succeeds(multiply(A, B.matrix, C.matrix));
    assert_succeeds(yoke_trsm(YOKE_LEFT, YOKE_UPPER, YOKE_NO_TRANS, YOKE_NON_UNIT, 1, A, B.matrix));
    for (int64_t i = 0; i < COUNT; i++) {
        assert_close(TYPE, item_in(C, i), product_of(a, b[i]), 50);
        assert_solves(TYPE, triangle_of(YOKE_UPPER, a), item_in(B, i), b[i]);
    }
    ck_assert_int_eq(yoke_count(A), COUNT);
    ck_assert_int_eq(yoke_count(one.matrix), 1);
}
END_TEST

/* Their chunks differ, since each was first used with another tile setting. */
START_TEST(kept_and_owned_batches_chain_whatever_their_chunks)
{
    enum { COUNT = 50 };
    struct plain *a = lasting(COUNT * sizeof *a);
    for (int64_t i = 0; i < COUNT; i++)
        a[i] = random_plain(YOKE_F64, 4, 4);
    struct batch A = place_batch_as(PADDED, YOKE_F64, YOKE_COL_MAJOR, a, COUNT);
    struct batch C = place_batch(YOKE_F64, a, COUNT);
    yoke_matrix *own[] = {yoke_new_batch(YOKE_F64, 4, 4, COUNT),
                          yoke_new_batch(YOKE_F64, 4, 4, COUNT)};
    yoke_keep(A.matrix, true);
    set_tile(7);
    yoke_release(yoke_geadd(YOKE_TRANS, 1, A.matrix, 1, own[0]));
    set_tile(11);
    yoke_release(yoke_laset(YOKE_ALL, 0, 1, own[1]));
    yoke_release(yoke_gemm(YOKE_NO_TRANS, YOKE_NO_TRANS, 1, A.matrix, own[0], 1, own[1]));
    assert_succeeds(multiply(own[1], A.matrix, C.matrix));
    for (int64_t i = 0; i < COUNT; i++)
        assert_close(
            YOKE_F64, item_in(C, i),
            product_of(sum_of(1, identity(4), 1, product_of(a[i], adjoint_of(a[i]))), a[i]), 50);
}
END_TEST

static double tasks_so_far(void)
{
    return yoke_counter("cpu_tasks") + yoke_counter("gpu_tasks");
}

/* The three interleave in memory, as an array of structures. */
START_TEST(millions_of_items_take_few_tasks)
{
    enum { COUNT = 3000000 };
    struct {
        float a[4], x[2], y[2];
    } *all = lasting(COUNT * sizeof *all);
    for (int i = 0; i < COUNT; i++) {
        all[i].a[0] = i % 7 == 5 ? -1 : 4;
        all[i].a[3] = 16;
        all[i].x[0] = all[i].x[1] = (float)i;
    }
    const int64_t stride = sizeof *all / sizeof(float);
    yoke_matrix *A = yoke_wrap_batch(YOKE_F32, YOKE_COL_MAJOR, 2, 2, all->a, 2, stride, COUNT);
    yoke_matrix *x = yoke_wrap_batch(YOKE_F32, YOKE_COL_MAJOR, 2, 1, all->x, 2, stride, COUNT);
    yoke_matrix *y = yoke_wrap_batch(YOKE_F32, YOKE_COL_MAJOR, 2, 1, all->y, 2, stride, COUNT);
    yoke_release(yoke_potrf(YOKE_LOWER, A));
    yoke_future *done = multiply(A, x, y);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += i % 7 == 5 ? yoke_info_at(done, i) != 1
                            : yoke_info_at(done, i) || all[i].y[0] != (float)(2 * i) ||
                                  all[i].y[1] != (float)(4 * i);
    ck_assert_int_eq(wrong, 0);
    ck_assert_double_lt(tasks_so_far(), 1000);
    assert_ends(done, YOKE_NOT_POSITIVE_DEFINITE,
                "yoke_potrf failed: item 5: the leading minor of order 1");
}
END_TEST

START_TEST(no_items_is_no_work)
{
    yoke_matrix *strided = yoke_wrap_batch(YOKE_F64, YOKE_COL_MAJOR, 3, 3, NULL, 3, 9, 0);
    yoke_matrix *listed = yoke_wrap_pointers(YOKE_F64, YOKE_COL_MAJOR, NULL, NULL, NULL, NULL, 0);
    assert_succeeds(yoke_posv(YOKE_LOWER, strided, listed));
    ck_assert_double_eq(tasks_so_far(), 0);
    ck_assert_int_eq(yoke_unwrap(strided) + yoke_unwrap(listed), YOKE_OK);
}
END_TEST

SUITE(batches, EVERY_MODE, EACH_TYPE(each_item_gets_what_it_would_get_alone),
      EACH_TYPE(items_may_differ_in_size_and_be_empty), {&large_items_work_too, 4, true},
      TIMES(products_with_every_kind_of_edge_are_right, 2),
      EACH_TYPE(lu_of_hard_items_has_small_residuals), EACH_TYPE(qr_of_hard_items_is_orthogonal),
      EACH_TYPE(items_at_the_ends_of_the_range_are_factored),
      EACH_TYPE(eigenvectors_of_hard_items_are_orthonormal),
      EACH_TYPE(singular_vectors_of_hard_items_are_orthonormal),
      EACH_TYPE(what_is_not_referenced_may_hold_nan), EACH_TYPE(a_stride_of_zero_repeats_one_input),
      ONCE(kept_and_owned_batches_chain_whatever_their_chunks),
      ONCE(millions_of_items_take_few_tasks), ONCE(no_items_is_no_work));

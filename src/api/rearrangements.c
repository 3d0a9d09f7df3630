/* Operations that move elements: the diagonal, a mirror image, a gather, and another type. */
#include "algorithms/algorithms.h"
#include "call.h"

yoke_future *yoke_get_diagonal(yoke_matrix *A, yoke_matrix *x)
{
    struct request call = call_begin(GET_DIAGONAL);
    while (call_next_shape(&call)) {
        struct arguments all = {.a = call_matrix(&call, 1, "A", A, READS | TRIANGLE)};
        all.c = call_column(&call, 2, "x", x, WRITES, shorter_side(all.a));
        call_describe(&call, read_diagonal, all, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_set_diagonal(yoke_scalar alpha, yoke_matrix *x, yoke_scalar beta, yoke_matrix *A)
{
    struct request call = call_begin(SET_DIAGONAL);
    while (call_next_shape(&call)) {
        struct arguments all = {.c = call_matrix(&call, 4, "A", A, READS | WRITES | TRIANGLE)};
        if (x)
            all.a = call_matrix(&call, 2, "x", x, READS | MAY_BE_REAL);
        call_require(
            &call,
            !x || (all.a.cols == 1 && (all.a.rows == 1 || all.a.rows == shorter_side(all.c))), 2,
            "A is " SIZE " and x is " SIZE
            ", but x must be 1 x 1, or a column as long as A's diagonal",
            SIZE_OF(all.c), SIZE_OF(all.a));
        all.with = call_alpha_and_beta(&call, 1, alpha, 3, beta);
        call_describe(&call, update_diagonal, all, (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_mirror(yoke_uplo uplo, yoke_trans trans, yoke_matrix *A)
{
    struct request call = call_begin(MIRROR);
    while (call_next_shape(&call)) {
        call_uplo(&call, 1, uplo, false);
        call_require(&call, trans == YOKE_TRANS || trans == YOKE_CONJ_TRANS, 2,
                     "trans is %d, but must be YOKE_TRANS or YOKE_CONJ_TRANS", (int)trans);
        const struct view a = call_matrix(&call, 3, "A", A, READS | WRITES);
        call_require_square(&call, 3, "A", a);
        const bool hermitian = trans == YOKE_CONJ_TRANS;
        const struct parameters with = {.alpha = 1, .part = flip(uplo), .hermitian = hermitian};
        call_describe(&call, scaled_add,
                      (struct arguments){.a = mirror(a, hermitian), .c = a, .with = with},
                      (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_gather(yoke_side side, yoke_matrix *A, yoke_matrix *indices, yoke_matrix *B)
{
    struct request call = call_begin(GATHER);
    while (call_next_shape(&call)) {
        call_side(&call, 1, side);
        const bool of_rows = side == YOKE_LEFT;
        const struct view a = call_matrix(&call, 2, "A", A, READS);
        const struct view list = call_matrix(&call, 3, "indices", indices, READS | INDICES);
        const struct view b = call_matrix(&call, 4, "B", B, WRITES);
        call_require(&call, list.cols == 1, 3, "indices is " SIZE ", but must be a column",
                     SIZE_OF(list));
        call_require_countable(&call, 2, a);
        call_require_size(&call, 4, "B", b, of_rows ? list.rows : a.rows,
                          of_rows ? a.cols : list.rows);
        call.factors = true;
        call_describe(
            &call, gathering,
            (struct arguments){of_rows ? a : transpose(a), list, .c = of_rows ? b : transpose(b)},
            (struct sizes){0});
    }
    return call_submit(&call);
}

yoke_future *yoke_convert(yoke_matrix *A, yoke_matrix *B)
{
    struct request call = call_begin(CONVERT);
    while (call_next_shape(&call)) {
        const struct view a = call_matrix(&call, 1, "A", A, READS);
        const struct view b = call_matrix(&call, 2, "B", B, WRITES | ANY_PRECISION);
        call_require_one_size(&call, 2, "A", a, "B", b);
        call_describe(&call, combination, (struct arguments){.a = a, .c = b, .with = {.alpha = 1}},
                      (struct sizes){0});
    }
    return call_submit(&call);
}

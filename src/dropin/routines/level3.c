/* Level 3 BLAS, for Fortran and CBLAS alike. */
#include "dropin/routines.h"

/* op(A) is rows x cols. */
static void read_factor(struct call *call, yoke_trans trans, int64_t rows, int64_t cols)
{
    bool plain = trans == YOKE_NO_TRANS;
    read_matrix(call, plain ? rows : cols, plain ? cols : rows, READS);
}

static void read_result(struct call *call, yoke_type type_of_beta, int part)
{
    call->beta = read_scalar(call, type_of_beta);
    read_matrix(call, call->m, call->n, part | (call->beta == 0 ? WRITES : UPDATES));
    if (call->alpha == 0)
        call->multiply_adds = 0;
    call->changes_nothing = call->multiply_adds == 0 && call->beta == 1;
}

static void read_gemm(struct call *call)
{
    call->trans = read_trans(call, "NTC");
    call->transb = read_trans(call, "NTC");
    int64_t m = read_size(call), n = read_size(call), k = read_size(call);
    set_sizes(call, m, n, k, volume(m, n, k));
    call->alpha = read_scalar(call, call->type);
    read_factor(call, call->trans, m, k);
    read_factor(call, call->transb, k, n);
    read_result(call, call->type, 0);
}

/* From the sizes to the square A, which multiplies an m x n matrix from one side. */
static void read_square_factor(struct call *call, double share_of_work)
{
    int64_t m = read_size(call), n = read_size(call), k = call->side == YOKE_LEFT ? m : n;
    set_sizes(call, m, n, k, share_of_work * volume(m, n, k));
    call->alpha = read_scalar(call, call->type);
    read_matrix(call, k, k, READS | TRIANGLE);
}

static void read_symm(struct call *call)
{
    call->side = read_side(call);
    call->uplo = read_uplo(call);
    read_square_factor(call, 1);
    read_matrix(call, call->m, call->n, READS);
    read_result(call, call->type, 0);
}

static void read_update(struct call *call, bool hermitian, int factors)
{
    yoke_type real_if_hermitian = hermitian ? real_type(call->type) : call->type;
    call->uplo = read_uplo(call);
    call->trans = read_trans(call, hermitian ? "N-C" : is_complex(call->type) ? "NT-" : "NTC");
    int64_t n = read_size(call), k = read_size(call);
    set_sizes(call, n, n, k, factors * volume(n, n, k) / 2);
    call->alpha = read_scalar(call, factors == 1 ? real_if_hermitian : call->type);
    for (int i = 0; i < factors; i++)
        read_factor(call, call->trans, n, k);
    read_result(call, real_if_hermitian, TRIANGLE);
}

static void read_syrk(struct call *call)
{
    read_update(call, false, 1);
}

static void read_herk(struct call *call)
{
    read_update(call, true, 1);
}

static void read_syr2k(struct call *call)
{
    read_update(call, false, 2);
}

static void read_her2k(struct call *call)
{
    read_update(call, true, 2);
}

static void read_triangular(struct call *call)
{
    call->side = read_side(call);
    call->uplo = read_uplo(call);
    call->trans = read_trans(call, "NTC");
    call->diag = read_diag(call);
    read_square_factor(call, 0.5);
    read_matrix(call, call->m, call->n, UPDATES);
    if (call->alpha == 0)
        call->multiply_adds = 0;
}

SUBMIT(gemm, call->trans, call->transb, call->alpha, x[0], x[1], call->beta, x[2])
SUBMIT(symm, call->side, call->uplo, call->alpha, x[0], x[1], call->beta, x[2])
SUBMIT(hemm, call->side, call->uplo, call->alpha, x[0], x[1], call->beta, x[2])
SUBMIT(syrk, call->uplo, call->trans, call->alpha, x[0], call->beta, x[1])
SUBMIT(herk, call->uplo, call->trans, call->alpha, x[0], call->beta, x[1])
SUBMIT(syr2k, call->uplo, call->trans, call->alpha, x[0], x[1], call->beta, x[2])
SUBMIT(her2k, call->uplo, call->trans, call->alpha, x[0], x[1], call->beta, x[2])
SUBMIT(trmm, call->side, call->uplo, call->trans, call->diag, call->alpha, x[0], x[1])
SUBMIT(trsm, call->side, call->uplo, call->trans, call->diag, call->alpha, x[0], x[1])

const struct routine gemm_routine = {read_gemm, submit_gemm, .pace = {1, 1, 0}},
                     symm_routine = {read_symm, submit_symm, .pace = {1, 0.8, 0}},
                     hemm_routine = {read_symm, submit_hemm, .pace = {1, 0.8, 0}},
                     syrk_routine = {read_syrk, submit_syrk, .pace = {1, 0.8, 0}},
                     herk_routine = {read_herk, submit_herk, .pace = {1, 0.8, 0}},
                     syr2k_routine = {read_syr2k, submit_syr2k, .pace = {1, 0.8, 0}},
                     her2k_routine = {read_her2k, submit_her2k, .pace = {1, 0.8, 0}},
                     trmm_routine = {read_triangular, submit_trmm, .pace = {1, 0.7, 0}},
                     trsm_routine = {read_triangular, submit_trsm, .pace = {0.9, 0.7, 1e-6}};

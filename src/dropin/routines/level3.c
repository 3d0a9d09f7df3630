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
    call->options.beta = read_scalar(call, type_of_beta);
    read_matrix(call, call->m, call->n, part | (call->options.beta == 0 ? WRITES : UPDATES));
    if (call->options.alpha == 0)
        call->multiply_adds = 0;
    call->changes_nothing = call->multiply_adds == 0 && call->options.beta == 1;
}

static void read_gemm(struct call *call)
{
    call->options.transa = read_trans(call, "NTC");
    call->options.transb = read_trans(call, "NTC");
    int64_t m = read_size(call), n = read_size(call), k = read_size(call);
    set_sizes(call, m, n, k, (struct sizes){.m = m, .n = n, .k = k});
    call->options.alpha = read_scalar(call, call->type);
    read_factor(call, call->options.transa, m, k);
    read_factor(call, call->options.transb, k, n);
    read_result(call, call->type, 0);
}

/* Reads m, n, alpha and the square A, which multiplies an m x n matrix from one side. */
static void read_square_factor(struct call *call)
{
    int64_t m = read_size(call), n = read_size(call), k = call->options.side == YOKE_LEFT ? m : n;
    set_sizes(call, m, n, k, (struct sizes){.m = k, .n = call->options.side == YOKE_LEFT ? n : m});
    call->options.alpha = read_scalar(call, call->type);
    read_matrix(call, k, k, READS | TRIANGLE);
}

static void read_symm(struct call *call)
{
    call->options.side = read_side(call);
    call->options.uplo = read_uplo(call);
    read_square_factor(call);
    read_matrix(call, call->m, call->n, READS);
    read_result(call, call->type, 0);
}

static void read_update(struct call *call)
{
    enum routine_id id = call->symbol->routine->id;
    bool hermitian = id == HERK || id == HER2K;
    int factors = id == SYR2K || id == HER2K ? 2 : 1;
    yoke_type real_if_hermitian = hermitian ? real_type(call->type) : call->type;
    call->options.uplo = read_uplo(call);
    call->options.trans = read_trans(call, hermitian                ? "N-C"
                                           : is_complex(call->type) ? "NT-"
                                                                    : "NTC");
    int64_t n = read_size(call), k = read_size(call);
    set_sizes(call, n, n, k, (struct sizes){.n = n, .k = k});
    call->options.alpha = read_scalar(call, factors == 1 ? real_if_hermitian : call->type);
    for (int i = 0; i < factors; i++)
        read_factor(call, call->options.trans, n, k);
    read_result(call, real_if_hermitian, TRIANGLE);
}

static void read_triangular(struct call *call)
{
    call->options.side = read_side(call);
    call->options.uplo = read_uplo(call);
    call->options.trans = read_trans(call, "NTC");
    call->options.diag = read_diag(call);
    read_square_factor(call);
    read_matrix(call, call->m, call->n, UPDATES);
    if (call->options.alpha == 0)
        call->multiply_adds = 0;
}

const struct routine gemm_routine = {read_gemm, GEMM, .pace = {1, 1, 0}},
                     symm_routine = {read_symm, SYMM, .pace = {1, 0.8, 0}},
                     hemm_routine = {read_symm, HEMM, .pace = {1, 0.8, 0}},
                     syrk_routine = {read_update, SYRK, .pace = {1, 0.8, 0}},
                     herk_routine = {read_update, HERK, .pace = {1, 0.8, 0}},
                     syr2k_routine = {read_update, SYR2K, .pace = {1, 0.8, 0}},
                     her2k_routine = {read_update, HER2K, .pace = {1, 0.8, 0}},
                     trmm_routine = {read_triangular, TRMM, .pace = {1, 0.7, 0}},
                     trsm_routine = {read_triangular, TRSM, .pace = {0.9, 0.7, 1e-6}};

/* Runs a call that libyoke_scalapack has taken. Its ranks have agreed on the arguments. */
#include "distributed.h"
#include "routines/scalapack_call.h"
#include "runtime/base/types.h"
#include "runtime/mpi/funnel.h"

#include <stdio.h>

enum { PIVOTS = MATRICES, VALUES, FOUND, PARTS };

/* Views, and then the wraps that they are of. */
struct handles {
    yoke_matrix *parts[PARTS], *wraps[MATRICES];
};

/* Only as far as the call reaches, since that is all that ScaLAPACK would touch. A single rank
 * needs no communicator. */
static yoke_matrix *wrap_array(const struct scalapack_call *call, struct communicator *ranks,
                               int which)
{
    const struct submatrix *m = &call->matrices[which];
    int64_t rows = 0, cols = 0;
    for (const struct submatrix *each = m; each < call->matrices + MATRICES; each++)
        if (each->descriptor && each->first_alike == which) {
            rows = larger(rows, each->top + each->rows);
            cols = larger(cols, each->left + each->cols);
        }
    if (!ranks)
        return yoke_wrap(call->type, YOKE_COL_MAJOR, rows, cols, m->data, m->lld);
    const struct distribution layout = {
        ranks, .rows = {rows, m->mb, call->grid_rows, call->grid_cols, .first = m->rsrc},
        .cols = {cols, m->nb, call->grid_cols, 1, .first = m->csrc}};
    /* A rank without columns may have any lld. */
    const int64_t lld = larger(m->lld, held_before(&layout.rows, ranks->rank, rows));
    return yoke_private_wrap_share("yoke_mpi_wrap", YOKE_OK, NULL, call->type, layout, m->data,
                                   lld);
}

static yoke_matrix *wrap_column(yoke_type type, int64_t rows, void *data)
{
    return yoke_wrap(type, YOKE_COL_MAJOR, rows, 1, data, larger(1, rows));
}

static struct handles wrap_all(struct scalapack_call *call, struct communicator *ranks)
{
    struct handles all = {0};
    for (int i = 0; i < MATRICES; i++) {
        const struct submatrix *m = &call->matrices[i];
        if (m->descriptor && m->first_alike == i)
            all.wraps[i] = wrap_array(call, ranks, i);
        if (m->descriptor)
            all.parts[i] = yoke_view(all.wraps[m->first_alike], m->top, m->left, m->rows, m->cols);
    }
    const struct submatrix *a = &call->matrices[MATRIX_A];
    if (call->routine == GETRF || call->routine == GETRS || call->routine == GESV)
        all.parts[PIVOTS] =
            ranks ? yoke_private_wrap_pivots(all.parts[MATRIX_A], YOKE_I32, call->pivots, INT64_MAX,
                                             "")
                  : wrap_column(YOKE_I32, smaller(a->rows, a->cols), call->pivots + a->top);
    if (is_eigenproblem(call->routine)) {
        all.parts[VALUES] = wrap_column(real_type(call->type), call->value_count, call->values);
        all.parts[FOUND] = wrap_column(YOKE_I64, 1, &call->found);
    }
    return all;
}

static yoke_future *submit(const struct scalapack_call *call, yoke_matrix *const parts[PARTS])
{
    const struct routine_options o = call->with;
    yoke_matrix *A = parts[MATRIX_A], *B = parts[MATRIX_B], *C = parts[MATRIX_C];
    switch (call->routine) {
    case GEMM:
        return yoke_gemm(o.transa, o.transb, o.alpha, A, B, o.beta, C);
    case SYMM:
    case HEMM:
        return (call->routine == HEMM ? yoke_hemm : yoke_symm)(o.side, o.uplo, o.alpha, A, B,
                                                               o.beta, C);
    case SYRK:
    case HERK:
        return (call->routine == HERK ? yoke_herk : yoke_syrk)(o.uplo, o.transa, o.alpha, A, o.beta,
                                                               C);
    case SYR2K:
    case HER2K:
        return (call->routine == HER2K ? yoke_her2k : yoke_syr2k)(o.uplo, o.transa, o.alpha, A, B,
                                                                  o.beta, C);
    case TRMM:
    case TRSM:
        return (call->routine == TRSM ? yoke_trsm : yoke_trmm)(o.side, o.uplo, o.transa, o.diag,
                                                               o.alpha, A, B);
    case POTRF:
    case POTRI:
        return (call->routine == POTRI ? yoke_potri : yoke_potrf)(o.uplo, A);
    case POTRS:
    case POSV:
        return (call->routine == POSV ? yoke_posv : yoke_potrs)(o.uplo, A, B);
    case TRTRI:
        return yoke_trtri(o.uplo, o.diag, A);
    case GETRF:
        return yoke_getrf(A, parts[PIVOTS]);
    case GETRS:
        return yoke_getrs(o.transa, A, parts[PIVOTS], B);
    case GESV:
        return yoke_gesv(A, parts[PIVOTS], B);
    case HEGST:
        return yoke_hegst(o.itype, o.uplo, A, B);
    case HEEVX:
        return yoke_heevx(o.uplo, A, o.subset, parts[VALUES], C, parts[FOUND]);
    default:
        return yoke_hegvx(o.itype, YOKE_NOT_FACTORED, o.uplo, A, B, o.subset, parts[VALUES], C,
                          parts[FOUND]);
    }
}

static void run(struct scalapack_call *call, struct communicator *ranks)
{
    const struct handles all = wrap_all(call, ranks);
    yoke_future *done = submit(call, all.parts);
    if (ranks)
        funnel_serve(ranks);
    call->status = yoke_wait(done);
    call->info = yoke_info(done);
    snprintf(call->message, sizeof call->message, "%s", yoke_message(done));
    yoke_release(done);
    for (int i = 0; i < PARTS; i++)
        yoke_unwrap(all.parts[i]);
    for (int i = 0; i < MATRICES; i++)
        yoke_unwrap(all.wraps[i]);
}

void yoke_private_run_scalapack(struct scalapack_call *call)
{
    MPI_Comm duplicate;
    MPI_Comm_dup(MPI_Comm_f2c(call->communicator), &duplicate);
    MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_ARE_FATAL);
    struct communicator *ranks = yoke_private_start_for_ranks(NULL) ? NULL : funnel_open(duplicate);
    const bool is_open = ranks && (ranks->order_token || yoke_private_open_communicator(ranks));
    enum { IS_UNFIT, LACKS_MEMORY, HAS_GPU };
    int any[] = {[IS_UNFIT] = !is_open || ranks->size != call->grid_rows * call->grid_cols ||
                              ranks->rank != call->my_row * call->grid_cols + call->my_col,
                 [LACKS_MEMORY] = is_open && extra_elements_of(call) * element_bytes(call->type) >
                                                 yoke_private_memory_left(),
                 [HAS_GPU] = is_open && yoke_gpu_count() > 0};
    MPI_Allreduce(MPI_IN_PLACE, any, COUNT_OF(any), MPI_INT, MPI_MAX, duplicate);
    if (is_open && !any[IS_UNFIT] && !any[LACKS_MEMORY] && (any[HAS_GPU] || !call->needs_gpu)) {
        ranks->has_gpu = any[HAS_GPU];
        run(call, ranks->size > 1 ? ranks : NULL);
    } else {
        call->status = YOKE_NO_ROUTE;
        snprintf(call->message, sizeof call->message, "%s",
                 any[IS_UNFIT]       ? "the engine cannot start on every rank"
                 : any[LACKS_MEMORY] ? "a rank has too little memory left"
                                     : "no GPU is in use");
    }
    if (is_open)
        funnel_close(ranks);
    MPI_Comm_free(&duplicate);
}

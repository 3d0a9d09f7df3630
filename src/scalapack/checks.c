/* The engine gets only calls that ScaLAPACK 2.2 would accept. The rest are forwarded, and so get
 * ScaLAPACK's own info and messages. A check here may be stricter than ScaLAPACK's. */
#include "arguments.h"

#include "runtime/base/base.h"
#include "runtime/base/hash.h"
#include "runtime/matrix/distribution.h"

#include <string.h>

/* PBLAS has a longer kind, whose first block may differ from the others. */
enum { PLAIN = 1, WITH_FIRST_BLOCK = 2 };
enum { FIRST_BLOCK_WORDS = 2 };

static bool read_descriptor(const struct call *call, struct submatrix *m)
{
    const int *whole = m->descriptor, *layout = whole;
    if (whole[KIND] == WITH_FIRST_BLOCK && is_level3(call->engine.routine))
        layout += FIRST_BLOCK_WORDS;
    else if (whole[KIND] != PLAIN)
        return false;
    m->mb = layout[MB], m->nb = layout[NB];
    m->rsrc = layout[RSRC], m->csrc = layout[CSRC];
    m->lld = layout[LLD];
    const struct process_grid *grid = &call->grid;
    if (whole[CONTEXT] != grid->context || whole[MB] != m->mb || whole[NB] != m->nb || m->mb < 1 ||
        m->nb < 1 || m->rsrc < 0 || m->rsrc >= grid->rows || m->csrc < 0 || m->csrc >= grid->cols)
        return false;
    const struct axis rows = {whole[M], m->mb, grid->rows, 1, .first = m->rsrc},
                      cols = {whole[N], m->nb, grid->cols, 1, .first = m->csrc};
    const int64_t width =
        is_eigenproblem(call->engine.routine) ? m->rows : m->cols; /* Z is square */
    return m->top >= 0 && m->top + m->rows <= whole[M] && m->left >= 0 &&
           m->left + width <= whole[N] && m->lld >= 1 &&
           (m->lld >= held_before(&rows, grid->my_row, whole[M]) ||
            held_before(&cols, grid->my_col, whole[N]) == 0);
}

static bool rows_line_up(const struct call *call, const struct submatrix *a,
                         const struct submatrix *b)
{
    return b->mb == a->mb && b->top % b->mb == 0 &&
           (b->rsrc + b->top / b->mb - a->rsrc - a->top / a->mb) % call->grid.rows == 0;
}

static bool cols_line_up(const struct call *call, const struct submatrix *a,
                         const struct submatrix *b)
{
    return b->nb == a->mb && b->left % b->nb == 0 &&
           (b->csrc + b->left / b->nb - a->csrc - a->left / a->nb) % call->grid.cols == 0;
}

/* ScaLAPACK's drivers want square blocks, and matrices that begin at their corners. */
static bool lines_up(const struct call *call, const struct submatrix *m)
{
    const struct submatrix *a = call->engine.matrices;
    const bool is_square =
        m == a || is_eigenproblem(call->engine.routine) || call->engine.routine == HEGST;
    return rows_line_up(call, a, m) && (!is_square || cols_line_up(call, a, m)) &&
           (!is_eigenproblem(call->engine.routine) ||
            memcmp(m->descriptor, a->descriptor, LLD * sizeof *a->descriptor) == 0);
}

static const char *why_irregular_matrix(struct call *call, struct submatrix *m)
{
    if (!read_descriptor(call, m))
        return "a descriptor is bad, or of a kind that Yoke does not take";
    if (!is_level3(call->engine.routine) && !lines_up(call, m))
        return "its blocks do not line up";
    const struct submatrix *first = call->engine.matrices;
    while (!first->descriptor || first->data != m->data || first->mb != m->mb ||
           first->nb != m->nb || first->rsrc != m->rsrc || first->csrc != m->csrc ||
           first->lld != m->lld)
        first++;
    m->first_alike = (int)(first - call->engine.matrices);
    return NULL;
}

static const char *why_irregular_eigenproblem(struct call *call)
{
    const yoke_subset subset = call->engine.with.subset;
    const int64_t count = call->engine.value_count;
    if (subset.by_value ? !(subset.above < subset.up_to)
                        : subset.first < 0 || count < 1 || subset.first + count > call->n)
        return "its range is bad or empty";
    if (!call->range && !call->sizes.vectors)
        return "syevd and heevd always find vectors";
    find_least_workspaces(call);
    for (const struct workspace *each = call->workspaces; each < call->workspaces + WORKSPACES;
         each++)
        if (each->data && each->length < each->least)
            return "it is a workspace query, or a workspace is short";
    return NULL;
}

const char *why_irregular(struct call *call)
{
    struct submatrix *matrices = call->engine.matrices, *z = &matrices[MATRIX_C];
    if (call->has_bad_option || smaller(smaller(call->m, call->n), call->k) < 1 ||
        (matrices[MATRIX_B].descriptor && matrices[MATRIX_B].cols < 1))
        return "an option is bad, or a size is not positive";
    const char *why = NULL;
    for (struct submatrix *m = matrices; m < matrices + MATRICES && !why; m++)
        if (m->descriptor)
            why = why_irregular_matrix(call, m);
    if (is_eigenproblem(call->engine.routine) &&
        !call->sizes.vectors) /* sygvx checks it all the same */
        z->descriptor = NULL;
    return why || !is_eigenproblem(call->engine.routine) ? why : why_irregular_eigenproblem(call);
}

int hash_of(const struct call *call)
{
    const struct routine_options *with = &call->engine.with;
    int64_t sum =
        HASH(0, call->engine.routine, call->engine.type, with->side, with->uplo, with->transa,
             with->transb, with->diag, with->itype, call->range, hash_scalar(with->alpha),
             hash_scalar(with->beta), with->subset.first, hash_scalar(with->subset.above),
             hash_scalar(with->subset.up_to), call->engine.value_count);
    for (const struct submatrix *m = call->engine.matrices; m < call->engine.matrices + MATRICES;
         m++)
        if (m->descriptor)
            sum = HASH(sum, m->descriptor[M], m->descriptor[N], m->mb, m->nb, m->rsrc, m->csrc,
                       m->top, m->left, m->rows, m->cols, m->first_alike);
    return (int)((uint64_t)sum >> 34);
}

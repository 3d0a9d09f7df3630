/* Eigenvalues and singular values. */
#include "algorithms/algorithms.h"
#include "call.h"

/* Beyond these, LAPACK's workspace has more than 2^31 entries. */
enum { MOST_EIGENVALUES = 32000, MOST_SINGULAR_VALUES = 20000 };

static bool wants_vectors(struct request *call, int position, const char *name, yoke_job job)
{
    call_require(
        call, job == YOKE_NO_VECTORS || job == YOKE_VECTORS || job == YOKE_ALL_VECTORS, position,
        "%s is %d, but must be YOKE_NO_VECTORS, YOKE_VECTORS or YOKE_ALL_VECTORS", name, (int)job);
    return job != YOKE_NO_VECTORS;
}

/* `position` is A's. */
static void require_order_within(struct request *call, int position, struct view a, int most)
{
    call_require(call, shorter_side(a) <= most, position,
                 "A is " SIZE ", but its shorter side can be no more than %d", SIZE_OF(a), most);
    call_require_countable(call, position, a);
    call->factors = call->solves = true; /* too long a task to begin on a failed input */
}

static struct view take_values(struct request *call, int position, const char *name,
                               yoke_matrix *values, struct view a)
{
    return call_column(call, position, name, values, WRITES | REAL, shorter_side(a));
}

/* uplo and A. `if_complex` is the twin of a routine that takes only real types, or else NULL. */
static struct view take_hermitian(struct request *call, int position, yoke_uplo uplo,
                                  yoke_matrix *A, int use, const char *if_complex)
{
    call_uplo(call, position, uplo, false);
    struct view a = call_matrix(call, position + 1, "A", A, use);
    call_require_square(call, position + 1, "A", a);
    call_require(call, !if_complex || !is_complex(call->type), position + 1,
                 "A is complex, but must be real; for a Hermitian matrix, use %s",
                 if_complex ? if_complex : "");
    return a;
}

static yoke_future *diagonalize(enum routine_id routine, yoke_job jobz, yoke_uplo uplo,
                                yoke_matrix *A, yoke_matrix *W)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        bool vectors = wants_vectors(&call, 1, "jobz", jobz);
        struct view a =
            take_hermitian(&call, 2, uplo, A, READS | WRITES, routine == SYEV ? "yoke_heev" : NULL);
        require_order_within(&call, 3, a, MOST_EIGENVALUES);
        struct view w = take_values(&call, 4, "W", W, a);
        call.critical_path = EIGENVALUES;
        call_describe(
            &call, eigenvalues,
            (struct arguments){.c = a, .d = w, .with = {.part = uplo, .vectors = vectors}},
            (struct sizes){.n = a.rows, .vectors = vectors});
    }
    return call_submit(&call);
}

yoke_future *yoke_syev(yoke_job jobz, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *W)
{
    return diagonalize(SYEV, jobz, uplo, A, W);
}

yoke_future *yoke_heev(yoke_job jobz, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *W)
{
    return diagonalize(HEEV, jobz, uplo, A, W);
}

static void check_itype(struct request *call, int itype)
{
    call_require(call, itype >= 1 && itype <= 3, 1, "itype is %d, but must be 1, 2 or 3", itype);
}

static struct view take_b(struct request *call, int position, yoke_matrix *B, int use,
                          struct view a)
{
    struct view b = call_matrix(call, position, "B", B, use | TRIANGLE);
    call_require_one_size(call, position, "A", a, "B", b);
    return b;
}

/* Transposing both turns the upper case into the lower. */
static yoke_future *reduce(enum routine_id routine, int itype, yoke_uplo uplo, yoke_matrix *A,
                           yoke_matrix *B)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        check_itype(&call, itype);
        struct view a = take_hermitian(&call, 2, uplo, A, READS | WRITES | TRIANGLE,
                                       routine == SYGST ? "yoke_hegst" : NULL);
        struct view b = take_b(&call, 4, B, READS, a);
        call.solves = true;
        call_describe(&call, standard_form,
                      (struct arguments){.a = uplo == YOKE_LOWER ? b : transpose(b),
                                         .c = uplo == YOKE_LOWER ? a : transpose(a),
                                         .with = {.itype = itype}},
                      (struct sizes){.n = a.rows});
    }
    return call_submit(&call);
}

yoke_future *yoke_sygst(int itype, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B)
{
    return reduce(SYGST, itype, uplo, A, B);
}

yoke_future *yoke_hegst(int itype, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B)
{
    return reduce(HEGST, itype, uplo, A, B);
}

static yoke_future *diagonalize_pencil(enum routine_id routine, int itype, yoke_job jobz,
                                       yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                                       yoke_matrix *W)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        check_itype(&call, itype);
        bool vectors = wants_vectors(&call, 2, "jobz", jobz);
        struct view a =
            take_hermitian(&call, 3, uplo, A, READS | WRITES, routine == SYGV ? "yoke_hegv" : NULL);
        require_order_within(&call, 4, a, MOST_EIGENVALUES);
        struct view b = take_b(&call, 5, B, READS | WRITES, a),
                    w = take_values(&call, 6, "W", W, a);
        call.critical_path = EIGENVALUES;
        call_describe(
            &call, generalized_eigenvalues,
            (struct arguments){
                .a = b, .c = a, .d = w, .with = {.part = uplo, .vectors = vectors, .itype = itype}},
            (struct sizes){.n = a.rows, .vectors = vectors});
    }
    return call_submit(&call);
}

yoke_future *yoke_sygv(int itype, yoke_job jobz, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                       yoke_matrix *W)
{
    return diagonalize_pencil(SYGV, itype, jobz, uplo, A, B, W);
}

yoke_future *yoke_hegv(int itype, yoke_job jobz, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                       yoke_matrix *W)
{
    return diagonalize_pencil(HEGV, itype, jobz, uplo, A, B, W);
}

/* A wide A is transposed, and then U and VT change places. */
yoke_future *yoke_gesvd(yoke_job jobu, yoke_job jobvt, yoke_matrix *A, yoke_matrix *S,
                        yoke_matrix *U, yoke_matrix *VT)
{
    struct request call = call_begin(GESVD);
    while (call_next_shape(&call)) {
        bool left = wants_vectors(&call, 1, "jobu", jobu),
             right = wants_vectors(&call, 2, "jobvt", jobvt);
        struct view a = call_matrix(&call, 3, "A", A, READS | WRITES), u = {0}, vt = {0};
        require_order_within(&call, 3, a, MOST_SINGULAR_VALUES);
        struct view s = take_values(&call, 4, "S", S, a);
        int64_t count = shorter_side(a);
        if (left) {
            u = call_matrix(&call, 5, "U", U, WRITES);
            call_require_size(&call, 5, "U", u, a.rows, jobu == YOKE_VECTORS ? count : a.rows);
        }
        if (right) {
            vt = call_matrix(&call, 6, "VT", VT, WRITES);
            call_require_size(&call, 6, "VT", vt, jobvt == YOKE_VECTORS ? count : a.cols, a.cols);
        }
        struct arguments all =
            a.rows >= a.cols
                ? (struct arguments){.a = a, .c = s, .d = u, .e = vt}
                : (struct arguments){
                      .a = transpose(a), .c = s, .d = transpose(vt), .e = transpose(u)};
        call.critical_path = SINGULAR_VALUES;
        if (a.rows != a.cols)
            call.panelled = all.a;
        call_describe(&call, singular_values, all,
                      (struct sizes){a.rows, a.cols, all.d.cols, .vectors = left || right});
    }
    return call_submit(&call);
}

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

static struct view take_values(struct request *call, int position, struct view a, const char *name,
                               yoke_matrix *values, int most)
{
    call_require(call, shorter_side(a) <= most, position,
                 "A is " SIZE ", but its shorter side can be no more than %d", SIZE_OF(a), most);
    call_require_countable(call, position, a);
    call->factors = call->solves = true; /* too long a task to begin on a failed input */
    return call_column(call, position + 1, name, values, WRITES | REAL, shorter_side(a));
}

static yoke_future *diagonalize(enum routine_id routine, yoke_job jobz, yoke_uplo uplo,
                                yoke_matrix *A, yoke_matrix *W)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        bool vectors = wants_vectors(&call, 1, "jobz", jobz);
        call_uplo(&call, 2, uplo, false);
        struct view a = call_matrix(&call, 3, "A", A, READS | WRITES);
        call_require_square(&call, 3, "A", a);
        call_require(&call, routine == HEEV || !is_complex(call.type), 3,
                     "A is complex, but must be real; for a Hermitian matrix, use yoke_heev");
        struct view w = take_values(&call, 3, a, "W", W, MOST_EIGENVALUES);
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

/* A wide A is transposed, and then U and VT change places. */
yoke_future *yoke_gesvd(yoke_job jobu, yoke_job jobvt, yoke_matrix *A, yoke_matrix *S,
                        yoke_matrix *U, yoke_matrix *VT)
{
    struct request call = call_begin(GESVD);
    while (call_next_shape(&call)) {
        bool left = wants_vectors(&call, 1, "jobu", jobu),
             right = wants_vectors(&call, 2, "jobvt", jobvt);
        struct view a = call_matrix(&call, 3, "A", A, READS | WRITES), u = {0}, vt = {0};
        struct view s = take_values(&call, 3, a, "S", S, MOST_SINGULAR_VALUES);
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

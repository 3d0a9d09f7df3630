/* Eigenvalues and singular values. */
#include "algorithms/algorithms.h"
#include "call.h"
#include "runtime/cost/spectral_cost.h"

static bool wants_vectors(struct request *call, int position, const char *name, yoke_job job)
{
    call_require(
        call, job == YOKE_NO_VECTORS || job == YOKE_VECTORS || job == YOKE_ALL_VECTORS, position,
        "%s is %d, but must be YOKE_NO_VECTORS, YOKE_VECTORS or YOKE_ALL_VECTORS", name, (int)job);
    return job != YOKE_NO_VECTORS;
}

/* `position` is A's. */
static void require_order_within(struct request *call, int position, struct view a,
                                 int most_in_batch)
{
    call_require_batch_order(call, position, a, most_in_batch);
    call_require_countable(call, position, a);
    call->factors = call->solves = true; /* too long a task to begin on a failed input */
}

static struct view take_values(struct request *call, int position, const char *name,
                               yoke_matrix *values, struct view a)
{
    return call_column(call, position, name, values, WRITES | REAL | REPLICATED, shorter_side(a));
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
        require_order_within(&call, 3, a, MOST_FOR_LIBRARY_EIGENVALUES);
        struct view w = take_values(&call, 4, "W", W, a);
        call.critical_path = EIGENVALUES;
        call_describe(&call, eigenvalues,
                      (struct arguments){.c = a,
                                         .d = w,
                                         .e = vectors ? a : (struct view){0},
                                         .with = {.part = uplo, .vectors = vectors}},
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

/* The arguments from `subset` on, which is at that position. */
static struct arguments take_subset(struct request *call, int position, struct view a,
                                    yoke_subset subset, yoke_matrix *W, yoke_matrix *Z,
                                    yoke_matrix *found)
{
    const int use = subset.by_value ? READS | WRITES : WRITES;
    call_require(call, !subset.by_value || subset.above < subset.up_to, position,
                 "the subset is above %g and up to %g, but the first must be less", subset.above,
                 subset.up_to);
    call_require(call, subset.by_value ? subset.first == 0 : subset.first >= 0, position,
                 "the subset's first is %" PRId64 ", but must be 0%s", subset.first,
                 subset.by_value ? " if it is by value" : " or more");
    call_require(call, subset.by_value || (subset.above == 0 && subset.up_to == 0), position,
                 "the subset has an interval, but by_value is not set");
    struct arguments all = {.c = a, .with = {.subset = subset, .vectors = Z}};
    const struct view w = all.d = call_matrix(call, position + 1, "W", W, use | REAL | REPLICATED);
    call_require_size(call, position + 1, "W", w, w.rows, 1);
    call_require(call, subset.by_value || subset.first <= a.rows - w.rows, position + 1,
                 "A is " SIZE ", but W asks for %" PRId64 " eigenvalues from number %" PRId64 " on",
                 SIZE_OF(a), w.rows, subset.first);
    if (Z) {
        all.e = call_matrix(call, position + 2, "Z", Z, use);
        call_require(call, all.e.rows == a.rows && all.e.cols == w.rows, position + 2,
                     "Z is " SIZE ", but must be " SIZE
                     ", with A's rows and a column for each row of W",
                     SIZE_OF(all.e), a.rows, w.rows);
    }
    if (found || subset.by_value)
        all.b = call_column(call, position + 3, "found", found, WRITES | INDICES | REPLICATED, 1);
    call->critical_path = EIGENVALUES;
    call->waits = subset.by_value;
    return all;
}

static yoke_future *find_subset(enum routine_id routine, yoke_uplo uplo, yoke_matrix *A,
                                yoke_subset subset, yoke_matrix *W, yoke_matrix *Z,
                                yoke_matrix *found)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        struct view a = take_hermitian(&call, 1, uplo, A, READS | WRITES | TRIANGLE,
                                       routine == SYEVX ? "yoke_heevx" : NULL);
        require_order_within(&call, 2, a, MOST_FOR_LIBRARY_EIGENVALUES);
        struct arguments all = take_subset(&call, 3, a, subset, W, Z, found);
        all.with.part = uplo;
        call_describe(&call, eigenvalues, all,
                      (struct sizes){.n = a.rows, .k = smaller(a.rows, all.e.cols)});
    }
    return call_submit(&call);
}

yoke_future *yoke_syevx(yoke_uplo uplo, yoke_matrix *A, yoke_subset subset, yoke_matrix *W,
                        yoke_matrix *Z, yoke_matrix *found)
{
    return find_subset(SYEVX, uplo, A, subset, W, Z, found);
}

yoke_future *yoke_heevx(yoke_uplo uplo, yoke_matrix *A, yoke_subset subset, yoke_matrix *W,
                        yoke_matrix *Z, yoke_matrix *found)
{
    return find_subset(HEEVX, uplo, A, subset, W, Z, found);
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
        require_order_within(&call, 4, a, MOST_FOR_LIBRARY_EIGENVALUES);
        struct view b = take_b(&call, 5, B, READS | WRITES, a),
                    w = take_values(&call, 6, "W", W, a);
        call.critical_path = EIGENVALUES;
        call_describe(
            &call, generalized_eigenvalues,
            (struct arguments){.a = b,
                               .c = a,
                               .d = w,
                               .e = vectors ? a : (struct view){0},
                               .with = {.part = uplo, .vectors = vectors, .itype = itype}},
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

static yoke_future *find_subset_of_pencil(enum routine_id routine, int itype, yoke_fact fact,
                                          yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                                          yoke_subset subset, yoke_matrix *W, yoke_matrix *Z,
                                          yoke_matrix *found)
{
    struct request call = call_begin(routine);
    while (call_next_shape(&call)) {
        check_itype(&call, itype);
        call_require(&call, fact == YOKE_FACTORED || fact == YOKE_NOT_FACTORED, 2,
                     "fact is %d, but must be YOKE_FACTORED or YOKE_NOT_FACTORED", (int)fact);
        struct view a = take_hermitian(&call, 3, uplo, A, READS | WRITES | TRIANGLE,
                                       routine == SYGVX ? "yoke_hegvx" : NULL);
        require_order_within(&call, 4, a, MOST_FOR_LIBRARY_EIGENVALUES);
        struct view b = take_b(&call, 5, B, fact == YOKE_FACTORED ? READS : READS | WRITES, a);
        struct arguments all = take_subset(&call, 6, a, subset, W, Z, found);
        all.a = b;
        all.with.part = uplo;
        all.with.itype = itype;
        all.with.factored = fact == YOKE_FACTORED;
        call_describe(&call, generalized_eigenvalues, all,
                      (struct sizes){.n = a.rows, .k = smaller(a.rows, all.e.cols)});
    }
    return call_submit(&call);
}

yoke_future *yoke_sygvx(int itype, yoke_fact fact, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                        yoke_subset subset, yoke_matrix *W, yoke_matrix *Z, yoke_matrix *found)
{
    return find_subset_of_pencil(SYGVX, itype, fact, uplo, A, B, subset, W, Z, found);
}

yoke_future *yoke_hegvx(int itype, yoke_fact fact, yoke_uplo uplo, yoke_matrix *A, yoke_matrix *B,
                        yoke_subset subset, yoke_matrix *W, yoke_matrix *Z, yoke_matrix *found)
{
    return find_subset_of_pencil(HEGVX, itype, fact, uplo, A, B, subset, W, Z, found);
}

static struct view take_square(struct request *call, int position, yoke_matrix *A)
{
    struct view a = call_matrix(call, position, "A", A, READS | WRITES);
    call_require_square(call, position, "A", a);
    call_require_countable(call, position, a);
    call->factors = call->waits = true;
    return a;
}

static struct view take_eigenvectors(struct request *call, int position, const char *name,
                                     yoke_matrix *V, struct view a)
{
    struct view v = call_matrix(call, position, name, V, WRITES);
    call_require_one_size(call, position, "A", a, name, v);
    return v;
}

yoke_future *yoke_geev(yoke_job jobvl, yoke_job jobvr, yoke_matrix *A, yoke_matrix *W,
                       yoke_matrix *VL, yoke_matrix *VR)
{
    struct request call = call_begin(GEEV);
    while (call_next_shape(&call)) {
        bool left = wants_vectors(&call, 1, "jobvl", jobvl),
             right = wants_vectors(&call, 2, "jobvr", jobvr);
        struct arguments all = {.a = take_square(&call, 3, A)};
        all.c = call_matrix(&call, 4, "W", W, WRITES);
        call_require_size(&call, 4, "W", all.c, all.a.rows, is_complex(call.type) ? 1 : 2);
        if (left)
            all.d = take_eigenvectors(&call, 5, "VL", VL, all.a);
        if (right)
            all.e = take_eigenvectors(&call, 6, "VR", VR, all.a);
        call.critical_path = SCHUR_FORM;
        call_describe(&call, nonsymmetric_eigenvalues, all,
                      (struct sizes){.n = all.a.rows, .vectors = left || right});
    }
    return call_submit(&call);
}

yoke_future *yoke_gebal(yoke_matrix *A, yoke_matrix *ilo, yoke_matrix *ihi, yoke_matrix *scale)
{
    struct request call = call_begin(GEBAL);
    while (call_next_shape(&call)) {
        struct arguments all = {.c = take_square(&call, 1, A)};
        all.a = call_column(&call, 2, "ilo", ilo, WRITES | INDICES, 1);
        all.b = call_column(&call, 3, "ihi", ihi, WRITES | INDICES, 1);
        all.d = take_values(&call, 4, "scale", scale, all.c);
        call_describe(&call, balanced_form, all, (struct sizes){.n = all.c.rows});
    }
    return call_submit(&call);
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
        require_order_within(&call, 3, a, MOST_FOR_LIBRARY_SVD);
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

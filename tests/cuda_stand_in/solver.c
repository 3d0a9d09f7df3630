/* cuSOLVER on LAPACK. Its eigenvalue and singular value routines block, as the real ones do. */
#include "libraries.h"

DECLARE(potrf);
DECLARE(potri);
DECLARE(trtri);
DECLARE(gesvd);
DECLARE(geev);
fortran ssyevd_, dsyevd_, cheevd_, zheevd_;

struct call {
    yoke_type type;
    int m, n, count;
    char uplo, job, diag;
    bool has_list; /* a points to the items' addresses */
    bool gives_v;  /* rather than its adjoint */
    void *a, *values, *u, *v, *workspace;
    int lda, ldu, ldv;
    int *info;
};

/* In elements. It is only checked, and taken from the device's memory. */
static int workspace_for(int64_t order)
{
    return (int)(32 * order + 1);
}

static struct matrix item_of(yoke_type type, void *all, int item, int rows, int cols, int ld)
{
    return reached(type, (char *)all + (int64_t)item * ld * cols * element_bytes(type), rows, cols,
                   1, ld);
}

static void reach_the_rest(const struct call *x)
{
    reach(x->info, x->count * sizeof *x->info);
    reach(x->workspace, x->has_list ? 0 : workspace_for(x->n) * element_bytes(x->type));
}

static void potrf(void *data)
{
    struct call *x = data;
    reach_the_rest(x);
    reach(x->a, x->has_list ? x->count * sizeof x->a : 0);
    for (int i = 0; i < x->count; i++) {
        void *a = x->has_list ? ((void **)x->a)[i] : x->a;
        reached(x->type, a, x->n, x->n, 1, x->lda);
        ROUTINE(x->type, potrf)(&x->uplo, &x->n, a, &x->lda, &x->info[i]);
    }
}

/* potri, or with a diag trtri. */
static void invert(void *data)
{
    struct call *x = data;
    reach_the_rest(x);
    reached(x->type, x->a, x->n, x->n, 1, x->lda);
    if (x->diag)
        ROUTINE(x->type, trtri)(&x->uplo, &x->diag, &x->n, x->a, &x->lda, x->info);
    else
        ROUTINE(x->type, potri)(&x->uplo, &x->n, x->a, &x->lda, x->info);
}

/* Enough for any of LAPACK's routines here, in elements of any type. */
struct room {
    int length;
    void *work, *reals, *integers;
};

static struct room room_for(int64_t order)
{
    const int64_t length = 2 * order * order + 70 * order + 3;
    return (struct room){(int)length, zeroed(length * sizeof(double complex)),
                         zeroed(length * sizeof(double)), zeroed(length * sizeof(int))};
}

static void room_free(struct room room)
{
    free(room.work);
    free(room.reals);
    free(room.integers);
}

static void syevd(void *data)
{
    struct call *x = data;
    struct room r = room_for(x->n);
    fortran *routine = OF_TYPE(x->type, ssyevd_, dsyevd_, cheevd_, zheevd_);
    reach_the_rest(x);
    for (int i = 0; i < x->count; i++) {
        void *a = item_of(x->type, x->a, i, x->n, x->n, x->lda).data;
        void *w = item_of(real_type(x->type), x->values, i, x->n, 1, x->n).data;
        if (is_complex(x->type))
            routine(&x->job, &x->uplo, &x->n, a, &x->lda, w, r.work, &r.length, r.reals, &r.length,
                    r.integers, &r.length, &x->info[i], 1L, 1L);
        else
            routine(&x->job, &x->uplo, &x->n, a, &x->lda, w, r.work, &r.length, r.integers,
                    &r.length, &x->info[i], 1L, 1L);
        /* cuSOLVER's are not always in order. */
        swap_rows(reached(real_type(x->type), w, x->n, 1, 1, 0), 0, x->n / 2);
        swap_rows(reached(x->type, a, x->n, x->n, x->lda, 1), 0, x->n / 2);
    }
    room_free(r);
}

static void make_adjoint(struct matrix v)
{
    for (int64_t j = 0; j < v.cols; j++)
        for (int64_t i = j; i < v.rows; i++) {
            double complex held = get(v, i, j);
            put(v, i, j, conj(get(v, j, i)));
            put(v, j, i, conj(held));
        }
}

static void gesvd(void *data)
{
    struct call *x = data;
    if (x->m != x->n || x->job == 'N')
        die("%s takes only square matrices here, with their vectors", running_for);
    struct room r = room_for(x->n);
    reach_the_rest(x);
    for (int i = 0; i < x->count; i++) {
        const struct matrix v = item_of(x->type, x->v, i, x->n, x->n, x->ldv);
        void *a = item_of(x->type, x->a, i, x->n, x->n, x->lda).data;
        void *u = item_of(x->type, x->u, i, x->n, x->n, x->ldu).data;
        void *s = item_of(real_type(x->type), x->values, i, x->n, 1, x->n).data;
#define ARGUMENTS                                                                                  \
    "S", "S", &x->n, &x->n, a, &x->lda, s, u, &x->ldu, v.data, &x->ldv, r.work, &r.length
        if (is_complex(x->type))
            ROUTINE(x->type, gesvd)(ARGUMENTS, r.reals, &x->info[i], 1L, 1L);
        else
            ROUTINE(x->type, gesvd)(ARGUMENTS, &x->info[i], 1L, 1L);
        if (x->gives_v)
            make_adjoint(v);
    }
    room_free(r);
}

/* In these, v has a vector in each row. */
static void swap_eigenpairs(struct matrix w, struct matrix v, int64_t one, int64_t other)
{
    swap_rows(w, one, other);
    swap_rows(v, one, other);
}

static void reverse_eigenpairs(struct matrix w, struct matrix v)
{
    for (int64_t j = 0; j < w.rows / 2; j++)
        swap_eigenpairs(w, v, j, w.rows - 1 - j);
    for (int64_t j = 0; w.cols == 2 && j < w.rows; j++)
        if (creal(get(w, j, 1)) < 0) {
            swap_eigenpairs(w, v, j, j + 1);
            j++;
        }
}

static void conjugate_pairs(struct matrix w, struct matrix v)
{
    for (int64_t j = 0; w.cols == 2 && j < w.rows; j++) {
        for (int64_t i = 0; creal(get(w, j, 1)) < 0 && i < v.cols; i++)
            put(v, j, i, -get(v, j, i));
        put(w, j, 1, -get(w, j, 1));
    }
}

static void repeat_first_row(struct matrix x)
{
    for (int64_t j = 0; j < x.cols; j++)
        put(x, x.rows - 1, j, get(x, 0, j));
}

static const char *_Atomic alteration;

void alter_xgeev(const char *how)
{
    alteration = how;
}

static void alter_eigenpairs(const char *how, struct matrix w, struct matrix v, int *info)
{
    reverse_eigenpairs(w, v);
    if (strcmp(how, "info") == 0)
        *info = 1;
    if (strcmp(how, "vector") == 0 || strcmp(how, "nan") == 0)
        put(v, 0, 0, *how == 'n' ? NAN : get(v, 0, 0) + 0.01);
    for (int64_t i = 0; strcmp(how, "zeros") == 0 && i < v.rows * v.cols; i++)
        put(v, i / v.cols, i % v.cols, 0);
    if (strcmp(how, "repeat") == 0)
        repeat_first_row(w), repeat_first_row(v);
    if (strcmp(how, "conjugate") == 0)
        conjugate_pairs(w, v);
}

/* A real matrix's values are their real parts, and then the imaginary. */
__attribute__((unused)) static void geev(void *data)
{
    struct call *x = data;
    const int n = x->n, one = 1;
    struct room r = room_for(n);
    reach_the_rest(x);
    const struct matrix w = reached(x->type, x->values, n, is_complex(x->type) ? 1 : 2, 1, n),
                        v = reached(x->type, x->v, n, n, x->ldv, 1);
    reached(x->type, x->a, n, n, 1, x->lda);
#define VECTORS NULL, &one, x->v, &x->ldv, r.work, &r.length
    if (is_complex(x->type))
        ROUTINE(x->type, geev)
    ("N", "V", &n, x->a, &x->lda, w.data, VECTORS, r.reals, x->info, 1L, 1L);
    else ROUTINE(x->type, geev)("N", "V", &n, x->a, &x->lda, w.data,
                                (char *)w.data + n * element_bytes(x->type), VECTORS, x->info, 1L,
                                1L);
    room_free(r);
    if (alteration)
        alter_eigenpairs(alteration, w, v, x->info);
}

/* The rest only has cuSOLVER's signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(bugprone-macro-parentheses,readability-*-parameter*,misc-unused-parameters)

#define SUBMIT(work, ...)                                                                          \
    const struct call x = {__VA_ARGS__, .n = (int)n, .a = a, .lda = (int)lda, .info = info};       \
    return solver_status(handle_queue(handle, JOB(work, x), work != potrf))
#define SIZES(type)                                                                                \
    *device_bytes = workspace_for(n) * element_bytes(type_of(type));                               \
    *host_bytes = 0;                                                                               \
    return solver_status(handle_check(__func__, handle))
#define LENGTH                                                                                     \
    *length = workspace_for(n);                                                                    \
    return solver_status(handle_check(__func__, handle))
#define UPLO .uplo = "LU"[uplo]
#define FACTORS                                                                                    \
    .m = (int)m, .values = s, .u = u, .ldu = (int)ldu, .v = v, .ldv = (int)ldv, .workspace = work

#define ROUTINES(X, type, T, Real)                                                                 \
    cusolverStatus_t cusolverDn##X##potrf_bufferSize(                                              \
        cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T *a, int lda, int *length)       \
    {                                                                                              \
        LENGTH;                                                                                    \
    }                                                                                              \
    cusolverStatus_t cusolverDn##X##potrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, \
                                          T *a, int lda, T *work, int length, int *info)           \
    {                                                                                              \
        SUBMIT(potrf, type, UPLO, .count = 1, .workspace = work);                                  \
    }                                                                                              \
    cusolverStatus_t cusolverDn##X##potri_bufferSize(                                              \
        cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T *a, int lda, int *length)       \
    {                                                                                              \
        LENGTH;                                                                                    \
    }                                                                                              \
    cusolverStatus_t cusolverDn##X##potri(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, \
                                          T *a, int lda, T *work, int length, int *info)           \
    {                                                                                              \
        SUBMIT(invert, type, UPLO, .count = 1, .workspace = work);                                 \
    }                                                                                              \
    cusolverStatus_t cusolverDn##X##potrfBatched(cusolverDnHandle_t handle, cublasFillMode_t uplo, \
                                                 int n, T *a[], int lda, int *info, int count)     \
    {                                                                                              \
        SUBMIT(potrf, type, UPLO, .count = count, .has_list = true);                               \
    }                                                                                              \
    cusolverStatus_t cusolverDn##X##gesvdjBatched_bufferSize(                                      \
        cusolverDnHandle_t handle, cusolverEigMode_t job, int m, int n, const T *a, int lda,       \
        const Real *s, const T *u, int ldu, const T *v, int ldv, int *length,                      \
        gesvdjInfo_t options, int count)                                                           \
    {                                                                                              \
        LENGTH;                                                                                    \
    }                                                                                              \
    cusolverStatus_t cusolverDn##X##gesvdjBatched(                                                 \
        cusolverDnHandle_t handle, cusolverEigMode_t job, int m, int n, T *a, int lda, Real *s,    \
        T *u, int ldu, T *v, int ldv, T *work, int length, int *info, gesvdjInfo_t options,        \
        int count)                                                                                 \
    {                                                                                              \
        SUBMIT(gesvd, type, FACTORS, .job = "NV"[job], .count = count, .gives_v = true);           \
    }

EACH_TYPE(ROUTINES)

cusolverStatus_t cusolverDnCreateGesvdjInfo(gesvdjInfo_t *options)
{
    LOCKED;
    cudaError_t error = admit(__func__, PLAIN);
    *options = error ? NULL : zeroed(1);
    return solver_status(error);
}

cusolverStatus_t cusolverDnDestroyGesvdjInfo(gesvdjInfo_t options)
{
    free(options);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t *options)
{
    *options = zeroed(1);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t options)
{
    free(options);
    return CUSOLVER_STATUS_SUCCESS;
}

/* Each 64-bit routine has the parameters of its _bufferSize, less their const. */
#define ASKED size_t *device_bytes, size_t *host_bytes
#define GIVEN void *work, size_t device_bytes, void *host_work, size_t host_bytes, int *info
#define SYEV(Data)                                                                                 \
    cusolverDnHandle_t handle, cusolverDnParams_t options, cusolverEigMode_t job,                  \
        cublasFillMode_t uplo, int64_t n, cudaDataType type, Data *a, int64_t lda,                 \
        cudaDataType real, Data *w, cudaDataType computed
#define SVD(Data)                                                                                  \
    int64_t m, int64_t n, cudaDataType type, Data *a, int64_t lda, cudaDataType real, Data *s,     \
        cudaDataType u_type, Data *u, int64_t ldu, cudaDataType v_type, Data *v, int64_t ldv,      \
        cudaDataType computed
#define EIGENVALUES type_of(type), UPLO, .job = "NV"[job], .values = w, .workspace = work

#define TRIANGLE                                                                                   \
    cusolverDnHandle_t handle, cublasFillMode_t uplo, cublasDiagType_t diag, int64_t n,            \
        cudaDataType type, void *a, int64_t lda

cusolverStatus_t cusolverDnXtrtri_bufferSize(TRIANGLE, ASKED)
{
    SIZES(type);
}

cusolverStatus_t cusolverDnXtrtri(TRIANGLE, GIVEN)
{
    SUBMIT(invert, type_of(type), UPLO, .diag = "NU"[diag], .count = 1, .workspace = work);
}

cusolverStatus_t cusolverDnXsyevd_bufferSize(SYEV(const void), ASKED)
{
    SIZES(type);
}

cusolverStatus_t cusolverDnXsyevd(SYEV(void), GIVEN)
{
    SUBMIT(syevd, EIGENVALUES, .count = 1);
}

cusolverStatus_t cusolverDnXsyevBatched_bufferSize(SYEV(const void), ASKED, int64_t count)
{
    SIZES(type);
}

cusolverStatus_t cusolverDnXsyevBatched(SYEV(void), GIVEN, int64_t count)
{
    SUBMIT(syevd, EIGENVALUES, .count = (int)count);
}

cusolverStatus_t cusolverDnXgesvd_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t options,
                                             signed char job_u, signed char job_v, SVD(const void),
                                             ASKED)
{
    SIZES(type);
}

cusolverStatus_t cusolverDnXgesvd(cusolverDnHandle_t handle, cusolverDnParams_t options,
                                  signed char job_u, signed char job_v, SVD(void), GIVEN)
{
    SUBMIT(gesvd, type_of(type), FACTORS, .job = job_u == 'N' || job_v == 'N' ? 'N' : 'V',
           .count = 1);
}

cusolverStatus_t cusolverDnXgesvdp_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t options,
                                              cusolverEigMode_t job, int economy, SVD(const void),
                                              ASKED)
{
    SIZES(type);
}

cusolverStatus_t cusolverDnXgesvdp(cusolverDnHandle_t handle, cusolverDnParams_t options,
                                   cusolverEigMode_t job, int economy, SVD(void), GIVEN,
                                   double *perturbation)
{
    *perturbation = 0;
    SUBMIT(gesvd, type_of(type), FACTORS, .job = "NV"[job], .count = 1, .gives_v = true);
}

#if CUSOLVER_VERSION >= 11701
#define GEEV(Data)                                                                                 \
    cusolverDnHandle_t handle, cusolverDnParams_t options, cusolverEigMode_t left,                 \
        cusolverEigMode_t right, int64_t n, cudaDataType type, Data *a, int64_t lda,               \
        cudaDataType w_type, Data *w, cudaDataType u_type, Data *u, int64_t ldu,                   \
        cudaDataType v_type, Data *v, int64_t ldv, cudaDataType computed

cusolverStatus_t cusolverDnXgeev_bufferSize(GEEV(const void), ASKED)
{
    *device_bytes = workspace_for(n) * element_bytes(type_of(type));
    *host_bytes = n; /* it computes on the host too */
    return solver_status(handle_check(__func__, handle));
}

cusolverStatus_t cusolverDnXgeev(GEEV(void), GIVEN)
{
    if (left != CUSOLVER_EIG_MODE_NOVECTOR) /* as in cuSOLVER */
        return CUSOLVER_STATUS_NOT_SUPPORTED;
    if (right != CUSOLVER_EIG_MODE_VECTOR || w_type != type || v_type != type || computed != type)
        die("%s takes only one type here, with the right vectors", __func__);
    memset(host_work, 0, n);
    SUBMIT(geev, type_of(type), .values = w, .v = v, .ldv = (int)ldv, .count = 1,
           .workspace = work);
}
#endif
// NOLINTEND(bugprone-macro-parentheses,readability-*-parameter*,misc-unused-parameters)

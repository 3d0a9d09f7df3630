/* The table of routes against what the operations really do. */
#include "../support/support.h"

#include "api/routes.h"
#include "runtime/operation/plan.h"

#include <stdlib.h>

/* Tall enough for QR to be taken in parts. */
enum { N = 6, TALL = 20 * N };

static int64_t count;

/* Of full rank, and positive definite if it is square. */
static yoke_matrix *some(yoke_type type, int64_t rows, int64_t cols)
{
    yoke_matrix *matrix = yoke_new_batch(type, rows, cols, count);
    yoke_release(yoke_laset(YOKE_ALL, 0.25, 2, matrix));
    return matrix;
}

static yoke_matrix *no_swaps(void)
{
    int32_t *pivots = lasting(count * N * sizeof *pivots);
    for (int i = 0; i < count * N; i++)
        pivots[i] = i % N + 1;
    return yoke_wrap_batch(YOKE_I32, YOKE_COL_MAJOR, N, 1, pivots, N, N, count);
}

static yoke_matrix *sparse(yoke_type type)
{
    static const int32_t starts[N + 1] = {0, 1, 1, 1, 1, 1, 1}, columns[] = {0};
    static const double values[2];
    return yoke_wrap_csr(type, YOKE_I32, 0, N, N, 1, starts, columns, values);
}

static bool is_among(const char *name, const char *list)
{
    for (const char *at = list; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[strlen(name)] == ' ')
            return true;
    return false;
}

/* An argument, by its name in yoke.h. It is square unless the routine does more with a tall one. */
static yoke_matrix *argument(enum routine_id routine, const char *name, yoke_type type)
{
    bool tall = is_among(routine_needs[routine].operation,
                         " getrf geqrf orgqr ormqr gels gesvd geqrt geqp3 gelsd gelsy ");
    if (routine == SPMM && is_among(name, " A "))
        return sparse(type);
    if (is_among(name, " pivots indices "))
        return no_swaps();
    if (is_among(name, " columns "))
        return yoke_new_batch(YOKE_I32, N, 1, count);
    if (is_among(name, " ilo ihi "))
        return yoke_new_batch(YOKE_I32, 1, 1, count);
    if (routine == GEEV && is_among(name, " W "))
        return some(type, N, is_complex(type) ? 1 : 2);
    if (is_among(name, " T "))
        return some(type, 4, N);
    if (is_among(name, " x y tau "))
        return some(routine == COLUMN_NORMS ? real_type(type) : type, N, 1);
    if (is_among(name, " alpha_factor beta_factor sign ") ||
        (routine >= DOT && is_among(name, " result ")))
        return some(type, 1, 1);
    if (is_among(name, " W S scale result anorm rcond logarithm "))
        return some(real_type(type), is_among(name, " W S scale ") ? N : 1, 1);
    if (is_among(name, " iterations found rank "))
        return NULL;
    tall = routine == UNMQR ? is_among(name, " C ") : tall && !is_among(name, " VT ");
    return some(type, tall ? TALL : N, N);
}

/* Each Hermitian twin takes the other side, triangle or job. */
static yoke_future *call(enum routine_id routine, yoke_type type)
{
    const char *name = routine_needs[routine].operation;
    bool twin = is_among(
        name, " hemm herk her2k unmqr heev heevx hegst hegv hegvx hetrf hetrs hesv hetri ");
    const struct routine_options *options = &(struct routine_options){
        .side = twin ? YOKE_RIGHT : YOKE_LEFT,
        .uplo = is_among(name, " lacpy laset ") ? YOKE_ALL
                : twin && routine != HEMM       ? YOKE_UPPER
                                                : YOKE_LOWER,
        .trans = is_among(name, " ger ger_by mirror ") ? YOKE_TRANS : YOKE_NO_TRANS,
        .transa = YOKE_NO_TRANS,
        .transb = YOKE_NO_TRANS,
        .diag = is_level3(routine) ? YOKE_UNIT : YOKE_NON_UNIT,
        .norm = YOKE_ONE_NORM,
        .jobz = twin ? YOKE_NO_VECTORS : YOKE_VECTORS,
        .jobu = YOKE_VECTORS,
        .jobvt = YOKE_VECTORS,
        .jobvl = YOKE_VECTORS,
        .jobvr = YOKE_VECTORS,
        .precision = YOKE_FACTOR_IN_FP32,
        .fact = twin ? YOKE_FACTORED : YOKE_NOT_FACTORED,
        .itype = twin ? 3 : 1,
        .alpha = 1,
        .beta = routine == SPMM ? 2 : 1};
    switch (routine) {
#define MATRIX(index, name) argument(routine, #name, type)
#define ROUTINE(ID, name, arguments, ...)                                                          \
    case ID:                                                                                       \
        return yoke_##name arguments;
#include "routines/table.def"
    default:
        return NULL;
    }
}

/* The cores' back end, with those kernels alone. A call to any other crashes the test. */
static void leave_only(unsigned wanted)
{
    static struct kernels table;
    table = cpu_kernels;
    kernel **entries = (kernel **)&table;
    for (unsigned i = 0; 1U << i < KERNEL(allocate); i++)
        entries[i] = wanted >> i & 1 ? entries[i] : NULL;
    back_ends[CPU_BACK_END].kernels = back_ends[CPU_BACK_END].batch_kernels = &table;
}

START_TEST(each_operation_runs_on_the_kernels_and_types_that_its_row_names)
{
    yoke_set("devices", "cpu");
    yoke_set("eigensolver", _i % 2 ? "tiled" : "library");
    set_tile(4);
    for (count = 1; count <= 2; count++)
        for (const struct needs *needs = routine_needs; needs < routine_needs + ROUTINE_COUNT;
             needs++) {
            snprintf(case_name, sizeof case_name, "%s of %d", needs->operation, (int)count);
            mark_point();
            /* The cores take the items of a gemv or geev one at a time. */
            leave_only(kernels_needed(needs, count > 1) |
                       (needs->kernels & (KERNEL(gemv) | KERNEL(geev))));
            bool refused = (needs->types_refused >> TYPE & 1) ||
                           (count > 1 && needs->library == SPARSE_LIBRARY);
            assert_ends(call(needs->routine, TYPE), refused ? YOKE_INVALID_ARGUMENT : YOKE_OK, "");
        }
}
END_TEST

/* So that no route is lost to a row that names too many kernels. */
START_TEST(every_back_end_of_this_build_is_complete)
{
    for (enum back_end_id id = CPU_BACK_END; id <= CUDA_BACK_END; id++)
        for (const struct needs *needs = routine_needs; needs < routine_needs + ROUTINE_COUNT;
             needs++)
            for (int batch = 0; batch <= (needs->library != SPARSE_LIBRARY); batch++) {
                struct service service = service_for(needs, TYPE, batch, id);
                /* Older releases of cuSOLVER lack geev. */
                const unsigned present = service.kernels | (id == CUDA_BACK_END ? KERNEL(geev) : 0);
                ck_assert_msg((service.has_kernels && !(kernels_needed(needs, batch) & ~present)) ==
                                  (back_ends[id].kernels != NULL),
                              "%s on %s", needs->operation, back_end_names[id]);
            }
}
END_TEST

START_TEST(opencl_has_all_but_a_few_operations_and_of_batches_the_products)
{
    static const char lacking[] = " spmm gebal lange lantr column_norms ";
    static const char batched[] =
        " gemm symm hemm syrk herk syr2k her2k trmm gemv lacpy laset geadd ";
    const unsigned products =
        KERNEL(gemm) | KERNEL(symm) | KERNEL(syrk) | KERNEL(syr2k) | KERNEL(trmm);
    bool built = back_ends[OPENCL_BACK_END].kernels;
    for (const struct needs *needs = routine_needs; needs < routine_needs + ROUTINE_COUNT;
         needs++) {
        const char *name = needs->operation;
        bool lacks = is_among(name, lacking) || (needs->kernels & (KERNEL(combine) | KERNEL(sum)));
        ck_assert_msg(service_for(needs, TYPE, false, OPENCL_BACK_END).has_kernels ==
                          (built && !lacks),
                      "%s", name);
        ck_assert_msg(service_for(needs, TYPE, true, OPENCL_BACK_END).has_kernels ==
                          (built && (is_among(name, batched) || !(needs->kernels & ~products))),
                      "%s of a batch", name);
    }
}
END_TEST

START_TEST(a_missing_kernel_shows_in_the_table_the_call_and_the_profile)
{
    count = 1;
    yoke_set("devices", "cpu");
    yoke_set("profile", "1");
    leave_only(~KERNEL(gesvd));
    back_ends[CPU_BACK_END].types &= ~(1U << YOKE_CF32);
    char *table = yoke_routes();
    ck_assert(strstr(table, "\ngesvd             | no   no   no   no   no    OpenBLAS "));
    ck_assert(strstr(table, "\nsyev              | yes  yes  -    -    yes   OpenBLAS "));
    ck_assert(strstr(table, "\ngemm              | yes  yes  no   yes  yes   OpenBLAS "));

    struct placed A = place_f64(identity(N));
    yoke_matrix *values = yoke_new(YOKE_F64, N, 1);
    assert_ends(yoke_gesvd(YOKE_NO_VECTORS, YOKE_NO_VECTORS, A.matrix, values, NULL, NULL),
                YOKE_NO_ROUTE,
                "yoke_gesvd: no route for f64 on the devices allowed (cpu): the cpu back end would "
                "run it with OpenBLAS, but it has no kernel for that");
    assert_holds(A, identity(N), 0);
    assert_ends(yoke_geadd(YOKE_NO_TRANS, 1, values, 1, yoke_new(YOKE_F64, N, 1)), YOKE_NO_ROUTE,
                "skipped");
    assert_ends(yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_CF32, N, N)), YOKE_NO_ROUTE, "for cf32");
    assert_succeeds(call(HEEV, YOKE_F64));
    yoke_set("profile", "0");
    ck_assert(yoke_profile_value("no_route_calls") == 2 && yoke_profile_value("failed_calls") == 3);
    ck_assert(strstr(yoke_profile(), "Calls with no route: 2. The first was yoke_gesvd: no route"));
}
END_TEST

START_TEST(a_missing_gpu_is_named_with_its_library)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    yoke_set("devices", "gpu");
    assert_ends(yoke_potrf(YOKE_LOWER, yoke_new(YOKE_CF64, N, N)), YOKE_NO_ROUTE,
                "yoke_potrf: no route for cf64 on the devices allowed (gpu): the cuda back end "
                "would run it with cuSOLVER, but ");
    ck_assert(strstr(yoke_routes(), "The cuda back end is not in use: "));
}
END_TEST

/* It must not reach for the entry that is not there. */
START_TEST(what_the_gpu_lacks_runs_on_the_cores)
{
    static struct kernels table;
    table = *back_ends[CUDA_BACK_END].kernels;
    table.gemm = NULL;
    back_ends[CUDA_BACK_END].kernels = &table;
    yoke_matrix *a = yoke_new(YOKE_F64, 2048, 2048), *c = yoke_new(YOKE_F64, 2048, 2048);
    yoke_set("devices", "auto");
    assert_succeeds(multiply(a, a, c));
    ck_assert(yoke_counter("gpu_tasks") == 0);
    yoke_set("devices", "gpu");
    assert_ends(multiply(a, a, c), YOKE_NO_ROUTE, "with cuBLAS, but it has no kernel");
}
END_TEST

SUITE(routes, DEFAULT_MODE,
      EACH_TYPE(each_operation_runs_on_the_kernels_and_types_that_its_row_names),
      EACH_TYPE(every_back_end_of_this_build_is_complete),
      EACH_TYPE(opencl_has_all_but_a_few_operations_and_of_batches_the_products),
      ONCE(a_missing_kernel_shows_in_the_table_the_call_and_the_profile),
      ONCE(a_missing_gpu_is_named_with_its_library),
      ON_A_GPU(what_the_gpu_lacks_runs_on_the_cores));

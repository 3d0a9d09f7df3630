/* The table of routes against what the operations really do. */
#include "../support/sample_call.h"
#include "../support/support.h"

#include "api/routes.h"
#include "runtime/operation/plan.h"

#include <stdlib.h>

enum { N = SAMPLE_ORDER };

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
    for (int count = 1; count <= 2; count++)
        for (const struct needs *needs = routine_needs; needs < routine_needs + ROUTINE_COUNT;
             needs++) {
            snprintf(case_name, sizeof case_name, "%s of %d", needs->operation, count);
            mark_point();
            /* The cores take the items of a gemv, a geev or an elimination one at a time. */
            leave_only(kernels_needed(needs, count > 1) |
                       (needs->kernels & (KERNEL(gemv) | KERNEL(geev) | KERNEL(eliminate))));
            bool refused = (needs->types_refused >> TYPE & 1) ||
                           (count > 1 && needs->library == SPARSE_LIBRARY);
            struct sample sample = {.routine = needs->routine, .type = TYPE, .count = count};
            assert_ends(sample_call(&sample, false), refused ? YOKE_INVALID_ARGUMENT : YOKE_OK, "");
            sample_unwrap(&sample);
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
    static struct sample heev = {.routine = HEEV, .type = YOKE_F64, .count = 1};
    assert_succeeds(sample_call(&heev, false));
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

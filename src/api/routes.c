/* The kernels that each operation needs, set against those in each back end's table. */
#include "routes.h"

#include <string.h>

enum {
    COPYING = KERNEL(add) | KERNEL(fill),
    SURVEYING = KERNEL(fold) | KERNEL(map) | KERNEL(scan),
    PANELS = KERNEL(potrf) | KERNEL(getrf) | KERNEL(geqrt) | KERNEL(signed_lu),
    PRODUCT = KERNEL(gemm),
    SYMMETRIC = PRODUCT | KERNEL(symm),
    RANK = PRODUCT | KERNEL(syrk),
    RANK_2 = PRODUCT | KERNEL(syr2k),
    MULTIPLYING = PRODUCT | KERNEL(trmm),
    SOLVING = PRODUCT | KERNEL(trsm),
    CHOLESKY = SOLVING | RANK | KERNEL(potrf),
    SWAPPING = SOLVING | KERNEL(laswp),
    LU = SWAPPING | KERNEL(getrf),
    REFLECTING = SOLVING | MULTIPLYING | RANK,
    QR = REFLECTING | KERNEL(geqrt) | KERNEL(signed_lu),
};

enum { SINGLE = 1 << YOKE_F32 | 1 << YOKE_CF32, COMPLEX = 1 << YOKE_CF32 | 1 << YOKE_CF64 };

// clang-format off
#define BY(source) .library = source##_LIBRARY
#define OVER_RANKS .distributes = true
const struct demand demands[] = {
    {"gemm",       PRODUCT,                      BY(BLAS), OVER_RANKS},
    {"symm",       SYMMETRIC,                    BY(BLAS), OVER_RANKS},
    {"hemm",       SYMMETRIC,                    BY(BLAS), OVER_RANKS},
    {"syrk",       RANK,                         BY(BLAS), OVER_RANKS},
    {"herk",       RANK,                         BY(BLAS), OVER_RANKS},
    {"syr2k",      RANK_2,                       BY(BLAS), OVER_RANKS},
    {"her2k",      RANK_2,                       BY(BLAS), OVER_RANKS},
    {"trmm",       MULTIPLYING,                  BY(BLAS), OVER_RANKS},
    {"trsm",       SOLVING,                      BY(BLAS), OVER_RANKS},
    {"gemv",       PRODUCT | KERNEL(gemv),       BY(BLAS)},
    {"spmm",       KERNEL(spmm),                 BY(SPARSE)},
    {"potrf",      CHOLESKY,                     BY(LAPACK), OVER_RANKS},
    {"potrs",      SOLVING,                      BY(BLAS), OVER_RANKS},
    {"posv",       CHOLESKY,                     BY(LAPACK), OVER_RANKS},
    {"potri",      SOLVING | MULTIPLYING | RANK, BY(BLAS)},
    {"getrf",      LU,                           BY(BLAS), OVER_RANKS},
    {"getrs",      SWAPPING,                     BY(BLAS), OVER_RANKS},
    {"gesv",       LU,                           BY(BLAS), OVER_RANKS},
    {"getri",      SWAPPING | MULTIPLYING,       BY(BLAS)},
    {"trtri",      SOLVING | MULTIPLYING,        BY(BLAS)},
    {"gesv_mixed", LU,                           BY(BLAS), SINGLE, .branches = true},
    {"posv_mixed", CHOLESKY | SYMMETRIC,         BY(LAPACK), SINGLE, .branches = true},
    {"geqrf",      QR,                           BY(BLAS)},
    {"orgqr",      REFLECTING,                   BY(BLAS)},
    {"ungqr",      REFLECTING,                   BY(BLAS)},
    {"ormqr",      REFLECTING,                   BY(BLAS)},
    {"unmqr",      REFLECTING,                   BY(BLAS)},
    {"gels",       QR,                           BY(BLAS), .branches = true},
    {"syev",       KERNEL(syev),                 BY(LAPACK), .types_refused = COMPLEX},
    {"heev",       KERNEL(syev),                 BY(LAPACK)},
    {"gesvd",      QR | KERNEL(gesvd),           BY(LAPACK)},
    {"lacpy",      .library = YOKE_KERNELS},
    {"laset",      .library = YOKE_KERNELS},
    {"geadd",      .library = YOKE_KERNELS},
    {"lange",      KERNEL(fold),                 .library = YOKE_KERNELS},
    {0},
};
// clang-format on

/* A batched gemv is a gemm, and the QR of an item has no parts to join. */
unsigned kernels_demanded(const struct demand *demand, bool batch)
{
    bool only_products =
        !(demand->kernels & ~(SYMMETRIC | RANK | RANK_2 | MULTIPLYING | KERNEL(gemv)));
    return (demand->kernels | COPYING | (only_products ? 0 : SURVEYING)) &
           ~(batch ? KERNEL(gemv) | KERNEL(signed_lu) : 0);
}

/* Those that the cores stand in for, if a GPU lacks them. A chunk is one task, so one processor
 * does all of it. */
static unsigned kernels_left_to_cores(const struct demand *demand, bool batch)
{
    return batch ? 0 : PANELS | (SURVEYING & ~demand->kernels);
}

static unsigned kernels_in(const struct kernels *table)
{
    kernel *const *entries = (kernel *const *)table;
    unsigned present = 0;
    for (unsigned i = 0; table && 1U << i < KERNEL(allocate); i++)
        present |= entries[i] ? 1U << i : 0;
    return present;
}

struct service service_for(const struct demand *demand, yoke_type type, bool batch,
                           enum back_end_id id)
{
    const struct back_end *back_end = &back_ends[id];
    unsigned present = kernels_in(batch ? back_end->batch_kernels : back_end->kernels);
    unsigned spared = id == CPU_BACK_END ? 0 : kernels_left_to_cores(demand, batch);
    return (struct service){back_end_names[id], back_end->libraries[demand->library],
                            (back_end->types >> type & 1) &&
                                !(kernels_demanded(demand, batch) & ~present & ~spared),
                            present};
}

void routes_look_up(struct request *call)
{
    const struct demand *demand = demands;
    while (demand->operation && strcmp(demand->operation, without_prefix(call->function)) != 0)
        demand++;
    call->distributes = demand->distributes;
    for (enum back_end_id id = CPU_BACK_END; id < BACK_ENDS; id++)
        call->services[id] = service_for(demand, call->type, item_count(call) != 1, id);
}

static void set_service(struct request *call, enum back_end_id id, const char *with, bool has_it)
{
    call->services[id] = (struct service){back_end_names[id], with, .has_kernels = has_it};
}

void routes_of_user_task(struct request *call, bool on_cores, bool on_gpu)
{
    set_service(call, CPU_BACK_END, "its C function", on_cores);
    set_service(call, CUDA_BACK_END, "its CUDA version", on_gpu);
    set_service(call, OPENCL_BACK_END, "an OpenCL version", false);
}

void routes_of_copy(struct request *call)
{
    for (enum back_end_id id = CPU_BACK_END; id < BACK_ENDS; id++)
        set_service(call, id, "a copy", true);
}

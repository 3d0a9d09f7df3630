/* The kernels that each operation needs, set against those in each back end's table. */
#include "routes.h"

#include <string.h>

enum {
    ELEMENT_WISE = KERNEL(add) | KERNEL(fill) | KERNEL(fold) | KERNEL(map) | KERNEL(scan),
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
const struct demand demands[] = {
    {"gemm",       PRODUCT,                      BY(BLAS)},
    {"symm",       SYMMETRIC,                    BY(BLAS)},
    {"hemm",       SYMMETRIC,                    BY(BLAS)},
    {"syrk",       RANK,                         BY(BLAS)},
    {"herk",       RANK,                         BY(BLAS)},
    {"syr2k",      RANK_2,                       BY(BLAS)},
    {"her2k",      RANK_2,                       BY(BLAS)},
    {"trmm",       MULTIPLYING,                  BY(BLAS)},
    {"trsm",       SOLVING,                      BY(BLAS)},
    {"gemv",       PRODUCT | KERNEL(gemv),       BY(BLAS)},
    {"spmm",       KERNEL(spmm),                 BY(SPARSE)},
    {"potrf",      CHOLESKY,                     BY(LAPACK)},
    {"potrs",      SOLVING,                      BY(BLAS)},
    {"posv",       CHOLESKY,                     BY(LAPACK)},
    {"potri",      SOLVING | MULTIPLYING | RANK, BY(BLAS)},
    {"getrf",      LU,                           BY(BLAS)},
    {"getrs",      SWAPPING,                     BY(BLAS)},
    {"gesv",       LU,                           BY(BLAS)},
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
    {"lacpy",      .library = OWN_KERNELS},
    {"laset",      .library = OWN_KERNELS},
    {"geadd",      .library = OWN_KERNELS},
    {"lange",      .library = OWN_KERNELS},
    {0},
};
// clang-format on

/* A batched gemv is a gemm, and the QR of an item has no parts to join. */
unsigned kernels_demanded(const struct demand *demand, bool batch)
{
    return (demand->kernels | ELEMENT_WISE) & ~(batch ? KERNEL(gemv) | KERNEL(signed_lu) : 0);
}

static bool has_all(const struct kernels *table, unsigned wanted)
{
    kernel *const *entries = (kernel *const *)table;
    for (; table && wanted; wanted &= wanted - 1)
        if (!entries[__builtin_ctz(wanted)])
            return false;
    return table;
}

struct service service_for(const struct demand *demand, yoke_type type, bool batch,
                           enum processor processor)
{
    const struct back_end *back_end = &back_ends[processor];
    const struct kernels *table = batch ? back_end->batch_kernels : back_end->kernels;
    return (struct service){back_end->name, back_end->libraries[demand->library],
                            (back_end->types >> type & 1) &&
                                has_all(table, kernels_demanded(demand, batch))};
}

void routes_look_up(struct request *call)
{
    const struct demand *demand = demands;
    while (demand->operation && strcmp(demand->operation, without_prefix(call->function)) != 0)
        demand++;
    for (enum processor processor = CPU; processor < PROCESSOR_KINDS; processor++)
        call->services[processor] =
            service_for(demand, call->type, item_count(call) != 1, processor);
}

void routes_of_own_task(struct request *call, bool on_cores, bool on_gpu)
{
    call->services[CPU] = (struct service){back_ends[CPU].name, "its C function", on_cores};
    call->services[GPU] = (struct service){back_ends[GPU].name, "its CUDA version", on_gpu};
}

void routes_of_copy(struct request *call)
{
    for (enum processor processor = CPU; processor < PROCESSOR_KINDS; processor++)
        call->services[processor] = (struct service){back_ends[processor].name, "a copy", true};
}

/* Compares the kernels that a routine needs with those in each back end's table. */
#include "routes.h"
#include "runtime/operation/plan.h"
#include "runtime/operation/request.h"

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
    ESTIMATING = SOLVING | KERNEL(gemv),
    CHOLESKY = SOLVING | RANK | KERNEL(potrf),
    SWAPPING = SOLVING | KERNEL(laswp),
    LU = SWAPPING | KERNEL(getrf),
    REFLECTING = SOLVING | MULTIPLYING | RANK,
    REDUCING = SOLVING | MULTIPLYING | SYMMETRIC | RANK_2,
    QR = REFLECTING | KERNEL(geqrt) | KERNEL(signed_lu),
    ELIMINATING = RANK_2 | KERNEL(eliminate),
    PIVOTED_QR = QR | ELIMINATING | KERNEL(laswp),
    EIGEN = QR | SYMMETRIC | RANK_2 | KERNEL(syev),
    DRIVERS = KERNEL(syev) | KERNEL(gesvd) | KERNEL(geev) | KERNEL(eliminate),
};

/* The properties that a row of the table can have. */
#define DISTRIBUTED .distributes = true
#define BRANCHES .branches = true
#define ONLY_CORES .is_for_cores = true
#define DOUBLE_ONLY .types_refused = (1 << YOKE_F32 | 1 << YOKE_CF32)
#define REAL_ONLY .types_refused = (1 << YOKE_CF32 | 1 << YOKE_CF64)
#define YOKE_LIBRARY YOKE_KERNELS

const struct needs routine_needs[ROUTINE_COUNT] = {
#define ROUTINE(ID, name, arguments, multiply_adds, kernels, source, ...)                          \
    {ID, "yoke_" #name, #name, kernels, .library = source##_LIBRARY, __VA_ARGS__},
#include "routines/table.def"
};

/* In a batch, gemv runs as gemm, geev and elimination stay on the cores, and QR is never the tall
 * kind that needs signed_lu. */
unsigned kernels_needed(const struct needs *needs, bool batch)
{
    bool only_products =
        !(needs->kernels & ~(SYMMETRIC | RANK | RANK_2 | MULTIPLYING | KERNEL(gemv)));
    return (needs->kernels | COPYING | (only_products ? 0 : SURVEYING)) &
           ~(batch ? KERNEL(gemv) | KERNEL(geev) | KERNEL(eliminate) | KERNEL(signed_lu) : 0);
}

static unsigned kernels_in(const struct kernels *table)
{
    kernel *const *entries = (kernel *const *)table;
    unsigned present = 0;
    for (unsigned i = 0; table && 1U << i < KERNEL(allocate); i++)
        present |= entries[i] ? 1U << i : 0;
    return present;
}

struct service service_for(const struct needs *needs, yoke_type type, bool batch,
                           enum back_end_id id)
{
    const struct back_end *back_end = &back_ends[id];
    unsigned present = kernels_in(batch ? back_end->batch_kernels : back_end->kernels);
    /* These run on the cores if a GPU lacks them. None does for a batch, whose chunk is one task on
     * one device. */
    unsigned spared =
        id == CPU_BACK_END || batch ? 0 : PANELS | DRIVERS | (SURVEYING & ~needs->kernels);
    return (struct service){back_end_names[id], back_end->libraries[needs->library],
                            (back_end->types >> type & 1) &&
                                !(kernels_needed(needs, batch) & ~present & ~spared),
                            present};
}

void routes_look_up(struct request *call)
{
    call->distributes = call->needs->distributes;
    bool gathers = false; /* a matrix that a batch's items share */
    for (int i = 0; i < call->operand_count; i++)
        gathers |= call->for_each_item && call->operands[i].entire;
    for (enum back_end_id id = CPU_BACK_END; id < BACK_ENDS; id++) {
        call->services[id] = service_for(call->needs, call->type, item_count(call) != 1, id);
        call->services[id].has_kernels &=
            !gathers || id == CPU_BACK_END || (kernels_in(back_ends[id].kernels) & KERNEL(copy));
    }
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

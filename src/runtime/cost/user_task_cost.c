/* Routes the user's task. Only the sizes of its matrices are known. */
#include "user_task_cost.h"

#include "runtime/base/types.h"
#include "runtime/machine/gpu.h"

#include <math.h>

double bytes_gathered(struct view view)
{
    return element_count(view) * (double)view.storage->count *
           (double)element_bytes(view.storage->type);
}

double gpu_bytes_of_user_task(const struct request *request)
{
    double bytes = 0;
    for (int i = 0; i < request->operand_count; i++) {
        struct view view = request->operands[i].view;
        struct shape tile = view.storage->grid->tile;
        bool whole = request->operands[i].entire ||
                     (request->user_task->split == YOKE_EACH_CHUNK && !request->for_each_item);
        int64_t tiles = whole ? grid_tiles_under(view) : 1;
        bytes += (double)tiles * (double)gpu_leading_dimension(tile.rows) * (double)tile.cols *
                 (double)element_bytes(view.storage->type);
        bytes += tiles > 1 ? bytes_gathered(view) : 0;
    }
    return bytes;
}

/* It is taken to be a pass over its matrices, and a CUDA version to be worth
 * using unless they are small and on the host. */
struct estimate cost_of_user_task(const struct request *request, bool gpu_usable)
{
    struct estimate estimate = {.tasks = 1, .ways = 1};
    bool to_gpu = is_bound_for_gpu(request) || !request->user_task->on_cores;
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &request->operands[i];
        const struct storage *storage = operand->view.storage;
        double bytes = (double)items_packed_bytes(&storage->items);
        estimate.bytes += bytes;
        estimate.tasks = fmax(estimate.tasks, (double)grid_tiles_under(operand->view));
        to_gpu |= bytes >= (double)MIB || storage->grid->mostly_not_on_host;
    }
    estimate.route = gpu_usable && to_gpu ? ON_GPU : ON_CPU;
    double cores =
        request->user_task->split == YOKE_ONCE ? 1 : fmin(cost_model.cores, estimate.tasks);
    estimate.seconds = estimate.route == ON_GPU
                           ? cost_of_task(GPU, YOKE_F64, 0, estimate.bytes)
                           : cost_of_task(CPU, YOKE_F64, 0, estimate.bytes / cores);
    return estimate;
}

/* The routes as a table, from the lookup that every call goes through. */
#include "routes.h"

#include "runtime/base/types.h"
#include "runtime/engine/engine.h"
#include "runtime/operation/plan.h"

static bool has_fp64(enum back_end_id id)
{
    FOR_EACH_GPU (gpu, gpus_of(id))
        if (!gpu->lacks_fp64)
            return true;
    return !gpus_of(id);
}

static const char *cell(const struct needs *needs, yoke_type type, bool batch, enum back_end_id id,
                        const char *why_unused)
{
    if ((needs->types_refused >> type & 1) || (batch && needs->library == SPARSE_LIBRARY))
        return "-";
    struct service service = service_for(needs, type, batch, id);
    if (!service.has_kernels || !(batch || is_single(type) || has_fp64(id)))
        return "no";
    if (((batch && needs->branches) || needs->is_for_cores) && id != CPU_BACK_END)
        return back_end_names[CPU_BACK_END];
    if (why_unused)
        return "off";
    return !batch && (needs->kernels & ~service.kernels) ? "part" : "yes";
}

static void print_row(FILE *text, const struct needs *needs, const char *const why_unused[])
{
    fprintf(text, "%-18s", needs ? needs->operation : "operation");
    for (enum back_end_id id = CPU_BACK_END; id < BACK_ENDS; id++) {
        fputs("| ", text);
        for (yoke_type type = YOKE_F32; type <= YOKE_CF64; type++)
            fprintf(text, "%-5s",
                    needs ? cell(needs, type, false, id, why_unused[id]) : type_name(type));
        fprintf(text, "%-6s%-*s", needs ? cell(needs, YOKE_F64, true, id, why_unused[id]) : "batch",
                id + 1 < BACK_ENDS ? 15 : 0,
                needs ? back_ends[id].libraries[needs->library] : "with");
    }
    fputc('\n', text);
}

char *yoke_routes(void)
{
    const char *why_not_started = engine_start(), *why_unused[BACK_ENDS] = {why_not_started};
    for (enum back_end_id id = CUDA_BACK_END; id < BACK_ENDS; id++)
        why_unused[id] = why_not_started       ? why_not_started
                         : gpus.why_unused[id] ? gpus.why_unused[id]
                                               : why_no_gpu();
    char *table;
    size_t length;
    FILE *text = open_memstream(&table, &length);
    if (!text)
        return NULL;
    fprintf(text, "%-18s| %-41s| %-41s| %s\n", "", back_end_names[CPU_BACK_END],
            back_end_names[CUDA_BACK_END], back_end_names[OPENCL_BACK_END]);
    print_row(text, NULL, why_unused);
    for (const struct needs *needs = routine_needs; needs < routine_needs + ROUTINE_COUNT; needs++)
        print_row(text, needs, why_unused);
    fputs("\nyes: it runs there    off: it would, if the device were in use    no: there is no "
          "kernel\n"
          "part: the cores take its panels or pivots    cpu: it runs on the cores instead\n"
          "-: the operation does not take that\n",
          text);
    fputs("These take distributed matrices:", text);
    for (const struct needs *needs = routine_needs; needs < routine_needs + ROUTINE_COUNT; needs++)
        if (needs->distributes)
            fprintf(text, " %s", needs->operation);
    fputc('\n', text);
    for (enum back_end_id id = CPU_BACK_END; id < BACK_ENDS; id++)
        if (why_unused[id])
            fprintf(text, "The %s back end is not in use: %s\n", back_end_names[id],
                    why_unused[id]);
    return fclose(text) == 0 ? table : NULL;
}

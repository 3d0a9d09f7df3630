/* The routes as a table, from the lookup that every call goes through. */
#include "routes.h"

#include "runtime/engine.h"
#include "runtime/types.h"

#include <stdlib.h>

static const char *cell(const struct demand *demand, yoke_type type, bool batch,
                        enum processor processor, const char *why_unused)
{
    if ((demand->types_refused >> type & 1) || (batch && demand->library == SPARSE_LIBRARY))
        return "-";
    if (!service_for(demand, type, batch, processor).has_kernels)
        return "no";
    if (batch && demand->branches && processor != CPU)
        return back_ends[CPU].name;
    return why_unused ? "off" : "yes";
}

static void print_row(FILE *text, const struct demand *demand, const char *const why_unused[])
{
    fprintf(text, "%-12s", demand ? demand->operation : "operation");
    for (enum processor processor = CPU; processor < PROCESSOR_KINDS; processor++) {
        fputs("| ", text);
        for (yoke_type type = YOKE_F32; type <= YOKE_CF64; type++)
            fprintf(text, "%-5s",
                    demand ? cell(demand, type, false, processor, why_unused[processor])
                           : type_name(type));
        fprintf(text, "%-6s%-*s",
                demand ? cell(demand, YOKE_F64, true, processor, why_unused[processor]) : "batch",
                processor + 1 < PROCESSOR_KINDS ? 15 : 0,
                demand ? back_ends[processor].libraries[demand->library] : "with");
    }
    fputc('\n', text);
}

char *yoke_routes(void)
{
    const char *why_not_started = engine_start();
    const char *why_unused[PROCESSOR_KINDS] = {
        why_not_started, why_not_started ? why_not_started : engine_why_no_gpu()};
    char *table;
    size_t length;
    FILE *text = open_memstream(&table, &length);
    if (!text)
        return NULL;
    fprintf(text, "%-12s| %-41s| %s\n", "", back_ends[CPU].name, back_ends[GPU].name);
    print_row(text, NULL, why_unused);
    for (const struct demand *demand = demands; demand->operation; demand++)
        print_row(text, demand, why_unused);
    fputs("\nyes: it runs there    off: it would, if the device were in use    no: there is no "
          "kernel\n"
          "cpu: it runs on the cores instead    -: the operation does not take that\n",
          text);
    for (enum processor processor = CPU; processor < PROCESSOR_KINDS; processor++)
        if (why_unused[processor])
            fprintf(text, "The %s back end is not in use: %s\n", back_ends[processor].name,
                    why_unused[processor]);
    return fclose(text) == 0 ? table : NULL;
}

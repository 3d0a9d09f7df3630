/* Reads a timeline. Each event has a line of its own, so a file of any length is read in constant
 * memory. */
#include "timeline.h"

#include <jansson.h>
#include <string.h>

static const double MICROSECOND = 1e-6;

/* The end of a label or a message follows its beginning at once. */
static bool decode(json_t *event, double *label_start, struct item *item)
{
    const char *phase, *lane_name = NULL;
    double time = 0, length = 0, busy = -1;
    *item = (struct item){.category = ""};
    if (json_unpack(event, "{s:s, s:s, s?s, s?i, s?F, s?F, s?{s?s, s?F, s?F, s?F}}", "ph", &phase,
                    "name", &item->name, "cat", &item->category, "tid", &item->lane, "ts", &time,
                    "dur", &length, "args", "name", &lane_name, "flops", &item->flops, "bytes",
                    &item->bytes, "busy", &busy) != 0 ||
        item->lane < 0 || item->lane >= LANE_LIMIT || length < 0)
        return false;
    item->kind = *phase == 'X'                 ? TASK_OR_COPY
                 : *phase != 'e'               ? LANE_NAME
                 : is_message_lane(item->lane) ? MESSAGE
                                               : LABEL;
    item->start = *phase == 'e' ? *label_start : time * MICROSECOND;
    item->end = (time + length) * MICROSECOND;
    item->busy = (busy < 0 ? length : busy) * MICROSECOND;
    *label_start = item->start;
    if (item->kind != LANE_NAME)
        return true;
    bool names_lane = strcmp(item->name, "thread_name") == 0 && lane_name;
    item->name = lane_name;
    return names_lane;
}

void timeline_visit(FILE *file, void (*visit)(const struct item *item, void *context),
                    void *context)
{
    char line[4096];
    double label_start = 0;
    rewind(file);
    while (fgets(line, sizeof line, file)) {
        struct item item;
        json_t *event = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
        if (event && decode(event, &label_start, &item))
            visit(&item, context);
        json_decref(event);
    }
}

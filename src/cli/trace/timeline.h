/* Reading a timeline that Yoke wrote, and drawing it. */
#pragma once

#include "runtime/trace/event.h"

#include <stdio.h>

/* Its strings last until the visit returns. Times are in seconds. */
struct item {
    enum { LANE_NAME, TASK_OR_COPY, LABEL } kind;
    const char *name, *category;
    int lane; /* below LANE_LIMIT */
    double start, end, flops, bytes;
};

/* From the start of the file. Lines that hold no whole event are passed over. */
void timeline_visit(FILE *file, void (*visit)(const struct item *item, void *context),
                    void *context);

/* As SVG, with the tasks and copies between two times. Returns NULL, or what is wrong. */
const char *draw_timeline(const char *path, double from, double to, FILE *svg);

/* Reading a timeline that Yoke wrote, and drawing it. */
#pragma once

#include "runtime/trace/event.h"

#include <stdio.h>

/* Its strings last until the visit returns. Times are in seconds. */
struct item {
    enum { LANE_NAME, TASK_OR_COPY, LABEL, MESSAGE } kind;
    const char *name, *category;
    int lane; /* below LANE_LIMIT */
    double start, end, flops, bytes;
    double busy; /* less than its length, if it has pauses */
};

/* From the start of the file. Lines that hold no whole event are passed over. */
void timeline_visit(FILE *file, void (*visit)(const struct item *item, void *context),
                    void *context);

/* What lies between two times, or under the last bar of a label unless that is NULL. */
struct part {
    double from, to;
    const char *label;
};

/* As SVG. Returns NULL, or what is wrong. */
const char *draw_timeline(const char *path, struct part part, FILE *svg);

/* The few shapes that a timeline is made of. Any text may be given, and stays text. */
#pragma once

#include <stdio.h>

struct box {
    double x, y, width, height;
};

void svg_begin(FILE *svg, int width, int height);
void svg_end(FILE *svg);

/* With a tip, which a browser shows under the pointer, it also has an edge. */
void svg_box(FILE *svg, struct box box, const char *colour, const char *tip);

/* The anchor is "start", "middle" or "end". */
void svg_text(FILE *svg, double x, double y, const char *anchor, const char *text);

/* Centred, if it fits. */
void svg_text_in(FILE *svg, struct box box, const char *text);

/* An estimate, on the wide side. */
double svg_width_of(const char *text);

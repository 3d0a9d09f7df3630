/* Writes SVG that needs no script, font or other file. */
#include "svg.h"

#include <string.h>

enum { FONT_SIZE = 12 };

static void put_escaped(FILE *svg, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (strchr("<>&", *c))
            fprintf(svg, "&#%d;", *c);
        else
            fputc(*c < ' ' ? ' ' : *c, svg);
}

void svg_begin(FILE *svg, int width, int height)
{
    fprintf(svg,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" font-size=\"%d\">\n",
            width, height, FONT_SIZE);
    svg_box(svg, (struct box){0, 0, width, height}, "white", NULL);
}

void svg_end(FILE *svg)
{
    fputs("</svg>\n", svg);
}

void svg_box(FILE *svg, struct box box, const char *colour, const char *tip)
{
    fprintf(svg, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"", box.x,
            box.y, box.width, box.height, colour);
    if (!tip) {
        fputs(" shape-rendering=\"crispEdges\"/>\n", svg);
        return;
    }
    fputs(" stroke=\"white\" stroke-width=\"0.4\"><title>", svg);
    put_escaped(svg, tip);
    fputs("</title></rect>\n", svg);
}

void svg_text(FILE *svg, double x, double y, const char *anchor, const char *text)
{
    fprintf(svg, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" pointer-events=\"none\">", x,
            y + FONT_SIZE / 3.0, anchor);
    put_escaped(svg, text);
    fputs("</text>\n", svg);
}

void svg_text_in(FILE *svg, struct box box, const char *text)
{
    if (svg_width_of(text) + 2 < box.width)
        svg_text(svg, box.x + box.width / 2, box.y + box.height / 2, "middle", text);
}

double svg_width_of(const char *text)
{
    return 0.6 * FONT_SIZE * (double)strlen(text);
}

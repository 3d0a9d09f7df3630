/* Draws a timeline, in a size that does not grow with it. Events that are wide enough, and have no
 * pauses, get a box each. The others are summed in columns, as high as the lane was busy. */
#include "svg.h"
#include "timeline.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LEFT = 110, COLUMNS = 1240, RIGHT = 50, WIDTH = LEFT + COLUMNS + RIGHT };
enum { TOP = 56, PITCH = 20, HEIGHT = 17, NARROWEST_BOX = 4, LABEL_ROWS = 6, NAME_BYTES = 40 };

/* Light enough for black text. The last is for any further operations. */
static const char *const palette[] = {"#6baed6", "#fd9e4b", "#74c476", "#f4777f", "#b39ddb",
                                      "#e5c93f", "#5cc8c0", "#e89ad0", "#c49c7d", "#b5cf5a",
                                      "#9fb0f5", "#d6616b", "#888888"};
enum { STAGED = sizeof palette / sizeof *palette, DIRECT, FEEDING, COLOURS = FEEDING + FEEDINGS };
static const char *const further_colours[COLOURS - STAGED] = {"#9aa5b1", "#cbd2d9", "#52606d",
                                                              "#8c510a", "#bf9b54"};

struct lane {
    char name[NAME_BYTES];
    double y, busy_columns, busy_until;
    float narrow[COLUMNS][COLOURS];
};

struct picture {
    struct part part;
    double first, last; /* as found */
    long tasks, copies, messages;
    double computing, feeding[FEEDINGS]; /* seconds, of all the cores together */
    struct lane *lanes[LANE_LIMIT];
    char legend[COLOURS][NAME_BYTES];
    double labels_y;
    bool label_at[LABEL_ROWS][COLUMNS];
    int label_rows;
    bool out_of_memory;
    FILE *body;
};

static const char *colour_named(int colour)
{
    return colour < STAGED ? palette[colour] : further_colours[colour - STAGED];
}

/* FEEDINGS for a task or a copy. */
static enum feeding feeding_of(const struct item *item)
{
    enum feeding kind = 0;
    while (kind < FEEDINGS && strcmp(item->category, feeding_names[kind]) != 0)
        kind++;
    return kind;
}

static int colour_for(struct picture *p, const struct item *item)
{
    const char *name = item->category + (strncmp(item->category, "yoke_", 5) == 0 ? 5 : 0);
    int colour = !is_copy_lane(item->lane) ? 0 : strcmp(name, "staged") == 0 ? STAGED : DIRECT;
    colour = feeding_of(item) < FEEDINGS ? FEEDING + (int)feeding_of(item) : colour;
    while (colour < STAGED - 1 && *p->legend[colour] && strcmp(p->legend[colour], name) != 0)
        colour++;
    bool is_named = colour != STAGED - 1 && strlen(name) < NAME_BYTES;
    snprintf(p->legend[colour], NAME_BYTES, "%s", is_named ? name : "others");
    return colour;
}

static bool is_in_view(const struct picture *p, const struct item *item)
{
    return item->end >= p->part.from && item->start <= p->part.to;
}

static void find_label(const struct item *item, void *context)
{
    struct part *part = context;
    if (item->kind == LABEL && strcmp(item->name, part->label) == 0)
        *part = (struct part){item->start, item->end, part->label};
}

static void survey(const struct item *item, void *context)
{
    struct picture *p = context;
    struct lane **lane = &p->lanes[item->lane];
    if (item->kind == LABEL)
        return;
    *lane = *lane ? *lane : calloc(1, sizeof **lane);
    p->out_of_memory |= !*lane;
    if (item->kind == LANE_NAME && *lane && strlen(item->name) < NAME_BYTES)
        snprintf((*lane)->name, NAME_BYTES, "%s", item->name);
    if (item->kind == LANE_NAME || !is_in_view(p, item))
        return;
    p->first = fmin(p->first, fmax(item->start, p->part.from));
    p->last = fmax(p->last, fmin(item->end, p->part.to));
    *(item->kind == MESSAGE      ? &p->messages
      : is_copy_lane(item->lane) ? &p->copies
                                 : &p->tasks) += feeding_of(item) == FEEDINGS;
}

static double column_at(const struct picture *p, double time)
{
    return fmax(0, fmin(COLUMNS, (time - p->first) / (p->last - p->first) * COLUMNS));
}

/* A core's events are added up, as the profile does. Copies on several streams overlap. */
static void count_busy(struct picture *p, const struct item *item, double left, double right,
                       double density)
{
    struct lane *lane = p->lanes[item->lane];
    if (item->lane >= CORE_LANES) {
        const enum feeding kind = feeding_of(item);
        const double columns = density * (right - left);
        lane->busy_columns += columns;
        *(kind < FEEDINGS ? &p->feeding[kind] : &p->computing) +=
            columns / COLUMNS * (p->last - p->first);
        return;
    }
    lane->busy_columns += right - fmax(left, fmin(lane->busy_until, right));
    lane->busy_until = fmax(lane->busy_until, right);
}

static void add_to_columns(struct lane *lane, int colour, double left, double right, double density)
{
    for (int column = (int)left; column < right; column++)
        lane->narrow[column][colour] +=
            (float)(density * (fmin(column + 1, right) - fmax(column, left)));
}

static void draw_event(struct picture *p, const struct item *item, double left, double right)
{
    struct lane *lane = p->lanes[item->lane];
    int colour = colour_for(p, item);
    const double seconds = item->end - item->start,
                 density = seconds > 0 ? item->busy / seconds : 1;
    count_busy(p, item, left, right, density);
    if (right - left < NARROWEST_BOX || density < 0.95 || colour >= FEEDING) {
        add_to_columns(lane, colour, left, right, density);
        return;
    }
    char tip[128];
    snprintf(tip, sizeof tip, "%.*s (%s): %.3f ms, %.1f %s", NAME_BYTES, item->name,
             p->legend[colour], 1e3 * seconds, 1e-9 * (item->flops + item->bytes) / seconds,
             item->bytes > 0 ? "GB/s" : "Gflop/s");
    struct box box = {LEFT + left, lane->y, right - left, HEIGHT};
    svg_box(p->body, box, colour_named(colour), tip);
    svg_text_in(p->body, box, item->name);
}

/* In the first row with room. Inner regions end first, and so lie nearest to the lanes. */
static void draw_label(struct picture *p, const struct item *item, double left, double right)
{
    int first = (int)lround(left), count = (int)lround(right) - first, row = 0;
    while (row < LABEL_ROWS && count > 0 && memchr(&p->label_at[row][first], true, count))
        row++;
    if (row == LABEL_ROWS || count <= 0)
        return;
    memset(&p->label_at[row][first], true, count);
    p->label_rows = row < p->label_rows ? p->label_rows : row + 1;
    struct box box = {LEFT + left, p->labels_y + row * PITCH, right - left, HEIGHT};
    svg_box(p->body, box, strcmp(item->category, "region") == 0 ? "#fdeab3" : "#d5e8f7",
            item->name);
    svg_text_in(p->body, box, item->name);
}

static void draw_item(const struct item *item, void *context)
{
    struct picture *p = context;
    double left = column_at(p, item->start), right = column_at(p, item->end);
    if (item->kind == LABEL)
        draw_label(p, item, left, right);
    else if (item->kind == TASK_OR_COPY && is_in_view(p, item) && p->lanes[item->lane])
        draw_event(p, item, left, right);
    else if (item->kind == MESSAGE && is_in_view(p, item) && p->lanes[item->lane])
        add_to_columns(p->lanes[item->lane], colour_for(p, item), left, right, 1);
}

struct bar {
    int colour, height;
};

static struct bar bar_of(const float busy[COLOURS])
{
    struct bar bar = {0};
    double sum = 0;
    for (int colour = 0; colour < COLOURS; colour++) {
        sum += busy[colour];
        bar.colour = busy[colour] > busy[bar.colour] ? colour : bar.colour;
    }
    bar.height = (int)ceil(HEIGHT * fmin(1, sum));
    return bar;
}

static void draw_lane(FILE *svg, const struct lane *lane, bool has_share)
{
    char share[16];
    snprintf(share, sizeof share, "%.0f%%", 100 * fmin(1, lane->busy_columns / COLUMNS));
    svg_text(svg, LEFT - 8, lane->y + HEIGHT / 2.0, "end", lane->name);
    if (has_share)
        svg_text(svg, WIDTH - 8, lane->y + HEIGHT / 2.0, "end", share);
    svg_box(svg, (struct box){LEFT, lane->y, COLUMNS, HEIGHT}, "#f4f4f4", NULL);
}

static void draw_columns(FILE *svg, const struct lane *lane)
{
    for (int first = 0, end = 1; first < COLUMNS; first = end++) {
        struct bar bar = bar_of(lane->narrow[first]);
        for (; end < COLUMNS; end++) {
            struct bar next = bar_of(lane->narrow[end]);
            if (next.colour != bar.colour || next.height != bar.height)
                break;
        }
        if (bar.height > 0)
            svg_box(
                svg,
                (struct box){LEFT + first, lane->y + HEIGHT - bar.height, end - first, bar.height},
                colour_named(bar.colour), NULL);
    }
}

static void draw_axis(FILE *svg, const struct picture *p, double bottom)
{
    enum { MOST_TICKS = 12 };
    double least = (p->last - p->first) / MOST_TICKS, power = pow(10, floor(log10(least)));
    double step = power * (2 * power >= least ? 2 : 5 * power >= least ? 5 : 10);
    for (int tick = 0; tick <= MOST_TICKS; tick++) {
        char text[32];
        double time = (ceil(p->first / step) + tick) * step, x = LEFT + column_at(p, time);
        if (time > p->last)
            break;
        snprintf(text, sizeof text, "%.*f s", (int)fmax(0, ceil(-log10(step) - 0.01)), time);
        svg_text(svg, x, TOP - 14, "middle", text);
        svg_box(svg, (struct box){x, TOP - 6, 1, bottom - TOP + 6}, "#cccccc", NULL);
    }
}

static void draw_heading(FILE *svg, const struct picture *p)
{
    char text[128], messages[40] = "";
    if (p->messages)
        snprintf(messages, sizeof messages, ", %ld messages", p->messages);
    snprintf(text, sizeof text, "%ld tasks%s and %ld copies in %.4g s", p->tasks, messages,
             p->copies, p->last - p->first);
    svg_text(svg, 8, 16, "start", text);
    svg_text(svg, WIDTH - 8, TOP - 14, "end", "busy");
    double x = 32 + svg_width_of(text);
    for (int colour = 0; colour < COLOURS; colour++)
        if (*p->legend[colour]) {
            svg_box(svg, (struct box){x, 10, 12, 12}, colour_named(colour), NULL);
            svg_text(svg, x + 16, 16, "start", p->legend[colour]);
            x += 36 + svg_width_of(p->legend[colour]);
        }
}

static void draw_footing(FILE *svg, const struct picture *p, double y)
{
    int cores = 0;
    for (int i = CORE_LANES; i < SEND_LANE; i++)
        cores += p->lanes[i] != NULL;
    if (cores == 0)
        return;
    char text[160];
    snprintf(text, sizeof text, AVERAGE_CORE, p->computing / cores,
             p->feeding[FEED_STAGING] / cores,
             (p->feeding[FEED_LOCKING] + p->feeding[FEED_UNLOCKING]) / cores);
    svg_text(svg, LEFT, y, "start", text);
}

static void place_lanes(struct picture *p)
{
    double y = TOP;
    for (int i = 0; i < LANE_LIMIT; i++) {
        bool begins_group =
            i == STREAM_LANES || i == SEND_LANE || (i <= CORE_LANES && i % LANES_A_GPU == 0);
        y += y > TOP && begins_group && p->lanes[i] ? PITCH / 2 : 0;
        if (p->lanes[i]) {
            p->lanes[i]->y = y;
            y += PITCH;
        }
    }
    p->labels_y = y + PITCH / 2.0;
}

/* The boxes come first, since the labels decide the height. */
static const char *draw_from(FILE *file, struct picture *p, FILE *svg)
{
    if (p->part.label)
        timeline_visit(file, find_label, &p->part);
    if (p->part.label && !isfinite(p->part.from))
        return "it has no such label";
    timeline_visit(file, survey, p);
    if (!(p->last > p->first) || !isfinite(p->last - p->first))
        return isfinite(p->part.from) ? "it has no task or copy between those times"
                                      : "it has no task or copy, as Yoke writes them";
    place_lanes(p);
    char *body;
    size_t length;
    p->body = p->out_of_memory ? NULL : open_memstream(&body, &length);
    if (p->body)
        timeline_visit(file, draw_item, p);
    if (!p->body || fclose(p->body) != 0)
        return "there is not enough memory";
    double bottom = p->labels_y + p->label_rows * PITCH;
    svg_begin(svg, WIDTH, (int)bottom + PITCH);
    draw_heading(svg, p);
    draw_axis(svg, p, bottom - 4);
    for (int i = 0; i < LANE_LIMIT; i++)
        if (p->lanes[i])
            draw_lane(svg, p->lanes[i], !is_message_lane(i));
    if (p->label_rows > 0)
        svg_text(svg, LEFT - 8, p->labels_y + HEIGHT / 2.0, "end", "labels");
    fputs(body, svg);
    free(body);
    for (int i = 0; i < LANE_LIMIT; i++) /* over the boxes, since a core may stage during a task */
        if (p->lanes[i])
            draw_columns(svg, p->lanes[i]);
    draw_footing(svg, p, bottom + PITCH / 2.0);
    svg_end(svg);
    return NULL;
}

const char *draw_timeline(const char *path, struct part part, FILE *svg)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return "it is read twice, so it must be an ordinary file";
    FILE *file = fopen(path, "re");
    if (!file)
        return strerror(errno);
    struct picture picture = {part, .first = INFINITY, .last = -INFINITY};
    const char *error = draw_from(file, &picture, svg);
    fclose(file);
    for (int i = 0; i < LANE_LIMIT; i++)
        free(picture.lanes[i]);
    return error;
}

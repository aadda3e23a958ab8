/* Shapes and labels, in pixels from the top left. A drawing carries its own style, so it can be
 * copied out of its page. */
#ifndef FLITWISE_REPORT_SVG_H
#define FLITWISE_REPORT_SVG_H

#include "report/html.h"

#define INK       "#1f2933"
#define FAINT_INK "#5b6773"
#define GRID_INK  "#e4e7eb"
#define PALE_INK  "#9aa5b1"
#define ALERT_INK "#d55e00"

enum {
    PAGE_WIDTH = 960,
    CHARACTER_WIDTH = 7, /* of an average one, generously */
    LINE_HEIGHT = 20,
    SERIES_COLOURS = 10
};

typedef struct box {
    double left;
    double top;
    double width;
    double height;
} box;

typedef enum text_anchor {
    ANCHOR_START,
    ANCHOR_MIDDLE,
    ANCHOR_END
} text_anchor;

/* `y` is the middle of the text. */
typedef struct text_place {
    double x;
    double y;
    text_anchor anchor;
    const char *colour;
    double room; /* the text is shortened to this width; 0 for any */
} text_place;

/* Colours that people with colour blindness can tell apart. They repeat after SERIES_COLOURS. */
const char *series_colour(size_t index);

/* `description` is read out in place of the drawing. In a narrow window the drawing scrolls, once
 * shrinking would make it hard to read. */
void svg_start(FILE *out, double width, double height, const char *description);
void svg_end(FILE *out);

/* What is drawn between these two shows the formatted text when pointed at. */
PRINTF_LIKE(2) void svg_start_tip(FILE *out, const char *format, ...);
void svg_end_tip(FILE *out);

void svg_box(FILE *out, box place, const char *colour, double opacity);
void svg_rule(FILE *out, double x1, double y1, double x2, double y2, const char *colour);
void svg_dot(FILE *out, double x, double y, double radius, const char *colour);
void svg_text(FILE *out, text_place place, const char *text);
double svg_text_width(const char *text);

#endif

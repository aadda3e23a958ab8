/* Draws SVG shapes and labels, in pixels from the top left. Styles are inline, so a drawing can be
 * copied out of its page. */
#ifndef FLITWISE_REPORT_SVG_H
#define FLITWISE_REPORT_SVG_H

#include "report/html.h"

#define TEXT_COLOUR  "#1f2933"
#define FAINT_COLOUR "#5b6773"
#define GRID_COLOUR  "#e4e7eb"
#define PALE_COLOUR  "#9aa5b1"
#define ALERT_COLOUR "#d55e00"

enum {
    PAGE_WIDTH = 960,
    CHARACTER_WIDTH = 7, /* a generous average */
    LINE_HEIGHT = 20,
    SERIES_COLOURS = 10
};

typedef struct box {
    double left;
    double top;
    double width;
    double height;
} box;

#define ANCHOR_START  "start"
#define ANCHOR_MIDDLE "middle"
#define ANCHOR_END    "end"

/* Where and how to draw a label. `y` is the vertical middle of the text. */
typedef struct text_place {
    double x;
    double y;
    const char *anchor; /* which part of the text is at `x` */
    const char *colour;
    double max_width; /* longer text is shortened; 0 for no limit */
} text_place;

/* Colours that people with colour blindness can tell apart. They repeat after SERIES_COLOURS. */
const char *series_colour(size_t index);

/* `description` is for screen readers. A narrow window shrinks the drawing to 75%, then scrolls. */
void svg_start(FILE *out, double width, double height, const char *description);
void svg_end(FILE *out);

/* Whatever is drawn between these two calls gets the formatted text as its tooltip. */
PRINTF_LIKE(2) void svg_start_tooltip(FILE *out, const char *format, ...);
void svg_end_tooltip(FILE *out);

void svg_box(FILE *out, box place, const char *colour, double opacity);
void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour);
void svg_dot(FILE *out, double x, double y, double radius, const char *colour);
void svg_text(FILE *out, text_place place, const char *text);
double svg_text_width(const char *text);

#endif

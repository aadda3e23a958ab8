/* Draws in SVG, in pixels from the top left: a plot with its axes and legend, and the marks and
 * labels on it. Styles are inline, so that a drawing can be copied out of its page. */
#ifndef FLITWISE_REPORT_PLOT_H
#define FLITWISE_REPORT_PLOT_H

#include "report/page.h"

#define TEXT_COLOUR  "#1f2933"
#define FAINT_COLOUR "#5b6773"
#define GRID_COLOUR  "#e4e7eb"
#define PALE_COLOUR  "#9aa5b1"
#define ALERT_COLOUR "#d55e00"
#define BAND_OPACITY 0.16 /* of a prediction's interval */

enum {
    PAGE_WIDTH = 960,
    LEFT_MARGIN = 76,
    RIGHT_MARGIN = 24,
    TICKS_HEIGHT = 26,
    LINE_HEIGHT = 20,
    SERIES_COLOURS = 10
};

typedef struct box {
    double left;
    double top;
    double width;
    double height;
} box;

/* Where and how to draw a label. `y` is the vertical middle of the text. */
typedef struct text_place {
    double x;
    double y;
    const char *anchor; /* the part of the text that is at `x`: "start", "middle" or "end" */
    const char *colour;
    double max_width; /* longer text is shortened; 0 for no limit */
} text_place;

typedef enum axis_kind {
    AXIS_NONE,
    AXIS_BYTES,    /* logarithmic */
    AXIS_LOG_TIME, /* in seconds */
    AXIS_RATIO,    /* logarithmic */
    AXIS_NUMBER,   /* from 0 */
    AXIS_RATE,     /* from 0, in bytes/s */
    AXIS_TIME      /* from 0, in seconds */
} axis_kind;

/* Set `kind`, and call axis_include() for each value. plot_start() sets the rest. */
typedef struct axis {
    axis_kind kind;
    double min; /* both 0 until a value is included */
    double max;
    double step; /* between ticks: a factor if logarithmic, else a difference */
    double start_px;
    double end_px;
} axis;

typedef enum legend_mark {
    MARK_BLOCK,
    MARK_BAND,
    MARK_LINE,
    MARK_DASHES,
    MARK_DOT
} legend_mark;

typedef struct plot {
    FILE *out;
    double width; /* of the whole drawing */
    double legend_top;
    box area; /* within the axes; until plot_start(), `top` counts from the legend's last line */
    double bottom_margin;
    axis x;
    axis y;
    struct legend_entry *legend;
    size_t legend_count;
} plot;

/* Widens the range to hold the value. One that is not positive and finite is ignored. */
void axis_include(axis *self, double value);

/* The pixel of a value, clamped to the ends of the axis. The plot must have been started. */
double axis_px(const axis *self, double value);

/* Colours that people with colour blindness can tell apart. They repeat after SERIES_COLOURS. */
const char *series_colour(size_t index);

void plot_add_legend(plot *self, const char *label, const char *colour, legend_mark mark);

/* Starts the drawing, with its legend and axes. `description` is for screen readers. */
void plot_start(plot *self, const char *description);
void plot_end(plot *self);

/* A dot at these values of the axes, with the formatted text as its tooltip. */
PRINTF_LIKE(6)
void plot_dot(const plot *self, double x, double y, double radius, const char *colour,
              const char *format, ...);

/* Whatever is drawn between these two calls gets the formatted text as its tooltip. */
PRINTF_LIKE(2) void svg_start_tooltip(FILE *out, const char *format, ...);
void svg_end_tooltip(FILE *out);

void svg_box(FILE *out, box place, const char *colour, double opacity);
void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour);
void svg_text(FILE *out, text_place place, const char *text);
double svg_text_width(const char *text);

#endif

/* Draws in SVG, in pixels from the top left: a plot with its axes and legend, and the marks and
 * labels on it. Styles are inline, so that a drawing can be copied out of its page. */
#ifndef FLITWISE_REPORT_PLOT_H
#define FLITWISE_REPORT_PLOT_H

#include "report/page.h"

#define TEXT_COLOUR  "#1f2933"
#define FAINT_COLOUR "#5b6773"
#define PALE_COLOUR  "#9aa5b1"
#define ALERT_COLOUR "#d55e00"

enum {
    PAGE_WIDTH = 960,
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

/* Set only `kind`. The range grows to hold each point that is added to the plot. */
typedef struct axis {
    axis_kind kind;
    double min; /* both 0 until a value is included */
    double max;
    double step; /* between ticks: a factor if logarithmic, else a difference */
    double start_px;
    double end_px;
} axis;

/* In the order of drawing. */
typedef enum series_style {
    SERIES_BLOCKS, /* which the caller draws */
    SERIES_BAND,   /* its points are its outline */
    SERIES_DASHES,
    SERIES_LINE,
    SERIES_DOTS
} series_style;

typedef struct plot_point {
    double x; /* values on the axes */
    double y;
    double radius; /* of its dot; 0 for none */
    const char *tooltip;
} plot_point;

typedef struct plot {
    FILE *out;
    const char *title;
    const char *x_title; /* NULL where the ticks say enough */
    double width;        /* of the whole drawing */
    box area;            /* within the axes; plot_start() sets `top` */
    double bottom_margin;
    axis x;
    axis y;
    struct plot_series *series;
    size_t series_count;
} plot;

/* A plot as wide as the page. */
plot plot_of(FILE *out, const char *title, axis_kind x, axis_kind y);

/* Returns the series' index. It is in the legend if it has a label and gets a point. */
size_t plot_add_series(plot *self, const char *label, const char *colour, series_style style);
void plot_add_point(plot *self, size_t series, plot_point point);

/* Draws the title, the legend, the axes and the series. Until plot_end(), more may be drawn. */
void plot_start(plot *self);
void plot_end(plot *self);

/* Widens the range to hold the value. One that is not positive and finite is ignored. */
void axis_include(axis *self, double value);

/* The pixel of a value, clamped to the ends of the axis. The plot must have been started. */
double axis_px(const axis *self, double value);

/* Colours that people with colour blindness can tell apart. They repeat after SERIES_COLOURS. */
const char *series_colour(size_t index);

/* Whatever is drawn between these two calls gets the tooltip. */
void svg_start_tooltip(FILE *out, const char *text);
void svg_end_tooltip(FILE *out);

void svg_box(FILE *out, box place, const char *colour, double opacity);
void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour);
void svg_text(FILE *out, text_place place, const char *text);
double svg_text_width(const char *text);

#endif

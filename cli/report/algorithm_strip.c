#include "report/algorithm_strip.h"

#include "measure/support/units.h"

#include <math.h>

size_t algorithm_range_end(const size_series *series, size_t first)
{
    const size_point *points = series->points;
    size_t end = first + 1;
    while (end < series->count && points[end].algorithm == points[first].algorithm &&
           points[end].protocol == points[first].protocol)
        end++;
    return end;
}

/* The left edge of that point's range: halfway to the previous point, on the logarithmic axis. */
static double border_px(const size_series *series, const axis *sizes, size_t position)
{
    if (position == 0)
        return sizes->start_px;
    if (position == series->count)
        return sizes->end_px;
    return axis_px(sizes,
                   sqrt(series->points[position - 1].bytes * series->points[position].bytes));
}

static void draw_range(FILE *out, const size_point *first, const size_point *last, box place,
                       const char *colour)
{
    const char *algorithm = model_word(MODEL_WORDS_ALGORITHM, (int)first->algorithm);
    char full_label[64];
    snprintf(full_label, sizeof full_label, "%s %s", algorithm,
             model_word(MODEL_WORDS_PROTOCOL, (int)first->protocol));
    const char *label = svg_text_width(full_label) <= place.width ? full_label : algorithm;
    svg_start_tooltip(out, "%s, from %s to %s", full_label, bytes_text(first->bytes).text,
                      bytes_text(last->bytes).text);
    svg_box(out, place, colour, 0.22);
    if (svg_text_width(label) <= place.width)
        svg_text(out,
                 (text_place){place.left + place.width / 2, place.top + place.height / 2,
                              ANCHOR_MIDDLE, TEXT_COLOUR, 0},
                 label);
    svg_end_tooltip(out);
}

void algorithm_strip_draw(FILE *out, const size_series *series, const axis *sizes, double top,
                          const char *colour)
{
    for (size_t first = 0, end = 0; first < series->count; first = end) {
        end = algorithm_range_end(series, first);
        double left = border_px(series, sizes, first) + 1;
        box place = {left, top, border_px(series, sizes, end) - 1 - left, STRIP_HEIGHT - 3};
        draw_range(out, &series->points[first], &series->points[end - 1], place, colour);
    }
}

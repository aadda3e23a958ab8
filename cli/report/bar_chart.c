#include "report/bar_chart.h"

#include "measure/support/units.h"
#include "report/axis.h"
#include "report/legend.h"

#include <math.h>

enum {
    ROW_HEIGHT = 38,
    BAR_HEIGHT = 20,
    MAX_LABEL_WIDTH = 360,
    MAX_NOTE_WIDTH = 250,
    GAP = 10
};

typedef struct drawing {
    FILE *out;
    const bar_part *parts;
    size_t part_count;
    axis times;
    box area;
} drawing;

static double widest(const json_t *bars, const char *key)
{
    double width = 0;
    for (size_t i = 0; i < json_array_size(bars); i++)
        width = fmax(width, svg_text_width(json_text_at(json_array_get(bars, i), key)));
    return width;
}

static double total_s(const drawing *self, const json_t *bar)
{
    double sum_s = 0;
    for (size_t i = 0; i < self->part_count; i++)
        sum_s += json_number_at(bar, self->parts[i].key);
    return sum_s;
}

static legend legend_of(const drawing *self, const json_t *bars)
{
    legend key = {0};
    for (size_t part = 0; self->part_count > 1 && part < self->part_count; part++) {
        bool is_used = false;
        for (size_t i = 0; i < json_array_size(bars); i++)
            is_used |= json_number_at(json_array_get(bars, i), self->parts[part].key) > 0;
        if (is_used)
            legend_add(&key, self->parts[part].label, series_colour(part), MARK_BLOCK);
    }
    return key;
}

static void draw_stack(const drawing *self, const json_t *bar, double middle, bool is_marked)
{
    double start_s = 0;
    for (size_t i = 0; i < self->part_count; i++) {
        double part_s = json_number_at(bar, self->parts[i].key);
        if (part_s <= 0)
            continue;
        double left = axis_px(&self->times, start_s);
        start_s += part_s;
        svg_start_tooltip(self->out, "%s: %s", self->parts[i].label, time_text(part_s).text);
        svg_box(self->out,
                (box){left, middle - BAR_HEIGHT / 2.0, axis_px(&self->times, start_s) - left,
                      BAR_HEIGHT},
                is_marked && self->part_count == 1 ? ALERT_COLOUR : series_colour(i), 1);
        svg_end_tooltip(self->out);
    }
}

static void draw_bar(const drawing *self, const json_t *bar, double middle)
{
    bool is_marked = json_is_true(json_object_get(bar, "is_marked"));
    double room = self->area.left - GAP;
    svg_text(self->out, (text_place){room, middle - 7, ANCHOR_END, TEXT_COLOUR, room},
             json_text_at(bar, "label"));
    svg_text(self->out, (text_place){room, middle + 8, ANCHOR_END, FAINT_COLOUR, room},
             json_text_at(bar, "detail"));
    draw_stack(self, bar, middle, is_marked);
    double left = axis_px(&self->times, total_s(self, bar)) + GAP / 2.0;
    svg_text(self->out,
             (text_place){left, middle, ANCHOR_START, is_marked ? ALERT_COLOUR : TEXT_COLOUR,
                          PAGE_WIDTH - left},
             json_text_at(bar, "note"));
}

void bar_chart_draw(FILE *out, const char *description, const bar_part *parts, size_t part_count,
                    const json_t *bars)
{
    drawing self = {out, parts, part_count, .times.kind = AXIS_TIME};
    legend key = legend_of(&self, bars);
    double left = GAP + fmin(fmax(widest(bars, "label"), widest(bars, "detail")), MAX_LABEL_WIDTH);
    box key_place = {left, 0, PAGE_WIDTH - left, 0};
    double right = PAGE_WIDTH - 3 * GAP - fmin(widest(bars, "note"), MAX_NOTE_WIDTH);
    self.area = (box){left, legend_height(&key, key_place.width) + 4, right - left,
                      (double)json_array_size(bars) * ROW_HEIGHT};
    for (size_t i = 0; i < json_array_size(bars); i++)
        axis_include(&self.times, total_s(&self, json_array_get(bars, i)));

    svg_start(out, PAGE_WIDTH, self.area.top + self.area.height + LINE_HEIGHT + 4, description);
    legend_draw(out, &key, key_place);
    axis_draw(out, &self.times, self.area, AXIS_BELOW);
    for (size_t i = 0; i < json_array_size(bars); i++)
        draw_bar(&self, json_array_get(bars, i), self.area.top + ((double)i + 0.5) * ROW_HEIGHT);
    svg_end(out);
}

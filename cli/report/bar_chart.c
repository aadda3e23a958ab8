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
    const char *const *part_names;
    size_t part_count;
    axis times;
    box area;
} drawing;

static double total_s(const drawing *self, const bar *item)
{
    double sum_s = 0;
    for (size_t i = 0; i < self->part_count; i++)
        sum_s += item->parts_s[i];
    return sum_s;
}

static legend legend_of(const drawing *self, const bar *bars, size_t bar_count)
{
    legend chart_legend = {0};
    for (size_t part = 0; self->part_count > 1 && part < self->part_count; part++) {
        bool is_used = false;
        for (size_t i = 0; i < bar_count; i++)
            is_used |= bars[i].parts_s[part] > 0;
        if (is_used)
            legend_add(&chart_legend, self->part_names[part], series_colour(part), MARK_BLOCK);
    }
    return chart_legend;
}

static void draw_stack(const drawing *self, const bar *item, double middle)
{
    double start_s = 0;
    for (size_t i = 0; i < self->part_count; i++) {
        double part_s = item->parts_s[i];
        if (part_s <= 0)
            continue;
        double left = axis_px(&self->times, start_s);
        start_s += part_s;
        svg_start_tooltip(self->out, "%s: %s", self->part_names[i], time_text(part_s).text);
        svg_box(self->out,
                (box){left, middle - BAR_HEIGHT / 2.0, axis_px(&self->times, start_s) - left,
                      BAR_HEIGHT},
                item->is_marked && self->part_count == 1 ? ALERT_COLOUR : series_colour(i), 1);
        svg_end_tooltip(self->out);
    }
}

static void draw_bar(const drawing *self, const bar *item, double middle)
{
    double label_width = self->area.left - GAP;
    svg_text(self->out, (text_place){label_width, middle - 7, ANCHOR_END, TEXT_COLOUR, label_width},
             item->label);
    svg_text(self->out,
             (text_place){label_width, middle + 8, ANCHOR_END, FAINT_COLOUR, label_width},
             item->detail);
    draw_stack(self, item, middle);
    double under = middle + BAR_HEIGHT / 2.0 + 3;
    if (item->high_s > 0)
        svg_line(self->out, axis_px(&self->times, item->low_s), under,
                 axis_px(&self->times, item->high_s), under, TEXT_COLOUR);
    double left = axis_px(&self->times, total_s(self, item)) + GAP / 2.0;
    svg_text(self->out,
             (text_place){left, middle, ANCHOR_START, item->is_marked ? ALERT_COLOUR : TEXT_COLOUR,
                          PAGE_WIDTH - left},
             item->note);
}

void bar_chart_draw(FILE *out, const char *description, const char *const *part_names,
                    size_t part_count, const bar *bars, size_t bar_count)
{
    drawing self = {out, part_names, part_count, .times.kind = AXIS_TIME};
    double label_width = 0;
    double note_width = 0;
    for (const bar *item = bars; item < bars + bar_count; item++) {
        label_width =
            fmax(label_width, fmax(svg_text_width(item->label), svg_text_width(item->detail)));
        note_width = fmax(note_width, svg_text_width(item->note));
        axis_include(&self.times, fmax(total_s(&self, item), item->high_s));
    }
    legend chart_legend = legend_of(&self, bars, bar_count);
    double left = GAP + fmin(label_width, MAX_LABEL_WIDTH);
    box legend_box = {left, 0, PAGE_WIDTH - left, 0};
    double right = PAGE_WIDTH - 3 * GAP - fmin(note_width, MAX_NOTE_WIDTH);
    self.area = (box){left, legend_height(&chart_legend, legend_box.width) + 4, right - left,
                      (double)bar_count * ROW_HEIGHT};

    svg_start(out, PAGE_WIDTH, self.area.top + self.area.height + LINE_HEIGHT + 4, description);
    legend_draw(out, &chart_legend, legend_box);
    axis_draw(out, &self.times, self.area, AXIS_BELOW);
    for (size_t i = 0; i < bar_count; i++)
        draw_bar(&self, &bars[i], self.area.top + ((double)i + 0.5) * ROW_HEIGHT);
    svg_end(out);
}

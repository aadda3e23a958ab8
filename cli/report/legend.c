#include "report/legend.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>

enum {
    MARK_WIDTH = 18,
    MARK_GAP = 6,
    ENTRY_GAP = 14,
    MAX_LABEL_WIDTH = 300
};

void legend_add(legend *self, const char *label, const char *colour, legend_mark mark)
{
    self->entries = grow(self->entries, self->count, sizeof *self->entries);
    self->entries[self->count++] = (legend_entry){label, colour, mark};
}

/* The entry's box, given the previous entry's. For the first entry, `last` is all zeros. */
static box next_place(box last, const legend_entry *entry, double line_width)
{
    double width = MARK_WIDTH + MARK_GAP + fmin(svg_text_width(entry->label), MAX_LABEL_WIDTH);
    double left = last.width > 0 ? last.left + last.width + ENTRY_GAP : 0;
    bool wraps = left > 0 && left + width > line_width;
    return (box){wraps ? 0 : left, last.top + (wraps ? LINE_HEIGHT : 0), width, LINE_HEIGHT};
}

double legend_height(const legend *self, double width)
{
    box place = {0};
    for (size_t i = 0; i < self->count; i++)
        place = next_place(place, &self->entries[i], width);
    return place.top + place.height;
}

static void draw_mark(FILE *out, const legend_entry *entry, double x, double y)
{
    if (entry->mark == MARK_DOT) {
        svg_dot(out, x + MARK_WIDTH / 2.0, y, 3, entry->colour);
    } else if (entry->mark == MARK_DASHES) {
        for (int dash = 0; dash < 3; dash++)
            svg_box(out, (box){x + 7 * dash, y - 1, 4, 2}, entry->colour, 1);
    } else {
        double height = entry->mark == MARK_LINE ? 2 : 12;
        svg_box(out, (box){x, y - height / 2, MARK_WIDTH, height}, entry->colour,
                entry->mark == MARK_BAND ? BAND_OPACITY : 1);
    }
}

void legend_draw(FILE *out, legend *self, box place)
{
    box within = {0};
    for (const legend_entry *entry = self->entries; entry < self->entries + self->count; entry++) {
        within = next_place(within, entry, place.width);
        double x = place.left + within.left;
        double y = place.top + within.top + LINE_HEIGHT / 2.0;
        draw_mark(out, entry, x, y);
        svg_text(
            out,
            (text_place){x + MARK_WIDTH + MARK_GAP, y, ANCHOR_START, TEXT_COLOUR, MAX_LABEL_WIDTH},
            entry->label);
    }
    free(self->entries);
    *self = (legend){0};
}

#include "report/svg.h"

#include "measure/support/words.h"

#include <string.h>

/* Okabe and Ito's palette, "Color Universal Design" (2008), and then darker tones. */
const char *series_colour(size_t index)
{
    static const char *const colours[SERIES_COLOURS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                        "#56b4e9", "#d55e00", "#f0e442", "#5d4a9c",
                                                        "#8c6d31", "#52606d"};
    return colours[index % SERIES_COLOURS];
}

void svg_start(FILE *out, double width, double height, const char *description)
{
    fprintf(out,
            "<div class='scroll'><svg style='min-width: %.0fpx' "
            "xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' "
            "viewBox='0 0 %.0f %.0f' font-family='system-ui, sans-serif' font-size='12' "
            "role='img' aria-label='",
            0.75 * width, width, height, width, height);
    html_text(out, description);
    fputs("'>\n", out);
    svg_box(out, (box){0, 0, width, height}, "#fff", 1);
}

void svg_end(FILE *out)
{
    fputs("</svg></div>\n", out);
}

void svg_start_tooltip(FILE *out, const char *format, ...)
{
    char text[1024];
    FORMAT_INTO(text, sizeof text, format);
    fputs("<g><title>", out);
    html_text(out, text);
    fputs("</title>", out);
}

void svg_end_tooltip(FILE *out)
{
    fputs("</g>\n", out);
}

void svg_box(FILE *out, box place, const char *colour, double opacity)
{
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s' opacity='%g'/>\n",
            place.left, place.top, place.width > 0 ? place.width : 0, place.height, colour,
            opacity);
}

void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour)
{
    fprintf(out, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2, colour);
}

void svg_dot(FILE *out, double x, double y, double radius, const char *colour)
{
    fprintf(out, "<circle cx='%.1f' cy='%.1f' r='%g' fill='%s' fill-opacity='0.8'/>\n", x, y,
            radius, colour);
}

void svg_text(FILE *out, text_place place, const char *text)
{
    double width = svg_text_width(text);
    bool is_cut = place.max_width > 0 && width > place.max_width;
    double characters = (double)character_count(text, strlen(text));
    fprintf(out, "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>", place.x, place.y + 4,
            place.anchor, place.colour);
    if (is_cut)
        html_element(out, "title", "%s", text);
    html_short_text(out, text,
                    is_cut ? (size_t)(characters * place.max_width / width) + 1 : SIZE_MAX);
    fputs("</text>\n", out);
}

/* An estimate. From U+3000 on (a UTF-8 lead byte of 0xe3), most characters are double-width. */
double svg_text_width(const char *text)
{
    double width = 0;
    for (; *text; text++)
        if (starts_character(*text))
            width += (unsigned char)*text >= 0xe3 ? 2 * CHARACTER_WIDTH : CHARACTER_WIDTH;
    return width;
}

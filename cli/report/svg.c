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

void svg_start_tip(FILE *out, const char *format, ...)
{
    fputs("<g>", out);
    va_list arguments;
    va_start(arguments, format);
    html_element_of_list(out, "title", format, arguments);
    va_end(arguments);
}

void svg_end_tip(FILE *out)
{
    fputs("</g>\n", out);
}

void svg_box(FILE *out, box place, const char *colour, double opacity)
{
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s' opacity='%g'/>\n",
            place.left, place.top, place.width > 0 ? place.width : 0, place.height, colour,
            opacity);
}

void svg_rule(FILE *out, double x1, double y1, double x2, double y2, const char *colour)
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
    static const char *const anchors[] = {"start", "middle", "end"};
    double width = svg_text_width(text);
    bool is_cut = place.room > 0 && width > place.room;
    double characters = (double)character_count(text, strlen(text));
    fprintf(out, "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>", place.x, place.y + 4,
            anchors[place.anchor], place.colour);
    if (is_cut)
        html_element(out, "title", "%s", text);
    html_short_text(out, text, is_cut ? (size_t)(characters * place.room / width) + 1 : SIZE_MAX);
    fputs("</text>\n", out);
}

/* Characters from U+3000 on, whose UTF-8 starts at 0xe3, are mostly East Asian and twice as wide.
 */
double svg_text_width(const char *text)
{
    double width = 0;
    for (; *text; text++)
        if (starts_character(*text))
            width += (unsigned char)*text >= 0xe3 ? 2 * CHARACTER_WIDTH : CHARACTER_WIDTH;
    return width;
}

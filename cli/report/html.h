/* Writes escaped text into HTML and SVG. Any text that may come from a user goes through these. */
#ifndef FLITWISE_REPORT_HTML_H
#define FLITWISE_REPORT_HTML_H

#include "measure/support/errors.h"

void html_text(FILE *out, const char *text);
void html_part(FILE *out, const char *start, const char *end);

/* At most `limit` characters. A longer text loses its middle, since names differ at their ends. */
void html_short_text(FILE *out, const char *text, size_t limit);

/* <tag>text</tag>, where all of the formatted text is escaped. */
PRINTF_LIKE(3) void html_element(FILE *out, const char *tag, const char *format, ...);

#endif

#include "report/page.h"

#include "common/messages.h"
#include "common/options.h"
#include "common/whole_output.h"
#include "measure/support/allocate.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_TEXT_BYTES = 1 << 16,
    MAX_TABLE_ROWS = 500,
    LONG_CELL_BYTES = 24
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<meta http-equiv='Content-Security-Policy'"
    " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff;\n"
    "       max-width: 960px; margin: 32px auto; padding: 0 20px; overflow-wrap: break-word }\n"
    "h1 { font-size: 24px; margin: 0 0 12px }\n"
    "h2 { font-size: 18px; margin: 32px 0 6px }\n"
    "h3 { font-size: 15px; margin: 24px 0 0 }\n"
    "p { margin: 4px 0 }\n"
    "blockquote { margin: 0 24px }\n"
    "pre { color: #5b6773; font-size: 12px; white-space: pre-wrap }\n"
    "pre span { display: inline-block; max-width: 100% }\n"
    "aside, footer { color: #5b6773; font-size: 13px; margin: 2px 0 }\n"
    "footer { margin-top: 40px }\n"
    "svg { max-width: 100%; height: auto; vertical-align: top; margin: 6px 0 }\n"
    "figure { display: flex; flex-wrap: wrap; margin: 0; break-inside: avoid }\n"
    ".scroll { overflow-x: auto; max-width: 100% }\n"
    "table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums;\n"
    "        margin: 8px 0 }\n"
    "th, td { padding: 3px 8px; text-align: left; border-bottom: 1px solid #e4e7eb }\n"
    "th { vertical-align: bottom; border-color: #9aa5b1 }\n"
    ".number { text-align: right }\n"
    "td { white-space: nowrap }\n"
    ".long { white-space: normal; overflow-wrap: anywhere; min-width: 9em }\n"
    "</style>\n";

typedef struct page {
    const char *title;
    page_printer *body;
    const void *context;
} page;

void html_text(FILE *out, const char *text)
{
    json_t *utf8 = json_text(text); /* a file's name may not be valid UTF-8 */
    for (const char *c = json_string_value(utf8); *c; c++) {
        if (strchr("&<>\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            putc((unsigned char)*c < ' ' ? ' ' : *c, out);
    }
    json_decref(utf8);
}

void html_element(FILE *out, const char *tag, const char *format, ...)
{
    char text[MAX_TEXT_BYTES];
    FORMAT_INTO(text, sizeof text, format);
    fprintf(out, "<%s>", tag);
    html_text(out, text);
    fprintf(out, "</%s>\n", tag);
}

void print_remark(FILE *out, const char *format, ...)
{
    char text[MAX_NOTICE_BYTES];
    FORMAT_INTO(text, sizeof text, format);
    if (out == stdout)
        print_line("  %s", text);
    else
        html_element(out, "aside", "%s", text);
}

void print_subtitle(FILE *out, const char *title)
{
    if (out == stdout)
        printf("\n%s\n", title);
    else
        html_element(out, "h3", "%s", title);
}

bool is_page_name(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && (strcasecmp(suffix, ".html") == 0 || strcasecmp(suffix, ".htm") == 0);
}

/* The suffix is required so that a slip like `--report timings.csv` cannot overwrite an input. */
void page_check_path(const char *path)
{
    if (path && !is_page_name(path))
        die("--report needs a name that ends in .html, not '%.200s'", path);
    model_error error;
    die_unless(output_check((output_target){path, .force = true}, &error), &error);
}

/* Each word is a span, since a browser would also break a line at the hyphens of a flag. */
void page_command(FILE *out, const char *command)
{
    fputs("<pre>", out);
    while (*command) {
        size_t length = strcspn(command, " \n");
        fputs("<span>", out);
        html_text(out, lasting_text("%.*s", (int)length, command));
        fprintf(out, "</span>%.1s", command + length);
        command += length + (command[length] != '\0');
    }
    fputs("</pre>\n", out);
}

static bool print_page(FILE *out, void *context, model_error *error)
{
    (void)error;
    const page *self = context;
    fputs(head, out);
    html_element(out, "title", "%s", self->title);
    fputs("</head>\n<body>\n", out);
    html_element(out, "h1", "%s", self->title);
    page_command(out, program_command_line());
    self->body(out, self->context);
    html_element(out, "footer", "Flitwise %s. Point at a mark to see its figures.",
                 model_version());
    fputs("</body>\n</html>\n", out);
    return true;
}

bool page_write(const char *path, const char *title, page_printer *body, const void *context,
                model_error *error)
{
    page self = {title, body, context};
    return output_write_whole((output_target){path, .force = true}, print_page, &self, error);
}

void page_paragraphs(FILE *out, page_printer *printer, const void *context)
{
    char *text = NULL;
    size_t length = 0;
    FILE *printed = must_have(open_memstream(&text, &length));
    printer(printed, context);
    fclose(printed);
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        html_element(out, line[0] == ' ' ? "blockquote" : "p", "%s", line);
    free(text);
}

static bool has_any_cell(const table_column *column, const json_t *rows)
{
    short_text buffer;
    for (size_t i = 0; column->heading && i < json_array_size(rows); i++)
        if (table_cell_text(column, json_array_get(rows, i), &buffer)[0])
            return true;
    return false;
}

/* Prints a row of cells, or the headings if `row` is NULL. */
static void print_row(FILE *out, const table_column *columns, size_t count, const json_t *row)
{
    const char *tag = row ? "td" : "th";
    fputs("<tr>", out);
    for (const table_column *column = columns; column < columns + count; column++) {
        short_text buffer;
        const char *text = row ? table_cell_text(column, row, &buffer) : "";
        const char *class = strlen(text) > LONG_CELL_BYTES ? " class='long'" : "";
        fprintf(out, "<%s%s>", tag, column->style == STYLE_TEXT ? class : " class='number'");
        html_text(out, row ? text : column->heading);
        fprintf(out, "</%s>", tag);
    }
    fputs("</tr>\n", out);
}

void page_section(FILE *out, const char *title, const table_column *columns, size_t column_count,
                  json_t *rows)
{
    table_column *shown = allocate(column_count, sizeof *shown);
    size_t count = 0;
    for (size_t i = 0; i < column_count; i++)
        if (has_any_cell(&columns[i], rows))
            shown[count++] = columns[i];
    if (count > 0) {
        if (title)
            html_element(out, "h2", "%s", title);
        fputs("<div class='scroll'><table>\n", out);
        print_row(out, shown, count, NULL);
        for (size_t i = 0; i < json_array_size(rows) && i < MAX_TABLE_ROWS; i++)
            print_row(out, shown, count, json_array_get(rows, i));
        fputs("</table></div>\n", out);
    }
    if (json_array_size(rows) > MAX_TABLE_ROWS)
        html_element(out, "aside", "The first %d of %zu rows.", MAX_TABLE_ROWS,
                     json_array_size(rows));
    free(shown);
    json_decref(rows);
}

void print_table(FILE *out, const char *title, const table_column *columns, size_t column_count,
                 json_t *rows)
{
    if (title && json_array_size(rows) > 0)
        print_subtitle(out, title);
    if (out == stdout)
        print_section(NULL, columns, column_count, rows);
    else
        page_section(out, NULL, columns, column_count, rows);
}

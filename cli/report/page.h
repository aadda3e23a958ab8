/* The page that --report writes: one file, with no script and nothing to fetch. */
#ifndef FLITWISE_REPORT_PAGE_H
#define FLITWISE_REPORT_PAGE_H

#include "common/table.h"

/* The option_spec of --report, given a `const char **`. */
#define REPORT_OPTION(target)                                                                      \
    {                                                                                              \
        "report", "FILE", "also write a page of charts to this .html file", .value = (target)      \
    }

bool is_page_name(const char *path);

/* Ends the program, before any work is done, if --report cannot be written. NULL passes. */
void page_check_path(const char *path);

/* Any text that may come from a user goes through these two, which escape it. The second writes
 * <tag>text</tag>. */
void html_text(FILE *out, const char *text);
PRINTF_LIKE(3) void html_element(FILE *out, const char *tag, const char *format, ...);

/* For these three, `out` is standard output or a page. The last is as print_section(). */
PRINTF_LIKE(2) void print_remark(FILE *out, const char *format, ...);
void print_subtitle(FILE *out, const char *title);
void print_table(FILE *out, const char *title, const table_column *columns, size_t column_count,
                 json_t *rows);

typedef void page_printer(FILE *out, const void *context);

/* `body` prints what follows the title. An older page is replaced. */
bool page_write(const char *path, const char *title, page_printer *body, const void *context,
                model_error *error);

/* Shows a command line, or some flags, for the reader to copy. */
void page_command(FILE *out, const char *command);

/* Makes a paragraph of each line that `printer` prints as plain text. */
void page_paragraphs(FILE *out, page_printer *printer, const void *context);

/* As print_section(), on a page. It leaves out the columns that no row fills. */
void page_section(FILE *out, const char *title, const table_column *columns, size_t column_count,
                  json_t *rows);

#endif
